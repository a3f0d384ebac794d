/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table with open addressing, which stays fast with millions of items. */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include <xxhash.h>

#include "util/arena.h"

/* All zeros is an empty one. It does not own its items. */
struct map {
	struct map_slot {
		u64 hash;
		void *item;
	} * slots;
	size_t nr;
	unsigned int order; /* there are 2^order slots */
};

typedef bool map_equal_fn(const void *item, const void *key);

/* With @equal NULL, the hash is the whole key. */
void *map_find(const struct map *map, u64 hash, map_equal_fn *equal, const void *key);
void map_add(struct map *map, u64 hash, void *item);
/* The item whose whole key is @key. A new one is @size bytes of zeros in @arena. */
void *map_get(struct map *map, u64 key, struct arena *arena, size_t size);
/* Removes @item, which was added with @hash. */
void map_remove(struct map *map, u64 hash, const void *item);
/* Passes each item to @release, in no order, and then frees the map. */
void map_free_items(struct map *map, void (*release)(void *item));
void map_free(struct map *map);

static inline u64 hash_bytes(const void *bytes, size_t len, u64 seed)
{
	return XXH3_64bits_withSeed(bytes, len, seed);
}

/* NULL leaves the seed as it is. */
static inline u64 hash_text(const char *text, u64 seed)
{
	return text ? hash_bytes(text, strlen(text), seed) : seed;
}

#endif /* UTIL_MAP_H */
