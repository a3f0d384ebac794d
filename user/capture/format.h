/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture file is a struct file_header, then records: the module's, and the command's. A live
 * capture is the same sequence of records, so one piece of code takes in both. module/abi.h says
 * how records grow.
 *
 * To add a kind, add it to enum perfattr_kind. Code that must handle every kind switches on
 * record_kind() with no default, so the compiler names each place that needs a case.
 */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#include "module/abi.h"
#include "util/alloc.h"

#define CAPTURE_MAGIC "PERFATTR"
#define CAPTURE_VERSION PERFATTR_ABI_VERSION

struct file_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

/*
 * PERFATTR_FACT and PERFATTR_ARGUMENT have only a header, and then strings that each end with a NUL. A
 * fact of the machine has its name and its value. An argument has the next word of the command.
 */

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

static inline enum perfattr_kind record_kind(const struct perfattr_header *record)
{
	return (enum perfattr_kind)record->kind;
}

/* The size of a struct up to and including @member. */
#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)NULL)->member))

/*
 * Whether the record's writer knew of @member. A valid record has the members that its kind first
 * had; read a later one only after this test, or from a copy that record_read() has made.
 */
#define record_has(record, member) \
	((record)->header.fixed_size >= SIZE_THROUGH(typeof(*(record)), member))

/* Copies the fixed part into a struct of @size bytes. Fields that the record lacks become 0. */
void record_read(void *to, size_t size, const struct perfattr_header *record);

/* Where the variable parts begin. */
static inline const void *record_parts(const struct perfattr_header *record)
{
	return (const u8 *)record + record->fixed_size;
}

/* The three parts that follow a call. */
static inline const u8 *record_attr(const struct perfattr_call *call)
{
	return record_parts(&call->header);
}

static inline const struct perfattr_rewrite *record_rewrites(const struct perfattr_call *call)
{
	return (const void *)(record_attr(call) + record_pad(call->attr_len));
}

static inline const char *record_probe_name(const struct perfattr_call *call)
{
	return (const char *)(record_rewrites(call) + call->nr_rewrites);
}

/* The size of the attr that follows a hello. */
size_t record_hello_attr_len(const struct perfattr_hello *hello);

/* False for a kind that a later perfattr has added. */
bool record_is_known(const struct perfattr_header *header);
/* Whether a record's parts fit in its size, as far as we know them. */
bool record_is_valid(const struct perfattr_header *header);

/* Records being put together. All zeros is none. */
typedef VEC(u64) record_buffer;

/* Appends a record of @size bytes, which start with its kind's struct. All but the header is 0. */
void *record_append(record_buffer *buffer, u16 kind, u64 time, size_t size);
void record_append_copy(record_buffer *buffer, const struct perfattr_header *record);
/* Appends a record of one string, or of two. Text too long for a record is an error. */
int record_append_text(record_buffer *buffer, u16 kind, u64 time, const char *first,
		       const char *second);
/* Passes the records on, and empties the buffer. */
int record_flush(record_buffer *buffer, record_sink_fn *sink, void *context);

#endif /* CAPTURE_FORMAT_H */
