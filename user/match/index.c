// SPDX-License-Identifier: GPL-2.0
#include "match/index.h"

/* Each mask costs a look-up for each event, so further sections share two coarse masks. */
#define MAX_MASKS 16

struct entry {
	const struct section *section;
	const struct section *leader;
	struct entry *next;
	struct entry *last; /* in the first of a bucket */
};

struct pattern {
	u64 mask[ATTR_WORDS];
	u64 bits[ATTR_WORDS];
};

static void fix_field(struct pattern *pattern, enum field_id id, u64 value, u64 loose)
{
	const u64 mask = field_mask(id) & ~(loose << fields[id].shift);

	pattern->mask[fields[id].word] |= mask;
	pattern->bits[fields[id].word] |= value << fields[id].shift & mask;
}

static void make_pattern(struct pattern *pattern, const struct rules *rules,
			 const struct section *section)
{
	*pattern = (struct pattern){};
	if (section_needs(section, "others")) {
		named_bits(section, pattern->mask);
		for (size_t i = 0; i < ATTR_WORDS; i++)
			pattern->mask[i] = ~pattern->mask[i];
	}
	vec_for_each(at, &section->constraints) {
		const struct constraint *constraint = *at;
		const struct choice *choice = constraint->choices;

		if (constraint->nr_choices != 1)
			continue;
		if (constraint->subject == SUBJECT_EVENT)
			fix_field(pattern, FIELD_config, choice->encoding->configs[0],
				  CONFIG_PMU_BITS);
		/* A sample_freq of 0 says nothing about the word that it shares with the period. */
		else if (constraint->subject == SUBJECT_FIELD &&
			 constraint->field < NR_ATTR_FIELDS && !choice->text &&
			 choice->low == choice->high &&
			 (constraint->field != FIELD_sample_freq || choice->low))
			fix_field(pattern, constraint->field, choice->low,
				  loose_bits(rules, section, constraint->field));
	}
}

static bool is_within(const u64 *mask, const u64 *whole)
{
	for (size_t i = 0; i < ATTR_WORDS; i++)
		if (mask[i] & ~whole[i])
			return false;
	return true;
}

static size_t add_mask(struct index *index, const u64 *mask)
{
	for (size_t i = 0; i < index->masks.nr; i++)
		if (!memcmp(index->masks.at[i], mask, ATTR_KNOWN_SIZE))
			return i;
	vec_push(&index->masks, arena_copy(&index->arena, mask, ATTR_KNOWN_SIZE));
	return index->masks.nr - 1;
}

/* A subset of the wanted mask is correct too, and the config's lower half tells most apart. */
static size_t choose_mask(struct index *index, const u64 *wanted)
{
	u64 fallback[ATTR_WORDS] = {};

	if (index->masks.nr < MAX_MASKS)
		return add_mask(index, wanted);
	for (size_t i = 0; i < MAX_MASKS; i++)
		if (!memcmp(index->masks.at[i], wanted, ATTR_KNOWN_SIZE))
			return i;
	fallback[fields[FIELD_config].word] = UINT32_MAX;
	if (!is_within(fallback, wanted))
		fallback[fields[FIELD_config].word] = 0;
	return add_mask(index, fallback);
}

static u64 hash_masked(const struct index *index, size_t mask, const u64 *words,
		       const struct section *leader)
{
	u64 masked[ATTR_WORDS + 1];

	for (size_t i = 0; i < ATTR_WORDS; i++)
		masked[i] = words[i] & index->masks.at[mask][i];
	masked[ATTR_WORDS] = mask;
	return hash_bytes(masked, sizeof(masked), (uintptr_t)leader);
}

void index_add(struct index *index, const struct rules *rules, const struct section *section,
	       const struct section *leader)
{
	struct entry *entry = arena_alloc(&index->arena, sizeof(*entry)), *first;
	struct pattern pattern;
	u64 hash;

	make_pattern(&pattern, rules, section);
	hash = hash_masked(index, choose_mask(index, pattern.mask), pattern.bits, leader);
	*entry = (struct entry){ section, leader, NULL, entry };
	first = map_find(&index->buckets, hash, NULL, NULL);
	if (first) {
		first->last->next = entry;
		first->last = entry;
	} else {
		map_add(&index->buckets, hash, entry);
	}
}

void index_free(struct index *index)
{
	vec_free(&index->masks);
	map_free(&index->buckets);
	arena_free(&index->arena);
}

void index_find(const struct index *index, const struct section *leader, const struct attr *attr,
		section_list *found)
{
	static const struct attr unreadable;

	if (!attr)
		attr = &unreadable;
	found->nr = 0;
	for (size_t mask = 0; mask < index->masks.nr; mask++) {
		const u64 hash = hash_masked(index, mask, attr->words, leader);

		for (const struct entry *entry = map_find(&index->buckets, hash, NULL, NULL); entry;
		     entry = entry->next)
			if (entry->leader == leader)
				vec_push(found, entry->section);
	}
}
