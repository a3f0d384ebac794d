/* SPDX-License-Identifier: GPL-2.0 */
/* What a process did about its refusals, and which of its accepted calls look like mistakes. */
#ifndef DIAGNOSE_STORY_H
#define DIAGNOSE_STORY_H

#include "capture/capture.h"

enum note {
	NOTE_NO_GROUP = 1 << 0,
	NOTE_ONE_CORE_PMU = 1 << 1,
	NOTE_OFFSET_UNREAD = 1 << 2,
	NOTE_UNSCALED = 1 << 3,
	NOTE_LAST = NOTE_UNSCALED,
};

struct episode {
	const struct call *retry_of;
	const struct call *retried_as;
	bool recovered; /* refused, and the process went on to open or use a real event */
	u8 notes; /* enum note */
};

struct story {
	struct episode *episodes; /* by a call's index */
	/* The last failure that nobody recovered from: of this call, or of an operation on it. */
	const struct call *last_failure;
	const struct operation *failed_operation;
};

/* The capture's probes have been marked. */
void story_build(struct story *story, const struct capture *capture);
void story_free(struct story *story);
void note_print(FILE *out, enum note note, const struct capture *capture, const struct call *call);

#endif /* DIAGNOSE_STORY_H */
