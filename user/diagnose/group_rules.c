// SPDX-License-Identifier: GPL-2.0
/* What a member must have in common with its group. */
#include "diagnose/rules.h"

/* Groups are small, but a damaged capture's need not be. */
#define MAX_MEMBERS_SEEN 4096

static bool leave_group(const struct refusal *refusal)
{
	refusal->cause->fix.leaves_group = true;
	return true;
}

static bool bad_descriptor(const struct refusal *refusal)
{
	const struct perfattr_call *raw = &refusal->call->raw;

	if (raw->group_fd == -1 || raw->group_id)
		return false;
	leave_group(refusal);
	if (call_has_flag(refusal->call, PERFATTR_CALL_GROUP_FD_CLOSED))
		return because(refusal, "group_fd %d is not open", raw->group_fd);
	return because(refusal, "group_fd %d is not an event", raw->group_fd);
}

static bool inheritance(const struct refusal *refusal)
{
	if (!refusal->leader || !targets_task(refusal->call))
		return false;
	fix_field(refusal, FIELD_inherit, call_get(refusal->leader, FIELD_inherit));
	return refusal->cause->fix.nr_changes &&
	       because(refusal, "inherit must be the same as the leader's");
}

static bool nested(const struct refusal *refusal)
{
	const struct call *leader = refusal->leader;

	/* A member becomes a leader when its own is closed. */
	if (!leader || !call_is_grouped(leader) ||
	    (leader->leader && !call_was_open_at(leader->leader, refusal->call)))
		return false;
	refusal->cause->advice = "pass the descriptor of that group's leader";
	return leave_group(refusal) && because(refusal, "group_fd is itself a member of a group");
}

/* -1 is perf's own clock, which no clockid names. */
static s64 clock_of(const struct call *call)
{
	if (!call_get(call, FIELD_use_clockid))
		return -1;
	return (s64)call_get(call, FIELD_clockid);
}

static bool other_clock(const struct refusal *refusal)
{
	if (!refusal->leader || clock_of(refusal->leader) == clock_of(refusal->call))
		return false;
	fix_field(refusal, FIELD_use_clockid, call_get(refusal->leader, FIELD_use_clockid));
	if (call_get(refusal->leader, FIELD_use_clockid))
		fix_field(refusal, FIELD_clockid, call_get(refusal->leader, FIELD_clockid));
	return because(refusal, "the clock must be the same as the leader's");
}

static bool other_cpu(const struct refusal *refusal)
{
	if (!refusal->leader || refusal->leader->raw.cpu == refusal->call->raw.cpu)
		return false;
	fix_field(refusal, FIELD_cpu, call_get(refusal->leader, FIELD_cpu));
	return because(refusal, "cpu is %d, and the leader's is %d", refusal->call->raw.cpu,
		       refusal->leader->raw.cpu);
}

static bool other_target(const struct refusal *refusal)
{
	const struct call *leader = refusal->leader, *call = refusal->call;

	if (!leader || (targets_task(leader) == targets_task(call) &&
			call_target(leader) == call_target(call)))
		return false;
	refusal->cause->advice = "give it the leader's target";
	return leave_group(refusal) &&
	       because(refusal, "it measures another task or cgroup than its leader");
}

static bool pinned(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_pinned, 0);
	fix_field(refusal, FIELD_exclusive, 0);
	return call_is_grouped(refusal->call) && refusal->cause->fix.nr_changes &&
	       because(refusal, "only a leader can be pinned or exclusive");
}

/* Counts the group's open events on the call's PMU. Sets @other to any other hardware PMU in it. */
static unsigned int count_hardware(const struct refusal *refusal, const struct pmu **other)
{
	const struct call *event = refusal->leader;
	unsigned int count = 0;

	if (!pmu_has_counters(refusal->pmu))
		return 0;
	for (int seen = 0; event && event != refusal->call && seen < MAX_MEMBERS_SEEN; seen++) {
		const struct pmu *pmu = capture_pmu_asked(refusal->capture, event);
		const bool was_open = call_was_open_at(event, refusal->call);

		if (was_open && pmu == refusal->pmu)
			count++;
		else if (was_open && pmu_has_counters(pmu))
			*other = pmu;
		event = seen ? event->next_member : event->members;
	}
	return count;
}

static bool two_pmus(const struct refusal *refusal)
{
	const struct pmu *other = NULL;

	count_hardware(refusal, &other);
	return other && leave_group(refusal) &&
	       because(refusal, "a group has one hardware PMU, and this would mix %s with %s",
		       refusal->pmu->name, other->name);
}

static bool too_many(const struct refusal *refusal)
{
	const struct pmu *other = NULL;
	const unsigned int count = count_hardware(refusal, &other);

	return count > 1 && leave_group(refusal) &&
	       because(refusal,
		       "the group already has %u events on %s, and no counter is left for another",
		       count, refusal->pmu->name);
}

const struct rule group_rules[] = {
	{ "group-descriptor", EBADF, CAUSE_CERTAIN, bad_descriptor },
	{ "group-inherit", EINVAL, CAUSE_CERTAIN, inheritance },
	{ "group-nested", EINVAL, CAUSE_CERTAIN, nested },
	{ "group-clock", EINVAL, CAUSE_CERTAIN, other_clock },
	{ "group-cpu", EINVAL, CAUSE_CERTAIN, other_cpu },
	{ "group-target", EINVAL, CAUSE_CERTAIN, other_target },
	{ "group-pinned", EINVAL, CAUSE_CERTAIN, pinned },
	{ "group-pmus", EINVAL, CAUSE_CERTAIN, two_pmus },
	{ "group-counters", EINVAL, CAUSE_LIKELY, too_many },
	{},
};
