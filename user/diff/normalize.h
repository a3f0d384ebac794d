/* SPDX-License-Identifier: GPL-2.0 */
/* Compares two calls, leaving out what changes from boot to boot and from run to run. */
#ifndef DIFF_NORMALIZE_H
#define DIFF_NORMALIZE_H

#include "report/describe.h"

/* A call, with the capture that gives its numbers their meaning. */
struct viewed_call {
	struct view *view;
	const struct call *call;
};

/* Hashes that are equal for the same call in another run. */
struct normalized_call {
	u64 name; /* what it measures */
	u64 rest; /* the other fields, the flags and the kind of target */
	u64 answer; /* the errno, the PMU, hw_config and the rewritten fields */
};

struct normalized_call normalize_call(struct viewed_call viewed);

/*
 * Whether the kernel answered the two calls differently, and so whether print_answer_changes()
 * prints anything. What either capture does not know is no difference.
 */
bool answers_differ(struct viewed_call old, struct viewed_call new);

/* Each prints a line for each difference, such as "errno: EINVAL -> accepted". */
void print_request_changes(FILE *out, struct viewed_call old, struct viewed_call new);
void print_answer_changes(FILE *out, struct viewed_call old, struct viewed_call new);

#endif /* DIFF_NORMALIZE_H */
