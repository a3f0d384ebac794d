// SPDX-License-Identifier: GPL-2.0
/* Puts events on counters, and makes their counts up from the time that they spend there. */
#include <linux/sched/clock.h>

#include "simpmu.h"

/* A fixed counter's index is its number. */
#define INDEX_GENERAL 8
#define INDEX_TOPDOWN 9

int counters_take(struct counters *counters, const struct perf_event *event)
{
	static const u64 fixed_events[] = { RAW_INSTRUCTIONS, RAW_CYCLES, RAW_REF_CYCLES,
					    RAW_SLOTS };
	const struct model *model = to_simpmu(event->pmu)->model;
	const u64 raw = event->hw.config & ~(SELECT_USER | SELECT_KERNEL);

	if (is_topdown(event))
		return INDEX_TOPDOWN;
	for (int i = 0; i < model->nr_fixed; i++) {
		if (raw == fixed_events[i] && !(counters->fixed & BIT(i))) {
			counters->fixed |= BIT(i);
			return i;
		}
	}
	if (counters->nr_general == model->nr_counters)
		return -EAGAIN;
	counters->nr_general++;
	return INDEX_GENERAL;
}

void simpmu_read(struct perf_event *event)
{
	const u64 now = local_clock(), elapsed = now - local64_xchg(&event->hw.prev_count, now);

	/* One a nanosecond; the four topdown events of level 1 share the slots evenly. */
	if (!(event->hw.state & PERF_HES_STOPPED) && !has_bug(PLANTED_NEVER_COUNTS))
		local64_add(event->hw.idx == INDEX_TOPDOWN ? elapsed / 4 : elapsed, &event->count);
}

void simpmu_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, local_clock());
	event->hw.state = 0;
}

void simpmu_stop(struct perf_event *event, int flags)
{
	simpmu_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

int simpmu_add(struct perf_event *event, int flags)
{
	if (has_bug(PLANTED_ADD_FAILS))
		return -EAGAIN;
	event->hw.idx = counters_take(this_cpu_ptr(to_simpmu(event->pmu)->taken), event);
	if (event->hw.idx < 0)
		return -EAGAIN;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		simpmu_start(event, flags);
	return 0;
}

void simpmu_del(struct perf_event *event, int flags)
{
	struct counters *taken = this_cpu_ptr(to_simpmu(event->pmu)->taken);

	simpmu_stop(event, flags);
	if (event->hw.idx == INDEX_GENERAL)
		taken->nr_general--;
	else if (event->hw.idx != INDEX_TOPDOWN)
		taken->fixed &= ~BIT(event->hw.idx);
}
