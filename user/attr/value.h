/* SPDX-License-Identifier: GPL-2.0 */
/* Values of fields as text, both ways. What is printed parses back to the same value. */
#ifndef ATTR_VALUE_H
#define ATTR_VALUE_H

#include <stdio.h>

#include "attr/attr.h"

/* In place of an attr's type, where a config is just a number. */
#define ANY_TYPE UINT64_MAX

/* "EINVAL", or the number. Valid until the next call. */
const char *errno_name(unsigned int error);

/* "IP+TID", "CPU_CYCLES", "0x1c2", "-1". A config's name depends on the attr's @type. */
void value_print(FILE *out, enum field_id id, u64 value, u64 type);
/* "+LOST -ID", for a field of named bits. */
void value_print_change(FILE *out, enum field_id id, u64 from, u64 to);
/* Bytes as pairs of hex digits. */
char *value_of_tail(const struct attr *attr);

/* One number, name, or sum of them. Sets @type to the type that a config's name belongs to. */
int value_parse(enum field_id id, const char *text, u64 *value, u64 *type);

#endif /* ATTR_VALUE_H */
