/* SPDX-License-Identifier: GPL-2.0 */
/* What QEMU's local APIC lacks. It has to stay in xAPIC mode, at its usual address. */
#ifndef PMU_APIC_H
#define PMU_APIC_H

#include "cpu.h"

#define APIC_LVT_MASKED BIT(16)

/* Sends what the vector table has for the counters. False while that entry is masked. */
bool apic_signal_overflow(struct cpu *cpu);

/* Whether @address is that of an entry in AMD's extended vector table, which IBS uses. */
bool apic_is_extended_lvt(uint64_t address);

#endif /* PMU_APIC_H */
