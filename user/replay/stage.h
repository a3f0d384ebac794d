/* SPDX-License-Identifier: GPL-2.0 */
/* Sends requests to this kernel, with stand-ins for their targets and the callers' credentials. */
#ifndef REPLAY_STAGE_H
#define REPLAY_STAGE_H

#include "replay/request.h"
#include "replay/standin.h"

/* What came of a request. All zeros is one that was not sent. */
struct opened {
	bool is_open;
	int fd; /* or a negative errno */
	struct standin *standin;
	void *buffer;
};

struct stage {
	struct translator translator;
	struct cast cast;
	struct opened *opened; /* by a call's index */
	int no_event; /* a descriptor that is neither an event nor a cgroup */
};

void stage_init(struct stage *stage, const struct capture *capture, const struct machine *here,
		bool reaches_out);
void stage_free(struct stage *stage);
/* Unless there is an obstacle, makes exactly one perf_event_open(), and fills in its @opened. */
enum obstacle stage_open(struct stage *stage, const struct request *request);
void stage_close(struct stage *stage, const struct call *call);

/* The bare system call. Returns the descriptor, or a negative errno. */
int open_event(const struct attr *attr, pid_t pid, int cpu, int group_fd, u64 flags);

#endif /* REPLAY_STAGE_H */
