// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "topology/layout.h"

static u64 hash_boundary(s64 cpu)
{
	return hash_bytes(&cpu, sizeof(cpu), 0);
}

/* A difference, so that the hashes of adjacent ranges add up to the hash of their union. */
u64 layout_hash_cpus(s32 first, s32 last)
{
	return hash_boundary((s64)last + 1) - hash_boundary(first);
}

u64 layout_hash_target(u64 sum_of_cpus)
{
	return hash_bytes(&sum_of_cpus, sizeof(sum_of_cpus), 0);
}

u64 event_target_hash(const struct event *event, u32 start)
{
	const u32 end = event_target_end(event, start);
	u64 sum = 0;

	for (u32 i = start; i < end; i++)
		sum += layout_hash_cpus(event->calls[i]->raw.cpu, event->calls[i]->raw.cpu);
	return layout_hash_target(sum);
}

u64 layout_hash(const struct event *event)
{
	u64 sum = 0;

	for (u32 start = 0; start < event->nr_calls; start = event_target_end(event, start))
		sum += event_target_hash(event, start);
	return sum;
}

bool event_pmu_cpus(const struct capture *capture, const struct event *event, struct cpulist *cpus)
{
	if (machine_cpus(&capture->machine, capture_pmu_asked(capture, event_call(event)), cpus))
		return true;
	*cpus = (struct cpulist){};
	return false;
}

u32 event_nr_pmu_cpus(const struct capture *capture, const struct event *event)
{
	struct cpulist cpus;

	event_pmu_cpus(capture, event, &cpus);
	return cpulist_count(&cpus);
}

static bool targets_have_same_cpus(const struct event *event)
{
	return event->nr_targets == 1 ||
	       layout_hash(event) == event->nr_targets * event_target_hash(event, 0);
}

/* Whether it has @calls_per_cpu calls for each CPU of its PMU, and leaves none of them out. */
static bool covers_pmu_cpus(const struct capture *capture, const struct event *event,
			    u32 calls_per_cpu)
{
	struct cpulist own, all;

	if (event_call(event)->raw.cpu < 0 || !event_pmu_cpus(capture, event, &all))
		return false;
	event_cpus(event, &own);
	return !memcmp(&own, &all, sizeof(all)) &&
	       event->nr_calls == (u64)calls_per_cpu * cpulist_count(&all);
}

static bool has_target_per_cpu(const struct capture *capture, const struct event *event)
{
	return event->nr_targets == event->nr_calls && covers_pmu_cpus(capture, event, 1);
}

enum layout_kind layout_kind(const struct capture *capture, const struct event *event)
{
	if (!targets_have_same_cpus(event)) {
		if (has_target_per_cpu(capture, event))
			return LAYOUT_TARGET_PER_CPU;
		return LAYOUT_IRREGULAR;
	}
	if (covers_pmu_cpus(capture, event, event->nr_targets))
		return LAYOUT_EACH_CPU;
	return LAYOUT_SAME_CPUS;
}

bool targets_follow_cpus(const struct capture *capture, const struct event *event)
{
	return event->nr_targets > 1 && event->nr_targets == event_nr_pmu_cpus(capture, event);
}

static bool is_only_on_first_cpu(const struct capture *capture, const struct event *event)
{
	struct cpulist cpus;

	return event->nr_calls == event->nr_targets && targets_have_same_cpus(event) &&
	       event_pmu_cpus(capture, event, &cpus) &&
	       cpulist_has(&cpus, event_call(event)->raw.cpu) &&
	       event_call(event)->raw.cpu == cpulist_next(&cpus, -1);
}

bool event_stopped_at_first_cpu(const struct capture *capture, const struct event *event)
{
	return call_refused(event_call(event)) && event_call(event)->raw.cpu > 0 &&
	       is_only_on_first_cpu(capture, event);
}

bool event_follows_leader(const struct event *event)
{
	return event->leader && !call_refused(event_call(event));
}

/* gen writes the same rule as keys: see print_layout() in report/generate.c. */
bool layout_is_kept(const struct capture *old_capture, const struct event *old,
		    const struct capture *new_capture, const struct event *new)
{
	const enum layout_kind kind = layout_kind(old_capture, old);
	bool same_cpus;

	if (kind == LAYOUT_IRREGULAR)
		return layout_hash(old) == layout_hash(new);
	if (kind == LAYOUT_TARGET_PER_CPU)
		return has_target_per_cpu(new_capture, new);

	if (event_stopped_at_first_cpu(old_capture, old)) {
		if (old->nr_targets != new->nr_targets)
			return false;
		if (is_only_on_first_cpu(new_capture, new))
			return true;
	}
	if (old->nr_targets != new->nr_targets &&
	    !(targets_follow_cpus(old_capture, old) &&
	      new->nr_targets == event_nr_pmu_cpus(new_capture, new)))
		return false;
	same_cpus = targets_have_same_cpus(new) &&
		    event_target_hash(old, 0) == event_target_hash(new, 0);
	if (kind == LAYOUT_SAME_CPUS)
		return same_cpus;
	/* Where the PMU has one CPU, the program may have meant either each CPU or that one. */
	return layout_kind(new_capture, new) == LAYOUT_EACH_CPU ||
	       (same_cpus && old->nr_calls == old->nr_targets);
}

bool event_met_offline_cpu(const struct event *event)
{
	const struct call *call = event_call(event);

	return call_errno(call) == ENODEV && call_has_flag(call, PERFATTR_CALL_CPU_OFFLINE);
}

bool may_meet_offline_cpu(const struct capture *capture, const struct topology *topology)
{
	vec_for_each(root, &topology->roots) {
		enum layout_kind kind;

		if (event_met_offline_cpu(root))
			return true;
		/* perf reads the list of online CPUs. */
		if (call_is_by_perf(event_call(root)))
			continue;
		kind = layout_kind(capture, root);
		if (kind == LAYOUT_EACH_CPU || kind == LAYOUT_TARGET_PER_CPU)
			return true;
	}
	return false;
}
