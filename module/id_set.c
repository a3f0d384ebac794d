// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/slab.h>

#include "id_set.h"

int id_set_init(struct id_set *set, u32 order)
{
	set->slots = kvcalloc(BIT(order), sizeof(*set->slots), GFP_KERNEL_ACCOUNT);
	if (!set->slots)
		return -ENOMEM;
	set->order = order;
	return 0;
}

void id_set_free(struct id_set *set)
{
	kvfree(set->slots);
}

static u32 wrap(const struct id_set *set, u32 slot)
{
	return slot & (BIT(set->order) - 1);
}

/* The slot that has @id, or else the free slot where it would go. */
static u32 find(const struct id_set *set, u64 id)
{
	u32 slot = hash_64(id, set->order);

	while (set->slots[slot] && set->slots[slot] != id)
		slot = wrap(set, slot + 1);
	return slot;
}

bool id_set_add(struct id_set *set, u64 id)
{
	/* A quarter of the slots stay free, so that searches stay short and always end. */
	if (set->nr == BIT(set->order) / 4 * 3)
		return false;
	set->slots[find(set, id)] = id;
	set->nr++;
	return true;
}

bool id_set_has(const struct id_set *set, u64 id)
{
	return set->slots[find(set, id)];
}

bool id_set_remove(struct id_set *set, u64 id)
{
	u32 gap = find(set, id);

	if (!set->slots[gap])
		return false;
	/* Move up every id that a search would no longer reach across the gap. */
	for (u32 slot = wrap(set, gap + 1); set->slots[slot]; slot = wrap(set, slot + 1)) {
		const u32 home = hash_64(set->slots[slot], set->order);

		if (wrap(set, slot - home) >= wrap(set, slot - gap)) {
			set->slots[gap] = set->slots[slot];
			gap = slot;
		}
	}
	set->slots[gap] = 0;
	set->nr--;
	return true;
}
