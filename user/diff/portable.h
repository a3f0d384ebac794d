/* SPDX-License-Identifier: GPL-2.0 */
/* A call without what changes from boot to boot and from run to run, and how two such differ. */
#ifndef DIFF_PORTABLE_H
#define DIFF_PORTABLE_H

#include "report/describe.h"

/* A call, with the capture that gives its numbers their meaning. */
struct sighting {
	struct view *view;
	const struct call *call;
};

struct portable {
	u64 name; /* a hash of what it measures */
	u64 rest; /* and one of the other fields, the flags and the kind of target */
	u64 answer; /* the errno, the PMU, the programming and the rewritten fields */
};

struct portable make_portable(struct sighting sighting);

/* Each prints a line for each difference, such as "errno: EINVAL -> accepted". */
void print_request_changes(FILE *out, struct sighting old, struct sighting new);
void print_answer_changes(FILE *out, struct sighting old, struct sighting new);

#endif /* DIFF_PORTABLE_H */
