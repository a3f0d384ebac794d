// SPDX-License-Identifier: GPL-2.0
#include "util/map.h"

#define GOLDEN_RATIO_64 UINT64_C(0x9e3779b97f4a7c15)
#define FIRST_ORDER 4
/* Ids and pids come in sequence, so this many in a row get adjacent slots, for the CPU cache. */
#define NEIGHBOURS 16

static size_t nr_slots(const struct map *map)
{
	return map->slots ? BIT_ULL(map->order) : 0;
}

static size_t first_slot(const struct map *map, u64 hash)
{
	const size_t start = hash / NEIGHBOURS * GOLDEN_RATIO_64 >> (64 - map->order);

	return (start + hash % NEIGHBOURS) & (BIT_ULL(map->order) - 1);
}

static size_t next_slot(const struct map *map, size_t slot)
{
	return (slot + 1) & (BIT_ULL(map->order) - 1);
}

void *map_find(const struct map *map, u64 hash, map_equal_fn *equal, const void *key)
{
	if (!map->slots)
		return NULL;
	for (size_t i = first_slot(map, hash); map->slots[i].item; i = next_slot(map, i))
		if (map->slots[i].hash == hash && (!equal || equal(map->slots[i].item, key)))
			return map->slots[i].item;
	return NULL;
}

static void place(struct map *map, struct map_slot slot)
{
	size_t i = first_slot(map, slot.hash);

	while (map->slots[i].item)
		i = next_slot(map, i);
	map->slots[i] = slot;
}

static void grow(struct map *map)
{
	const size_t old_nr_slots = nr_slots(map);
	struct map_slot *old __free = map->slots;

	map->order = old ? map->order + 1 : FIRST_ORDER;
	map->slots = xcalloc(BIT_ULL(map->order), sizeof(*map->slots));
	for (size_t i = 0; i < old_nr_slots; i++)
		if (old[i].item)
			place(map, old[i]);
}

void map_add(struct map *map, u64 hash, void *item)
{
	if (2 * ++map->nr > nr_slots(map))
		grow(map);
	place(map, (struct map_slot){ hash, item });
}

void *map_get(struct map *map, u64 key, struct arena *arena, size_t size)
{
	void *item = map_find(map, key, NULL, NULL);

	if (!item) {
		item = arena_alloc(arena, size);
		map_add(map, key, item);
	}
	return item;
}

static size_t distance(const struct map *map, size_t from, size_t to)
{
	return (to - from) & (BIT_ULL(map->order) - 1);
}

void map_remove(struct map *map, u64 hash, const void *item)
{
	size_t gap = first_slot(map, hash);

	while (map->slots[gap].item != item)
		gap = next_slot(map, gap);
	/* A search stops at an empty slot, so each item whose search passes the gap moves into it. */
	for (size_t i = next_slot(map, gap); map->slots[i].item; i = next_slot(map, i)) {
		if (distance(map, first_slot(map, map->slots[i].hash), i) < distance(map, gap, i))
			continue;
		map->slots[gap] = map->slots[i];
		gap = i;
	}
	map->slots[gap] = (struct map_slot){};
	map->nr--;
}

void map_free_items(struct map *map, void (*release)(void *item))
{
	for (size_t i = 0; i < nr_slots(map); i++)
		if (map->slots[i].item)
			release(map->slots[i].item);
	map_free(map);
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}
