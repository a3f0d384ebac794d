// SPDX-License-Identifier: GPL-2.0
/*
 * Breaks real captures in every way that their specs should notice. The guests have saved them:
 * each $PERFATTR_WORK/captures-NAME holds those of the specs that its link "specs" leads to.
 *
 * Runs on: icelake
 */
#include <glob.h>
#include <kselftest_harness.h>

#include "capture/file.h"
#include "match/match.h"
#include "spec/bind.h"
#include "verdict/judge.h"

#define TIMEOUT 600

struct victim {
	struct __test_metadata *test;
	const char *spec_path;
	struct capture capture;
	struct evidence evidence;
	struct spec spec; /* bound, with the match that tells which section has which event */
	struct topology topology;
	struct match match;
	size_t nr_mutants;
};

static void judge_again(struct victim *victim, struct result *result)
{
	struct spec spec __cleanup(spec_free) = {};
	const struct judge_options options = {};

	for (int i = 0; i < 2; i++) {
		topology_free(&victim->evidence.topologies[i]);
		victim->evidence.has_topology[i] = false;
	}
	spec_load(&spec, victim->spec_path, &options.spec);
	judge(&spec, &victim->evidence, &options, result);
}

/* The report has one of the two texts. */
static void expect_failure(struct victim *victim, const char *what, const char *text,
			   const char *other)
{
	struct __test_metadata *_metadata = victim->test;
	struct result result __cleanup(result_free) = {};

	judge_again(victim, &result);
	victim->nr_mutants++;
	/* With nothing matched, a refused call that would have matched makes it a skip. */
	if (result.outcome == OUTCOME_SKIP && strstr(result.reason, "was refused"))
		result.outcome = OUTCOME_FAIL;
	EXPECT_TRUE(result.outcome == OUTCOME_FAIL &&
		    (strstr(result.details, text) || strstr(result.details, other)))
	{
		TH_LOG("%s with %s: %s\n%s", victim->spec_path, what, result.reason,
		       result.details);
	}
}

static struct call *call_of(const struct event *event, size_t i)
{
	return (struct call *)event->calls[i];
}

/* Whether the spec has no section at all for such an event, wherever it stands. */
static bool fits_nowhere(struct victim *victim, const struct event *event)
{
	vec_for_each(section, &victim->spec.sections)
		if (section_matches(&victim->match.rules, section, event))
			return false;
	return true;
}

static bool allows(const struct constraint *constraint, u64 value)
{
	for_each_choice(choice, constraint)
		if (choice->text || (value >= choice->low && value <= choice->high))
			return true;
	return !constraint->nr_choices;
}

static void mutate_field(struct victim *victim, const struct event *event, enum field_id id,
			 u64 value, const char *key)
{
	const struct call before = *event_call(event);
	char *line __free = xasprintf("  %s: ", key);
	struct attr attr = *before.attr;

	if (id < NR_ATTR_FIELDS)
		attr_set(&attr, id, value);
	attr.hash++;
	for (size_t i = 0; i < event->nr_all_calls; i++) {
		call_of(event, i)->attr = &attr;
		call_of(event, i)->raw.flags = id == FIELD_flags ? value : before.raw.flags;
	}
	if (fits_nowhere(victim, event))
		expect_failure(victim, fields[id].name, line,
			       id <= FIELD_config ? "  event: " : line);
	for (size_t i = 0; i < event->nr_all_calls; i++) {
		call_of(event, i)->attr = before.attr;
		call_of(event, i)->raw.flags = before.raw.flags;
	}
}

static void mutate_fields(struct victim *victim, const struct event *event,
			  const struct section *section)
{
	const struct call *call = event_call(event);
	u64 named[ATTR_WORDS];

	vec_for_each(at, &section->constraints) {
		const enum field_id id = (*at)->field;
		int bit = 0;

		if ((*at)->subject == SUBJECT_EVENT || (*at)->subject == SUBJECT_TRACEPOINT)
			mutate_field(victim, event, FIELD_config1, 1, (*at)->key);
		if ((*at)->subject != SUBJECT_FIELD ||
		    (id >= NR_ATTR_FIELDS && id != FIELD_flags) ||
		    (id == FIELD_sample_freq && !call_get(call, FIELD_freq)))
			continue;
		/* High bits first, so that the mutant is no other event's twin. */
		for (bit = MIN(fields[id].width, 20) - 1;
		     bit >= 0 && allows(*at, call_get(call, id) ^ BIT_ULL(bit));)
			bit--;
		if (bit >= 0)
			mutate_field(victim, event, id, call_get(call, id) ^ BIT_ULL(bit),
				     (*at)->key);
	}
	named_bits(section, named);
	for_each_field(id)
		if (section_needs(section, "others") &&
		    !(named[fields[id].word] & field_mask(id)) && attr_has(call->attr, id))
			mutate_field(victim, event, id, 1, fields[id].name);
}

