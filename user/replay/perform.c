// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "replay/perform.h"
#include "replay/script.h"
#include "replay/stage.h"

/* A task's event on a PMU that covers only some CPUs counts only there. */
static int cpu_for(const struct replay *replay, const struct call *leader)
{
	const struct pmu *pmu = capture_pmu_asked(replay->capture, leader);
	struct cpulist cpus;

	for_each_member(member, leader)
		if (!call_refused(member) && (!pmu || !pmu->is_core))
			pmu = capture_pmu_asked(replay->capture, member);
	if (leader->raw.cpu != -1 || !pmu || !pmu->is_core ||
	    !machine_cpus(replay->here, pmu, &cpus))
		return leader->raw.cpu;
	return cpulist_next(&cpus, -1);
}

/* One group at a time, so that none waits for another's counters. */
static void run_group(struct replay *replay, struct stage *stage, const struct call *leader)
{
	const struct opened *opened = &stage->opened[leader->index];

	if (!opened->is_open || replay->fates[leader->index].was_run ||
	    leader->raw.target == PERFATTR_TARGET_CGROUP)
		return;
	ioctl(opened->fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
	if (opened->standin)
		standin_work(opened->standin, cpu_for(replay, leader));
	else
		work_on(leader->raw.cpu);
	ioctl(opened->fd, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP);

	replay->fates[leader->index].was_run = true;
	for_each_member(member, leader)
		replay->fates[member->index].was_run = stage->opened[member->index].is_open;
}

static void open_again(struct replay *replay, struct stage *stage, const struct call *call)
{
	struct request request;
	const enum obstacle obstacle = request_translate(&request, &stage->translator, call);

	replay->fates[call->index].obstacle = obstacle ?: stage_open(stage, &request);
	if (replay->enables && stage->opened[call->index].is_open && !call_is_grouped(call))
		ioctl(stage->opened[call->index].fd, PERF_EVENT_IOC_DISABLE, 0);
}

int replay_perform(void *argument)
{
	struct replay *replay = argument;
	struct stage stage __cleanup(stage_free);
	script steps = {};

	stage_init(&stage, replay->capture, replay->here, replay->reaches_out);
	script_write(&steps, replay->capture);
	vec_for_each(step, &steps) {
		if (!step->closes) {
			open_again(replay, &stage, step->call);
			continue;
		}
		if (replay->enables && !call_refused(step->call))
			run_group(replay, &stage, step->call->leader ?: step->call);
		stage_close(&stage, step->call);
	}
	vec_free(&steps);
	return 0;
}
