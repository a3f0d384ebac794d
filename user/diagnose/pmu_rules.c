// SPDX-License-Identifier: GPL-2.0
/* What the common PMUs check, and what the core checks of a PMU. */
#include <linux/hw_breakpoint.h>
#include <time.h>

#include "diagnose/rules.h"
#include "events/generic.h"
#include "events/topdown.h"

static bool is_hardware(const struct refusal *refusal)
{
	return type_is_generic_hardware(sent(refusal, FIELD_type)) ||
	       sent(refusal, FIELD_type) == PERF_TYPE_RAW;
}

static bool is_uncore(const struct refusal *refusal)
{
	return refusal->pmu && refusal->pmu->is_uncore;
}

static void fix_to_clock(const struct refusal *refusal)
{
	struct amendment *fix = &refusal->cause->fix;

	fix_field(refusal, FIELD_type, PERF_TYPE_SOFTWARE);
	/* Also if config is 0 already: with the new type, that is another event. */
	fix->changes[fix->nr_changes++] = (struct change){ FIELD_config, PERF_COUNT_SW_CPU_CLOCK };
	fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_BRANCH_STACK);
}

static bool no_core_pmu(const struct refusal *refusal)
{
	fix_to_clock(refusal);
	refusal->cause->advice = "give the virtual machine a PMU";
	return is_hardware(refusal) && refusal->machine->pmus.nr &&
	       !machine_main_pmu(refusal->machine) &&
	       because(refusal, "this machine has no core PMU, and so no hardware events");
}

static bool no_such_pmu(const struct refusal *refusal)
{
	u64 type = sent(refusal, FIELD_type);

	if (type_is_generic_hardware(type))
		type = call_config_pmu_type(refusal->call);
	refusal->cause->advice = "read the type from /sys/bus/event_source/devices/NAME/type";
	return !refusal->pmu && refusal->machine->pmus.nr &&
	       because(refusal, "no PMU has the type %" PRIu64, type);
}

static bool no_such_software_event(const struct refusal *refusal)
{
	fix_to_clock(refusal);
	return sent(refusal, FIELD_type) == PERF_TYPE_SOFTWARE &&
	       !generic_by_config(PERF_TYPE_SOFTWARE, sent(refusal, FIELD_config)) &&
	       because(refusal, "there is no software event %" PRIu64, sent(refusal, FIELD_config));
}

static bool no_such_hardware_event(const struct refusal *refusal)
{
	const u64 config = sent(refusal, FIELD_config);

	fix_bits_off(refusal, FIELD_config, UINT32_MAX);
	return sent(refusal, FIELD_type) == PERF_TYPE_HARDWARE &&
	       !generic_by_config(PERF_TYPE_HARDWARE, (u32)config) &&
	       because(refusal, "there is no generic hardware event %u", (u32)config);
}

static bool other_pmus_cpu(const struct refusal *refusal)
{
	struct cpulist cpus;
	const char *list;

	if (!refusal->pmu)
		return false;
	list = machine_fact(refusal->machine, "pmu/%s/cpus", refusal->pmu->name);
	fix_cpu(refusal);
	return list && refusal->call->raw.cpu >= 0 && cpulist_parse(&cpus, list) &&
	       !cpulist_has(&cpus, refusal->call->raw.cpu) &&
	       because(refusal, "the PMU %s covers the CPUs %s, and not %d", refusal->pmu->name,
		       list, refusal->call->raw.cpu);
}

static bool cgroup_without_controller(const struct refusal *refusal)
{
	const char *path = capture_cgroup_path(refusal->capture, refusal->call->raw.target_id);

	refusal->cause->advice = "enable a controller in the cgroup.subtree_control above it";
	/* A hardware driver gives ENOENT too, and does so first. */
	if (is_hardware(refusal))
		refusal->cause->certainty = CAUSE_LIKELY;
	return refusal->call->raw.target == PERFATTR_TARGET_CGROUP && refusal->pmu &&
	       refusal->call->attr->probe == PROBE_NONE &&
	       because(refusal,
		       "the PMU %s exists, but the cgroup %s has no perf_event state of its own",
		       refusal->pmu->name, path ?: "given");
}

static bool unmapped_event(const struct refusal *refusal)
{
	refusal->cause->advice = "pick one of the PMU's own events; 'perf list' shows them";
	return type_is_generic_hardware(sent(refusal, FIELD_type)) && refusal->pmu &&
	       because(refusal, "the PMU %s has no event for this generic name",
		       refusal->pmu->name);
}

