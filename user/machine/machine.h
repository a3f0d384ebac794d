/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot of a machine: named facts, each a piece of text. Captures carry one, so that whatever
 * comes after the drain asks the snapshot and never the machine that it runs on.
 *
 *   release, arch, cpuid, page_size    uname -r and -m; the CPU id as perf writes it
 *   auxv/AT_HWCAP ...                  the auxiliary vector, in decimal
 *   sysctl/perf_event_paranoid ...     files of /proc/sys/kernel
 *   cpu/online, cpu/smt/active ...     files of /sys/devices/system/cpu
 *   cpu/N/siblings, cpu/nr_cores ...   what the topology files there come to
 *   pmu/NAME/type, pmu/NAME/format/... files of /sys/bus/event_source/devices
 *   pmu/NAME/cpuid                     the id of that PMU's CPUs, where it is not CPU 0's
 *   tracepoint/ID, cgroup/ID           the names of those that the calls used
 */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "machine/cpulist.h"
#include "util/map.h"

#define MACHINE_MAX_PMUS 4096

struct fact {
	char *name;
	char *value;
	struct fact *next;
};

struct pmu {
	char *name;
	u32 type;
	bool is_core;
	bool is_uncore;
};

static inline bool pmu_has_counters(const struct pmu *pmu)
{
	return pmu && (pmu->is_core || pmu->is_uncore);
}

/* All zeros is a machine of which nothing is known. */
struct machine {
	struct fact *facts; /* in the order that they were first set */
	struct fact *last_fact;
	struct map facts_by_name;
	VEC(struct pmu) pmus; /* made from the pmu/ facts */
};

void machine_set(struct machine *machine, const char *name, const char *value);
void machine_free(struct machine *machine);

/* NULL, or false, if the snapshot lacks it. */
const char *machine_fact(const struct machine *machine, const char *format, ...) __printf(2, 3);
bool machine_number(const struct machine *machine, s64 *number, const char *format, ...)
	__printf(3, 4);

const struct pmu *machine_pmu_by_name(const struct machine *machine, const char *name);
/* The same for a name that the user gave, so NULL leaves a message. */
const struct pmu *machine_need_pmu(const struct machine *machine, const char *name);
const struct pmu *machine_pmu_by_type(const struct machine *machine, u32 type);
unsigned int machine_nr_core_pmus(const struct machine *machine);
/* The core PMU that takes generic events which name no PMU: that of type 4, else the first. */
const struct pmu *machine_main_pmu(const struct machine *machine);
/* The online CPUs that events of @pmu, which may be NULL, are opened on. */
bool machine_cpus(const struct machine *machine, const struct pmu *pmu, struct cpulist *cpus);

/* False too if the snapshot does not say. */
bool machine_cpu_is_possible(const struct machine *machine, s64 cpu);

/* Reads the running machine, with @sysfs in place of /sys unless it is NULL. */
int machine_snapshot(struct machine *machine, const char *sysfs);
/* Reads the sysctl/ facts again. */
void machine_snapshot_sysctls(struct machine *machine);

#endif /* MACHINE_MACHINE_H */
