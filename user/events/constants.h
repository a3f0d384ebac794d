/* SPDX-License-Identifier: GPL-2.0 */
/* The values of a formula's literals, and of has_event() and strcmp_cpuid_str(). */
#ifndef EVENTS_CONSTANTS_H
#define EVENTS_CONSTANTS_H

#include "events/formula.h"

/* For struct formula_context. @data is a struct metric_query. */
int evaluate_constant(void *data, enum constant_kind kind, const char *name, double *value);

#endif /* EVENTS_CONSTANTS_H */
