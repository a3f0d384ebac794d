/* SPDX-License-Identifier: GPL-2.0 */
/* Judges whether the groups that "replay --enable" ran were scheduled and counted as they should. */
#ifndef REPLAY_SCHEDULE_CHECK_H
#define REPLAY_SCHEDULE_CHECK_H

#include "replay/perform.h"

enum run_result {
	RUN_AS_EXPECTED, /* or it was not run, or did no better in the recording */
	RUN_IOCTL_FAILED,
	RUN_NEVER_SCHEDULED,
	RUN_NEVER_COUNTED,
	/* These two say nothing about the driver. */
	RUN_NO_WORKLOAD,
	RUN_PMU_IN_USE,
};

struct schedule_check {
	const struct replay *replay;
	struct cpulist
		*busy_cpus; /* for each recorded PMU: where others have events enabled on it */
	u8 *if_unscheduled; /* for each leader: the enum run_result of its group's not running */
};

/* @holders has the events that other programs have open. */
void schedule_check_init(struct schedule_check *check, const struct replay *replay,
			 const struct capture *holders);
void schedule_check_free(struct schedule_check *check);
/* @new is the call that replayed @old. */
enum run_result schedule_check_call(const struct schedule_check *check, const struct call *old,
				    const struct call *new);

/* The PMU that took the call if it is a device's, and not a part of the perf core; else NULL. */
const struct pmu *device_pmu_of(const struct capture *capture, const struct call *call);

#endif /* REPLAY_SCHEDULE_CHECK_H */
