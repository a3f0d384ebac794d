/* SPDX-License-Identifier: GPL-2.0 */
/* The ids of the open events of one process tree: a set that never allocates. The caller locks. */
#ifndef PERFATTR_ID_SET_H
#define PERFATTR_ID_SET_H

#include <linux/types.h>

struct id_set {
	u64 *slots; /* 0 is a free one */
	u32 order;
	u32 nr;
};

int id_set_init(struct id_set *set, u32 order);
void id_set_free(struct id_set *set);
/* False if it is full. */
bool id_set_add(struct id_set *set, u64 id);
bool id_set_has(const struct id_set *set, u64 id);
/* False if it was not there. */
bool id_set_remove(struct id_set *set, u64 id);

#endif /* PERFATTR_ID_SET_H */
