/* SPDX-License-Identifier: GPL-2.0 */
/* Known results, for CI. Each line is "pass NAME", "skip NAME" or "fail NAME # REASON". */
#ifndef VERDICT_EXPECT_H
#define VERDICT_EXPECT_H

#include "verdict/suite.h"

struct expectation {
	enum outcome outcome;
	char *name; /* as KTAP shows it */
	char *reason; /* of a failure; NULL for any */
};

typedef VEC(struct expectation) expectations;

int expect_load(expectations *known, const char *path);
void expect_free(expectations *known);
/* A known failure becomes an XFAIL, and any other change of result a failure. */
void expect_apply(expectations *known, struct test *test);
/* The line for a result that nothing has been applied to. */
void expect_print(FILE *out, const struct test *test);

#endif /* VERDICT_EXPECT_H */
