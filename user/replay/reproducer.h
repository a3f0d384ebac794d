/* SPDX-License-Identifier: GPL-2.0 */
/* A capture as a stand-alone C program, for a bug report. */
#ifndef REPLAY_REPRODUCER_H
#define REPLAY_REPRODUCER_H

#include "report/describe.h"

void print_reproducer(FILE *out, struct view *view, bool allows_intrusive);

#endif /* REPLAY_REPRODUCER_H */
