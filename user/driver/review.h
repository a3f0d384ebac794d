/* SPDX-License-Identifier: GPL-2.0 */
/* Compares a replay's own capture with the one that it replayed. */
#ifndef DRIVER_REVIEW_H
#define DRIVER_REVIEW_H

#include "driver/replay.h"
#include "report/describe.h"

/* Prints the report, and returns the exit status. */
enum status replay_review(FILE *out, const struct replay *replay, struct view *old,
			  struct view *new);

#endif /* DRIVER_REVIEW_H */
