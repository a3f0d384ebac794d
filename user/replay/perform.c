// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "replay/perform.h"
#include "replay/workload.h"
#include "util/error.h"

struct performer {
	struct replay *replay;
	struct executor executor;
};

static bool is_open(const struct performer *performer, const struct call *call)
{
	return performer->executor.events[call->index].is_open;
}

static void set_enabled(struct performer *performer, const struct call *call, bool enabled)
{
	const unsigned long request = enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	if (is_open(performer, call) &&
	    ioctl(performer->executor.events[call->index].fd, request, 0))
		performer->replay->calls[call->index].ioctl_error = errno;
}

/* The core PMU of the group, or NULL. */
static const struct pmu *core_pmu_of(const struct capture *capture, const struct call *leader)
{
	const struct pmu *pmu = capture_pmu_asked(capture, leader);

	for_each_member(member, leader)
		if (!call_refused(member) && (!pmu || !pmu->is_core))
			pmu = capture_pmu_asked(capture, member);
	if (pmu && pmu->is_core)
		return pmu;
	return NULL;
}

/* A task's event on a PMU that covers only some CPUs counts only there. */
static int choose_cpu(const struct replay *replay, const struct call *leader)
{
	const struct pmu *pmu = core_pmu_of(replay->capture, leader);
	cpu_set_t allowed[CPULIST_MAX / CPU_SETSIZE];
	struct cpulist cpus;

	if (leader->raw.cpu != -1 || !pmu || !machine_cpus(replay->here, pmu, &cpus))
		return leader->raw.cpu;
	if (!sched_getaffinity(0, sizeof(allowed), allowed))
		for_each_cpu(cpu, &cpus)
			if (CPU_ISSET_S(cpu, sizeof(allowed), allowed))
				return cpu;
	return cpulist_next(&cpus, -1);
}

static bool has_watchdog(const struct machine *machine)
{
	s64 is_on;

	return machine_number(machine, &is_on, "sysctl/nmi_watchdog") && is_on;
}

/*
 * The NMI watchdog holds a counter, and drivers accept a group without regard to that. So a group
 * may never fit, unless the recording shows that it ran beside the watchdog.
 */
static bool may_not_fit(const struct replay *replay, const struct call *leader)
{
	if (!has_watchdog(replay->here) || !core_pmu_of(replay->capture, leader))
		return false;
	if (!has_watchdog(&replay->capture->machine))
		return true;
	return !leader->release || !leader->release->time_running;
}

static void run_workload(struct performer *performer, const struct call *leader)
{
	struct replayed_call *replayed = &performer->replay->calls[leader->index];
	int error;

	set_enabled(performer, leader, true);
	error = workload_run(performer->executor.events[leader->index].task,
			     replayed->workload_cpu);
	set_enabled(performer, leader, false);
	if (error)
		replayed->workload_error = error;
}

static void run_each_member(struct performer *performer, const struct call *leader)
{
	for_each_member(member, leader) {
		if (!is_open(performer, member))
			continue;
		set_enabled(performer, member, true);
		run_workload(performer, leader);
		set_enabled(performer, member, false);
	}
}

/* All other leaders are disabled meanwhile, so that no group waits for another's counters. */
static void run_group(struct performer *performer, const struct call *leader)
{
	struct replay *replay = performer->replay;
	struct replayed_call *replayed = &replay->calls[leader->index];

	if (!is_open(performer, leader) || replayed->was_run ||
	    leader->raw.target == PERFATTR_TARGET_CGROUP)
		return;
	replayed->was_run = true;
	replayed->workload_cpu = choose_cpu(replay, leader);
	for_each_member(member, leader) {
		replay->calls[member->index].was_run = is_open(performer, member);
		set_enabled(performer, member, true);
	}

	run_workload(performer, leader);
	/* They would stay on the PMU by themselves once the leader is closed. */
	for_each_member(member, leader)
		set_enabled(performer, member, false);
	if (may_not_fit(replay, leader))
		run_each_member(performer, leader);
}

/* Switches the events of a group that the caller opened enabled, and that we have disabled. */
static void set_enabled_as_opened(struct performer *performer, const struct call *leader,
				  bool enabled)
{
	if (!call_get(leader, FIELD_disabled))
		set_enabled(performer, leader, enabled);
	if (!performer->replay->calls[leader->index].was_run)
		return;
	for_each_member(member, leader)
		if (!call_get(member, FIELD_disabled))
			set_enabled(performer, member, enabled);
}

static void open_call(struct performer *performer, const struct call *call, const struct step *step)
{
	struct replay *replay = performer->replay;
	const bool joins_disabled_group =
		replay->enables && call->leader && !call_is_grouped(call->leader);

	/* Drivers skip disabled events when they check whether one more fits in the group. */
	if (joins_disabled_group)
		set_enabled_as_opened(performer, call->leader, true);
	replay->calls[call->index].failure = executor_open(&performer->executor, step);
	if (joins_disabled_group)
		set_enabled_as_opened(performer, call->leader, false);
	if (replay->enables && !call_is_grouped(call))
		set_enabled(performer, call, false);
}

int replay_perform(void *argument)
{
	struct replay *replay = argument;
	struct performer performer = { .replay = replay };
	enum obstacle obstacle;
	struct plan plan;
	struct step step;

	if (executor_init(&performer.executor, replay->capture->calls.nr))
		return fail_now("cannot start the replay: %m");
	performer.executor.serve = workload_serve;
	plan_init(&plan, replay->capture, replay->here, replay->allows_intrusive);

	while (plan_next(&plan, &step, &obstacle)) {
		const struct call *call = replay->capture->calls.at[step.event];

		if (obstacle) {
			replay->calls[step.event].obstacle = obstacle;
		} else if (!step.closes) {
			open_call(&performer, call, &step);
		} else {
			/* A group is complete when the first of its events is closed. */
			if (replay->enables && !call_refused(call))
				run_group(&performer, group_leader_of(call));
			executor_close(&performer.executor, step.event);
		}
	}
	executor_free(&performer.executor);
	plan_free(&plan);
	return 0;
}
