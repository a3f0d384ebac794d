// SPDX-License-Identifier: GPL-2.0
/*
 * Version 1 had a shorter header, with no fixed_size. What follows the header is the same as today,
 * less the fields that were added since: the converted record's fixed_size leaves those unknown.
 */
#include "capture/version1.h"

/* The size of each struct without its header. Version 1 is finished, so this never changes. */
static const struct {
	u16 kind;
	u16 size;
} structs[] = {
	{ PERFATTR_HELLO, 8 },	    { PERFATTR_CALL, 136 },   { PERFATTR_RELEASE, 32 },
	{ PERFATTR_OPERATION, 32 }, { PERFATTR_LOST, 24 },    { PERFATTR_HOLDER, 136 },
	{ PERFATTR_FACT, 0 },	    { PERFATTR_ARGUMENT, 0 }, { PERFATTR_END, 8 },
};

bool version1_is_hello(const struct version1_header *old)
{
	/* Later versions have fixed_size in the place of the flags, and that is never 0. */
	return old->kind == PERFATTR_HELLO && !old->flags;
}

static bool append(record_buffer *converted, const struct version1_header *old, u16 struct_size)
{
	const size_t body_size = old->size - sizeof(*old), nr_before = converted->nr;
	struct perfattr_header *record =
		record_append(converted, old->kind, old->time, sizeof(*record) + body_size);

	record->fixed_size = sizeof(*record) + struct_size;
	record->flags = old->flags;
	memcpy(record + 1, old + 1, body_size);
	if (record_is_valid(record))
		return true;
	converted->nr = nr_before;
	return false;
}

bool version1_convert(record_buffer *converted, const struct version1_header *old)
{
	for (size_t i = 0; i < ARRAY_SIZE(structs); i++)
		if (structs[i].kind == old->kind)
			return append(converted, old, structs[i].size);
	/* Version 1 had no such kind, so its number must not be given a later meaning. */
	return true;
}
