// SPDX-License-Identifier: GPL-2.0
/* From an encoding back to its names. A PMU's events are all encoded when one is first wanted. */
#include "events/catalog.h"
#include "events/pmu_filter.h"

struct named {
	u32 type;
	u64 configs[NR_CONFIGS];
	struct event_name first;
	struct event_name *last;
};

static u64 hash_encoding(const struct encoding *encoding)
{
	return hash_bytes(encoding->configs, sizeof(encoding->configs), encoding->type);
}

static bool is_encoded_so(const void *item, const void *key)
{
	const struct encoding *encoding = key;
	const struct named *named = item;

	return named->type == encoding->type &&
	       !memcmp(named->configs, encoding->configs, sizeof(named->configs));
}

static void add_name(struct catalog *catalog, const struct pmu *pmu, const char *name,
		     const char *terms)
{
	struct encoding encoding = { .pmu = pmu, .type = pmu->type };
	struct arena *arena = &catalog->model.arena;
	struct named *named;

	if (encoding_add_terms(&encoding, catalog->machine, terms))
		return;
	named = map_find(&catalog->names, hash_encoding(&encoding), is_encoded_so, &encoding);
	if (named) {
		struct event_name *added = arena_alloc(arena, sizeof(*added));

		named->last->next = added;
		named->last = added;
	} else {
		named = arena_alloc(arena, sizeof(*named));
		named->type = encoding.type;
		memcpy(named->configs, encoding.configs, sizeof(named->configs));
		named->last = &named->first;
		map_add(&catalog->names, hash_encoding(&encoding), named);
	}
	named->last->name = name;
}

static void add_names(struct catalog *catalog, const struct pmu *pmu)
{
	char *folder __free = xasprintf("pmu/%s/events/", pmu->name);

	for (const struct fact *fact = catalog->machine->facts; fact; fact = fact->next)
		if (skip_prefix(fact->name, folder) && strchr(fact->value, '='))
			add_name(catalog, pmu, fact->name + strlen(folder), fact->value);
	if (!pmu_has_counters(pmu) || catalog_load(catalog) == LOOKUP_BROKEN)
		return;
	vec_for_each(event, &catalog->model.events)
		if (pmu_filter_matches(&event->filter, catalog->machine, pmu))
			add_name(catalog, pmu, event->name, event->terms);
}

static const struct event_name *names_on_pmu(struct catalog *catalog, const struct pmu *pmu,
					     const struct attr *attr)
{
	struct encoding encoding = { .type = pmu->type };
	const struct named *named;

	if (!map_find(&catalog->named_types, pmu->type, NULL, NULL)) {
		map_add(&catalog->named_types, pmu->type, catalog);
		add_names(catalog, pmu);
	}
	for (size_t i = 0; i < NR_CONFIGS; i++)
		encoding.configs[i] = attr_get(attr, config_fields[i]);
	named = map_find(&catalog->names, hash_encoding(&encoding), is_encoded_so, &encoding);
	return named ? &named->first : NULL;
}

/* Any core PMU may take such an event, so it has a name only if they all give it the same one. */
static const struct event_name *names_on_any_core(struct catalog *catalog, const struct attr *attr)
{
	const struct event_name *agreed = NULL;

	vec_for_each(pmu, &catalog->machine->pmus) {
		const struct event_name *names;

		if (!pmu->is_core)
			continue;
		names = names_on_pmu(catalog, pmu, attr);
		if (!names || (agreed && !streq(names->name, agreed->name)))
			return NULL;
		if (!agreed)
			agreed = names;
	}
	return agreed;
}

const struct event_name *catalog_names(struct catalog *catalog, const struct attr *attr)
{
	const u32 type = attr_get(attr, FIELD_type);
	const struct pmu *pmu = machine_pmu_by_type(catalog->machine, type);

	if ((type < PERF_TYPE_MAX && type != PERF_TYPE_RAW) || attr->probe != PROBE_NONE)
		return NULL;
	if (pmu)
		return names_on_pmu(catalog, pmu, attr);
	/* On Arm no PMU has the type PERF_TYPE_RAW. */
	if (type == PERF_TYPE_RAW)
		return names_on_any_core(catalog, attr);
	return NULL;
}
