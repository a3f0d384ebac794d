/* SPDX-License-Identifier: GPL-2.0 */
/* The core's counters, which are driven by the instructions that the CPU runs. */
#ifndef PMU_COUNTERS_H
#define PMU_COUNTERS_H

#include "cpu.h"

/* Translated code adds each block's length to a tally. At this value it must call back. */
#define TALLY_LIMIT BIT(40)

void counters_init(void);
qemu_plugin_u64 counters_tally(enum ring ring);

/* Brings the counts up to date. Call it before a counter or its control is read or written. */
void counters_advance(struct cpu *cpu);
/* Signals any overflow, and has the tallies reach their limit at the next. Call it afterwards. */
void counters_rearm(struct cpu *cpu);

#endif /* PMU_COUNTERS_H */
