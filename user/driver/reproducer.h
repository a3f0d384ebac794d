/* SPDX-License-Identifier: GPL-2.0 */
/* A capture as a stand-alone C program, for a bug report. */
#ifndef DRIVER_REPRODUCER_H
#define DRIVER_REPRODUCER_H

#include "report/describe.h"

void print_reproducer(FILE *out, struct view *view, bool reaches_out);

#endif /* DRIVER_REPRODUCER_H */
