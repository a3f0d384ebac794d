/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VERDICT_JUNIT_H
#define VERDICT_JUNIT_H

#include "verdict/suite.h"

/* A known failure counts as a pass, as it does in KTAP. */
void junit_print(FILE *out, const suite *tests);

#endif /* VERDICT_JUNIT_H */
