// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>

#include "capture/stream.h"
#include "capture/version1.h"
#include "util/error.h"

#define BUFFER_SIZE (2 * PERFATTR_RECORD_MAX)

void stream_open(struct stream *stream, int fd, u64 offset)
{
	*stream = (struct stream){
		.fd = fd,
		.version = CAPTURE_VERSION,
		.buffer = must(malloc(BUFFER_SIZE)),
		.offset = offset,
	};
}

void stream_close(struct stream *stream)
{
	if (stream->buffer)
		close(stream->fd);
	free(stream->buffer);
	*stream = (struct stream){};
}

/* Checks a whole record. One of version 1 is also converted. */
static bool accept_record(struct stream *stream, const void *record)
{
	if (stream->version == 1)
		return version1_convert(&stream->converted, record);
	return record_is_valid(record);
}

/* Sets @whole to the length of the valid records at the start. False if a bad one follows them. */
static bool find_whole(struct stream *stream, size_t *whole)
{
	size_t header_size = sizeof(struct perfattr_header);

	if (stream->version == 1)
		header_size = sizeof(struct version1_header);
	for (*whole = 0; stream->partial - *whole >= header_size;) {
		const void *record = stream->buffer + *whole;
		/* The header of every version starts with the size. */
		const u32 size = *(const u32 *)record;

		if (size < header_size || size > PERFATTR_RECORD_MAX ||
		    size % PERFATTR_RECORD_ALIGN)
			return false;
		if (size > stream->partial - *whole)
			break;
		if (!accept_record(stream, record))
			return false;
		*whole += size;
	}
	return true;
}

/* The module sends no file header. We read an old one's hello, to tell the user to unload it. */
static void detect_old_module(struct stream *stream)
{
	if (!stream->offset && stream->partial >= sizeof(struct version1_header) &&
	    version1_is_hello((const void *)stream->buffer))
		stream->version = 1;
}

static int pass_on(struct stream *stream, size_t whole, record_sink_fn *sink, void *context)
{
	if (stream->version == 1)
		return record_flush(&stream->converted, sink, context);
	if (!whole)
		return 0;
	return sink(context, stream->buffer, whole);
}

ssize_t stream_pump(struct stream *stream, record_sink_fn *sink, void *context)
{
	const ssize_t got = TEMP_FAILURE_RETRY(
		read(stream->fd, stream->buffer + stream->partial, BUFFER_SIZE - stream->partial));
	size_t whole;
	bool valid;

	if (got < 0 && errno != EAGAIN)
		return fail("cannot read: %m");
	if (got <= 0)
		return 0;

	stream->partial += got;
	detect_old_module(stream);
	valid = find_whole(stream, &whole);
	if (pass_on(stream, whole, sink, context))
		return -1;
	stream->offset += whole;
	stream->partial -= whole;
	if (!valid)
		return fail("the record at byte %" PRIu64 " is damaged", stream->offset);
	memmove(stream->buffer, stream->buffer + whole, stream->partial);
	return got;
}

int stream_drain(struct stream *stream, record_sink_fn *sink, void *context)
{
	ssize_t got;

	do {
		got = stream_pump(stream, sink, context);
	} while (got > 0);
	return (int)got;
}
