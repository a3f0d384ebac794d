// SPDX-License-Identifier: GPL-2.0
#include "match/count.h"
#include "topology/layout.h"

bool choice_needs_cpus(const struct choice *choice)
{
	return choice->unit & COUNT_PER_CPU;
}

/* Whether @nr is between the choice's two bounds, each times @unit. */
static bool is_within(const struct choice *choice, u64 nr, u64 unit)
{
	return unit && nr / unit >= choice->low && DIV_ROUND_UP(nr, unit) <= choice->high;
}

static bool stays_on(const struct event *event, const struct cpulist *cpus)
{
	for (u32 i = 0; i < event->nr_calls; i++)
		if (!cpulist_has(cpus, event->calls[i]->raw.cpu))
			return false;
	return true;
}

static bool holds_for_each_target(const struct choice *choice, const struct event *event, u64 unit)
{
	for (u32 start = 0, end; start < event->nr_calls; start = end) {
		end = event_target_end(event, start);
		if (!is_within(choice, end - start, unit))
			return false;
	}
	return true;
}

/* The event has no call outside @cpus. */
static bool holds_for_each_cpu(const struct choice *choice, const struct event *event,
			       const struct cpulist *cpus)
{
	u32 *calls_by_cpu __free = NULL;
	int last = 0;

	for_each_cpu(cpu, cpus)
		last = cpu;
	calls_by_cpu = xcalloc(last + 1, sizeof(*calls_by_cpu));
	for (u32 i = 0; i < event->nr_calls; i++)
		calls_by_cpu[event->calls[i]->raw.cpu]++;
	for_each_cpu(cpu, cpus)
		if (!is_within(choice, calls_by_cpu[cpu], 1))
			return false;
	return true;
}

bool count_holds(const struct choice *choice, const struct event *event, const struct cpulist *cpus)
{
	switch (choice->unit) {
	case COUNT_PER_CPU | COUNT_PER_TARGET:
		return stays_on(event, cpus) &&
		       holds_for_each_target(choice, event, cpulist_count(cpus));
	case COUNT_PER_CPU:
		return stays_on(event, cpus) && holds_for_each_cpu(choice, event, cpus);
	case COUNT_PER_TARGET:
		return holds_for_each_target(choice, event, 1);
	default:
		return is_within(choice, event->nr_calls, 1);
	}
}

bool targets_hold(const struct choice *choice, const struct event *event,
		  const struct cpulist *cpus)
{
	if (choice_needs_cpus(choice))
		return is_within(choice, event->nr_targets, cpulist_count(cpus));
	return is_within(choice, event->nr_targets, 1);
}

bool layout_holds(const struct choice *choice, const struct event *event,
		  const struct cpulist *cpus)
{
	u64 expected = choice->layout.listed_hash, each_cpu = 0;

	if (choice_needs_cpus(choice)) {
		const int first = cpulist_next(cpus, -1);

		if (first < 0)
			return false;
		expected += choice->layout.nr_on_first_cpu *
			    layout_hash_target(layout_hash_cpus(first, first));
		for_each_cpu(cpu, cpus)
			each_cpu += layout_hash_cpus(cpu, cpu);
		expected += choice->layout.nr_on_each_cpu * layout_hash_target(each_cpu);
	}
	return layout_hash(event) == expected;
}
