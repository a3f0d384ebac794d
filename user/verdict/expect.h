/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Known results, for CI. Each line is "pass NAME", "skip NAME" or "fail NAME # REASON # SIGNATURE".
 */
#ifndef VERDICT_EXPECT_H
#define VERDICT_EXPECT_H

#include "util/map.h"
#include "verdict/suite.h"

/* Its texts are escaped as in KTAP. */
struct expectation {
	enum outcome outcome;
	const char *name;
	const char *reason; /* of a failure; NULL for any */
	const char *signature; /* likewise */
	bool has_spec; /* in this run */
};

/* All zeros is an empty list. */
struct expectations {
	const char *path;
	VEC(struct expectation *) list;
	struct map by_name;
	struct arena arena;
};

int expect_load(struct expectations *known, const char *path);
void expect_free(struct expectations *known);
/* Appends a failed test, without a path, for each listed spec whose file is gone. */
void expect_add_missing(const struct expectations *known, suite *tests);
/* A known failure becomes an XFAIL, and any other change of result a failure. */
void expect_apply(const struct expectations *known, struct test *test);
/* Prints the line that lists the result. Call it before expect_apply(). */
void expect_print(FILE *out, const struct test *test);

#endif /* VERDICT_EXPECT_H */
