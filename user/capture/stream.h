/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts the bytes of a file or of the module into whole records. */
#ifndef CAPTURE_STREAM_H
#define CAPTURE_STREAM_H

#include "capture/format.h"

struct stream {
	int fd;
	u32 version; /* of the bytes, as a file header gives it; the sink gets the current one */
	u8 *buffer;
	size_t partial; /* bytes in the buffer, of a record whose end has not come yet */
	u64 offset; /* of the buffer's first byte */
	record_buffer converted; /* empty between reads */
};

/* Takes over @fd. */
void stream_open(struct stream *stream, int fd, u64 offset);
void stream_close(struct stream *stream);

/*
 * Reads once, and gives @sink the records that are then whole. Returns the number of bytes read:
 * 0 at the end of the file, or if the read would block.
 */
ssize_t stream_pump(struct stream *stream, record_sink_fn *sink, void *context);

/* Pumps until the end of the file, or until a read would block. */
int stream_drain(struct stream *stream, record_sink_fn *sink, void *context);

#endif /* CAPTURE_STREAM_H */
