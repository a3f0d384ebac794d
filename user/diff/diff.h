/* SPDX-License-Identifier: GPL-2.0 */
/* Says what changed between two captures. */
#ifndef DIFF_DIFF_H
#define DIFF_DIFF_H

#include "report/describe.h"

/* Returns the number of differences. */
size_t print_diff(FILE *out, struct view *old, struct view *new,
		  enum feature_test_policy feature_tests);

#endif /* DIFF_DIFF_H */
