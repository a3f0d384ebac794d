/* SPDX-License-Identifier: GPL-2.0 */
/* The ids of the open events of one process tree: a set that never allocates. The caller locks. */
#ifndef PERFATTR_FOLLOWED_H
#define PERFATTR_FOLLOWED_H

#include <linux/types.h>

struct followed {
	u64 *slots; /* 0 is a free one */
	u32 order;
	u32 nr;
};

int followed_init(struct followed *set, u32 order);
void followed_free(struct followed *set);
/* False if it is full. */
bool followed_add(struct followed *set, u64 id);
bool followed_has(const struct followed *set, u64 id);
/* False if it was not there. */
bool followed_remove(struct followed *set, u64 id);

#endif /* PERFATTR_FOLLOWED_H */
