/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the identifiers that a metric's formula needs, once its constant conditions are settled. */
#ifndef EVENTS_FORMULA_H
#define EVENTS_FORMULA_H

#include "util/alloc.h"

#define FORMULA_MAX_NESTING 200

/* The parts of a formula that depend only on the machine and on what is measured. */
enum constant_kind {
	CONSTANT_LITERAL, /* #SMT_on; its name comes without the '#' */
	CONSTANT_HAS_EVENT,
	CONSTANT_CPUID_MATCHES,
};

struct formula_context {
	int (*evaluate)(void *data, enum constant_kind kind, const char *name, double *value);
	void *data;
};

/* Appends the identifiers, with '@' turned into '/' and escapes undone. They may repeat. */
int formula_identifiers(const char *formula, const struct formula_context *context,
			strvec *identifiers);

#endif /* EVENTS_FORMULA_H */
