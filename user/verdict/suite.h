/* SPDX-License-Identifier: GPL-2.0 */
/* The specs of one run, and their results. */
#ifndef VERDICT_SUITE_H
#define VERDICT_SUITE_H

#include "verdict/result.h"

struct test {
	char *path; /* NULL for a result that stands for no file */
	bool shares_file_name; /* with another test */
	const char *name; /* the file's name, or the path if that is shared */
	char *capture_name; /* the file's name, with the test's number added if that is shared */
	struct result result; /* its reason is NULL until the test has run */
};

typedef VEC(struct test) suite;

/* @operands are specs, and folders of them; NULL ends them. */
int suite_collect(suite *tests, char *const *operands);
void suite_free(suite *tests);

void suite_count(const suite *tests, size_t counts[NR_OUTCOMES]);
enum status suite_status(const suite *tests);

#endif /* VERDICT_SUITE_H */
