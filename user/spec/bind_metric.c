// SPDX-License-Identifier: GPL-2.0
#include "events/metric.h"
#include "events/topdown.h"
#include "spec/binder.h"

/* perf opens an event once for all the metrics that need it. */
static bool is_required(struct binder *binder, const struct section *model, const struct need *need,
			const encoding_vec *forms)
{
	const bool is_named_earlier = binder_name_events(binder, model, forms);
	struct named_event *event = binder_name_event(binder, model, &need->encoding);

	if (need->kind != NEED_FORMULA || !model->min_events || (model->shared && is_named_earlier))
		return false;
	if (!event->metric_line)
		event->metric_line = model->origin.line;
	return event->metric_line == model->origin.line;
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
	if (!is_required(binder, model, need, &forms))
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
		if (section_allows_pmu(model, need->encoding.pmu) &&
		    add_need(binder, model, leader, need))
			return LOOKUP_BROKEN;
	}
	return LOOKUP_FOUND;
}
