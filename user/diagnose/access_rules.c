// SPDX-License-Identifier: GPL-2.0
/* What the syscall itself checks: the caller's rights, the limits, and the other arguments. */
#include "diagnose/rules.h"

#define PERIOD_SIGN BIT_ULL(63)
#define BRANCH_PRIVILEGED (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV)

/* The highest value of perf_event_paranoid that allows each thing to anyone. */
enum paranoid_level {
	ALLOWS_TRACEPOINT_DATA = -1,
	ALLOWS_CPU = 0,
	ALLOWS_KERNEL = 1,
	ALLOWS_USER = 2,
};

static bool too_paranoid(const struct refusal *refusal, const char *what,
			 enum paranoid_level highest_allowed)
{
	static const char *const advice[] = {
		"give the caller CAP_PERFMON, or set kernel.perf_event_paranoid to -1",
		"give the caller CAP_PERFMON, or set kernel.perf_event_paranoid to 0",
		"give the caller CAP_PERFMON, or set kernel.perf_event_paranoid to 1",
	};
	const char *remark = "";

	if (!refusal->has_limits || refusal->paranoid <= highest_allowed ||
	    is_privileged(refusal->call))
		return false;
	if (call_has_flag(refusal->call, PERFATTR_CALL_USER_NS))
		remark = ", and a user namespace's capabilities do not count";
	refusal->cause->sysctl = SYSCTL_PARANOID;
	refusal->cause->advice = advice[highest_allowed - ALLOWS_TRACEPOINT_DATA];
	return because(refusal,
		       "%s needs CAP_PERFMON while kernel.perf_event_paranoid is %" PRId64 "%s",
		       what, refusal->paranoid, remark);
}

/* Debian's and Ubuntu's kernels have levels above 2; others treat those as 2. */
static bool paranoid_any(const struct refusal *refusal)
{
	const struct call *call = refusal->call;
	const bool is_plain =
		call->raw.target == PERFATTR_TARGET_SELF && sent(refusal, FIELD_exclude_kernel);

	if (!refusal->has_limits || refusal->paranoid <= ALLOWS_USER ||
	    has_any_cap(call, PERFATTR_CAP_SYS_ADMIN))
		return false;
	refusal->cause->sysctl = SYSCTL_PARANOID;
	if (is_plain || is_privileged(call))
		refusal->cause->advice =
			"give the caller CAP_SYS_ADMIN, or set kernel.perf_event_paranoid to 2";
	else
		refusal->cause->advice =
			"give the caller CAP_SYS_ADMIN, or lower kernel.perf_event_paranoid";
	return because(
		refusal,
		"every call needs CAP_SYS_ADMIN while kernel.perf_event_paranoid is %" PRId64,
		refusal->paranoid);
}

static bool paranoid_kernel(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_exclude_kernel, 1);
	if (samples(refusal, PERF_SAMPLE_CALLCHAIN))
		fix_field(refusal, FIELD_exclude_callchain_kernel, 1);
	return !sent(refusal, FIELD_exclude_kernel) &&
	       too_paranoid(refusal, "measuring the kernel", ALLOWS_KERNEL);
}

static bool paranoid_branches(const struct refusal *refusal)
{
	const u64 mask = sent(refusal, FIELD_branch_sample_type);
	bool is_privileged_level = mask & BRANCH_PRIVILEGED;

	/* A mask that names no level takes the event's. */
	if (!(mask & PERF_SAMPLE_BRANCH_PLM_ALL))
		is_privileged_level = !sent(refusal, FIELD_exclude_hv);
	fix_field(refusal, FIELD_branch_sample_type,
		  (mask & ~BRANCH_PRIVILEGED) | PERF_SAMPLE_BRANCH_USER);
	return samples(refusal, PERF_SAMPLE_BRANCH_STACK) && is_privileged_level &&
	       too_paranoid(refusal, "sampling kernel or hypervisor branches", ALLOWS_KERNEL);
}

static bool paranoid_physical(const struct refusal *refusal)
{
	fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_PHYS_ADDR);
	return samples(refusal, PERF_SAMPLE_PHYS_ADDR) &&
	       too_paranoid(refusal, "sampling physical addresses", ALLOWS_KERNEL);
}

