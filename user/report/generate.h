/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a spec that demands what diff compares: all that stays the same from run to run. */
#ifndef REPORT_GENERATE_H
#define REPORT_GENERATE_H

#include "report/describe.h"

/* mark_feature_tests() must have run on the capture, unless the policy keeps them all. */
int generate_spec(FILE *out, struct view *view, enum feature_test_policy feature_tests);

#endif /* REPORT_GENERATE_H */
