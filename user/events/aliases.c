// SPDX-License-Identifier: GPL-2.0
#include "events/aliases.h"
#include "util/error.h"

const char *sysfs_terms(const struct machine *machine, const struct pmu *pmu, const char *name)
{
	const char *terms = machine_fact(machine, "pmu/%s/events/%s", pmu->name, name);
	char *lower __free = NULL;

	if (terms)
		return terms;
	lower = text_lower(xstrdup(name));
	return machine_fact(machine, "pmu/%s/events/%s", pmu->name, lower);
}

const char *named_terms(const struct catalog *catalog, const struct pmu *pmu, const char *name)
{
	const char *terms = sysfs_terms(catalog->machine, pmu, name);

	if (terms)
		return terms;
	for_each_event_named(event, &catalog->model,
			     name) if (pmu_filter_matches(&event->filter, catalog->machine,
							  pmu)) return event->terms;
	return NULL;
}

bool is_on_some_pmu(const struct catalog *catalog, const char *name)
{
	vec_for_each(pmu, &catalog->machine->pmus)
		if (named_terms(catalog, pmu, name))
			return true;
	return false;
}

enum lookup fail_unknown_event(struct catalog *catalog, const char *name)
{
	const struct model_event *elsewhere = model_find(&catalog->model, name);
	struct near_names near = { .wanted = name };

	if (!elsewhere && !machine_main_pmu(catalog->machine)) {
		set_error("%s needs a core PMU, and there is none", name);
		return LOOKUP_NO_PMU;
	}
	/* These come from the kernel, so the answer does not depend on having the JSON. */
	if (streq(name, "slots") || skip_prefix(name, "topdown-")) {
		set_error("no PMU here has the event '%s'", name);
		return LOOKUP_UNKNOWN;
	}
	if (catalog_load(catalog))
		return catalog->load_result;
	if (elsewhere) {
		set_error("%s needs a PMU of the kind '%s', and there is none", name,
			  elsewhere->filter.unit ?: "core");
		return LOOKUP_NO_PMU;
	}
	generic_offer_names(&near);
	for (const struct fact *fact = catalog->machine->facts; fact; fact = fact->next)
		if (strstr(fact->name, "/events/") && strchr(fact->value, '='))
			near_names_offer(&near, strrchr(fact->name, '/') + 1);
	vec_for_each(event, &catalog->model.events)
		near_names_offer(&near, event->name);
	set_error("%s has no event '%s'; the nearest are %s, %s and %s", catalog->model_name, name,
		  near.best[0], near.best[1], near.best[2]);
	return LOOKUP_UNKNOWN;
}

const char *generic_terms(const struct machine *machine, const struct pmu *pmu,
			  const struct generic_event *event)
{
	/* By config. */
	static const char *const arm_names[] = {
		"cpu_cycles",  "inst_retired", "l1d_cache",	 "l1d_cache_refill", "br_retired",
		"br_mis_pred", "bus_cycles",   "stall_frontend", "stall_backend",    "ref-cycles",
	};
	const char *terms = sysfs_terms(machine, pmu, event->name);

	if (!terms && event->alias)
		terms = sysfs_terms(machine, pmu, event->alias);
	if (!terms)
		terms = sysfs_terms(machine, pmu, arm_names[event->config]);
	return terms;
}

void catalog_add_raw_forms(const struct catalog *catalog, encoding_vec *found)
{
	for (size_t i = 0, nr = found->nr; i < nr; i++) {
		struct encoding raw = found->at[i];
		const struct generic_event *event = generic_by_config(raw.type, raw.configs[0]);
		const char *terms;

		if (!raw.pmu || !event || raw.type != PERF_TYPE_HARDWARE)
			continue;
		terms = generic_terms(catalog->machine, raw.pmu, event);
		if (!terms)
			continue;
		raw.type = raw.pmu->type;
		raw.configs[0] = 0;
		if (!encoding_add_terms(&raw, catalog->machine, terms))
			vec_push(found, raw);
	}
}
