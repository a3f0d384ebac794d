// SPDX-License-Identifier: GPL-2.0
#include "report/findings.h"
#include "spec/bind.h"
#include "topology/feature_tests.h"
#include "util/error.h"
#include "verdict/applies.h"
#include "verdict/ending.h"
#include "verdict/judge.h"
#include "verdict/signature.h"

/* By the bits of enum relaxation. */
static const char *const relaxation_names[] = {
	"the PMU bits of config", "ID and IDENTIFIER",	 "the GROUP read format",
	"the tracking dummy",	  "the other core PMUs", "grouping",
};

void prepared_capture_init(struct prepared_capture *prepared, struct capture *capture)
{
	*prepared = (struct prepared_capture){ .view = view_of(capture) };
	mark_feature_tests(capture);
	vec_for_each(call, &capture->calls)
		prepared->nr_refused += call_refused(*call);
}

void prepared_capture_free(struct prepared_capture *prepared)
{
	view_free(&prepared->view);
	for (size_t i = 0; i < NR_FEATURE_TEST_POLICIES; i++)
		topology_free(&prepared->topologies[i]);
}

static const struct topology *topology_of(struct prepared_capture *prepared,
					  enum feature_test_policy feature_tests)
{
	if (!prepared->has_topology[feature_tests])
		topology_build(&prepared->topologies[feature_tests], &prepared->view.capture->calls,
			       feature_tests);
	prepared->has_topology[feature_tests] = true;
	return &prepared->topologies[feature_tests];
}

/* Whether the command measured the whole system, on whole cores. */
static bool is_core_wide(const struct capture *capture)
{
	struct cpulist used = {}, siblings;

	vec_for_each(call, &capture->calls) {
		const struct pmu *pmu = capture_pmu_asked(capture, *call);

		if ((*call)->raw.target == PERFATTR_TARGET_ALL && !call_refused(*call) &&
		    !(*call)->is_feature_test && pmu && pmu->is_core)
			cpulist_add(&used, (*call)->raw.cpu);
	}
	for_each_cpu(cpu, &used) {
		if (!cpulist_parse(&siblings,
				   machine_fact(&capture->machine, "cpu/%d/siblings", cpu)))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(used.bits); i++)
			if (siblings.bits[i] & ~used.bits[i])
				return false;
	}
	return cpulist_count(&used);
}

const char *tested_pmu(const struct judge_options *options, const struct machine *machine)
{
	const struct pmu *core = machine_main_pmu(machine);

	if (options->tested_pmu)
		return options->tested_pmu;
	if (!core)
		return NULL;
	return core->name;
}

static bool has_metric(const struct spec *spec)
{
	vec_for_each(section, &spec->sections)
		if (section_needs(section, "metric"))
			return true;
	return false;
}

static bool bind(struct spec *spec, struct view *view, const struct judge_options *options,
		 struct result *result)
{
	struct binding binding = { .catalog = &view->catalog,
				   .tested_pmu = tested_pmu(options, &view->capture->machine) };
	enum lookup lookup;

	binding.core_wide = has_metric(spec) && is_core_wide(view->capture);
	binding.capture = view->capture;
	lookup = spec_bind(spec, &binding);
	if (lookup == LOOKUP_NO_PMU || lookup == LOOKUP_NO_DATA)
		result_set(result, OUTCOME_SKIP, "%s", last_error());
	else if (lookup)
		result_set(result, OUTCOME_ERROR, "%s", last_error());
	return !lookup;
}

static bool cpu_is_known(struct catalog *catalog, struct result *result)
{
	if (!catalog_load(catalog) || !catalog->is_unknown_cpu)
		return true;
	result_set(result, OUTCOME_SKIP, "not for %s: perf's event data do not have this CPU",
		   machine_fact(catalog->machine, "cpuid"));
	result->is_foreign = true;
	return false;
}

static bool has_dummy(const struct topology *topology)
{
	vec_for_each(root, &topology->roots)
		if (call_is_dummy(event_call(root)))
			return true;
	return false;
}

/* Drops, one by one, the relaxations that a pass does not rely on. */
static unsigned int choose_relaxations(const struct match *model)
{
	unsigned int needed = RELAX_ALL;

	if (!model->spec->is_plain || machine_nr_core_pmus(&model->rules.capture->machine) < 2)
		return 0;
	if (!has_dummy(model->topology))
		needed &= ~RELAX_DUMMY;
	for (unsigned int bit = (RELAX_ALL + 1) / 2; bit; bit /= 2) {
		struct match trial __cleanup(match_free) = *model;

		trial.rules.relaxations = needed & ~bit;
		if (needed & bit && match_solve(&trial) > 0)
			needed &= ~bit;
	}
	return needed;
}

static void report_mismatch(struct view *view, struct match *match, const struct findings *findings,
			    struct result *result)
{
	char *details __free = NULL, *summary __free = NULL;
	FILE *out = text_stream(&details);

	print_findings(out, view, match, findings);
	fclose(out);
	out = text_stream(&summary);
	summarise_findings(out, match, findings);
	fclose(out);
	result_add(result, "%s", details);
	result_set(result, OUTCOME_FAIL, "%s",
		   *summary ? summary : "the calls do not meet the spec");
}

static void report_refusal(struct view *view, const struct tally *tally, enum outcome outcome,
			   const char *preface, struct result *result)
{
	const struct call *call = event_call(tally->refusals[tally->first_refused->number]);
	char *text __free = NULL;
	FILE *out = text_stream(&text);

	describe_section(out, tally->first_refused);
	fputs(" was refused: ", out);
	describe_name(out, view, call);
	fclose(out);
	result_set(result, outcome, "%s%s: %s", preface, text, errno_name(call_errno(call)));
}

