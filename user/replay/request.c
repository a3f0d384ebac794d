// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/capability.h>

#include "replay/request.h"
#include "live/names.h"

const char *const obstacle_texts[NR_OBSTACLES] = {
	[OBSTACLE_REACHES_OUT] =
		"it reaches beyond the stand-ins, or sends signals; --all allows that",
	[OBSTACLE_UNCERTAIN] = "its attr was not read whole and unchanged",
	[OBSTACLE_CIRCUMSTANCE] = "it was refused over the state of the caller or of its target",
	[OBSTACLE_KERNEL_ADDRESS] = "it names a kernel address",
	[OBSTACLE_NO_PMU] = "its PMU is not here, or its type now means another",
	[OBSTACLE_NO_TRACEPOINT] = "its tracepoint is not here",
	[OBSTACLE_NO_CGROUP] = "its cgroup is not here",
	[OBSTACLE_OTHER_CPUS] = "its CPU is not here what it was there",
	[OBSTACLE_NO_LEADER] = "its leader is not open",
	[OBSTACLE_NO_STAND_IN] = "its target or its credentials cannot be set up",
	[OBSTACLE_OTHER_SYSCTL] = "the sysctl that decides it is set otherwise here",
};

u64 call_capabilities(const struct call *call)
{
	/* In the order of enum perfattr_cap. */
	static const u8 numbers[] = { CAP_SYS_ADMIN, CAP_PERFMON, CAP_SYS_PTRACE, CAP_KILL,
				      CAP_IPC_LOCK };
	u64 caps = 0;

	for (size_t i = 0; i < ARRAY_SIZE(numbers) && !call_has_flag(call, PERFATTR_CALL_USER_NS);
	     i++)
		if (call->raw.caps & 1U << i)
			caps |= BIT_ULL(numbers[i]);
	return caps;
}

enum obstacle call_obstacle(const struct call *call, bool reaches_out)
{
	const u16 doubts = PERFATTR_CALL_ATTR_TRUNCATED | PERFATTR_CALL_ATTR_CHANGED |
			   PERFATTR_CALL_SIZE_UNKNOWN;
	const struct perfattr_call *raw = &call->raw;
	const unsigned int error = call_errno(call);
	const bool has_task =
		raw->target != PERFATTR_TARGET_ALL && raw->target != PERFATTR_TARGET_CGROUP;

	if (raw->header.flags & doubts || (!call->attr && error != EFAULT))
		return OBSTACLE_UNCERTAIN;
	if (error == EMFILE || error == ENFILE || error == ENOMEM || error == EINTR ||
	    (error == ESRCH && raw->target != PERFATTR_TARGET_NONE) ||
	    (error == EACCES && raw->target == PERFATTR_TARGET_OTHER &&
	     raw->target_uid == raw->caller.uid) ||
	    (!error && raw->target == PERFATTR_TARGET_NONE))
		return OBSTACLE_CIRCUMSTANCE;
	if (!call->attr)
		return OBSTACLE_NONE;
	if (!reaches_out && (call->attr->probe != PROBE_NONE || call_get(call, FIELD_sigtrap) ||
			     (call_get(call, FIELD_type) == PERF_TYPE_BREAKPOINT && !has_task)))
		return OBSTACLE_REACHES_OUT;
	if (attr_has(call->attr, FIELD_kprobe_addr) && call_get(call, FIELD_kprobe_addr))
		return OBSTACLE_KERNEL_ADDRESS;
	return call->attr->probe != PROBE_NONE && call_get(call, FIELD_config1) &&
			       !call->attr->probe_name ?
		       OBSTACLE_UNCERTAIN :
		       OBSTACLE_NONE;
}

/* PMUs are matched by name. A type that meant nothing must mean nothing here too. */
static bool translate_type(const struct translator *translator, u64 *type)
{
	const struct pmu *old = machine_pmu_by_type(&translator->capture->machine, *type), *new;

	if (*type < PERF_TYPE_MAX)
		return true;
	if (!old)
		return !machine_pmu_by_type(translator->here, *type);
	new = machine_pmu_by_name(translator->here, old->name);
	*type = new ? new->type : 0;
	return new;
}

static u64 translate_tracepoint(struct translator *translator, u64 old, const char *name)
{
	u64 *id = map_find(&translator->tracepoints, old, NULL, NULL);

	if (!id) {
		id = arena_alloc(&translator->arena, sizeof(*id));
		*id = tracepoint_id(name);
		map_add(&translator->tracepoints, old, id);
	}
	return *id;
}

static enum obstacle translate_attr(struct translator *translator, const struct call *call,
				    struct attr *attr)
{
	const char *tracepoint = capture_tracepoint_name(translator->capture, call);
	u64 type = attr_get(attr, FIELD_type), config = attr_get(attr, FIELD_config);
	u64 named = type_is_generic_hardware(type) ? config >> GENERIC_CONFIG_BITS : 0;

	if (!translate_type(translator, &type) || !translate_type(translator, &named))
		return OBSTACLE_NO_PMU;
	if (named)
		config = (u32)config | named << GENERIC_CONFIG_BITS;
	if (tracepoint)
		config = translate_tracepoint(translator, config, tracepoint);
	/* An id without a name may belong to anything here, unless it is too large to be one. */
	if (type == PERF_TYPE_TRACEPOINT && (tracepoint ? !config : config && config <= UINT16_MAX))
		return OBSTACLE_NO_TRACEPOINT;
	attr_set(attr, FIELD_type, type);
	attr_set(attr, FIELD_config, config);
	return OBSTACLE_NONE;
}

enum cpu_state {
	CPU_ABSENT,
	CPU_OFFLINE,
	CPU_FOREIGN,
	CPU_USABLE
};

static enum cpu_state cpu_state(const struct machine *machine, const struct pmu *pmu, s32 cpu)
{
	struct cpulist cpus;

	if (!machine_cpus(machine, NULL, &cpus) || !cpulist_has(&cpus, cpu))
		return cpulist_parse(&cpus, machine_fact(machine, "cpu/possible")) &&
				       cpulist_has(&cpus, cpu) ?
			       CPU_OFFLINE :
			       CPU_ABSENT;
	if (pmu && cpulist_parse(&cpus, machine_fact(machine, "pmu/%s/cpus", pmu->name)) &&
	    !cpulist_has(&cpus, cpu))
		return CPU_FOREIGN;
	return CPU_USABLE;
}

static bool has_same_cpu(const struct translator *translator, const struct call *call)
{
	const struct pmu *pmu = capture_pmu_asked(translator->capture, call);
	const enum cpu_state there =
		call_has_flag(call, PERFATTR_CALL_CPU_OFFLINE) ?
			CPU_OFFLINE :
			cpu_state(&translator->capture->machine, pmu, call->raw.cpu);

	return cpu_state(translator->here, pmu, call->raw.cpu) == there;
}

enum obstacle request_translate(struct request *request, struct translator *translator,
				const struct call *call)
{
	const enum obstacle obstacle = call_obstacle(call, translator->reaches_out);

	*request = (struct request){ .call = call,
				     .has_attr = call->attr,
				     .cpu = call->raw.cpu,
				     .flags = call->raw.flags,
				     .target = call->raw.target };
	if (obstacle || !call->attr)
		return obstacle;
	if (call->raw.cpu != -1 && !has_same_cpu(translator, call))
		return OBSTACLE_OTHER_CPUS;
	request->attr = *call->attr;
	return translate_attr(translator, call, &request->attr);
}

void translator_free(struct translator *translator)
{
	map_free(&translator->tracepoints);
	arena_free(&translator->arena);
}
