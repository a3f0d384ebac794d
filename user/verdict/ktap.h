/* SPDX-License-Identifier: GPL-2.0 */
/* Results on standard output, in the kernel's test format. */
#ifndef VERDICT_KTAP_H
#define VERDICT_KTAP_H

#include "verdict/suite.h"

void ktap_start(const suite *tests);
void ktap_result(const suite *tests, const struct test *test);
void ktap_finish(const suite *tests);

/* Foreign text as part of a result line, where a '#' could start a directive. */
char *ktap_escape(const char *text);

#endif /* VERDICT_KTAP_H */