static void list_unknown_names(FILE *out, const strvec *names)
{
	for (size_t i = 0; i < MIN(names->nr, MAX_LISTED_NAMES); i++)
		fprintf(out, "%s%s", i ? ", " : "; unknown on this machine: ", names->at[i]);
	if (names->nr > MAX_LISTED_NAMES)
		fputs(" and more", out);
}

/* What the verdict rests on: the sections that matched, and whatever was left out. */
static char *describe_basis(const struct prepared_capture *prepared, const struct match *match,
			    const struct tally *tally, const struct judge_options *options)
{
	const size_t nr_sections = match->spec->sections.nr;
	const size_t nr_feature_tests =
		count_dropped_calls(prepared->view.capture, match->topology->feature_tests);
	const char *separator = "; relaxed for a hybrid CPU: ";
	size_t nr_refused = prepared->nr_refused;
	char *text;
	FILE *out = text_stream(&text);

	fprintf(out, "%zu of %zu section%s matched", tally->nr_matched, nr_sections,
		plural(nr_sections));
	if (tally->nr_refused)
		fprintf(out, ", %zu refused", tally->nr_refused);
	vec_for_each(root, &match->topology->roots) {
		if (call_refused(event_call(root)) && match->covering[root->number])
			nr_refused -= root->nr_all_calls;
		vec_for_each(member, &root->members)
			if (call_refused(event_call(member)) && match->covering[member->number])
				nr_refused -= member->nr_all_calls;
	}
	if (nr_feature_tests || nr_refused)
		fprintf(out, "; set aside %zu probe%s and %zu refused call%s", nr_feature_tests,
			plural(nr_feature_tests), nr_refused, plural(nr_refused));
	for (size_t i = 0; i < ARRAY_SIZE(relaxation_names); i++) {
		if (match->rules.relaxations & 1U << i) {
			fprintf(out, "%s%s", separator, relaxation_names[i]);
			separator = ", ";
		}
	}
	list_unknown_names(out, &match->spec->unknown_names);
	vec_for_each(key, &options->spec.ignored)
		fprintf(out, "%s%s", key == options->spec.ignored.at ? "; ignored: " : ", ", *key);
	fclose(out);
	return text;
}

static enum agreement compare(struct spec *spec, bool expects_events,
			      struct prepared_capture *prepared,
			      const struct judge_options *options, struct result *result)
{
	struct view *view = &prepared->view;
	struct match match __cleanup(match_free) = { .rules.capture = view->capture, .spec = spec };
	char *basis __free = NULL;
	struct findings findings = {};
	struct tally tally;
	int met;

	match.topology = topology_of(prepared, spec->config.feature_tests);
	match.rules.relaxations = choose_relaxations(&match);
	met = match_solve(&match);
	if (!met && match.rules.missing_fact)
		met = fail("cannot tell, because the capture lacks %s", match.rules.missing_fact);
	if (met < 0) {
		result_set(result, OUTCOME_ERROR, "%s", last_error());
		return CALLS_NOT_COMPARED;
	}
	tally = take_tally(&match);
	basis = describe_basis(prepared, &match, &tally, options);

	if (!met) {
		explain(&match, &findings);
		report_mismatch(view, &match, &findings, result);
	}
	result->signature = make_signature(view, &match, &findings, &tally);
	vec_free(&findings.list);

	if (tally_is_only_refusals(&tally))
		report_refusal(view, &tally, OUTCOME_SKIP, "", result);
	else if (met && expects_events && !spec->sections.nr)
		result_set(result, OUTCOME_SKIP, "this machine has none of the spec's events");
	else if (met && expects_events && !tally.nr_matched)
		result_set(result, OUTCOME_FAIL,
			   "no call matched any section, so nothing was checked");
	else if (met && options->strict && tally.nr_refused)
		report_refusal(view, &tally, OUTCOME_FAIL, "under --strict: the optional ", result);
	else if (met)
		result_set(result, OUTCOME_PASS, "%s", basis);
	if (result->outcome != OUTCOME_PASS)
		result_add(result, "%s\n", basis);

	if (met && expects_events && !spec->sections.nr)
		return CALLS_NOT_COMPARED;
	if (met || !has_contradicting_event(&match, &tally))
		return CALLS_AGREE;
	return CALLS_CONTRADICT;
}

void judge(struct spec *spec, struct prepared_capture *prepared,
	   const struct judge_options *options, struct result *result)
{
	const struct capture *capture = prepared->view.capture;
	const bool expects_events = spec->sections.nr;
	enum agreement agreement = CALLS_NOT_COMPARED;

	if (capture_check_whole(capture)) {
		result_set(result, OUTCOME_ERROR, "%s", last_error());
		return;
	}
	if (!spec_applies(&spec->config, &capture->machine, result))
		return;
	if (spec->config.needs_known_cpu && !cpu_is_known(&prepared->view.catalog, result))
		return;
	if (bind(spec, &prepared->view, options, result))
		agreement = compare(spec, expects_events, prepared, options, result);
	if (result->outcome != OUTCOME_ERROR)
		judge_ending(spec, &prepared->view, agreement, result);
}

void apply_strictness(const struct judge_options *options, struct result *result)
{
	if (options->strict && result->outcome == OUTCOME_SKIP && !result->is_foreign)
		result_set(result, OUTCOME_FAIL, "under --strict: %s", result->reason);
}
