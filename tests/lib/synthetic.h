/* SPDX-License-Identifier: GPL-2.0 */
/* Captures made up in memory, and verdicts on them, for the tests that need no kernel. */
#ifndef TESTS_LIB_SYNTHETIC_H
#define TESTS_LIB_SYNTHETIC_H

#include "verdict/judge.h"

struct made_call {
	struct attr attr;
	s32 cpu;
	u32 thread; /* the target; 0 for all tasks */
	u64 flags;
	int error;
	int leader; /* its index among the calls, or -1 */
};

typedef VEC(struct made_call) made_calls;

/* The same sequence for the same seed, on any machine. */
u64 next_random(u64 *state);

static inline u64 random_below(u64 *state, u64 limit)
{
	return next_random(state) % limit;
}

/* Records of a machine with @nr_cpus, these calls, and an end. Leaders precede their members. */
void make_records(record_buffer *records, const made_calls *calls, int nr_cpus);
void make_capture(struct capture *capture, const made_calls *calls, int nr_cpus);

/* The text is read through a file, as any spec is. */
void judge_text(const char *spec, struct capture *capture, struct result *result);

#endif /* TESTS_LIB_SYNTHETIC_H */
