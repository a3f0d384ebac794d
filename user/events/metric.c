// SPDX-License-Identifier: GPL-2.0
#include "events/constants.h"
#include "events/generic.h"
#include "events/mapfile.h"
#include "events/metric.h"
#include "events/pmu_filter.h"
#include "util/error.h"
#include "util/text.h"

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

	if (!metric->filter.unit || !pmu || !pmu->is_core || strchr(name, '/'))
		return false;
	own = machine_pmu_by_name(machine, metric->filter.unit);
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
		if (!pmu_filter_compare_units(&metric->filter, &from->filter))
			return metric;
		if (!found && !metric->filter.unit)
			found = metric;
	}
	return found;
}

static enum lookup add_metric(struct expansion *expansion, const struct model_metric *metric);

static enum lookup add_formula(struct expansion *expansion, const struct model_metric *metric,
			       const char *formula)
{
	const struct formula_context context = { evaluate_constant, expansion->query };
	strvec names __cleanup(strvec_free) = {};

	if (formula_identifiers(formula, &context, &names))
		return fail("%s: %s", metric->name, last_error());
	vec_for_each(name, &names) {
		const struct model_metric *reference =
			find_reference(&expansion->query->catalog->model, metric, *name);
		enum lookup result;

		if (reference)
			result = add_metric(expansion, reference);
		else
			result = add_event(expansion, metric, *name, &names);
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
	if (!selected || !metric->filter.compat)
		return selected;
	vec_for_each(pmu, &machine->pmus)
		if (pmu_filter_matches(&metric->filter, machine, pmu))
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

static enum lookup fail_unknown_metric(struct catalog *catalog, const struct near_names *near)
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
	const char *colon = strchr(text, ':');
	struct expansion expansion = { .query = query, .modifiers = colon ? colon + 1 : "" };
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
		return fail_unknown_metric(query->catalog, &near);

	result = LOOKUP_FOUND;
	expansion.visits = xcalloc(model->metrics.nr, sizeof(*expansion.visits));
	vec_for_each(metric, &selected)
		if (!result)
			result = add_metric(&expansion, *metric);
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
