/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a machine's PMUs a name stands for. */
#ifndef EVENTS_PMU_FILTER_H
#define EVENTS_PMU_FILTER_H

#include "machine/machine.h"

/* Which PMUs a JSON entry is for. All are NULL for the core PMUs. */
struct pmu_filter {
	const char *unit;
	const char *compat; /* what the PMU's identifier must match */
	const char *cpuid; /* of the kind of core that has it, unless that is CPU 0's kind */
};

/* Like strcmp(); no Unit comes first. */
int pmu_filter_compare_units(const struct pmu_filter *a, const struct pmu_filter *b);
/* The id of the PMU's CPUs where it is not that of CPU 0, as on Arm's big.LITTLE; else NULL. */
const char *pmu_own_cpuid(const struct machine *machine, const struct pmu *pmu);
/* By the Unit and Compat of a JSON entry. */
bool pmu_filter_matches(const struct pmu_filter *filter, const struct machine *machine,
			const struct pmu *pmu);
/* By what a user writes before the '/'. */
bool pmu_name_matches(const struct machine *machine, const struct pmu *pmu, const char *name);

#endif /* EVENTS_PMU_FILTER_H */
