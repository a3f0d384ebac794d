/* SPDX-License-Identifier: GPL-2.0 */
/* Idle processes that take the place of recorded targets, and the callers' credentials. */
#ifndef REPLAY_STANDIN_H
#define REPLAY_STANDIN_H

#include "replay/request.h"

struct standin {
	pid_t pid;
	int channel;
	u32 uid;
	u32 gid;
	u64 role; /* the recorded target that it plays now */
	u32 nr_events; /* with none, it is free to play another */
};

/* All zeros is none. */
struct cast {
	VEC(struct standin *) all;
	VEC(struct standin *) idle;
	struct map roles;
	struct arena *arena;
};

/* The one that plays a recorded thread, with one more event counted. NULL if none can start. */
struct standin *standin_get(struct cast *cast, u32 thread, u32 uid, u32 gid);
void standin_put(struct cast *cast, struct standin *standin);
/* Has it run a short workload, on @cpu unless that is -1, and waits for the end. */
void standin_work(const struct standin *standin, int cpu);
void cast_free(struct cast *cast);

/* The same workload, in this process. */
void work_on(int cpu);

/* Takes on the caller's ids and capabilities. Without root, fails unless they are ours already. */
int credentials_assume(const struct call *call);
void credentials_restore(void);

#endif /* REPLAY_STANDIN_H */
