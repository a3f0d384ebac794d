// SPDX-License-Identifier: GPL-2.0
#include "events/formula.h"
#include "events/generic.h"
#include "events/mapfile.h"
#include "events/metric.h"
#include "events/owner.h"
#include "util/error.h"
#include "util/text.h"

#define TOPDOWN_FIRST_UMASK 0x80
#define TOPDOWN_LAST_UMASK 0x87

enum visit {
	UNVISITED,
	VISITING,
	VISITED
};

struct expansion {
	struct metric_query *query;
	const char *modifiers;
	enum need_kind kind;
	u8 *visits; /* enum visit, for each metric of the model */
	unsigned int depth;
};

static int count_cpus(const struct machine *machine, const char *fact, double *answer)
{
	struct cpulist cpus;

	if (!cpulist_parse(&cpus, machine_fact(machine, "%s", fact) ?:
					  machine_fact(machine, "cpu/online")))
		return fail("the capture lacks %s", fact);
	*answer = cpulist_count(&cpus);
	return 0;
}

static bool targets_cpus(const struct capture *capture)
{
	if (!capture)
		return false;
	vec_for_each(call, &capture->calls)
		if ((*call)->raw.target == PERFATTR_TARGET_ALL && !(*call)->is_probe)
			return true;
	return false;
}

static int ask_literal(const struct metric_query *query, const char *name, double *answer)
{
	static const char *const facts[][2] = {
		{ "smt_on", "cpu/smt/active" },	       { "num_cores", "cpu/nr_cores" },
		{ "num_dies", "cpu/nr_dies" },	       { "has_pmem", "has_pmem" },
		{ "num_packages", "cpu/nr_packages" },
	};
	const struct machine *machine = query->catalog->machine;
	const struct pmu *core = machine_main_pmu(machine);
	s64 number = 0;

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		if (strcasecmp(name, facts[i][0]) != 0)
			continue;
		if (!machine_number(machine, &number, "%s", facts[i][1]))
			return fail("#%s needs %s, which the capture lacks", name, facts[i][1]);
		*answer = (double)number;
		return 0;
	}
	if (streq(name, "num_cpus") || streq(name, "num_cpus_online"))
		return count_cpus(machine, streq(name, "num_cpus") ? "cpu/present" : "cpu/online",
				  answer);
	if (streq(name, "core_wide"))
		number = query->core_wide;
	else if (streq(name, "target_cpu"))
		number = query->core_wide || targets_cpus(query->capture);
	else if (streq(name, "slots") && core)
		machine_number(machine, &number, "pmu/%s/caps/slots", core->name);
	else if (!strcasecmp(name, "system_tsc_freq"))
		number = 1; /* it scales results, and decides nothing */
	else
		return fail("unknown literal #%s", name);
	*answer = (double)number;
	return 0;
}

static int ask(void *context, enum question question, const char *about, double *answer)
{
	struct metric_query *query = context;
	encoding_vec found = {};

	if (question == ASK_LITERAL)
		return ask_literal(query, about, answer);
	if (question == ASK_CPUID)
		*answer = cpuid_matches(about, machine_fact(query->catalog->machine, "cpuid"));
	else
		*answer = !catalog_resolve(query->catalog, about, &found);
	vec_free(&found);
	return 0;
}

static void add_need(struct metric_query *query, struct need need)
{
	vec_for_each(known, &query->needs) {
		if (encoding_equal(&known->encoding, &need.encoding)) {
			known->kind = MIN(known->kind, need.kind);
			return;
		}
	}
	need.name = arena_strdup(&query->catalog->model.arena, need.name);
	vec_push(&query->needs, need);
}

static bool is_among(const char *name, const char *const *names)
{
	for (; *names; names++)
		if (!strcasecmp(name, *names))
			return true;
	return false;
}

/* The times that perf measures by itself. */
static bool is_tool_event(const char *name)
{
	static const char *const names[] = { "duration_time", "user_time", "system_time", NULL };

	return is_among(name, names);
}

/* Newer perfs also take the literals as events of their "tool" PMU, and make no call for them. */
static bool is_tool_constant(const struct machine *machine, const char *name)
{
	static const char *const names[] = {
		"core_wide",	   "has_pmem",	 "num_cores",	 "num_cpus",
		"num_cpus_online", "num_dies",	 "num_packages", "smt_on",
		"system_tsc_freq", "target_cpu", NULL,
	};

	if (!strcasecmp(name, "slots"))
		return streq(cpuid_arch(machine_fact(machine, "cpuid")), "arm64");
	return is_among(name, names);
}

