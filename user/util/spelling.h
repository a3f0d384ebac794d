/* SPDX-License-Identifier: GPL-2.0 */
/* Suggestions for misspelt names. */
#ifndef UTIL_SPELLING_H
#define UTIL_SPELLING_H

#include "util/base.h"

#define NR_NEAR_NAMES 3

/* Levenshtein's, without regard to case. */
size_t edit_distance(const char *a, const char *b);

/* Finds the names that a misspelt one may stand for: set @wanted, then offer every valid name. */
struct near_names {
	const char *wanted;
	const char *best[NR_NEAR_NAMES]; /* nearest first, then NULL */
	size_t distance[NR_NEAR_NAMES];
};

void near_names_offer(struct near_names *near, const char *name);

#endif /* UTIL_SPELLING_H */
