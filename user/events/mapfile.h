/* SPDX-License-Identifier: GPL-2.0 */
/* Picks a CPU's model by mapfile.csv. */
#ifndef EVENTS_MAPFILE_H
#define EVENTS_MAPFILE_H

#include "events/pattern.h"

/* The folder under pmu-events/arch, judging by the form of a CPU id. */
const char *cpuid_arch(const char *cpuid);
/* Fails if a pattern is malformed, or names an x86 vendor and can match none of its CPUs. */
int cpuid_pattern_check(const char *pattern);
/* Whether a row's pattern covers the CPU. */
bool cpuid_matches(const char *pattern, const char *cpuid);
/* Sets @model to the model's folder within @arch_folder, or to NULL if no row has the CPU. */
int mapfile_find(const char *arch_folder, const char *cpuid, char **model);

#endif /* EVENTS_MAPFILE_H */
