// SPDX-License-Identifier: GPL-2.0
#include "capture/format.h"
#include "util/error.h"

struct layout {
	u16 size; /* of the struct today */
	u16 first_size; /* of the struct when the kind was added */
	/* Checks a record whose fixed part is sound; @room is the size of its variable parts. */
	bool (*is_valid)(const void *record, size_t room);
};

#define LAYOUT(type, first_last_member, is_valid) \
	((struct layout){ sizeof(type), SIZE_THROUGH(type, first_last_member), is_valid })

size_t record_hello_attr_len(const struct perfattr_hello *hello)
{
	if (record_has(hello, attr_len))
		return hello->attr_len;
	return hello->header.size - hello->header.fixed_size;
}

static bool hello_is_valid(const void *record, size_t room)
{
	return record_hello_attr_len(record) <= room;
}

static bool call_is_valid(const void *record, size_t room)
{
	const struct perfattr_call *call = record;
	const size_t rewrites_len = call->nr_rewrites * sizeof(struct perfattr_rewrite);

	return record_pad(call->attr_len) + rewrites_len + call->name_len <= room &&
	       call->result >= -MAX_ERRNO && call->target <= PERFATTR_TARGET_CGROUP;
}

static bool operation_is_valid(const void *record, size_t room)
{
	const struct perfattr_operation *operation = record;

	return operation->text_len <= room && operation->result >= -MAX_ERRNO;
}

static bool argument_is_valid(const void *record, size_t room)
{
	return memchr(record_parts(record), '\0', room);
}

static bool fact_is_valid(const void *record, size_t room)
{
	const char *name = record_parts(record);
	const size_t name_size = strnlen(name, room) + 1;

	return name_size < room && memchr(name + name_size, '\0', room - name_size);
}

/* All zeros for a kind that we do not know. */
static struct layout layout_of(enum perfattr_kind kind)
{
	switch (kind) {
	case PERFATTR_HELLO:
		return LAYOUT(struct perfattr_hello, ring_size, hello_is_valid);
	case PERFATTR_CALL:
	case PERFATTR_HOLDER:
		return LAYOUT(struct perfattr_call, reserved, call_is_valid);
	case PERFATTR_RELEASE:
		return LAYOUT(struct perfattr_release, time_running, NULL);
	case PERFATTR_OPERATION:
		return LAYOUT(struct perfattr_operation, text_len, operation_is_valid);
	case PERFATTR_LOST:
		return LAYOUT(struct perfattr_lost, probe_misses, NULL);
	case PERFATTR_FACT:
		return LAYOUT(struct perfattr_header, flags, fact_is_valid);
	case PERFATTR_ARGUMENT:
		return LAYOUT(struct perfattr_header, flags, argument_is_valid);
	case PERFATTR_END:
		return LAYOUT(struct record_end, reserved, NULL);
	}
	return (struct layout){};
}

bool record_is_known(const struct perfattr_header *header)
{
	return layout_of(record_kind(header)).size;
}

bool record_is_valid(const struct perfattr_header *header)
{
	const struct layout layout = layout_of(record_kind(header));

	if (header->fixed_size < MAX(layout.first_size, sizeof(*header)) ||
	    header->fixed_size > header->size || header->fixed_size % PERFATTR_RECORD_ALIGN)
		return false;
	return !layout.is_valid || layout.is_valid(header, header->size - header->fixed_size);
}

void record_read(void *to, size_t size, const struct perfattr_header *record)
{
	const size_t present = MIN(size, record->fixed_size);

	memset(mempcpy(to, record, present), 0, size - present);
}

void *record_append(record_buffer *buffer, u16 kind, u64 time, size_t size)
{
	const size_t start = buffer->nr;
	const struct perfattr_header filled = {
		.size = record_pad(size),
		.kind = kind,
		.fixed_size = layout_of((enum perfattr_kind)kind).size,
		.time = time,
	};
	struct perfattr_header *header;

	for (size_t i = 0; i < filled.size / sizeof(u64); i++)
		vec_push(buffer, 0);
	header = (void *)(buffer->at + start);
	memcpy(header, &filled, sizeof(filled));
	return header;
}

void record_append_copy(record_buffer *buffer, const struct perfattr_header *record)
{
	memcpy(record_append(buffer, record->kind, record->time, record->size), record,
	       record->size);
}

int record_append_text(record_buffer *buffer, u16 kind, u64 time, const char *first,
		       const char *second)
{
	const size_t first_size = strlen(first) + 1, second_size = second ? strlen(second) + 1 : 0;
	const size_t size = sizeof(struct perfattr_header) + first_size + second_size;
	struct perfattr_header *header;

	if (size > PERFATTR_RECORD_MAX)
		return fail("'%.40s...' is too long for a capture: the limit is %lu bytes a record",
			    first, PERFATTR_RECORD_MAX);
	header = record_append(buffer, kind, time, size);
	memcpy(header + 1, first, first_size);
	if (second)
		memcpy((char *)(header + 1) + first_size, second, second_size);
	return 0;
}

int record_flush(record_buffer *buffer, record_sink_fn *sink, void *context)
{
	int result = 0;

	if (buffer->nr)
		result = sink(context, buffer->at, buffer->nr * sizeof(u64));
	vec_free(buffer);
	return result;
}
