/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a capture's calls again, and with --enable runs their groups. */
#ifndef REPLAY_PERFORM_H
#define REPLAY_PERFORM_H

#include "replay/plan.h"

/* What became of one recorded call. */
struct replayed_call {
	enum obstacle obstacle;
	enum step_failure failure;
	bool was_run; /* its group was enabled for the workload */
	int ioctl_error; /* the errno of enabling or disabling its group */
	int workload_error; /* of a leader: see workload_run() */
	int workload_cpu; /* of a leader; -1 for any */
};

struct replay {
	const struct capture *capture;
	const struct machine *here;
	bool allows_intrusive;
	bool enables;
	struct replayed_call
		*calls; /* by a call's index, in memory that is shared with the parent */
};

static inline const struct call *group_leader_of(const struct call *call)
{
	return call->leader ? call->leader : call;
}

/* For a struct child. It makes no call but the capture's, and those in their order. */
int replay_perform(void *replay);

#endif /* REPLAY_PERFORM_H */
