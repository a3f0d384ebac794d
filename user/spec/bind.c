// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "events/metric.h"
#include "spec/bind.h"
#include "util/error.h"

#define NO_LEADER SIZE_MAX

typedef VEC(const struct pmu *) pmu_vec;

struct binder {
	const struct binding *binding;
	const struct machine *machine;
	struct arena *arena;
	strvec *unknown_names;
	section_vec sections;
	VEC(size_t) leaders; /* the index of each new section's leader */
};

/* Adds a constraint, and returns its @nr choices to be filled in. */
static struct choice *constrain_choices(struct binder *binder, struct section *section,
					const char *key, const char *text, struct origin origin,
					size_t nr)
{
	struct constraint *constraint = arena_alloc(binder->arena, sizeof(*constraint));
	struct choice *choices = arena_array(binder->arena, struct choice, nr);

	*constraint = (struct constraint){ .text = arena_strdup(binder->arena, text),
					   .origin = origin,
					   .nr_choices = nr,
					   .choices = choices };
	if (!constraint_identify(constraint, key))
		constraint->subject = SUBJECT_LEADER;
	for (size_t i = 0; i < nr; i++)
		choices[i].type = ANY_TYPE;
	section_constrain(section, constraint);
	return choices;
}

static struct choice *constrain(struct binder *binder, struct section *section, const char *key,
				const char *text, struct origin origin)
{
	return constrain_choices(binder, section, key, text, origin, 1);
}

static void unconstrain(struct binder *binder, struct section *section,
			const struct constraint *old)
{
	struct constraint *anything = arena_copy(binder->arena, old, sizeof(*old));

	anything->nr_choices = 0;
	section_constrain(section, anything);
}

static void set_encodings(struct binder *binder, struct section *section, const char *text,
			  const struct constraint *source, const struct encoding *encodings,
			  size_t nr)
{
	struct constraint *event = arena_alloc(binder->arena, sizeof(*event));
	struct choice *choices = arena_array(binder->arena, struct choice, nr);

	for (size_t i = 0; i < nr; i++)
		choices[i].encoding = arena_copy(binder->arena, &encodings[i], sizeof(*encodings));
	*event = (struct constraint){ "event",	      arena_strdup(binder->arena, text),
				      source->origin, SUBJECT_EVENT,
				      NR_FIELDS,      nr,
				      choices };
	section_constrain(section, event);
}

static int settle_period(struct binder *binder, struct section *section)
{
	const struct constraint *period = section_needs(section, "sample_period");
	const struct constraint *event = section_needs(section, "event"), *freq;
	struct choice *choice;
	char *text __free = NULL;
	u64 own;

	if (!period || !period->choices->text || !event)
		return 0;
	own = event->choices->encoding->period;
	for_each_choice(other, event)
		if (!own || other->encoding->period != own)
			return fail_at(period->origin,
				       "%s has no one period of its own for 'auto' to mean",
				       event->text);
	text = xasprintf("%" PRIu64, own);
	choice = constrain(binder, section, "sample_period", text, period->origin);
	choice->low = own;
	choice->high = own;
	constrain(binder, section, "freq", "0", period->origin);
	freq = section_find(section, "sample_freq");
	if (freq)
		unconstrain(binder, section, freq);
	return 0;
}

/* Without its members. */
static struct section copy_of(const struct section *model)
{
	struct section copy = *model;

	memset(&copy.constraints, 0, sizeof(copy.constraints));
	memset(&copy.members, 0, sizeof(copy.members));
	vec_for_each(constraint, &model->constraints)
		vec_push(&copy.constraints, *constraint);
	return copy;
}

static struct section *add_copy(struct binder *binder, const struct section *model, size_t leader)
{
	vec_push(&binder->sections, copy_of(model));
	vec_push(&binder->leaders, leader);
	return vec_last(&binder->sections);
}

static bool says_pmu(const struct section *section, const char *word)
{
	const struct constraint *pmu = section_needs(section, "pmu");

	return pmu && pmu->nr_choices == 1 && streq(pmu->choices->text, word);
}

static bool allows_pmu(const struct section *section, const struct pmu *pmu)
{
	const struct constraint *constraint = section_needs(section, "pmu");

	if (!constraint || !pmu)
		return true;
	for_each_choice(choice, constraint)
		if (streq(choice->text, pmu->name))
			return true;
	return pmu->is_core && says_pmu(section, "each-core");
}

static enum lookup add_context(enum lookup result, const struct constraint *constraint)
{
	(void)fail_at(constraint->origin, "%s", last_error());
	return result;
}

