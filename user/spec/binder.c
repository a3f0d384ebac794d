// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "spec/binder.h"
#include "util/error.h"

struct choice *binder_constrain_choices(struct binder *binder, struct section *section,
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

struct choice *binder_constrain(struct binder *binder, struct section *section, const char *key,
				const char *text, struct origin origin)
{
	return binder_constrain_choices(binder, section, key, text, origin, 1);
}

void binder_unconstrain(struct binder *binder, struct section *section,
			const struct constraint *old)
{
	struct constraint *anything = arena_copy(binder->arena, old, sizeof(*old));

	anything->nr_choices = 0;
	section_constrain(section, anything);
}

void binder_set_encodings(struct binder *binder, struct section *section, const char *text,
			  const struct constraint *source, const struct encoding *encodings,
			  size_t nr)
{
	struct constraint *event = arena_alloc(binder->arena, sizeof(*event));
	struct choice *choices = arena_array(binder->arena, struct choice, nr);

	for (size_t i = 0; i < nr; i++)
		choices[i].encoding = arena_copy(binder->arena, &encodings[i], sizeof(*encodings));
	*event = (struct constraint){ .key = "event",
				      .text = arena_strdup(binder->arena, text),
				      .origin = source->origin,
				      .subject = SUBJECT_EVENT,
				      .field = NR_FIELDS,
				      .nr_choices = nr,
				      .choices = choices };
	section_constrain(section, event);
}

int binder_resolve_period(struct binder *binder, struct section *section)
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
			return fail_at(
				period->origin,
				"'auto' needs an event with one default period, and %s has none, or several",
				event->text);
	text = xasprintf("%" PRIu64, own);
	choice = binder_constrain(binder, section, "sample_period", text, period->origin);
	choice->low = own;
	choice->high = own;
	binder_constrain(binder, section, "freq", "0", period->origin);
	freq = section_find(section, "sample_freq");
	if (freq)
		binder_unconstrain(binder, section, freq);
	return 0;
}

struct section section_copy(const struct section *model)
{
	struct section copy = *model;

	memset(&copy.constraints, 0, sizeof(copy.constraints));
	memset(&copy.members, 0, sizeof(copy.members));
	vec_for_each(constraint, &model->constraints)
		vec_push(&copy.constraints, *constraint);
	return copy;
}

struct section *binder_add_copy(struct binder *binder, const struct section *model, size_t leader)
{
	vec_push(&binder->sections, section_copy(model));
	vec_push(&binder->leaders, leader);
	return vec_last(&binder->sections);
}

bool section_says_pmu(const struct section *section, const char *word)
{
	const struct constraint *pmu = section_needs(section, "pmu");

	return pmu && pmu->nr_choices == 1 && streq(pmu->choices->text, word);
}

bool section_allows_pmu(const struct section *section, const struct pmu *pmu)
{
	const struct constraint *constraint = section_needs(section, "pmu");

	if (!constraint || !pmu)
		return true;
	for_each_choice(choice, constraint)
		if (streq(choice->text, pmu->name))
			return true;
	return pmu->is_core && section_says_pmu(section, "each-core");
}

enum lookup lookup_failed_at(enum lookup result, const struct constraint *constraint)
{
	(void)fail_at(constraint->origin, "%s", last_error());
	return result;
}

bool binder_drop_if_absent(struct binder *binder, const struct section *section, const char *name,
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

const char *binder_variant_on_pmu(struct binder *binder, const char *variant, const struct pmu *pmu)
{
	char *text __free = NULL;

	if (!variant)
		return pmu->name;
	text = xasprintf("%s on %s", variant, pmu->name);
	return arena_strdup(binder->arena, text);
}
