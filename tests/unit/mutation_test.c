// SPDX-License-Identifier: GPL-2.0
/*
 * Breaks real captures in every way that their specs should notice. The guests have saved them:
 * each $PERFATTR_WORK/captures-NAME holds those of the specs that its link "specs" leads to.
 *
 * Which mutants must fail is decided here, call by call, without the matcher and without folding.
 *
 * Runs on: icelake
 */
#include <glob.h>
#include <kselftest_harness.h>

#include "capture/file.h"
#include "spec/bind.h"
#include "verdict/judge.h"

#define TIMEOUT 600
/* Flipping a high bit is unlikely to turn one of the events into another of them. */
#define HIGHEST_FLIPPED_BIT 19

struct saved_run {
	struct __test_metadata *test;
	const char *spec_path;
	struct capture capture;
	struct prepared_capture prepared;
	struct spec spec; /* bound to the capture's machine */
	call_vec calls; /* as they were captured, with a copy of each in @originals */
	struct call *originals;
	size_t nr_mutants;
};

static bool is_event(const struct attr *attr, const struct encoding *encoding)
{
	const u64 type = attr_get(attr, FIELD_type);

	return type == encoding->type && attr_get(attr, FIELD_config1) == encoding->configs[1] &&
	       (u32)attr_get(attr, FIELD_config) == (u32)encoding->configs[0];
}

/* A key that is not understood here allows everything, so that no mutant is wrongly condemned. */
static bool key_allows(const struct constraint *key, const struct call *call)
{
	const enum field_id id = key->field;

	if (key->subject != SUBJECT_EVENT && (key->subject != SUBJECT_FIELD || id > FIELD_flags ||
					      fields[id].format == FORMAT_SIGNED))
		return true;
	if (id == FIELD_sample_freq && !call_get(call, FIELD_freq))
		return true;
	for_each_choice(choice, key) {
		if (key->subject == SUBJECT_EVENT) {
			if (is_event(call->attr, choice->encoding))
				return true;
		} else if (choice->text || (call_get(call, id) >= choice->low &&
					    call_get(call, id) <= choice->high)) {
			return true;
		}
	}
	return !key->nr_choices;
}

/* Whether it sets a bit that "others = 0" forbids. The fields that a name can set are exempt. */
static bool sets_unnamed_bit(const struct section *section, const struct call *call)
{
	static const enum field_id exempt[] = {
		FIELD_type,	  FIELD_size,	      FIELD_config,	    FIELD_config1,
		FIELD_config2,	  FIELD_config3,      FIELD_config4,	    FIELD_precise_ip,
		FIELD_exclude_hv, FIELD_exclude_user, FIELD_exclude_kernel,
	};
	struct attr rest = *call->attr;

	for (size_t i = 0; i < ARRAY_SIZE(exempt); i++)
		attr_set(&rest, exempt[i], 0);
	vec_for_each(key, &section->constraints)
		if ((*key)->field < NR_ATTR_FIELDS)
			attr_set(&rest, (*key)->field, 0);
	return memcmp(rest.words, (u64[ATTR_WORDS]){}, sizeof(rest.words)) != 0;
}

static bool keys_allow(const struct section *section, const struct call *call)
{
	if (!call->attr || (call_refused(call) && !section_find(section, "errno")))
		return false;
	vec_for_each(key, &section->constraints)
		if (!key_allows(*key, call))
			return false;
	return !section_needs(section, "others") || !sets_unnamed_bit(section, call);
}

static bool has_member_for(const struct call *leader, const struct section *section)
{
	for_each_member(member, leader)
		if (keys_allow(section, member))
			return true;
	return false;
}

static bool may_take(const struct section *section, const struct call *call)
{
	if (!keys_allow(section, call))
		return false;
	if (section->leader)
		return call->leader && keys_allow(section->leader, call->leader);
	vec_for_each(member, &section->members)
		if ((*member)->min_events && !has_member_for(call, *member))
			return false;
	return section->place == PLACE_ANY || call->raw.group_fd == -1;
}

