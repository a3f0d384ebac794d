/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Twins are required sections that have the same keys, and neither lead nor join a group. The first
 * of them is matched for them all, so that N twins and N events cost N comparisons and not N * N.
 */
#ifndef MATCH_TWINS_H
#define MATCH_TWINS_H

#include "spec/spec.h"

/* There is one for each section, by its number. */
struct twin {
	u32 first; /* the number of its first twin; its own if there is no earlier one */
	/* For the first, the sums over all its twins; for the others, 0. */
	u64 min_events;
	u64 max_events;
};

struct twin *twins_find(const struct spec *spec, struct arena *arena);
/* Shares the events that each first twin has taken among all its twins. @load is by section. */
void twins_share_load(const struct spec *spec, const struct twin *twins, u64 *load);

#endif /* MATCH_TWINS_H */
