// SPDX-License-Identifier: GPL-2.0
#include "events/metric.h"
#include "events/topdown.h"
#include "spec/binder.h"
#include "util/error.h"

struct metric_event {
	struct encoding encoding;
	u32 line; /* of the first section whose metric requires it */
};

static bool has_encoding(const void *item, const void *encoding)
{
	return encoding_equal(&((const struct metric_event *)item)->encoding, encoding);
}

/* perf opens an event once for all the metrics that need it, so only one section requires it. */
static bool is_required(struct binder *binder, const struct section *model, const struct need *need)
{
	const struct encoding *encoding = &need->encoding;
	const u64 hash = hash_bytes(encoding->configs, sizeof(encoding->configs), encoding->type);
	struct metric_event *event = map_find(&binder->metric_events, hash, has_encoding, encoding);

	if (need->kind != NEED_FORMULA || !model->min_events)
		return false;
	if (!event) {
		event = arena_alloc(binder->arena, sizeof(*event));
		*event = (struct metric_event){ *encoding, model->origin.line };
		map_add(&binder->metric_events, hash, event);
	}
	return event->line == model->origin.line;
}

static int add_need(struct binder *binder, const struct section *model, size_t leader,
		    const struct need *need)
{
	const struct constraint *metric = section_find(model, "metric");
	struct section *copy = binder_add_copy(binder, model, leader);
	encoding_vec forms = {};
	struct encoding slots;

	copy->variant = arena_strdup(binder->arena, need->name);
	if (need->encoding.pmu && machine_nr_core_pmus(binder->machine) > 1 &&
	    !strchr(need->name, '/'))
		copy->variant = binder_variant_on_pmu(binder, need->name, need->encoding.pmu);
	binder_unconstrain(binder, copy, metric);
	vec_push(&forms, need->encoding);
	catalog_add_raw_forms(binder->binding->catalog, &forms);
	binder_set_encodings(binder, copy, need->name, metric, forms.at, forms.nr);
	if (!is_required(binder, model, need))
		copy->min_events = 0;
	vec_free(&forms);
	if (section_says_pmu(model, "each-core"))
		binder_unconstrain(binder, copy, section_find(model, "pmu"));
	if (encoding_is_topdown(binder->machine, &need->encoding, &slots))
		binder_constrain(binder, copy, "leader", "slots", metric->origin)->encoding =
			arena_copy(binder->arena, &slots, sizeof(slots));
	if (need->kind == NEED_TOOL)
		return 0;
	return binder_resolve_period(binder, copy);
}

/* NULL where any PMU may take it, and for the dummy that stands for one of perf's own times. */
static const struct pmu *pmu_of(const struct machine *machine, const struct need *need)
{
	if (need->encoding.type == PERF_TYPE_SOFTWARE && need->kind != NEED_TOOL)
		return machine_pmu_by_type(machine, PERF_TYPE_SOFTWARE);
	return need->encoding.pmu;
}

enum lookup bind_metric(struct binder *binder, const struct section *model, size_t leader)
{
	struct metric_query query __cleanup(metric_query_free) = {
		.catalog = binder->binding->catalog,
		.core_wide = binder->binding->core_wide,
		.capture = binder->binding->capture,
	};
	const struct constraint *metric = section_find(model, "metric");
	strvec names __cleanup(strvec_free) = {};

	text_split(&names, metric->choices->text, ",");
	vec_for_each(name, &names) {
		const size_t before = query.needs.nr;
		const enum lookup result = metric_expand(&query, *name);

		if (binder_drop_if_absent(binder, model, *name, result))
			query.needs.nr = before;
		else if (result)
			return lookup_failed_at(result, metric);
	}
	vec_for_each(need, &query.needs) {
		if (model->if_present && !need->encoding.is_listed)
			continue;
		if (section_allows_pmu(model, pmu_of(binder->machine, need)) &&
		    add_need(binder, model, leader, need))
			return LOOKUP_BROKEN;
	}
	return LOOKUP_FOUND;
}

enum lookup bind_unless_metric(struct binder *binder, const struct section *section,
			       bool *is_dropped)
{
	struct metric_query query __cleanup(
		metric_query_free) = { .catalog = binder->binding->catalog };
	const struct label *key = &section->unless_metric;
	const enum lookup result = metric_expand(&query, key->text);

	*is_dropped = result == LOOKUP_FOUND;
	if (result != LOOKUP_BROKEN && result != LOOKUP_NO_DATA)
		return LOOKUP_FOUND;
	(void)fail_at(key->origin, "%s", last_error());
	return result;
}