static bool is_checked(const struct saved_run *run, const struct call *call)
{
	return !call_refused(call) &&
	       (!call->is_feature_test || run->spec.config.feature_tests == FEATURE_TESTS_KEEP);
}

static bool has_section(const struct saved_run *run, const struct call *call)
{
	vec_for_each(section, &run->spec.sections)
		if (may_take(section, call))
			return true;
	return run->spec.config.allow_unexpected;
}

static bool has_call(const struct saved_run *run, const struct section *section)
{
	vec_for_each(call, &run->capture.calls)
		if ((call_refused(*call) || is_checked(run, *call)) && may_take(section, *call))
			return true;
	return false;
}

/* Some call has no section that could take it, or some required section has no call. */
static bool must_fail(const struct saved_run *run)
{
	vec_for_each(call, &run->capture.calls)
		if (is_checked(run, *call) && !has_section(run, *call))
			return true;
	vec_for_each(section, &run->spec.sections)
		if (section->min_events && !section->leader && !has_call(run, section))
			return true;
	return false;
}

static void judge_again(struct saved_run *run, struct result *result)
{
	struct spec spec __cleanup(spec_free) = {};
	const struct judge_options options = {};

	for (int i = 0; i < NR_FEATURE_TEST_POLICIES; i++) {
		topology_free(&run->prepared.topologies[i]);
		run->prepared.has_topology[i] = false;
	}
	spec_load(&spec, run->spec_path, &options.spec);
	judge(&spec, &run->prepared, &options, result);
}

static void restore(struct saved_run *run)
{
	run->capture.calls.nr = 0;
	for (size_t i = 0; i < run->calls.nr; i++) {
		*run->calls.at[i] = run->originals[i];
		vec_push(&run->capture.calls, run->calls.at[i]);
	}
}

/* Undoes the mutation afterwards. The report must have one of the @texts, which NULL ends. */
static void judge_mutant(struct saved_run *run, const char *what, const char *const *texts)
{
	struct __test_metadata *_metadata = run->test;
	struct result result __cleanup(result_free) = {};
	bool is_named = false;

	if (!must_fail(run)) {
		restore(run);
		return;
	}
	judge_again(run, &result);
	restore(run);
	run->nr_mutants++;
	/* With nothing matched, a refused call that would have matched makes it a skip. */
	if (result.outcome == OUTCOME_SKIP && strstr(result.reason, "was refused"))
		result.outcome = OUTCOME_FAIL;
	for (; *texts && result.details; texts++)
		is_named |= strstr(result.details, *texts) != NULL;
	EXPECT_TRUE(result.outcome == OUTCOME_FAIL && is_named)
	{
		TH_LOG("%s with %s: %s\n%s", run->spec_path, what, result.reason, result.details);
	}
}

static void flip_field(struct saved_run *run, const call_vec *calls, enum field_id id)
{
	const u64 bit = BIT_ULL(MIN(fields[id].width - 1, HIGHEST_FLIPPED_BIT));
	char *line __free = xasprintf("  %s: ", fields[id].name);
	struct attr attr = *calls->at[0]->attr;
	const char *other_line = line;

	if (id != FIELD_flags)
		attr_set(&attr, id, attr_get(&attr, id) ^ bit);
	attr.hash++;
	vec_for_each(call, calls) {
		(*call)->attr = &attr;
		if (id == FIELD_flags)
			(*call)->raw.flags ^= bit;
	}
	if (id <= FIELD_config || id == FIELD_config1)
		other_line = "  event: ";
	else if (id == FIELD_sample_freq)
		other_line = "  sample_period: ";
	judge_mutant(run, fields[id].name, (const char *[]){ line, other_line, NULL });
}

static void leave_group(struct call *call)
{
	struct call **link;

	if (!call->leader)
		return;
	for (link = &call->leader->members; *link != call;)
		link = &(*link)->next_member;
	*link = call->next_member;
	call->leader = NULL;
	call->raw.group_fd = -1;
}

