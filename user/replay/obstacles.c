// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "replay/obstacles.h"

const char *const obstacle_texts[NR_OBSTACLES] = {
	[OBSTACLE_INTRUSIVE] = "a probe, a CPU-wide breakpoint or sigtrap needs --all",
	[OBSTACLE_UNCERTAIN_ATTR] =
		"its attr could not be read in full, or changed during the call",
	[OBSTACLE_CALLERS_STATE] =
		"its result depended on the state of the caller or of the target",
	[OBSTACLE_KERNEL_ADDRESS] = "it names a kernel address",
	[OBSTACLE_NO_NAME] = "the capture lacks the name of its PMU, tracepoint or cgroup",
	[OBSTACLE_OTHER_CPU] =
		"its CPU is absent, offline or under another PMU on only one of the two machines",
	[OBSTACLE_NO_LEADER] = "its leader is left out, or is not in the capture",
	[OBSTACLE_TOO_MANY_TASKS] = "more than the limit of 4096 threads have events at once",
};

_Static_assert(MAX_IDLE_TASKS == 4096, "the text above states the limit");

enum cpu_state {
	CPU_ABSENT,
	CPU_OFFLINE,
	CPU_OF_OTHER_PMU,
	CPU_USABLE,
};

static bool is_attr_uncertain(const struct call *call)
{
	if (call->raw.header.flags & (PERFATTR_CALL_ATTR_TRUNCATED | PERFATTR_CALL_ATTR_CHANGED |
				      PERFATTR_CALL_SIZE_UNKNOWN))
		return true;
	return !call->attr && call_errno(call) != EFAULT;
}

static bool depends_on_state(const struct call *call)
{
	const struct perfattr_call *raw = &call->raw;

	switch (call_errno(call)) {
	case EMFILE:
	case ENFILE:
	case ENOMEM:
	case EINTR:
		return true;
	case ESRCH: /* the target was exiting */
		return raw->target != PERFATTR_TARGET_NONE;
	case EACCES: /* the user's own task, which was not dumpable */
		return raw->target == PERFATTR_TARGET_OTHER && raw->target_uid == raw->caller.uid;
	case 0: /* the target was gone before the module could look at it */
		return raw->target == PERFATTR_TARGET_NONE;
	default:
		return false;
	}
}

/* Whether it can disturb other tasks than our idle ones, or sends signals. */
static bool is_intrusive(const struct request *request)
{
	const struct attr *attr = request->attr;

	if (attr->probe != PROBE_NONE || attr_get(attr, FIELD_sigtrap))
		return true;
	if (attr_get(attr, FIELD_type) != PERF_TYPE_BREAKPOINT)
		return false;
	if (request->target == PERFATTR_TARGET_NONE)
		return request->call->raw.pid == -1;
	return request->target == PERFATTR_TARGET_ALL || request->target == PERFATTR_TARGET_CGROUP;
}

static enum cpu_state cpu_state(const struct machine *machine, const struct pmu *pmu, s32 cpu)
{
	struct cpulist cpus;

	if (!machine_cpus(machine, NULL, &cpus) || !cpulist_has(&cpus, cpu)) {
		if (machine_cpu_is_possible(machine, cpu))
			return CPU_OFFLINE;
		return CPU_ABSENT;
	}
	if (pmu && cpulist_parse(&cpus, machine_fact(machine, "pmu/%s/cpus", pmu->name)) &&
	    !cpulist_has(&cpus, cpu))
		return CPU_OF_OTHER_PMU;
	return CPU_USABLE;
}

static bool is_cpu_alike(const struct plan *plan, const struct call *call)
{
	const struct pmu *pmu = capture_pmu_asked(plan->capture, call);
	enum cpu_state recorded = CPU_OFFLINE;

	if (!call_has_flag(call, PERFATTR_CALL_CPU_OFFLINE))
		recorded = cpu_state(&plan->capture->machine, pmu, call->raw.cpu);
	return cpu_state(plan->here, pmu, call->raw.cpu) == recorded;
}

enum obstacle find_obstacle(const struct plan *plan, const struct request *request)
{
	const struct call *call = request->call;
	const struct attr *attr = request->attr;

	if (is_attr_uncertain(call))
		return OBSTACLE_UNCERTAIN_ATTR;
	if (depends_on_state(call))
		return OBSTACLE_CALLERS_STATE;
	if (!attr)
		return OBSTACLE_NONE;
	if (!plan->allows_intrusive && is_intrusive(request))
		return OBSTACLE_INTRUSIVE;
	if (attr_has(attr, FIELD_kprobe_addr) && attr_get(attr, FIELD_kprobe_addr))
		return OBSTACLE_KERNEL_ADDRESS;
	if (attr->probe != PROBE_NONE && attr_get(attr, FIELD_config1) && !attr->probe_name)
		return OBSTACLE_UNCERTAIN_ATTR;
	if (plan->here && call->raw.cpu != -1 && !is_cpu_alike(plan, call))
		return OBSTACLE_OTHER_CPU;
	return OBSTACLE_NONE;
}
