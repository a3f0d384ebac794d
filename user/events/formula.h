/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the identifiers that a metric's formula needs, once its constant conditions are settled. */
#ifndef EVENTS_FORMULA_H
#define EVENTS_FORMULA_H

#include "util/alloc.h"

#define FORMULA_MAX_NESTING 200

enum question {
	ASK_LITERAL, /* #SMT_on, without the '#' */
	ASK_HAS_EVENT,
	ASK_CPUID,
};

struct formula_oracle {
	int (*ask)(void *context, enum question question, const char *about, double *answer);
	void *context;
};

/* Appends the identifiers, with '@' turned into '/' and escapes undone. They may repeat. */
int formula_identifiers(const char *formula, const struct formula_oracle *oracle,
			strvec *identifiers);

#endif /* EVENTS_FORMULA_H */
