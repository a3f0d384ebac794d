/* SPDX-License-Identifier: GPL-2.0 */
/* Accepted calls that look like mistakes. */
#ifndef DIAGNOSE_NOTES_H
#define DIAGNOSE_NOTES_H

#include "capture/capture.h"

enum note {
	NOTE_NO_GROUP = 1 << 0,
	NOTE_ONE_CORE_PMU = 1 << 1,
	NOTE_OFFSET_UNREAD = 1 << 2,
	NOTE_UNSCALED = 1 << 3,
	NOTE_LAST = NOTE_UNSCALED,
};

/* Allocates a mask of notes for each call, by its index. The feature tests must have been marked. */
u8 *notes_find(const struct capture *capture);
void note_print(FILE *out, enum note note, const struct capture *capture, const struct call *call);

#endif /* DIAGNOSE_NOTES_H */