/* Only kernels with a recent fix make this check. */
static bool paranoid_callchain(const struct refusal *refusal)
{
	const bool has_callchain = samples(refusal, PERF_SAMPLE_CALLCHAIN) &&
				   !sent(refusal, FIELD_exclude_callchain_kernel);

	if (has_callchain)
		fix_field(refusal, FIELD_exclude_callchain_kernel, 1);
	fix_field(refusal, FIELD_text_poke, 0);
	return (has_callchain || sent(refusal, FIELD_text_poke)) &&
	       too_paranoid(refusal, "seeing kernel addresses", ALLOWS_KERNEL);
}

static bool paranoid_cpu(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_pid, 0);
	fix_bits_off(refusal, FIELD_flags, PERF_FLAG_PID_CGROUP);
	return !targets_task(refusal->call) &&
	       too_paranoid(refusal, "measuring a whole CPU", ALLOWS_CPU);
}

static bool paranoid_raw(const struct refusal *refusal)
{
	fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_RAW);
	return sent(refusal, FIELD_type) == PERF_TYPE_TRACEPOINT &&
	       samples(refusal, PERF_SAMPLE_RAW) &&
	       too_paranoid(refusal, "sampling a tracepoint's data", ALLOWS_TRACEPOINT_DATA);
}

static bool namespaces(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_namespaces, 0);
	return sent(refusal, FIELD_namespaces) && !is_privileged(refusal->call) &&
	       because(refusal, "namespaces needs CAP_PERFMON");
}

static bool sample_rate(const struct refusal *refusal)
{
	const u64 rate = sent(refusal, FIELD_sample_freq);

	refusal->cause->sysctl = SYSCTL_MAX_SAMPLE_RATE;
	fix_field(refusal, FIELD_sample_freq, refusal->max_sample_rate);
	return refusal->has_limits && sent(refusal, FIELD_freq) &&
	       rate > (u64)refusal->max_sample_rate &&
	       because(refusal,
		       "sample_freq is %" PRIu64
		       ", above kernel.perf_event_max_sample_rate, which is %" PRId64,
		       rate, refusal->max_sample_rate);
}

static bool period(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_sample_period, PERIOD_SIGN - 1);
	return !sent(refusal, FIELD_freq) && sent(refusal, FIELD_sample_period) & PERIOD_SIGN &&
	       because(refusal, "sample_period has its top bit set");
}

static bool stack_depth(const struct refusal *refusal)
{
	const u64 depth = sent(refusal, FIELD_sample_max_stack);

	refusal->cause->sysctl = SYSCTL_MAX_STACK;
	fix_field(refusal, FIELD_sample_max_stack, refusal->max_stack);
	return refusal->has_limits && samples(refusal, PERF_SAMPLE_CALLCHAIN) &&
	       depth > (u64)refusal->max_stack &&
	       because(refusal,
		       "sample_max_stack is %" PRIu64
		       ", above kernel.perf_event_max_stack, which is %" PRId64,
		       depth, refusal->max_stack);
}

static bool descriptors(const struct refusal *refusal)
{
	refusal->cause->advice = "raise the limit with ulimit -n, or open fewer events";
	return because(refusal, "the caller has used up its %u descriptors",
		       refusal->call->raw.max_files);
}

static bool no_cpu(const struct refusal *refusal)
{
	fix_cpu(refusal);
	return refusal->call->raw.cpu == -1 && !targets_task(refusal->call) &&
	       because(refusal, "an event for %s needs a CPU, and cpu is -1",
		       refusal->call->raw.pid == -1 ? "all tasks" : "a cgroup");
}

static bool no_such_cpu(const struct refusal *refusal)
{
	const char *possible = machine_fact(refusal->machine, "cpu/possible");
	const s32 cpu = refusal->call->raw.cpu;

	fix_cpu(refusal);
	return cpu != -1 && possible && !machine_cpu_is_possible(refusal->machine, cpu) &&
	       because(refusal, "there is no CPU %d; the possible ones are %s", cpu, possible);
}

static bool offline_cpu(const struct refusal *refusal)
{
	fix_cpu(refusal);
	return call_has_flag(refusal->call, PERFATTR_CALL_CPU_OFFLINE) &&
	       because(refusal, "CPU %d is offline", refusal->call->raw.cpu);
}

