// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "events/generic.h"

/* clang-format off */
#define HARDWARE(name, alias, id) { name, alias, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id }
#define SOFTWARE(name, alias, config) { name, alias, PERF_TYPE_SOFTWARE, config }
#define CACHE_OP(cache, id, one, many, op)						\
	{ cache "-" many, NULL, PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##id | (op) << 8 }, \
	{ cache "-" one "-misses", NULL, PERF_TYPE_HW_CACHE,				\
	  PERF_COUNT_HW_CACHE_##id | (op) << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16 }
#define CACHE(cache, id)								\
	CACHE_OP(cache, id, "load", "loads", PERF_COUNT_HW_CACHE_OP_READ),		\
	CACHE_OP(cache, id, "store", "stores", PERF_COUNT_HW_CACHE_OP_WRITE),		\
	CACHE_OP(cache, id, "prefetch", "prefetches", PERF_COUNT_HW_CACHE_OP_PREFETCH)

static const struct generic_event events[] = {
	SOFTWARE("cpu-clock", NULL, 0),
	SOFTWARE("task-clock", NULL, 1),
	SOFTWARE("page-faults", "faults", 2),
	SOFTWARE("context-switches", "cs", 3),
	SOFTWARE("cpu-migrations", "migrations", 4),
	SOFTWARE("minor-faults", NULL, 5),
	SOFTWARE("major-faults", NULL, 6),
	SOFTWARE("alignment-faults", NULL, 7),
	SOFTWARE("emulation-faults", NULL, 8),
	SOFTWARE("dummy", NULL, 9),
	SOFTWARE("bpf-output", NULL, 10),
	SOFTWARE("cgroup-switches", NULL, 11),
	HARDWARE("cycles", "cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", NULL, INSTRUCTIONS),
	HARDWARE("cache-references", NULL, CACHE_REFERENCES),
	HARDWARE("cache-misses", NULL, CACHE_MISSES),
	HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", NULL, BRANCH_MISSES),
	HARDWARE("bus-cycles", NULL, BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES),
	CACHE("L1-dcache", L1D),
	CACHE("L1-icache", L1I),
	CACHE("LLC", LL),
	CACHE("dTLB", DTLB),
	CACHE("iTLB", ITLB),
	CACHE("branch", BPU),
	CACHE("node", NODE),
	{}
};
/* clang-format on */

const struct generic_event *generic_by_name(const char *name)
{
	for (const struct generic_event *event = events; event->name; event++)
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias)))
			return event;
	return NULL;
}

const struct generic_event *generic_by_config(u64 type, u64 config)
{
	for (const struct generic_event *event = events; event->name; event++)
		if (event->type == type && event->config == config)
			return event;
	return NULL;
}

void generic_offer_names(struct near_names *near)
{
	for (const struct generic_event *event = events; event->name; event++)
		near_names_offer(near, event->name);
}
