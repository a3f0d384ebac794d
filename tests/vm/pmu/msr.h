/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core PMU's model-specific registers. Each function returns false for a register that is not
 * ours. QEMU then has it read as 0 and ignore writes, so the branch records are always empty.
 */
#ifndef PMU_MSR_H
#define PMU_MSR_H

#include "cpu.h"

bool msr_read(struct cpu *cpu, uint32_t number, uint64_t *value);
bool msr_write(struct cpu *cpu, uint32_t number, uint64_t value);
/* What RDPMC returns for @selector in ECX. */
bool msr_read_pmc(struct cpu *cpu, uint32_t selector, uint64_t *value);

#endif /* PMU_MSR_H */
