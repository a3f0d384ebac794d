/* SPDX-License-Identifier: GPL-2.0 */
/* What CPUID says of the PMU. */
#ifndef PMU_CPUID_H
#define PMU_CPUID_H

#include "cpu.h"

/* Adds the profile's features to the answer that QEMU has just left in the registers. */
void cpuid_amend(struct cpu *cpu, uint32_t leaf, uint32_t subleaf);

#endif /* PMU_CPUID_H */
