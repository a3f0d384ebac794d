/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bipartite matching with weights and bounds: assigns items to slots so that each slot gets its
 * minimum, none exceeds its maximum, and every required item is assigned in full.
 */
#ifndef MATCH_ASSIGN_H
#define MATCH_ASSIGN_H

#include "util/alloc.h"

struct item {
	const void *tag;
	u64 left; /* its weight, less what has been assigned */
	u32 first_edge; /* its edges run up to the next item's first */
	bool is_required;
};

struct slot {
	const void *tag;
	u64 min;
	u64 max;
	u64 load;

	u64 capacity; /* in the current phase */
	u32 first_used; /* a list of the edges into it that have carried flow */
	u32 reached_by; /* in the current search: the edge that leads here, */
	u32 in_place_of; /* and the edge whose flow it would replace */
	u32 search; /* the last one that reached it */
};

struct edge {
	u32 item;
	u32 slot;
	u64 flow;
	u32 next_used;
	bool is_listed;
};

/* All zeros is an empty one. */
struct assignment {
	VEC(struct item) items;
	VEC(struct slot) slots;
	VEC(struct edge) edges;
	VEC(u32) queue;
	u32 search;
};

u32 assignment_add_slot(struct assignment *assignment, const void *tag, u64 min, u64 max);
void assignment_add_item(struct assignment *assignment, const void *tag, u64 weight,
			 bool is_required);
/* From the item that was added last. */
void assignment_add_edge(struct assignment *assignment, u32 slot);

/* Whether there is a solution. Either way, as much as can be is then assigned. */
bool assignment_solve(struct assignment *assignment);
/* Keeps its memory for the next problem. */
void assignment_clear(struct assignment *assignment);
void assignment_free(struct assignment *assignment);

#endif /* MATCH_ASSIGN_H */
