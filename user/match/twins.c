// SPDX-License-Identifier: GPL-2.0
#include "match/twins.h"
#include "util/map.h"

static u64 hash_constraint(const struct constraint *constraint)
{
	u64 hash = hash_text(constraint->key, constraint->nr_choices);

	/* Binding gives one name several encodings, so the text does not say everything. */
	for_each_choice(choice, constraint)
		hash = hash_bytes(&(uintptr_t){ (uintptr_t)choice->encoding }, sizeof(uintptr_t),
				  hash);
	return hash_text(constraint->text, hash);
}

static u64 hash_section(const struct section *section)
{
	u64 hash = section->place;

	vec_for_each(constraint, &section->constraints)
		hash += hash_constraint(*constraint);
	return hash;
}

static u64 add_bounds(u64 a, u64 b)
{
	if (a > NO_LIMIT - b)
		return NO_LIMIT;
	return a + b;
}

struct twin *twins_find(const struct spec *spec, struct arena *arena)
{
	struct twin *twins = arena_array(arena, struct twin, spec->sections.nr);
	struct map firsts __cleanup(map_free) = {};

	vec_for_each(section, &spec->sections) {
		struct twin *own = &twins[section->number], *first = NULL;

		if (section->min_events && !section->leader && !section->members.nr) {
			const u64 hash = hash_section(section);

			first = map_find(&firsts, hash, NULL, NULL);
			if (!first)
				map_add(&firsts, hash, own);
		}
		if (!first)
			first = own;
		own->first = first - twins;
		first->min_events = add_bounds(first->min_events, section->min_events);
		first->max_events = add_bounds(first->max_events, section->max_events);
	}
	return twins;
}

static void take_load(u64 *load, u64 *unshared, u64 up_to)
{
	const u64 taken = MIN(*unshared, up_to - *load);

	*load += taken;
	*unshared -= taken;
}

void twins_share_load(const struct spec *spec, const struct twin *twins, u64 *load)
{
	u64 *unshared __free = xcalloc(spec->sections.nr, sizeof(*unshared));

	vec_for_each(section, &spec->sections) {
		const u32 first = twins[section->number].first;

		if (first != section->number && !unshared[first]) {
			unshared[first] = load[first];
			load[first] = 0;
		}
	}
	vec_for_each(section, &spec->sections)
		if (load[section->number] < section->min_events)
			take_load(&load[section->number], &unshared[twins[section->number].first],
				  section->min_events);
	vec_for_each(section, &spec->sections)
		if (load[section->number] < section->max_events)
			take_load(&load[section->number], &unshared[twins[section->number].first],
				  section->max_events);
}