static void remove_call(struct capture *capture, struct call *unwanted)
{
	size_t kept = 0;

	leave_group(unwanted);
	while (unwanted->members)
		leave_group(unwanted->members);
	vec_for_each(call, &capture->calls)
		if (*call != unwanted)
			capture->calls.at[kept++] = *call;
	capture->calls.nr = kept;
}

/* The calls have the same attr, and @are_all says that no other call has it. */
static void mutate_calls(struct saved_run *run, const call_vec *calls, bool are_all)
{
	/* What is left of an event that has lost one call is on too few CPUs. */
	const char *count = are_all ? NULL : "  count: ";

	for_each_field(id)
		if (attr_has(calls->at[0]->attr, id))
			flip_field(run, calls, id);
	flip_field(run, calls, FIELD_flags);

	vec_for_each(call, calls)
		leave_group(*call);
	judge_mutant(run, "a member alone", (const char *[]){ "wrong group", count, NULL });

	vec_for_each(call, calls)
		remove_call(&run->capture, *call);
	judge_mutant(run, "an event dropped",
		     (const char *[]){ "is missing", "wrong group", "was refused", count, NULL });
}

/* Mutates all the calls with this one's attr, and then only the last of them. */
static void mutate_like(struct saved_run *run, const struct call *model)
{
	call_vec alike = {};

	vec_for_each(call, &run->calls)
		if ((*call)->attr == model->attr && is_checked(run, *call))
			vec_push(&alike, *call);
	if (alike.nr && alike.at[0] == model) {
		mutate_calls(run, &alike, true);
		if (alike.nr > 1)
			mutate_calls(run, &(call_vec){ vec_last(&alike), 1, 1 }, false);
	}
	vec_free(&alike);
}

static void add_call(struct saved_run *run)
{
	static const struct attr stranger = { .words = { PERF_TYPE_BREAKPOINT } };
	struct call call = { .raw = { .group_fd = -1, .id = 1 },
			     .attr = &stranger,
			     .kernel_attr = &stranger };

	vec_push(&run->capture.calls, &call);
	judge_mutant(run, "a call added", (const char *[]){ "unexpected call", NULL });
}

static void mutate(struct saved_run *run)
{
	const struct pmu *core = machine_main_pmu(&run->capture.machine);
	struct __test_metadata *_metadata = run->test;

	spec_load(&run->spec, run->spec_path, &(struct spec_options){});
	spec_bind(&run->spec, &(struct binding){ .catalog = &run->prepared.view.catalog,
						 .tested_pmu = core->name,
						 .capture = &run->capture });
	EXPECT_FALSE(must_fail(run))
	{
		TH_LOG("%s passes, and should not", run->spec_path);
	}
	run->originals = xcalloc(run->capture.calls.nr, sizeof(*run->originals));
	vec_for_each(call, &run->capture.calls) {
		run->originals[run->calls.nr] = **call;
		vec_push(&run->calls, *call);
	}
	if (!run->spec.config.allow_unexpected) {
		vec_for_each(call, &run->calls)
			mutate_like(run, *call);
		add_call(run);
	}
	free(run->originals);
	vec_free(&run->calls);
	spec_free(&run->spec);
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
		struct saved_run run = { .test = _metadata, .spec_path = spec_path };
		struct result result __cleanup(result_free) = {};

		ASSERT_EQ(0, capture_load(&run.capture, files.gl_pathv[i]));
		prepared_capture_init(&run.prepared, &run.capture);
		judge_again(&run, &result);
		if (result.outcome == OUTCOME_PASS) {
			mutate(&run);
			nr_specs++;
			nr_mutants += run.nr_mutants;
		}
		prepared_capture_free(&run.prepared);
		capture_free(&run.capture);
	}
	TH_LOG("%zu mutants of %zu specs", nr_mutants, nr_specs);
	EXPECT_LE(variant->nr_specs, nr_specs);
	EXPECT_LT(20 * nr_specs, nr_mutants);
}

TEST_HARNESS_MAIN
