/* SPDX-License-Identifier: GPL-2.0 */
/* One virtual CPU. Only that CPU's own thread uses it, so it has no lock. */
#ifndef PMU_CPU_H
#define PMU_CPU_H

#include "api.h"
#include "profile.h"

/* In the order of their numbers in an instruction. */
enum cpu_register {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	RIP,
	CR4,
	NR_REGISTERS
};

enum ring {
	RING_KERNEL,
	RING_USER,
	NR_RINGS
};

/* A counter's index is its bit in the global registers. */
#define FIRST_FIXED_COUNTER 32
#define NR_COUNTER_INDEXES (FIRST_FIXED_COUNTER + MAX_FIXED_COUNTERS)

/* The most registers that merely hold what was written. */
#define MAX_STORED_MSRS 16

struct cpu {
	const struct profile *profile;
	const struct core_type *type;
	unsigned int index;

	struct qemu_plugin_register *registers[NR_REGISTERS];
	GByteArray *buffer;

	/* See counters.c. */
	uint64_t instructions[NR_RINGS];
	uint64_t tally_start[NR_RINGS];
	uint64_t counts[NR_COUNTER_INDEXES];
	uint64_t event_selects[MAX_GENERAL_COUNTERS];
	uint64_t fixed_control;
	uint64_t global_control;
	uint64_t global_status;
	uint64_t pending_interrupts; /* the counters whose overflow has not been signalled yet */

	/* See msr.c. */
	uint64_t stored[MAX_STORED_MSRS];

	/* The CPUID whose answer is still to be amended, and the offset in a page that follows it. */
	uint32_t cpuid_leaf;
	uint32_t cpuid_subleaf;
	uint32_t cpuid_next_offset;
	bool cpuid_is_pending;
};

/* Call it on the CPU's own thread. */
void cpu_init(struct cpu *cpu, const struct profile *profile, unsigned int index,
	      unsigned int nr_cpus);
uint64_t cpu_read_register(struct cpu *cpu, enum cpu_register which);
void cpu_write_register(struct cpu *cpu, enum cpu_register which, uint64_t value);

static inline bool cpu_has_counter(const struct cpu *cpu, unsigned int index)
{
	if (index < FIRST_FIXED_COUNTER)
		return index < cpu->type->nr_general;
	return index < NR_COUNTER_INDEXES &&
	       cpu->type->fixed_mask & BIT(index - FIRST_FIXED_COUNTER);
}

#endif /* PMU_CPU_H */