static bool no_such_tracepoint(const struct refusal *refusal)
{
	refusal->cause->advice = "read the id from events/SYSTEM/NAME/id in tracefs";
	return sent(refusal, FIELD_type) == PERF_TYPE_TRACEPOINT &&
	       !capture_tracepoint_name(refusal->capture, refusal->call) &&
	       because(refusal, "no tracepoint has the id %" PRIu64, sent(refusal, FIELD_config));
}

static bool probe_privilege(const struct refusal *refusal)
{
	const struct call *call = refusal->call;

	if (call->attr->probe == PROBE_UPROBE) {
		refusal->cause->advice = "give the caller CAP_SYS_ADMIN";
		return !has_any_cap(call, PERFATTR_CAP_SYS_ADMIN) &&
		       because(refusal, "a uprobe needs CAP_SYS_ADMIN");
	}
	refusal->cause->advice = "give the caller CAP_PERFMON";
	return call->attr->probe != PROBE_NONE && !is_privileged(call) &&
	       because(refusal, "a kprobe needs CAP_PERFMON");
}

static bool no_such_probe_site(const struct refusal *refusal)
{
	const struct attr *attr = refusal->call->attr;

	if (!attr->probe_name)
		return false;
	if (attr->probe == PROBE_UPROBE) {
		refusal->cause->advice = "give a path that the caller can open";
		return because(refusal, "there is no file '%s'", attr->probe_name);
	}
	refusal->cause->advice = "pick a function that /proc/kallsyms lists";
	return because(refusal, "there is no kernel symbol '%s'", attr->probe_name);
}

static bool software_branches(const struct refusal *refusal)
{
	const u64 type = sent(refusal, FIELD_type);

	fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_BRANCH_STACK);
	return samples(refusal, PERF_SAMPLE_BRANCH_STACK) &&
	       (refusal->call->attr->probe != PROBE_NONE ||
		(type < PERF_TYPE_MAX && !is_hardware(refusal))) &&
	       because(refusal, "only a hardware PMU records branches");
}

static bool x86_breakpoint(const struct refusal *refusal)
{
	const u64 kind = sent(refusal, FIELD_bp_type), len = sent(refusal, FIELD_bp_len);

	if (sent(refusal, FIELD_type) != PERF_TYPE_BREAKPOINT || !is_x86(refusal))
		return false;
	if (kind == HW_BREAKPOINT_X) {
		fix_field(refusal, FIELD_bp_len, sizeof(u64));
		return len != sizeof(u64) &&
		       because(refusal, "on x86, an X breakpoint has the length 8");
	}
	if (kind != HW_BREAKPOINT_W && kind != HW_BREAKPOINT_RW) {
		fix_field(refusal, FIELD_bp_type, HW_BREAKPOINT_RW);
		return because(refusal, "on x86, bp_type is W, RW or X");
	}
	fix_field(refusal, FIELD_bp_len, HW_BREAKPOINT_LEN_1);
	return (!len || len & (len - 1) || sent(refusal, FIELD_bp_addr) & (len - 1)) &&
	       because(refusal,
		       "bp_len is %" PRIu64 ", and must be a power of 2 that divides bp_addr", len);
}

static bool breakpoint_slots(const struct refusal *refusal)
{
	refusal->cause->advice = "close another breakpoint first";
	return sent(refusal, FIELD_type) == PERF_TYPE_BREAKPOINT &&
	       because(refusal, "all the debug registers are taken");
}

static bool precision(const struct refusal *refusal)
{
	s64 most;

	if (!refusal->pmu ||
	    !machine_number(refusal->machine, &most, "pmu/%s/caps/max_precise", refusal->pmu->name))
		return false;
	fix_field(refusal, FIELD_precise_ip, most);
	return (s64)sent(refusal, FIELD_precise_ip) > most &&
	       because(refusal, "precise_ip is %" PRIu64 ", and the PMU %s goes up to %" PRId64,
		       sent(refusal, FIELD_precise_ip), refusal->pmu->name, most);
}

static bool precise_counting(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_precise_ip, 0);
	return is_x86(refusal) && refusal->pmu && refusal->pmu->is_core &&
	       sent(refusal, FIELD_precise_ip) && !sent(refusal, FIELD_sample_period) &&
	       because(refusal, "precise_ip is only for an event that samples");
}

/* False too if it names a leader that the capture lacks. */
static bool lacks_leader(const struct refusal *refusal, const struct encoding *wanted)
{
	if (!refusal->leader)
		return !call_is_grouped(refusal->call);
	return encoding_mismatch(wanted, refusal->leader->attr) != NR_FIELDS;
}

