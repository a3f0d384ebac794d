/* SPDX-License-Identifier: GPL-2.0 */
/* Compares a replay's own capture with the one that it replayed. */
#ifndef REPLAY_COMPARE_H
#define REPLAY_COMPARE_H

#include "replay/perform.h"
#include "report/describe.h"

/* Prints the report, and returns the exit status. @holders has the events of other programs. */
enum status replay_compare(FILE *out, const struct replay *replay, struct view *old,
			   struct view *new, const struct capture *holders);

#endif /* REPLAY_COMPARE_H */
