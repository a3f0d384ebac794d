/* SPDX-License-Identifier: GPL-2.0 */
/* Allocations that are all freed together. All zeros is an empty arena. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include "util/alloc.h"

struct arena {
	VEC(void *) blocks;
	u8 *next;
	size_t left;
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* Adds a NUL after the copy. */
void *arena_copy(struct arena *arena, const void *bytes, size_t len);
void arena_free(struct arena *arena);

#define arena_array(arena, type, count) ((type *)arena_alloc(arena, (count) * sizeof(type)))

static inline char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

#endif /* UTIL_ARENA_H */
