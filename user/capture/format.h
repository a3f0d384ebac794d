/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture file is a struct file_header, then records: the module's, and the kinds below. A live
 * capture is the same sequence of records, so one piece of code takes in both.
 */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#include "module/abi.h"
#include "util/alloc.h"

#define CAPTURE_MAGIC "PERFATTR"
#define CAPTURE_VERSION 1

struct file_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

enum file_kind {
	/* A fact of the machine: its name, then its value, each ended by a NUL. */
	RECORD_FACT = PERFATTR_FIRST_FILE_KIND,
	/* The next word of the command line, ended by a NUL. */
	RECORD_ARGUMENT,
	RECORD_END,
};

enum end_flag {
	END_HAS_STATUS = 1 << 0, /* there was a command, and it ended */
	END_TIMED_OUT = 1 << 1, /* it was killed because its time was up */
	END_SECCOMP = 1 << 2, /* a process of the tree ran under a seccomp filter */
};

/* The last record. A capture without one was cut short. */
struct record_end {
	struct perfattr_header header; /* flags: enum end_flag */
	s32 wait_status;
	u32 reserved;
};

/* Takes @len bytes of whole, valid records. */
typedef int record_sink_fn(void *context, const void *records, size_t len);

#define for_each_record(header, records, len)                    \
	for (const struct perfattr_header *header = (records);   \
	     (const u8 *)header < (const u8 *)(records) + (len); \
	     header = (const void *)((const u8 *)header + header->size))

static inline size_t record_pad(size_t len)
{
	return ALIGN(len, PERFATTR_RECORD_ALIGN);
}

/* The three parts that follow a call. */
static inline const u8 *record_attr(const struct perfattr_call *call)
{
	return (const u8 *)(call + 1);
}

static inline const struct perfattr_rewrite *record_rewrites(const struct perfattr_call *call)
{
	return (const void *)(record_attr(call) + record_pad(call->attr_len));
}

static inline const char *record_probe_name(const struct perfattr_call *call)
{
	return (const char *)(record_rewrites(call) + call->nr_rewrites);
}

/* Whether a record's parts fit in its size. Kinds that we do not know are valid. */
bool record_is_valid(const struct perfattr_header *header);

/* Records being put together. All zeros is none. */
typedef VEC(u64) record_buffer;

/* Appends a record of @size bytes, padded and zeroed but for its header. */
void *record_append(record_buffer *buffer, u16 kind, u64 time, size_t size);
void record_append_copy(record_buffer *buffer, const struct perfattr_header *record);
/* Appends a record of one string, or of two. Text too long for a record is an error. */
int record_append_text(record_buffer *buffer, u16 kind, u64 time, const char *first,
		       const char *second);
/* Passes the records on, and empties the buffer. */
int record_flush(record_buffer *buffer, record_sink_fn *sink, void *context);

#endif /* CAPTURE_FORMAT_H */
