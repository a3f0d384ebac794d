/* SPDX-License-Identifier: GPL-2.0 */
/* The performance-monitoring hardware of one processor model. */
#ifndef PMU_PROFILE_H
#define PMU_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(nr) (UINT64_C(1) << (nr))
#define LOW_BITS(nr) (BIT(nr) - 1)

#define MAX_GENERAL_COUNTERS 10
#define MAX_FIXED_COUNTERS 7
#define MAX_CORE_TYPES 2

/* IA32_PERF_CAPABILITIES */
#define CAP_LBR_FORMAT(format) (format)
#define CAP_LBR_ARCHITECTURAL CAP_LBR_FORMAT(0x3f)
#define CAP_PEBS_TRAP BIT(6)
#define CAP_PEBS_REGISTERS BIT(7)
#define CAP_PEBS_FORMAT(format) ((format) << 8)
#define CAP_SMM_FREEZE BIT(12)
#define CAP_FULL_WIDTH_WRITE BIT(13)
#define CAP_PEBS_BASELINE BIT(14)
#define CAP_PERF_METRICS BIT(15)
#define CAP_PEBS_TIMING BIT(17)

enum vendor {
	VENDOR_INTEL,
	VENDOR_AMD,
};

struct core_type {
	uint32_t hybrid_id; /* CPUID leaf 0x1a; 0 unless the processor is hybrid */
	uint8_t nr_general;
	uint8_t fixed_mask;
	uint8_t slots_per_cycle;
	uint64_t capabilities; /* IA32_PERF_CAPABILITIES */
};

/* A read-only MSR that holds @start when QEMU starts, and then grows with time. */
struct timed_msr {
	uint32_t number;
	uint32_t start;
	uint16_t per_microsecond;
	uint8_t width;
};

/* The MSRs of one kind of uncore unit. A box's counters have consecutive numbers. */
struct uncore_type {
	uint32_t first_control;
	uint32_t first_counter;
	uint8_t nr_counters;
	uint8_t nr_boxes;
	uint8_t box_stride;
	uint8_t width;
};

struct profile {
	const char *name;
	enum vendor vendor;
	uint8_t version; /* of Intel's architectural monitoring, or of AMD's PerfMon */
	uint8_t width; /* of the core's counters, in bits */
	/* With two, the first half of the CPUs are of the first. */
	struct core_type core_types[MAX_CORE_TYPES];
	uint8_t lbr_depth; /* only where CPUID tells it; else the driver knows it by the model */
	uint8_t lbr_counter_mask; /* the counters that can be logged with each branch */
	uint32_t ibs_capabilities; /* CPUID leaf 0x8000001b */
	/* Each table ends with an empty row, and may be NULL. */
	const struct timed_msr *energy;
	const struct timed_msr *residencies;
	const struct uncore_type *uncore;
};

/* NULL if there is none of that name. */
const struct profile *profile_find(const char *name);

static inline bool profile_is_hybrid(const struct profile *profile)
{
	return profile->core_types[1].hybrid_id;
}

#endif /* PMU_PROFILE_H */
