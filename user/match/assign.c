// SPDX-License-Identifier: GPL-2.0
/*
 * An augmenting path never lowers a slot's load, and never unassigns an item. So the slots are
 * first filled only to their minimums, and their capacities are raised afterwards. If any
 * assignment meets all the minimums and places all the required items, this one does.
 */
#include "match/assign.h"

#define NONE UINT32_MAX
/* A value of slot->search: no path from this slot leads to room, until capacities are raised. */
#define DEAD_END UINT32_MAX

u32 assignment_add_slot(struct assignment *assignment, const void *tag, u64 min, u64 max)
{
	vec_push(&assignment->slots,
		 (struct slot){ .tag = tag, .min = min, .max = max, .first_used = NONE });
	return assignment->slots.nr - 1;
}

void assignment_add_item(struct assignment *assignment, const void *tag, u64 weight,
			 bool is_required)
{
	vec_push(&assignment->items,
		 (struct item){ tag, weight, assignment->edges.nr, is_required });
}

void assignment_add_edge(struct assignment *assignment, u32 slot)
{
	vec_push(&assignment->edges,
		 (struct edge){ .item = assignment->items.nr - 1, .slot = slot });
}

/* Queues the slots that @item leads to. Returns one with room, or NULL. */
static struct slot *reach_from(struct assignment *assignment, u32 item, u32 in_place_of)
{
	for (u32 i = assignment->items.at[item].first_edge;
	     i < assignment->edges.nr && assignment->edges.at[i].item == item; i++) {
		struct slot *slot = &assignment->slots.at[assignment->edges.at[i].slot];

		if (slot->search == assignment->search || slot->search == DEAD_END)
			continue;
		slot->search = assignment->search;
		slot->reached_by = i;
		slot->in_place_of = in_place_of;
		if (slot->load < slot->capacity)
			return slot;
		vec_push(&assignment->queue, assignment->edges.at[i].slot);
	}
	return NULL;
}

static struct slot *find_room(struct assignment *assignment, u32 item)
{
	const struct edge *edges = assignment->edges.at;
	struct slot *room;

	assignment->search++;
	assignment->queue.nr = 0;
	room = reach_from(assignment, item, NONE);
	for (size_t i = 0; !room && i < assignment->queue.nr; i++)
		for (u32 used = assignment->slots.at[assignment->queue.at[i]].first_used;
		     !room && used != NONE; used = edges[used].next_used)
			if (edges[used].flow)
				room = reach_from(assignment, edges[used].item, used);
	if (!room)
		vec_for_each(slot, &assignment->queue)
			assignment->slots.at[*slot].search = DEAD_END;
	return room;
}

static void augment(struct assignment *assignment, struct item *item, struct slot *room)
{
	struct edge *edges = assignment->edges.at;
	struct slot *slots = assignment->slots.at, *slot;
	u64 amount = MIN(item->left, room->capacity - room->load);

	for (slot = room; slot->in_place_of != NONE; slot = &slots[edges[slot->in_place_of].slot])
		amount = MIN(amount, edges[slot->in_place_of].flow);
	room->load += amount;
	item->left -= amount;

	for (slot = room;; slot = &slots[edges[slot->in_place_of].slot]) {
		struct edge *edge = &edges[slot->reached_by];

		edge->flow += amount;
		if (!edge->is_listed) {
			edge->is_listed = true;
			edge->next_used = slot->first_used;
			slot->first_used = slot->reached_by;
		}
		if (slot->in_place_of == NONE)
			return;
		edges[slot->in_place_of].flow -= amount;
	}
}

static void fill(struct assignment *assignment, bool is_required)
{
	for (u32 i = 0; i < assignment->items.nr; i++) {
		struct item *item = &assignment->items.at[i];
		struct slot *room;

		while (item->is_required == is_required && item->left &&
		       (room = find_room(assignment, i)))
			augment(assignment, item, room);
	}
}

/* Each slot's capacity becomes @level, as far as its bounds allow. */
static void raise_to(struct assignment *assignment, u64 level)
{
	vec_for_each(slot, &assignment->slots) {
		slot->capacity = MIN(MAX(level, slot->min), slot->max);
		slot->search = 0;
	}
	assignment->search = 0;
}

bool assignment_solve(struct assignment *assignment)
{
	bool solved = true;

	raise_to(assignment, 0);
	fill(assignment, true);
	fill(assignment, false);
	/* One each first, so that as many optional slots as can be are used. */
	raise_to(assignment, 1);
	fill(assignment, true);
	raise_to(assignment, UINT64_MAX);
	fill(assignment, true);
	fill(assignment, false);

	vec_for_each(slot, &assignment->slots)
		solved &= slot->load >= slot->min;
	vec_for_each(item, &assignment->items)
		solved &= !item->is_required || !item->left;
	return solved;
}

void assignment_clear(struct assignment *assignment)
{
	assignment->items.nr = 0;
	assignment->slots.nr = 0;
	assignment->edges.nr = 0;
}

void assignment_free(struct assignment *assignment)
{
	vec_free(&assignment->items);
	vec_free(&assignment->slots);
	vec_free(&assignment->edges);
	vec_free(&assignment->queue);
}
