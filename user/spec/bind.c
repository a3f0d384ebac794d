// SPDX-License-Identifier: GPL-2.0
#include "spec/binder.h"
#include "util/error.h"

typedef VEC(const struct pmu *) pmu_vec;

/* Finds the encodings that the key 'event' allows. Only one of its alternatives need exist. */
static enum lookup resolve_event(struct binder *binder, const struct section *section,
				 const struct constraint *event, encoding_vec *found)
{
	enum lookup worst = LOOKUP_FOUND;
	size_t kept = 0;

	for_each_choice(choice, event) {
		const enum lookup result =
			catalog_resolve(binder->binding->catalog, choice->text, found);

		if (result == LOOKUP_BROKEN || result == LOOKUP_NO_DATA)
			return lookup_failed_at(result, event);
		if (result)
			worst = result;
	}
	if (!found->nr && binder_drop_if_absent(binder, section, event->text, worst))
		return LOOKUP_FOUND;
	if (!found->nr)
		return lookup_failed_at(worst, event);

	vec_for_each(encoding, found)
		if (encoding->cpus)
			return fail_at(event->origin,
				       "%s: name CPUs with the key 'cpu', not with a term",
				       event->text);

	catalog_add_raw_forms(binder->binding->catalog, found);
	vec_for_each(encoding, found)
		if (section_allows_pmu(section, encoding->pmu) &&
		    (encoding->is_listed || !section->if_present))
			found->at[kept++] = *encoding;
	found->nr = kept;
	if (kept || section->if_present)
		return LOOKUP_FOUND;
	set_error("the PMU %s does not have %s", section_find(section, "pmu")->text, event->text);
	return lookup_failed_at(LOOKUP_NO_PMU, event);
}

/* Lists the PMUs that each get a copy of the section. The list stays empty if one copy will do. */
static void list_pmus(const struct binder *binder, const struct section *section,
		      const encoding_vec *encodings, pmu_vec *pmus)
{
	const bool each_core = section_says_pmu(section, "each-core");

	if (!each_core && section_needs(section, "pmu"))
		return;
	vec_for_each(pmu, &binder->machine->pmus) {
		bool meant = each_core && pmu->is_core && !encodings->nr;

		vec_for_each(encoding, encodings)
			meant |= encoding->pmu == pmu ||
				 (each_core && pmu->is_core && !encoding->pmu);
		if (meant)
			vec_push(pmus, pmu);
	}
}

/* AMD's core driver hands a precise event on to IBS, and it is still the event that was named. */
static void require_pmu(struct binder *binder, struct section *section, const struct pmu *pmu,
			struct origin origin)
{
	const struct pmu *ibs = machine_pmu_by_name(binder->machine, "ibs_op");
	const bool may_forward = ibs && pmu->is_core && section_needs(section, "event");
	struct choice *choices = binder_constrain_choices(binder, section, "pmu", pmu->name, origin,
							  may_forward ? 2 : 1);

	choices[0].text = pmu->name;
	if (may_forward)
		choices[1].text = ibs->name;
}

static int add_for_pmu(struct binder *binder, const struct section *model, size_t leader,
		       const encoding_vec *encodings, const struct pmu *pmu)
{
	const struct constraint *event = section_needs(model, "event"),
				*named = section_needs(model, "pmu");
	struct section *copy = binder_add_copy(binder, model, leader);
	encoding_vec own = {};

	vec_for_each(encoding, encodings)
		if (!pmu || !encoding->pmu || encoding->pmu == pmu)
			vec_push(&own, *encoding);
	if (event)
		binder_set_encodings(binder, copy, event->text, event, own.at, own.nr);
	vec_free(&own);

	if (pmu && (named || !model->ignores_event)) {
		require_pmu(binder, copy, pmu, named ? named->origin : model->origin);
		if (!pmu->is_core || machine_nr_core_pmus(binder->machine) > 1)
			copy->variant = binder_variant_on_pmu(binder, model->variant, pmu);
	} else if (section_says_pmu(model, "each-core")) {
		binder_unconstrain(binder, copy, named);
	}
	return binder_resolve_period(binder, copy);
}

/* If a member's event exists on its leader's PMU, the member is bound to that PMU alone. */
static void keep_only(pmu_vec *pmus, const struct pmu *only)
{
	vec_for_each(pmu, pmus) {
		if (*pmu == only) {
			pmus->at[0] = only;
			pmus->nr = 1;
		}
	}
}

static enum lookup add_section(struct binder *binder, const struct section *model, size_t leader,
			       const struct pmu *leaders_pmu);

/* The length of the first event of a list. A comma between two slashes separates terms. */
static size_t first_event_len(const char *list)
{
	bool in_terms = false;
	size_t len = 0;

	for (; list[len] && (in_terms || list[len] != ','); len++)
		in_terms ^= list[len] == '/';
	return len;
}