/* Whether the section does without @name. It may be misspelt, so the verdict is to list it. */
static bool drop_if_absent(struct binder *binder, const struct section *section, const char *name,
			   enum lookup result)
{
	if (!section->if_present || (result != LOOKUP_UNKNOWN && result != LOOKUP_NO_PMU))
		return false;
	vec_for_each(listed, binder->unknown_names)
		if (streq(*listed, name))
			return true;
	if (binder->unknown_names->nr <= MAX_LISTED_NAMES)
		vec_push(binder->unknown_names, xstrdup(name));
	return true;
}

/* The encodings of its event that the section can mean. An alternative may be absent. */
static enum lookup resolve_event(struct binder *binder, const struct section *section,
				 const struct constraint *event, encoding_vec *found)
{
	enum lookup worst = LOOKUP_FOUND;
	size_t kept = 0;

	for_each_choice(choice, event) {
		const enum lookup result =
			catalog_resolve(binder->binding->catalog, choice->text, found);

		if (result == LOOKUP_BROKEN || result == LOOKUP_NO_DATA)
			return add_context(result, event);
		worst = result ?: worst;
	}
	if (!found->nr && drop_if_absent(binder, section, event->text, worst))
		return LOOKUP_FOUND;
	if (!found->nr)
		return add_context(worst, event);

	vec_for_each(encoding, found)
		if (encoding->cpus)
			return fail_at(event->origin,
				       "%s: name CPUs with the key 'cpu', not with a term",
				       event->text);

	catalog_add_raw_forms(binder->binding->catalog, found);
	vec_for_each(encoding, found)
		if (allows_pmu(section, encoding->pmu) &&
		    (encoding->is_listed || !section->if_present))
			found->at[kept++] = *encoding;
	found->nr = kept;
	if (kept || section->if_present)
		return LOOKUP_FOUND;
	set_error("the PMU %s does not have %s", section_find(section, "pmu")->text, event->text);
	return add_context(LOOKUP_NO_PMU, event);
}

/* Those that each need a copy of the section; none if one copy will do. */
static void list_pmus(const struct binder *binder, const struct section *section,
		      const encoding_vec *encodings, pmu_vec *pmus)
{
	const bool each_core = says_pmu(section, "each-core");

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

static const char *on_pmu(struct binder *binder, const char *variant, const struct pmu *pmu)
{
	char *text __free = xasprintf("%s%s%s", variant ?: "", variant ? " on " : "", pmu->name);

	return arena_strdup(binder->arena, text);
}

static bool names_encoding(const struct section *section, const struct encoding *encoding)
{
	const struct constraint *event = section_needs(section, "event");

	if (!event)
		return false;
	for_each_choice(choice, event)
		if (encoding_equal(choice->encoding, encoding))
			return true;
	return false;
}

/* With "shared", an earlier section that names the same event says whether it is required. */
static bool is_left_to_earlier(const struct binder *binder, const struct section *model,
			       const struct encoding *encoding)
{
	if (!model->shared)
		return false;
	vec_for_each(earlier, &binder->sections)
		if (earlier->origin.line != model->origin.line && names_encoding(earlier, encoding))
			return true;
	return false;
}

/* AMD's core driver hands a precise event on to IBS, and it is still the event that was named. */
static void require_pmu(struct binder *binder, struct section *section, const struct pmu *pmu,
			struct origin origin)
{
	const struct pmu *ibs = machine_pmu_by_name(binder->machine, "ibs_op");
	const bool may_forward = ibs && pmu->is_core && section_needs(section, "event");
	struct choice *choices =
		constrain_choices(binder, section, "pmu", pmu->name, origin, may_forward ? 2 : 1);

	choices[0].text = pmu->name;
	if (may_forward)
		choices[1].text = ibs->name;
}

static int add_for_pmu(struct binder *binder, const struct section *model, size_t leader,
		       const encoding_vec *encodings, const struct pmu *pmu)
{
	const struct constraint *event = section_needs(model, "event"),
				*named = section_needs(model, "pmu");
	struct section *copy = add_copy(binder, model, leader);
	encoding_vec own = {};

	vec_for_each(encoding, encodings)
		if (!pmu || !encoding->pmu || encoding->pmu == pmu)
			vec_push(&own, *encoding);
	if (event)
		set_encodings(binder, copy, event->text, event, own.at, own.nr);
	if (own.nr && is_left_to_earlier(binder, model, own.at))
		copy->min_events = 0;
	vec_free(&own);

	if (pmu && (named || !model->ignores_event)) {
		require_pmu(binder, copy, pmu, named ? named->origin : model->origin);
		if (!pmu->is_core || machine_nr_core_pmus(binder->machine) > 1)
			copy->variant = on_pmu(binder, model->variant, pmu);
	} else if (says_pmu(model, "each-core")) {
		unconstrain(binder, copy, named);
	}
	return settle_period(binder, copy);
}

/* perf opens an event once for all the metrics that need it. */
static bool is_needed_earlier(const struct binder *binder, const struct section *model,
			      const struct need *need)
{
	vec_for_each(earlier, &binder->sections)
		if (earlier->origin.line != model->origin.line && earlier->min_events &&
		    section_find(earlier, "metric") && names_encoding(earlier, &need->encoding))
			return true;
	return false;
}

static int add_need(struct binder *binder, const struct section *model, size_t leader,
		    const struct need *need)
{
	const struct constraint *metric = section_find(model, "metric");
	const bool is_shared = is_needed_earlier(binder, model, need) ||
			       is_left_to_earlier(binder, model, &need->encoding);
	struct section *copy = add_copy(binder, model, leader);
	encoding_vec forms = {};
	struct encoding slots;

	copy->variant = arena_strdup(binder->arena, need->name);
	if (need->encoding.pmu && machine_nr_core_pmus(binder->machine) > 1 &&
	    !strchr(need->name, '/'))
		copy->variant = on_pmu(binder, need->name, need->encoding.pmu);
	if (need->kind != NEED_FORMULA || is_shared)
		copy->min_events = 0;
	unconstrain(binder, copy, metric);
	vec_push(&forms, need->encoding);
	catalog_add_raw_forms(binder->binding->catalog, &forms);
	set_encodings(binder, copy, need->name, metric, forms.at, forms.nr);
	vec_free(&forms);
	if (says_pmu(model, "each-core"))
		unconstrain(binder, copy, section_find(model, "pmu"));
	if (encoding_is_topdown(binder->machine, &need->encoding, &slots))
		constrain(binder, copy, "leader", "slots", metric->origin)->encoding =
			arena_copy(binder->arena, &slots, sizeof(slots));
	return need->kind == NEED_TOOL ? 0 : settle_period(binder, copy);
}

static enum lookup add_metric(struct binder *binder, const struct section *model, size_t leader)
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

		if (drop_if_absent(binder, model, *name, result))
			query.needs.nr = before;
		else if (result)
			return add_context(result, metric);
	}
	vec_for_each(need, &query.needs) {
		if (model->if_present && !need->encoding.is_listed)
			continue;
		if (allows_pmu(model, need->encoding.pmu) && add_need(binder, model, leader, need))
			return LOOKUP_BROKEN;
	}
	return LOOKUP_FOUND;
}

