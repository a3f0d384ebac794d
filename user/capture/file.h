/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and writing capture files. */
#ifndef CAPTURE_FILE_H
#define CAPTURE_FILE_H

#include "capture/capture.h"
#include "util/output.h"

/* Gives @sink every whole record. @path may be "-". A file that was cut short is no error here: see capture_check_whole(). */
int capture_file_read(const char *path, record_sink_fn *sink, void *context);
/* The same into @capture, with its feature tests not yet marked. */
int capture_load(struct capture *capture, const char *path);

/* Until the first records come, a file that is already at the path stays as it is. */
struct capture_writer {
	struct output output;
	bool has_header;
};

int capture_writer_open(struct capture_writer *writer, const char *path);
/* A record_sink_fn for a struct capture_writer. */
int capture_writer_sink(void *writer, const void *records, size_t len);
int capture_writer_close(struct capture_writer *writer);

/* A capture in memory, which is also saved to @path unless that is NULL. Zero the rest. */
struct recording {
	const char *path;
	struct capture capture;
	struct capture_writer writer;
};

int recording_start(struct recording *recording);
/* A record_sink_fn for a struct recording. */
int recording_sink(void *recording, const void *records, size_t len);
/* The capture stays in memory. */
int recording_stop(struct recording *recording);

#endif /* CAPTURE_FILE_H */