/* The R modifier asks for a retirement latency, which perf stat does not open an event for. */
static bool is_latency(const char *name)
{
	const size_t len = strlen(name);

	return len > 1 && name[len - 1] == 'R' && strchr(":/", name[len - 2]);
}

static bool is_for_other_core(const struct machine *machine, const struct model_metric *metric,
			      const char *name, const struct pmu *pmu)
{
	const struct pmu *own;

	if (!metric->owner.unit || !pmu || !pmu->is_core || strchr(name, '/'))
		return false;
	own = machine_pmu_by_name(machine, metric->owner.unit);
	return own && own->is_core && own != pmu;
}

static bool was_refused(const struct capture *capture, const struct encoding *encoding)
{
	vec_for_each(call, &capture->calls)
		if (call_refused(*call) && (*call)->attr &&
		    encoding_mismatch(encoding, (*call)->attr) == NR_FIELDS)
			return true;
	return false;
}

/*
 * Nothing says which cache events a PMU has, so perf tries them. If one of a formula was refused,
 * it may have been the leader of the others.
 */
static bool follows_refusal(const struct capture *capture, const struct encoding *encoding,
			    const strvec *formula_names)
{
	if (!capture || encoding->type != PERF_TYPE_HW_CACHE || was_refused(capture, encoding))
		return false;
	vec_for_each(name, formula_names) {
		const struct generic_event *event = generic_by_name(*name);
		struct encoding other = { .pmu = encoding->pmu, .type = PERF_TYPE_HW_CACHE };

		if (!event || event->type != PERF_TYPE_HW_CACHE)
			continue;
		other.configs[0] = event->config;
		if (was_refused(capture, &other))
			return true;
	}
	return false;
}

static enum lookup add_event(struct expansion *expansion, const struct model_metric *metric,
			     const char *name, const strvec *formula_names)
{
	struct catalog *catalog = expansion->query->catalog;
	const bool is_tool = is_tool_event(name);
	encoding_vec found = {};
	enum lookup result;

	if (is_latency(name) || is_tool_constant(catalog->machine, name))
		return LOOKUP_FOUND;
	result = catalog_resolve(catalog, is_tool ? "dummy" : name, &found);
	vec_for_each(encoding, &found) {
		struct need need = { name, *encoding, expansion->kind };

		if (is_tool)
			need.kind = NEED_TOOL;
		else if (is_for_other_core(catalog->machine, metric, name, encoding->pmu))
			need.kind = MAX(need.kind, NEED_OTHER_CORE);
		else if (follows_refusal(expansion->query->capture, encoding, formula_names))
			need.kind = MAX(need.kind, NEED_AFTER_REFUSAL);
		if (!encoding_add_modifiers(&need.encoding, expansion->modifiers))
			result = fail("%s has too many p modifiers", name);
		add_need(expansion->query, need);
	}
	vec_free(&found);
	if (expansion->kind == NEED_THRESHOLD && result != LOOKUP_BROKEN)
		return LOOKUP_FOUND;
	return result;
}

/* Within its own list, and within its own Unit if that has one of the name. */
static const struct model_metric *find_reference(const struct model *model,
						 const struct model_metric *from, const char *name)
{
	const struct model_metric *found = NULL;

	vec_for_each(metric, &model->metrics) {
		if (metric->is_common != from->is_common || strcasecmp(metric->name, name) != 0)
			continue;
		if (streq(metric->owner.unit ?: "", from->owner.unit ?: ""))
			return metric;
		if (!found && !metric->owner.unit)
			found = metric;
	}
	return found;
}

static enum lookup add_metric(struct expansion *expansion, const struct model_metric *metric);

static enum lookup add_formula(struct expansion *expansion, const struct model_metric *metric,
			       const char *formula)
{
	const struct formula_oracle oracle = { ask, expansion->query };
	strvec names __cleanup(strvec_free) = {};

	if (formula_identifiers(formula, &oracle, &names))
		return fail("%s: %s", metric->name, last_error());
	vec_for_each(name, &names) {
		const struct model_metric *reference =
			find_reference(&expansion->query->catalog->model, metric, *name);
		const enum lookup result = reference ? add_metric(expansion, reference) :
						       add_event(expansion, metric, *name, &names);

		if (result) {
			set_error("%s: %s", metric->name, last_error());
			return result;
		}
	}
	return LOOKUP_FOUND;
}

static enum lookup add_metric(struct expansion *expansion, const struct model_metric *metric)
{
	u8 *visit = &expansion->visits[metric - expansion->query->catalog->model.metrics.at];
	enum lookup result;

