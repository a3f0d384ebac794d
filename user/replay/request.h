/* SPDX-License-Identifier: GPL-2.0 */
/* A recorded call, made fit to be sent to this kernel. */
#ifndef REPLAY_REQUEST_H
#define REPLAY_REQUEST_H

#include "capture/capture.h"

/* Why a call is not made again. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_REACHES_OUT,
	OBSTACLE_UNCERTAIN,
	OBSTACLE_CIRCUMSTANCE,
	OBSTACLE_KERNEL_ADDRESS,
	OBSTACLE_NO_PMU,
	OBSTACLE_NO_TRACEPOINT,
	OBSTACLE_NO_CGROUP,
	OBSTACLE_OTHER_CPUS,
	OBSTACLE_NO_LEADER,
	OBSTACLE_NO_STAND_IN,
	OBSTACLE_OTHER_SYSCTL,
	NR_OBSTACLES,
};

extern const char *const obstacle_texts[NR_OBSTACLES];

struct request {
	const struct call *call; /* for its credentials and the kind of its target */
	struct attr attr; /* with this kernel's numbers */
	bool has_attr;
	s32 cpu;
	u64 flags;
	enum perfattr_target target;
	bool leaves_group;
};

/* Set the first three, and zero the rest. */
struct translator {
	const struct capture *capture;
	const struct machine *here;
	bool reaches_out; /* allows probes, system-wide breakpoints and signals */
	struct map tracepoints;
	struct arena arena;
};

/* Those that counted for the call, as a mask of CAP_ numbers. */
u64 call_capabilities(const struct call *call);
/* What rules the call out on any machine. */
enum obstacle call_obstacle(const struct call *call, bool reaches_out);
enum obstacle request_translate(struct request *request, struct translator *translator,
				const struct call *call);
void translator_free(struct translator *translator);

#endif /* REPLAY_REQUEST_H */
