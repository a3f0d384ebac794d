/* SPDX-License-Identifier: GPL-2.0 */
/* A simulated PMU accepts, refuses and schedules events like a driver. Its counts are made up. */
#ifndef PERFATTR_SIMPMU_H
#define PERFATTR_SIMPMU_H

#include "../compat.h"

#define MAX_PMUS 3

/* Raw events with a counter of their own on Intel's PMUs, in the order of those counters. */
#define RAW_INSTRUCTIONS 0xc0
#define RAW_CYCLES 0x3c
#define RAW_REF_CYCLES 0x300
#define RAW_SLOTS 0x400
/* The topdown events follow it, with a unit mask each. */
#define RAW_FIRST_TOPDOWN 0x8000

/* The bits of what is programmed. */
#define SELECT_EVENT 0xffffULL
#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_EDGE BIT_ULL(18)

struct sysfs_file {
	const char *name;
	const char *text;
};

enum coverage {
	COVERS_ALL_CPUS,
	COVERS_FIRST_HALF,
	COVERS_SECOND_HALF,
	COVERS_PACKAGE, /* an uncore PMU */
};

enum cache_support {
	CACHE_COUNTED = 'y',
	CACHE_ABSENT = '-', /* ENOENT */
	CACHE_MEANINGLESS = 'x', /* EINVAL */
};

#define MAX_TABLES 3

struct model {
	const char *name;
	enum coverage coverage;
	u8 nr_counters; /* general ones */
	u8 nr_fixed;
	u8 nr_topdown; /* events that are read off slots, and take no counter */
	u8 max_precise;
	bool has_branch_stack;
	bool has_early_lbr; /* it has no call stack mode, and precise_ip 2 needs it unfiltered */
	bool has_ibs; /* precise events go there; cycles is the only one that it takes */
	u64 config_mask;
	const u64 *generic; /* raw configs by enum perf_hw_id; 0 where there is none */
	/*
	 * For each cache: the accesses and misses of reads, of writes and of prefetches, as three
	 * pairs of enum cache_support.
	 */
	const char *caches[PERF_COUNT_HW_CACHE_MAX];
	/* Each table ends with an empty row. */
	const struct sysfs_file *formats[MAX_TABLES];
	const struct sysfs_file *events[MAX_TABLES];
};

struct profile {
	const char *name;
	const struct model *models[MAX_PMUS]; /* the first gets type 4 */
};

/* Mistakes that real drivers have made, for testing whatever should find them. */
enum bug {
	PLANTED_NONE,
	PLANTED_SOFTWARE_LEADER,
	PLANTED_WRONG_MAPPING,
	PLANTED_DROPS_CONFIG_BIT,
	PLANTED_REFUSES_EXCLUDE_GUEST,
	PLANTED_NEEDS_EXCLUDE_GUEST,
	PLANTED_REFUSES_CYCLES,
	PLANTED_CLAIMS_FOREIGN,
	PLANTED_BUSY,
	PLANTED_ADD_FAILS,
	PLANTED_NEVER_COUNTS,
};

/* The counters that are taken, on one CPU or by one group. */
struct counters {
	u8 nr_general;
	u8 fixed; /* a bit for each */
};

struct simpmu {
	struct pmu pmu;
	const struct model *model;
	struct cpumask cpus;
	struct counters __percpu *taken;
};

extern const struct profile profiles[];
extern enum bug planted_bug;

static inline struct simpmu *to_simpmu(const struct pmu *pmu)
{
	return container_of(pmu, struct simpmu, pmu);
}

static inline bool has_bug(enum bug bug)
{
	return READ_ONCE(planted_bug) == bug;
}

static inline bool is_topdown(const struct perf_event *event)
{
	const u64 raw = event->hw.config & SELECT_EVENT;

	return !(raw & 0xff) && raw >= RAW_FIRST_TOPDOWN &&
	       (raw - RAW_FIRST_TOPDOWN) >> 8 < to_simpmu(event->pmu)->model->nr_topdown;
}

/* validate.c */
int simpmu_event_init(struct perf_event *event);

/* counters.c: returns the counter's index, or a negative number if none is free. */
int counters_take(struct counters *counters, const struct perf_event *event);
int simpmu_add(struct perf_event *event, int flags);
void simpmu_del(struct perf_event *event, int flags);
void simpmu_start(struct perf_event *event, int flags);
void simpmu_stop(struct perf_event *event, int flags);
void simpmu_read(struct perf_event *event);

/* sysfs.c */
int simpmu_make_groups(struct simpmu *simpmu);
void simpmu_free_groups(struct simpmu *simpmu);

#endif /* PERFATTR_SIMPMU_H */