static bool no_such_task(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_pid, 0);
	refusal->cause->advice = "name a live thread, by its id in the caller's pid namespace";
	return targets_task(refusal->call) &&
	       because(refusal, "there is no live thread %d", refusal->call->raw.pid);
}

static bool foreign_task(const struct refusal *refusal)
{
	const struct perfattr_call *raw = &refusal->call->raw;

	fix_field(refusal, FIELD_pid, 0);
	refusal->cause->advice = "give the caller CAP_PERFMON";
	return targets_task(refusal->call) && raw->target != PERFATTR_TARGET_NONE &&
	       raw->target != PERFATTR_TARGET_SELF && raw->target_uid != raw->caller.uid &&
	       !is_privileged(refusal->call) && !(raw->caps & PERFATTR_CAP_SYS_PTRACE) &&
	       because(refusal, "thread %d belongs to uid %u, which uid %u may not trace", raw->pid,
		       raw->target_uid, raw->caller.uid);
}

static bool not_a_cgroup(const struct refusal *refusal)
{
	refusal->cause->advice = "pass the descriptor of a cgroup's folder as pid";
	return sent(refusal, FIELD_flags) & PERF_FLAG_PID_CGROUP &&
	       refusal->call->raw.target == PERFATTR_TARGET_NONE &&
	       because(refusal,
		       "with PID_CGROUP, pid is a descriptor, and %d is not that of a cgroup",
		       refusal->call->raw.pid);
}

static bool sigtrap_without_task(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_sigtrap, 0);
	return sent(refusal, FIELD_sigtrap) && !targets_task(refusal->call) &&
	       because(refusal, "sigtrap needs a task to signal");
}

static bool is_older_than(const struct refusal *refusal, const char *release)
{
	const char *own = machine_fact(refusal->machine, "release");

	return own && strverscmp(own, release) < 0;
}

static bool inherited_read(const struct refusal *refusal)
{
	if (!sent(refusal, FIELD_inherit) || !samples(refusal, PERF_SAMPLE_READ))
		return false;
	if (is_older_than(refusal, "6.12")) {
		fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_READ);
		return because(
			refusal,
			"before Linux 6.12, inherit and the sample type READ exclude each other");
	}
	fix_field(refusal, FIELD_sample_type, sent(refusal, FIELD_sample_type) | PERF_SAMPLE_TID);
	return !samples(refusal, PERF_SAMPLE_TID) &&
	       because(refusal, "with inherit, the sample type READ needs TID");
}

const struct rule access_rules[] = {
	{ "paranoid-any", EACCES, CAUSE_CERTAIN, paranoid_any },
	{ "paranoid-kernel", EACCES, CAUSE_CERTAIN, paranoid_kernel },
	{ "paranoid-branches", EACCES, CAUSE_CERTAIN, paranoid_branches },
	{ "namespaces", EACCES, CAUSE_CERTAIN, namespaces },
	{ "sample-rate", EINVAL, CAUSE_CERTAIN, sample_rate },
	{ "period", EINVAL, CAUSE_CERTAIN, period },
	{ "paranoid-physical", EACCES, CAUSE_CERTAIN, paranoid_physical },
	{ "descriptors", EMFILE, CAUSE_CERTAIN, descriptors },
	{ "no-such-task", ESRCH, CAUSE_CERTAIN, no_such_task },
	{ "no-cpu", EINVAL, CAUSE_CERTAIN, no_cpu },
	{ "no-such-cpu", EINVAL, CAUSE_CERTAIN, no_such_cpu },
	{ "sigtrap-task", EINVAL, CAUSE_CERTAIN, sigtrap_without_task },
	{ "inherited-read", EINVAL, CAUSE_CERTAIN, inherited_read },
	{ "paranoid-raw", EPERM, CAUSE_CERTAIN, paranoid_raw },
	{ "not-a-cgroup", EBADF, CAUSE_CERTAIN, not_a_cgroup },
	{ "stack-depth", EOVERFLOW, CAUSE_CERTAIN, stack_depth },
	{ "foreign-task", EACCES, CAUSE_CERTAIN, foreign_task },
	{ "paranoid-cpu", EACCES, CAUSE_CERTAIN, paranoid_cpu },
	{ "offline-cpu", ENODEV, CAUSE_CERTAIN, offline_cpu },
	{ "paranoid-callchain", EACCES, CAUSE_LIKELY, paranoid_callchain },
	{},
};
