/* SPDX-License-Identifier: GPL-2.0 */
/* Finds, by trial on this kernel, the smallest change that gets each refused call accepted. */
#ifndef REPLAY_WHY_H
#define REPLAY_WHY_H

#include "report/describe.h"

/* Prints the report, and returns the exit status. */
enum status find_out_why(FILE *out, struct view *view, const struct machine *here,
			 bool allows_intrusive);

#endif /* REPLAY_WHY_H */