static enum lookup add_each_event(struct binder *binder, const struct section *model, size_t leader,
				  const struct pmu *leaders_pmu)
{
	const struct constraint *list = section_find(model, "event");
	enum lookup result = LOOKUP_FOUND;

	if (model->members.nr || list->nr_choices > 1)
		return fail_at(list->origin,
			       "a list of events can neither lead a group nor have alternatives");
	for (const char *rest = list->choices->text; *rest && !result; rest += *rest == ',') {
		struct section one __cleanup(section_free) = section_copy(model);
		const size_t len = first_event_len(rest);

		one.unless_metric.text = NULL;
		one.variant = text_trim(arena_copy(binder->arena, rest, len));
		binder_constrain(binder, &one, "event", one.variant, list->origin)->text =
			one.variant;
		result = add_section(binder, &one, leader, leaders_pmu);
		rest += len;
	}
	return result;
}

static bool is_list(const struct constraint *event)
{
	for_each_choice(choice, event)
		if (choice->text[first_event_len(choice->text)])
			return true;
	return false;
}

static enum lookup add_section(struct binder *binder, const struct section *model, size_t leader,
			       const struct pmu *leaders_pmu)
{
	const struct constraint *event = section_needs(model, "event");
	enum lookup result = LOOKUP_FOUND;
	encoding_vec encodings = {};
	pmu_vec pmus = {};

	if (model->unless_metric.text) {
		bool is_dropped;

		result = bind_unless_metric(binder, model, &is_dropped);
		if (result || is_dropped)
			return result;
	}
	if (section_needs(model, "metric"))
		return bind_metric(binder, model, leader);
	if (event && is_list(event))
		return add_each_event(binder, model, leader, leaders_pmu);
	if (event)
		result = resolve_event(binder, model, event, &encodings);
	list_pmus(binder, model, &encodings, &pmus);
	keep_only(&pmus, leaders_pmu);
	if (!pmus.nr)
		vec_push(&pmus, NULL);

	for (size_t i = 0; i < pmus.nr && !result && (!event || encodings.nr); i++) {
		const size_t index = binder->sections.nr;

		result = add_for_pmu(binder, model, leader, &encodings, pmus.at[i]);
		vec_for_each(member, &model->members)
			if (!result)
				result = add_section(binder, *member, index, pmus.at[i]);
	}
	vec_free(&encodings);
	vec_free(&pmus);
	return result;
}

static enum lookup name_tested_pmu(struct binder *binder, struct section *section)
{
	const char *tested = binder->binding->tested_pmu;

	if (!section_says_pmu(section, "tested"))
		return LOOKUP_FOUND;
	if (!tested) {
		set_error("there is no core PMU to test; name another with --pmu");
		return LOOKUP_NO_PMU;
	}
	binder_constrain(binder, section, "pmu", tested, section_find(section, "pmu")->origin)
		->text = tested;
	return LOOKUP_FOUND;
}

static void name_main_pmu(struct binder *binder, struct section *section)
{
	const struct constraint *key = section_find(section, "pmu");
	const struct pmu *pmu = machine_main_pmu(binder->machine);

	if (!section_says_pmu(section, "main-core"))
		return;
	if (pmu)
		binder_constrain(binder, section, "pmu", pmu->name, key->origin)->text = pmu->name;
	else
		binder_unconstrain(binder, section, key);
}

enum lookup spec_bind(struct spec *spec, const struct binding *binding)
{
	struct binder binder = { .binding = binding,
				 .machine = binding->catalog->machine,
				 .arena = &spec->arena,
				 .unknown_names = &spec->unknown_names };
	enum lookup result = LOOKUP_FOUND;

	vec_for_each(section, &spec->sections)
		name_main_pmu(&binder, section);
	vec_for_each(section, &spec->sections)
		if (!result)
			result = name_tested_pmu(&binder, section);
	vec_for_each(section, &spec->sections)
		if (!result && !section->leader)
			result = add_section(&binder, section, NO_LEADER, NULL);

	for (size_t i = 0; i < binder.sections.nr; i++) {
		struct section *section = &binder.sections.at[i];

		section->number = i;
		if (section->ignores_event)
			binder_unconstrain(&binder, section, section_find(section, "event"));
		/* Binding has added keys of its own. */
		vec_for_each(anything, &spec->ignored)
			section_constrain(section, *anything);
		if (binder.leaders.at[i] == NO_LEADER)
			continue;
		section->leader = &binder.sections.at[binder.leaders.at[i]];
		vec_push(&section->leader->members, section);
	}
	vec_for_each(section, &spec->sections)
		section_free(section);
	vec_free(&spec->sections);
	spec->sections = binder.sections;
	vec_free(&binder.leaders);
	map_free(&binder.metric_events);
	return result;
}
