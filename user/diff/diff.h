/* SPDX-License-Identifier: GPL-2.0 */
/* Aligns the events of two captures, and says what changed. */
#ifndef DIFF_DIFF_H
#define DIFF_DIFF_H

#include "report/describe.h"

/* Returns the number of differences. */
size_t print_diff(FILE *out, struct view *old, struct view *new, bool drop_probes);

#endif /* DIFF_DIFF_H */
