/* SPDX-License-Identifier: GPL-2.0 */
/* The result of one spec. */
#ifndef VERDICT_RESULT_H
#define VERDICT_RESULT_H

#include "util/alloc.h"

enum outcome {
	OUTCOME_PASS,
	OUTCOME_FAIL,
	OUTCOME_SKIP,
	OUTCOME_ERROR,
	OUTCOME_XFAIL,
	NR_OUTCOMES,
};

/* Its text is not yet escaped. All zeros is an empty one. */
struct result {
	enum outcome outcome;
	bool is_foreign; /* skipped, as a spec for another architecture, kernel or CPU */
	u64 duration_ns;
	char *reason; /* one line */
	char *details; /* lines, or NULL */
	char *signature; /* see verdict/signature.h; NULL if no calls were compared */
};

/* The arguments may include the old reason. */
void result_set(struct result *result, enum outcome outcome, const char *format, ...)
	__printf(3, 4);
/* Appends whole lines to the details. */
void result_add(struct result *result, const char *format, ...) __printf(2, 3);
void result_free(struct result *result);

/* To and from another process, through a file. */
int result_send(const struct result *result, FILE *file);
int result_receive(struct result *result, FILE *file);

#endif /* VERDICT_RESULT_H */
