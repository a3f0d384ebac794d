/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that the user named for us to write. "-", /dev/stdout and /dev/fd/N go on writing to that
 * descriptor, wherever it stands. Under sudo, the file is given to the user who ran sudo.
 */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include "util/base.h"

enum output_flag {
	/* Mode 0600, for a file with other programs' addresses and paths. */
	OUTPUT_PRIVATE = 1 << 0,
	/* Where possible, a new file takes the old one's place; whoever has that open keeps it. */
	OUTPUT_REPLACE = 1 << 1,
};

struct output {
	const char *path; /* NULL unless it is open */
	unsigned int flags;
	int fd;
	char *temporary; /* the new file, until it takes the place of @path */
	bool is_stream; /* a descriptor, pipe or device: it has no old contents to drop */
	bool is_stdout;
	bool was_created;
	bool has_begun;
};

/* Fails early if the file cannot be written, but leaves its contents alone. */
int output_open(struct output *output, const char *path, unsigned int flags);
/* Drops the old contents. May be called again, to start over, unless it is a stream. */
int output_begin(struct output *output);
int output_write(struct output *output, const void *bytes, size_t len);
/* If it was never begun, everything is as it was before. Does nothing unless it is open. */
int output_close(struct output *output);

/* Like "mkdir -p". Under sudo, the new folders are the user's too. */
int output_make_folder(const char *path);

#endif /* UTIL_OUTPUT_H */
