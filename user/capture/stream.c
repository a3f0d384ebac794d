// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>

#include "capture/stream.h"
#include "util/error.h"

#define BUFFER_SIZE (2 * PERFATTR_RECORD_MAX)

void stream_open(struct stream *stream, int fd, u64 offset)
{
	*stream =
		(struct stream){ .fd = fd, .buffer = must(malloc(BUFFER_SIZE)), .offset = offset };
}

void stream_close(struct stream *stream)
{
	if (stream->buffer)
		close(stream->fd);
	free(stream->buffer);
	*stream = (struct stream){};
}

/* Sets @whole to the length of the valid records at the start. False if a bad one follows them. */
static bool find_whole(const u8 *bytes, size_t len, size_t *whole)
{
	const struct perfattr_header *header;
	bool valid = true;
	size_t at;

	for (at = 0; len - at >= sizeof(*header); at += header->size) {
		header = (const void *)(bytes + at);
		valid = header->size >= sizeof(*header) && header->size <= PERFATTR_RECORD_MAX &&
			!(header->size % PERFATTR_RECORD_ALIGN);
		if (!valid || header->size > len - at)
			break;
		valid = record_is_valid(header);
		if (!valid)
			break;
	}
	*whole = at;
	return valid;
}

ssize_t stream_pump(struct stream *stream, record_sink_fn *sink, void *context)
{
	const ssize_t got = TEMP_FAILURE_RETRY(
		read(stream->fd, stream->buffer + stream->partial, BUFFER_SIZE - stream->partial));
	size_t whole;
	bool valid;

	if (got <= 0)
		return !got || errno == EAGAIN ? 0 : fail("cannot read: %m");

	stream->partial += got;
	valid = find_whole(stream->buffer, stream->partial, &whole);
	if (whole && sink(context, stream->buffer, whole))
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