static bool topdown(const struct refusal *refusal)
{
	const struct encoding own = { refusal->pmu, sent(refusal, FIELD_type),
				      .configs[0] = sent(refusal, FIELD_config) };
	struct encoding slots;

	if (!encoding_is_topdown(refusal->machine, &own, &slots))
		return false;
	if (lacks_leader(refusal, &slots)) {
		refusal->cause->advice = "open slots (config 0x400) first, and pass it as group_fd";
		return because(refusal, "a topdown event needs slots as its leader");
	}
	fix_field(refusal, FIELD_sample_period, 0);
	fix_field(refusal, FIELD_freq, 0);
	return sent(refusal, FIELD_sample_period) &&
	       because(refusal, "a topdown event cannot sample");
}

static bool uncore_task(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_pid, UINT32_MAX);
	fix_bits_off(refusal, FIELD_flags, PERF_FLAG_PID_CGROUP);
	if (refusal->call->raw.cpu == -1)
		fix_cpu(refusal);
	return is_uncore(refusal) && refusal->call->raw.pid != -1 &&
	       because(refusal, "the PMU %s counts for a whole package, and not for a task",
		       refusal->pmu->name);
}

static bool uncore_features(const struct refusal *refusal)
{
	static const enum field_id unwanted[] = { FIELD_sample_period, FIELD_freq,
						  FIELD_exclude_user,  FIELD_exclude_kernel,
						  FIELD_exclude_hv,    FIELD_exclude_idle,
						  FIELD_exclude_host,  FIELD_exclude_guest };

	for (size_t i = 0; i < ARRAY_SIZE(unwanted); i++)
		fix_field(refusal, unwanted[i], 0);
	return is_uncore(refusal) && refusal->cause->fix.nr_changes &&
	       because(refusal, "the PMU %s can neither sample nor exclude anything",
		       refusal->pmu->name);
}

static bool clock_id(const struct refusal *refusal)
{
	const s32 id = (s32)sent(refusal, FIELD_clockid);
	const bool is_nmi_unsafe = id == CLOCK_REALTIME || id == CLOCK_BOOTTIME || id == CLOCK_TAI;

	fix_field(refusal, FIELD_clockid, CLOCK_MONOTONIC);
	if (!sent(refusal, FIELD_use_clockid) || id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_RAW)
		return false;
	if (!is_nmi_unsafe)
		return because(refusal, "the clock %d cannot stamp samples", id);
	return is_x86(refusal) && is_hardware(refusal) &&
	       because(refusal, "the clock %d cannot be read in the NMI that this PMU samples in",
		       id);
}

static bool busy(const struct refusal *refusal)
{
	refusal->cause->advice = "'perfattr holders' lists who has events open";
	return because(refusal, "another event has exclusive use of the PMU, or of a part of it");
}

const struct rule pmu_rules[] = {
	{ "no-core-pmu", ENOENT, CAUSE_CERTAIN, no_core_pmu },
	{ "no-such-pmu", ENOENT, CAUSE_CERTAIN, no_such_pmu },
	{ "no-such-software-event", ENOENT, CAUSE_CERTAIN, no_such_software_event },
	{ "no-such-hardware-event", EINVAL, CAUSE_CERTAIN, no_such_hardware_event },
	{ "other-pmus-cpu", ENOENT, CAUSE_CERTAIN, other_pmus_cpu },
	{ "probe-privilege", EACCES, CAUSE_CERTAIN, probe_privilege },
	{ "no-such-probe-site", ENOENT, CAUSE_CERTAIN, no_such_probe_site },
	{ "cgroup-controller", ENOENT, CAUSE_CERTAIN, cgroup_without_controller },
	{ "software-branches", EOPNOTSUPP, CAUSE_CERTAIN, software_branches },
	{ "breakpoint", EINVAL, CAUSE_CERTAIN, x86_breakpoint },
	{ "breakpoint-slots", ENOSPC, CAUSE_CERTAIN, breakpoint_slots },
	{ "precision", EOPNOTSUPP, CAUSE_CERTAIN, precision },
	{ "precise-counting", EINVAL, CAUSE_CERTAIN, precise_counting },
	{ "topdown", EINVAL, CAUSE_CERTAIN, topdown },
	{ "clock", EINVAL, CAUSE_CERTAIN, clock_id },
	{ "no-such-tracepoint", EINVAL, CAUSE_LIKELY, no_such_tracepoint },
	{ "unmapped-event", ENOENT, CAUSE_LIKELY, unmapped_event },
	{ "uncore-task", EINVAL, CAUSE_LIKELY, uncore_task },
	{ "uncore-features", EINVAL, CAUSE_LIKELY, uncore_features },
	{ "busy", EBUSY, CAUSE_LIKELY, busy },
	{},
};