static void mutate_place(struct victim *victim, const struct event *event,
			 const struct section *section)
{
	struct call *copies __free = xcalloc(victim->capture.calls.nr, sizeof(*copies));
	const call_vec all = victim->capture.calls;
	const bool is_required = section->min_events && victim->match.load[section->number] == 1;

	for (size_t i = 0; i < all.nr; i++)
		copies[i] = *all.at[i];
	/* Out of its group. */
	for (u32 i = 0; i < event->nr_calls && event->leader; i++) {
		struct call **link = &call_of(event, i)->leader->members;

		while (*link != event->calls[i])
			link = &(*link)->next_member;
		*link = call_of(event, i)->next_member;
		call_of(event, i)->leader = NULL;
		call_of(event, i)->raw.group_fd = -1;
	}
	if (section->leader && is_required)
		expect_failure(victim, "a member alone", "wrong group", "wrong group");

	/* Not made at all. */
	victim->capture.calls = (call_vec){};
	vec_for_each(call, &all) {
		bool is_dropped = false;

		for (u32 i = 0; i < event->nr_calls; i++)
			is_dropped |= *call == event->calls[i];
		if (!is_dropped)
			vec_push(&victim->capture.calls, *call);
	}
	if (is_required)
		expect_failure(victim, "an event dropped", "is missing",
			       section->members.nr ? "wrong group" : "was refused");
	vec_free(&victim->capture.calls);
	victim->capture.calls = all;
	for (size_t i = 0; i < all.nr; i++)
		*all.at[i] = copies[i];
}

static void mutate_event(struct victim *victim, const struct event *event)
{
	const struct section *section = victim->match.covering[event->number];

	if (!section || call_refused(event_call(event)))
		return;
	mutate_fields(victim, event, section);
	if (event->repeats == 1)
		mutate_place(victim, event, section);
}

static void add_call(struct victim *victim)
{
	static const struct attr stranger = { .words = { PERF_TYPE_BREAKPOINT } };
	struct call call = { .raw = { .group_fd = -1, .id = 1 },
			     .attr = &stranger,
			     .kernel_attr = &stranger };

	vec_push(&victim->capture.calls, &call);
	expect_failure(victim, "a call added", "unexpected call", "unexpected call");
	victim->capture.calls.nr--;
}

static void mutate(struct victim *victim)
{
	const struct pmu *core = machine_main_pmu(&victim->capture.machine);

	spec_load(&victim->spec, victim->spec_path, &(struct spec_options){});
	spec_bind(&victim->spec,
		  &(struct binding){ &victim->evidence.view.catalog, core->name, false, NULL });
	topology_build(&victim->topology, &victim->capture.calls, victim->spec.config.drop_probes);
	victim->match = (struct match){ .rules.capture = &victim->capture,
					.spec = &victim->spec,
					.topology = &victim->topology };
	match_solve(&victim->match);
	if (!victim->spec.config.allow_unexpected) {
		vec_for_each(root, &victim->topology.roots) {
			mutate_event(victim, root);
			vec_for_each(member, &root->members)
				mutate_event(victim, member);
		}
		add_call(victim);
	}
	match_free(&victim->match);
	topology_free(&victim->topology);
	spec_free(&victim->spec);
}

FIXTURE(saved){};

FIXTURE_VARIANT(saved)
{
	const char *name;
	size_t nr_specs; /* at least this many pass */
};

/* clang-format off */
FIXTURE_VARIANT_ADD(saved, perfs) { "perf", 30 };
FIXTURE_VARIANT_ADD(saved, ours) { "own", 18 };
/* clang-format on */

FIXTURE_SETUP(saved)
{
}

FIXTURE_TEARDOWN(saved)
{
}

TEST_F_TIMEOUT(saved, every_mutant_fails_and_is_named, TIMEOUT)
{
	char *folder __free =
		xasprintf("%s/captures-%s", getenv("PERFATTR_WORK") ?: ".", variant->name);
	char *pattern __free = xasprintf("%s/*.data", folder);
	glob_t files __cleanup(globfree) = {};
	size_t nr_specs = 0, nr_mutants = 0;

	glob(pattern, 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *name = basename(files.gl_pathv[i]);
		char *spec_path __free = xasprintf("%s/specs/%.*s", folder,
						   (int)(strlen(name) - strlen(".data")), name);
		struct victim victim = { .test = _metadata, .spec_path = spec_path };
		struct result result __cleanup(result_free) = {};

		ASSERT_EQ(0, capture_load(&victim.capture, files.gl_pathv[i]));
		evidence_init(&victim.evidence, &victim.capture);
		judge_again(&victim, &result);
		if (result.outcome == OUTCOME_PASS) {
			mutate(&victim);
			nr_specs++;
			nr_mutants += victim.nr_mutants;
		}
		evidence_free(&victim.evidence);
		capture_free(&victim.capture);
	}
	TH_LOG("%zu mutants of %zu specs", nr_mutants, nr_specs);
	EXPECT_LE(variant->nr_specs, nr_specs);
	EXPECT_LT(20 * nr_specs, nr_mutants);
}

TEST_HARNESS_MAIN