/* A member of a group that is for one PMU is for that PMU too, if it can be. */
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

/* The length of the first event of a list. A comma between two slashes only parts terms. */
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
		struct section one __cleanup(section_free) = copy_of(model);
		const size_t len = first_event_len(rest);

		one.variant = text_trim(arena_copy(binder->arena, rest, len));
		constrain(binder, &one, "event", one.variant, list->origin)->text = one.variant;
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

	if (section_needs(model, "metric"))
		return add_metric(binder, model, leader);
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
			result = result ?: add_section(binder, *member, index, pmus.at[i]);
	}
	vec_free(&encodings);
	vec_free(&pmus);
	return result;
}

static enum lookup name_tested_pmu(struct binder *binder, struct section *section)
{
	const char *tested = binder->binding->tested_pmu;

	if (!says_pmu(section, "tested"))
		return LOOKUP_FOUND;
	if (!tested) {
		set_error("there is no core PMU to test; name another with --pmu");
		return LOOKUP_NO_PMU;
	}
	constrain(binder, section, "pmu", tested, section_find(section, "pmu")->origin)->text =
		tested;
	return LOOKUP_FOUND;
}

static void name_main_pmu(struct binder *binder, struct section *section)
{
	const struct constraint *key = section_find(section, "pmu");
	const struct pmu *pmu = machine_main_pmu(binder->machine);

	if (!says_pmu(section, "main-core"))
		return;
	if (pmu)
		constrain(binder, section, "pmu", pmu->name, key->origin)->text = pmu->name;
	else
		unconstrain(binder, section, key);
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
		result = result ?: name_tested_pmu(&binder, section);
	vec_for_each(section, &spec->sections)
		if (!section->leader)
			result = result ?: add_section(&binder, section, NO_LEADER, NULL);

	for (size_t i = 0; i < binder.sections.nr; i++) {
		struct section *section = &binder.sections.at[i];

		section->number = i;
		if (section->ignores_event)
			unconstrain(&binder, section, section_find(section, "event"));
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
	return result;
}
