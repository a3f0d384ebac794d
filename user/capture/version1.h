/* SPDX-License-Identifier: GPL-2.0 */
/* Converts records of format version 1 as they are read, so that no other code sees one. */
#ifndef CAPTURE_VERSION1_H
#define CAPTURE_VERSION1_H

#include "capture/format.h"

struct version1_header {
	u32 size;
	u16 kind;
	u16 flags;
	u64 time;
};

/* Whether a stream of the module starts with the hello of version 1. */
bool version1_is_hello(const struct version1_header *old);
/* Appends the record in today's format. Returns false, and appends nothing, if it is damaged. */
bool version1_convert(record_buffer *converted, const struct version1_header *old);

#endif /* CAPTURE_VERSION1_H */
