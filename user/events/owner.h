/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a machine's PMUs a name stands for. */
#ifndef EVENTS_OWNER_H
#define EVENTS_OWNER_H

#include "events/model.h"

/* The id of the PMU's CPUs where it is not that of CPU 0, as on Arm's big.LITTLE; else NULL. */
const char *pmu_own_cpuid(const struct machine *machine, const struct pmu *pmu);
/* By the Unit and Compat of a JSON entry. */
bool owner_includes(const struct owner *owner, const struct machine *machine,
		    const struct pmu *pmu);
/* By what a user writes before the '/'. */
bool pmu_answers_to(const struct machine *machine, const struct pmu *pmu, const char *name);

#endif /* EVENTS_OWNER_H */
