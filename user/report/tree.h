/* SPDX-License-Identifier: GPL-2.0 */
/* A whole capture as text: each process, with its groups. */
#ifndef REPORT_TREE_H
#define REPORT_TREE_H

#include "capture/filter.h"
#include "report/describe.h"

/* mark_feature_tests() must have run on the capture. */
void print_trees(FILE *out, struct view *view, const struct filter *filter,
		 enum feature_test_policy feature_tests);

#endif /* REPORT_TREE_H */
