// SPDX-License-Identifier: GPL-2.0
#include "replay/schedule_check.h"

const struct pmu *device_pmu_of(const struct capture *capture, const struct call *call)
{
	const struct pmu *pmu = capture_pmu_asked(capture, call);

	if (!pmu || call_refused(call) || !call->attr || call->attr->probe != PROBE_NONE)
		return NULL;
	if (pmu->is_core || pmu->type >= PERF_TYPE_MAX)
		return pmu;
	return NULL;
}

/* Any workload has cycles and instructions, and takes time. Other events may well stay at 0. */
static bool must_count(const struct call *call)
{
	const u64 type = call_get(call, FIELD_type);
	const u32 config = call_get(call, FIELD_config);

	if (call_get(call, FIELD_exclude_user) || call_get(call, FIELD_exclude_host))
		return false;
	if (type == PERF_TYPE_HARDWARE)
		return config == PERF_COUNT_HW_CPU_CYCLES || config == PERF_COUNT_HW_INSTRUCTIONS;
	return type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Whether the recording shows that a group with this event in it need not run. */
static bool did_not_run_before(const struct call *call)
{
	const struct perfattr_release *release = call->release;

	if (release && release->time_running)
		return false;
	/* The driver did not count a disabled member when it accepted the group. */
	if (call->leader && call_get(call, FIELD_disabled))
		return true;
	return release && (release->time_enabled || release->header.flags & PERFATTR_STATE_ERROR);
}

static bool is_pmu_in_use(const struct schedule_check *check, const struct call *call, int cpu)
{
	const struct capture *capture = check->replay->capture;
	const struct pmu *pmu = device_pmu_of(capture, call);
	const struct cpulist *busy;

	if (!pmu)
		return false;
	busy = &check->busy_cpus[pmu - capture->machine.pmus.at];
	if (cpu == -1)
		return cpulist_count(busy);
	return cpulist_has(busy, cpu);
}

static enum run_result judge_unscheduled(const struct schedule_check *check,
					 const struct call *leader)
{
	const struct replayed_call *calls = check->replay->calls;
	const int cpu = calls[leader->index].workload_cpu;
	bool in_use = is_pmu_in_use(check, leader, cpu);

	if (did_not_run_before(leader))
		return RUN_AS_EXPECTED;
	for_each_member(member, leader) {
		if (!calls[member->index].was_run)
			continue;
		if (did_not_run_before(member))
			return RUN_AS_EXPECTED;
		in_use |= is_pmu_in_use(check, member, cpu);
	}
	return in_use ? RUN_PMU_IN_USE : RUN_NEVER_SCHEDULED;
}

/* Other tasks' own events leave the PMU while ours run, so only those on a CPU compete. */
static void note_holder(struct schedule_check *check, const struct capture *holders,
			const struct call *holder)
{
	const struct machine *recorded = &check->replay->capture->machine;
	const struct pmu *pmu = device_pmu_of(holders, holder);
	const struct perfattr_call *raw = &holder->raw;

	if (!pmu || !(raw->state & PERFATTR_STATE_ENABLED) || raw->state & PERFATTR_STATE_ERROR ||
	    (raw->target != PERFATTR_TARGET_ALL && raw->target != PERFATTR_TARGET_CGROUP))
		return;
	pmu = machine_pmu_by_name(recorded, pmu->name);
	if (pmu)
		cpulist_add(&check->busy_cpus[pmu - recorded->pmus.at], raw->cpu);
}

void schedule_check_init(struct schedule_check *check, const struct replay *replay,
			 const struct capture *holders)
{
	const struct capture *capture = replay->capture;

	*check = (struct schedule_check){
		.replay = replay,
		.busy_cpus = xcalloc(capture->machine.pmus.nr, sizeof(*check->busy_cpus)),
		.if_unscheduled = xcalloc(capture->calls.nr, sizeof(*check->if_unscheduled)),
	};
	vec_for_each(holder, &holders->calls)
		note_holder(check, holders, *holder);
	vec_for_each(call, &capture->calls)
		if (!(*call)->leader && replay->calls[(*call)->index].was_run)
			check->if_unscheduled[(*call)->index] = judge_unscheduled(check, *call);
}

void schedule_check_free(struct schedule_check *check)
{
	free(check->busy_cpus);
	free(check->if_unscheduled);
}

enum run_result schedule_check_call(const struct schedule_check *check, const struct call *old,
				    const struct call *new)
{
	const struct replayed_call *own = &check->replay->calls[old->index];
	const u32 leader = group_leader_of(old)->index;
	const struct perfattr_release *before = old->release, *now = new->release;

	if (own->ioctl_error)
		return RUN_IOCTL_FAILED;
	/* If the leader could not be enabled, that is reported for the leader alone. */
	if (!own->was_run || !now || check->replay->calls[leader].ioctl_error)
		return RUN_AS_EXPECTED;
	if (check->replay->calls[leader].workload_error)
		return RUN_NO_WORKLOAD;
	if (!now->time_running)
		return check->if_unscheduled[leader];
	if (now->count || !must_count(old) || (before && before->time_running && !before->count))
		return RUN_AS_EXPECTED;
	return RUN_NEVER_COUNTED;
}