	if (*visit == VISITED)
		return LOOKUP_FOUND;
	if (*visit == VISITING)
		return fail("%s again: the metrics refer to each other in a cycle", metric->name);
	if (++expansion->depth > METRIC_MAX_DEPTH)
		return fail("more than the limit of %d metrics in a chain", METRIC_MAX_DEPTH);
	*visit = VISITING;
	result = add_formula(expansion, metric, metric->formula);
	*visit = VISITED;
	expansion->depth--;
	return result;
}

static bool is_selected(const struct model_metric *metric, const struct machine *machine,
			const char *name, struct near_names *near)
{
	strvec groups __cleanup(strvec_free) = {};
	bool selected = !strcasecmp(name, metric->name) || streq(name, "all");

	text_split(&groups, metric->groups, ";");
	vec_for_each(group, &groups)
		selected |= **group && !strcasecmp(name, *group);
	near_names_offer(near, metric->name);
	if (!selected || !metric->owner.compat)
		return selected;
	vec_for_each(pmu, &machine->pmus)
		if (owner_includes(&metric->owner, machine, pmu))
			return true;
	return false;
}

/* The kernel refuses a topdown event without slots, so perf adds that if no formula names it. */
static void add_slots(struct metric_query *query, const char *modifiers)
{
	for (size_t i = 0, nr = query->needs.nr; i < nr; i++) {
		const struct need *topdown = &query->needs.at[i];
		struct need slots = { .name = "slots", .kind = topdown->kind };

		if (!encoding_is_topdown(query->catalog->machine, &topdown->encoding,
					 &slots.encoding))
			continue;
		encoding_add_modifiers(&slots.encoding, modifiers);
		if (slots.encoding.privileges == topdown->encoding.privileges)
			add_need(query, slots);
	}
}

static enum lookup fail_unknown(struct catalog *catalog, const struct near_names *near)
{
	/* perf is built from the same data, so it has no metrics for this CPU either. */
	if (catalog->is_unknown_cpu) {
		catalog_load(catalog);
		return LOOKUP_NO_PMU;
	}
	set_error("%s has no metric or metric group '%s'", catalog->model_name, near->wanted);
	if (near->best[0])
		set_error("%s; the nearest is %s", last_error(), near->best[0]);
	return LOOKUP_UNKNOWN;
}

enum lookup metric_expand(struct metric_query *query, const char *text)
{
	const struct model *model = &query->catalog->model;
	char *name __free = xstrndup(text, strcspn(text, ":"));
	struct expansion expansion = { query, text + strlen(name) + !!text[strlen(name)],
				       NEED_FORMULA, NULL, 0 };
	struct near_names near = { .wanted = name };
	VEC(const struct model_metric *) selected = {};
	enum lookup result = catalog_load(query->catalog);

	if (result && !query->catalog->is_unknown_cpu)
		return result;
	if (!encoding_add_modifiers(&(struct encoding){}, expansion.modifiers))
		return fail("'%s': the modifiers are u, k, h and p", text);
	vec_for_each(metric, &model->metrics)
		if (is_selected(metric, query->catalog->machine, name, &near))
			vec_push(&selected, metric);
	if (!selected.nr)
		return fail_unknown(query->catalog, &near);

	result = LOOKUP_FOUND;
	expansion.visits = xcalloc(model->metrics.nr, sizeof(*expansion.visits));
	vec_for_each(metric, &selected)
		result = result ?: add_metric(&expansion, *metric);
	expansion.kind = NEED_THRESHOLD;
	vec_for_each(metric, &selected)
		if (!result && (*metric)->threshold)
			result = add_formula(&expansion, *metric, (*metric)->threshold);
	add_slots(query, expansion.modifiers);
	free(expansion.visits);
	vec_free(&selected);
	return result;
}

void metric_query_free(struct metric_query *query)
{
	vec_free(&query->needs);
}

bool encoding_is_topdown(const struct machine *machine, const struct encoding *encoding,
			 struct encoding *slots)
{
	const u64 config = encoding->configs[0];
	const char *terms;

	if (!encoding->pmu || encoding->type != PERF_TYPE_RAW || config & 0xff ||
	    config >> 8 < TOPDOWN_FIRST_UMASK || config >> 8 > TOPDOWN_LAST_UMASK)
		return false;
	*slots = (struct encoding){ .pmu = encoding->pmu,
				    .type = encoding->type,
				    .is_listed = true };
	terms = machine_fact(machine, "pmu/%s/events/slots", encoding->pmu->name);
	return terms && !encoding_add_terms(slots, machine, terms);
}
