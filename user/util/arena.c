// SPDX-License-Identifier: GPL-2.0
#include "util/arena.h"

/* Blocks double in size, from 4 KiB to 32 MiB. */
#define FIRST_BLOCK_SHIFT 12
#define LAST_BLOCK_SHIFT 25

void *arena_alloc(struct arena *arena, size_t size)
{
	void *memory;

	size = ALIGN(MAX(size, 1), sizeof(u64));
	if (size > arena->left) {
		const size_t shift = MIN(FIRST_BLOCK_SHIFT + arena->blocks.nr, LAST_BLOCK_SHIFT);

		arena->left = MAX(size, BIT_ULL(shift));
		arena->next = xcalloc(1, arena->left);
		vec_push(&arena->blocks, arena->next);
	}
	memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t len)
{
	void *copy = arena_alloc(arena, len + 1);

	if (len)
		memcpy(copy, bytes, len);
	return copy;
}

void arena_free(struct arena *arena)
{
	vec_for_each(block, &arena->blocks)
		free(*block);
	vec_free(&arena->blocks);
	*arena = (struct arena){};
}
