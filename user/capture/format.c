// SPDX-License-Identifier: GPL-2.0
#include "capture/format.h"
#include "util/error.h"

static bool call_is_valid(const struct perfattr_call *call)
{
	const size_t size = call->header.size;

	return size >= sizeof(*call) &&
	       size >= sizeof(*call) + record_pad(call->attr_len) + call->name_len +
			       call->nr_rewrites * sizeof(struct perfattr_rewrite) &&
	       call->result >= -MAX_ERRNO && call->target <= PERFATTR_TARGET_CGROUP;
}

static bool operation_is_valid(const struct perfattr_operation *operation)
{
	const size_t size = operation->header.size;

	return size >= sizeof(*operation) && size >= sizeof(*operation) + operation->text_len &&
	       operation->result >= -MAX_ERRNO;
}

static bool has_strings(const struct perfattr_header *header, unsigned int count)
{
	const char *text = (const char *)(header + 1), *end = (const char *)header + header->size;

	for (; count && (text = memchr(text, '\0', end - text)); text++)
		count--;
	return !count;
}

bool record_is_valid(const struct perfattr_header *header)
{
	switch (header->kind) {
	case PERFATTR_CALL:
	case PERFATTR_HOLDER:
		return call_is_valid((const void *)header);
	case PERFATTR_RELEASE:
		return header->size >= sizeof(struct perfattr_release);
	case PERFATTR_OPERATION:
		return operation_is_valid((const void *)header);
	case PERFATTR_HELLO:
		return header->size >= sizeof(struct perfattr_hello);
	case PERFATTR_LOST:
		return header->size >= sizeof(struct perfattr_lost);
	case RECORD_FACT:
		return has_strings(header, 2);
	case RECORD_ARGUMENT:
		return has_strings(header, 1);
	case RECORD_END:
		return header->size >= sizeof(struct record_end);
	default:
		return true;
	}
}

void *record_append(record_buffer *buffer, u16 kind, u64 time, size_t size)
{
	const size_t start = buffer->nr;
	struct perfattr_header *header;

	size = record_pad(size);
	for (size_t i = 0; i < size / sizeof(u64); i++)
		vec_push(buffer, 0);
	header = (void *)(buffer->at + start);
	memcpy(header, &(struct perfattr_header){ .size = size, .kind = kind, .time = time },
	       sizeof(*header));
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
	const int result = buffer->nr ? sink(context, buffer->at, buffer->nr * sizeof(u64)) : 0;

	vec_free(buffer);
	return result;
}
