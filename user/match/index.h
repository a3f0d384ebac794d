/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the few sections that an attr could match, without trying them all. */
#ifndef MATCH_INDEX_H
#define MATCH_INDEX_H

#include "match/compare.h"

typedef VEC(const struct section *) section_list;

/* Sections that fix the same bits of the attr share a mask; each mask costs one look-up. */
struct index {
	VEC(const u64 *) masks;
	struct map buckets;
	struct arena arena;
};

/* Files @section under @leader, which may be NULL. All zeros is an empty index. */
void index_add(struct index *index, const struct rules *rules, const struct section *section,
	       const struct section *leader);
void index_free(struct index *index);
/* Sets @found to the sections filed under @leader that @attr might match. */
void index_find(const struct index *index, const struct section *leader, const struct attr *attr,
		section_list *found);

#endif /* MATCH_INDEX_H */
