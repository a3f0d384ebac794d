/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, as sysfs writes them: "0-3,8". */
#ifndef MACHINE_CPULIST_H
#define MACHINE_CPULIST_H

#include <stdio.h>

#include "util/base.h"

#define CPULIST_MAX 8192
#define CPUS_PER_WORD 64

struct cpulist {
	u64 bits[CPULIST_MAX / CPUS_PER_WORD];
};

/* False if @text is NULL or malformed. */
bool cpulist_parse(struct cpulist *list, const char *text);
void cpulist_print(FILE *out, const struct cpulist *list);
/* A CPU out of range is never in a list. */
void cpulist_add(struct cpulist *list, s64 cpu);
bool cpulist_has(const struct cpulist *list, s64 cpu);
unsigned int cpulist_count(const struct cpulist *list);
/* The lowest CPU above @after, or -1. */
int cpulist_next(const struct cpulist *list, int after);

#define for_each_cpu(cpu, list) for (int cpu = -1; (cpu = cpulist_next(list, cpu)) >= 0;)

#endif /* MACHINE_CPULIST_H */
