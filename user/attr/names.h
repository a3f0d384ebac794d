/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's names for the values of fields. */
#ifndef ATTR_NAMES_H
#define ATTR_NAMES_H

#include "util/base.h"

struct named_value {
	const char *name;
	u64 value;
};

struct name_table {
	const char *prefix; /* of every name, in the kernel's headers */
	const struct named_value *rows; /* ended by an empty row */
};

extern const struct name_table type_names;
extern const struct name_table size_names;
extern const struct name_table cache_names;
extern const struct name_table cache_op_names;
extern const struct name_table cache_result_names;
extern const struct name_table sample_names;
extern const struct name_table read_format_names;
extern const struct name_table branch_names;
extern const struct name_table breakpoint_names;
extern const struct name_table breakpoint_len_names;
extern const struct name_table clock_names;
extern const struct name_table flag_names;
extern const struct name_table hardware_names;
extern const struct name_table software_names;

/* Without the prefix; NULL if the value has no name. */
const char *name_of_value(const struct name_table *table, u64 value);
/* @name may be in any case, and have the prefix, its last words, or none of it. */
bool value_of_name(const struct name_table *table, const char *name, u64 *value);

#endif /* ATTR_NAMES_H */
