// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "capture/file.h"
#include "capture/stream.h"
#include "util/error.h"

static int read_header(int fd, u32 *version)
{
	struct file_header header = {};
	size_t len = 0;
	ssize_t got;

	while (len < sizeof(header) &&
	       (got = read(fd, (u8 *)&header + len, sizeof(header) - len))) {
		if (got < 0)
			return fail("%m");
		len += got;
	}
	if (len < sizeof(header) ||
	    memcmp(header.magic, CAPTURE_MAGIC, sizeof(header.magic)) != 0 || !header.version)
		return fail("not a capture; 'perfattr record' makes one");
	if (header.version > CAPTURE_VERSION)
		return fail("a capture of format version %u, and this perfattr reads up to %u; "
			    "use a newer one",
			    header.version, CAPTURE_VERSION);
	*version = header.version;
	return 0;
}

int capture_file_read(const char *path, record_sink_fn *sink, void *context)
{
	struct stream stream __cleanup(stream_close) = {};
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return fail("%s: %m", path);
	stream_open(&stream, fd, sizeof(struct file_header));
	if (read_header(fd, &stream.version) || stream_drain(&stream, sink, context))
		return fail("%s: %s", path, last_error());
	return 0;
}

int capture_load(struct capture *capture, const char *path)
{
	return capture_file_read(path, capture_sink, capture);
}

int capture_writer_open(struct capture_writer *writer, const char *path)
{
	struct stat existing;

	*writer = (struct capture_writer){ .path = path };
	if (!stat(path, &existing) && !S_ISREG(existing.st_mode)) {
		writer->fd = open(path, O_WRONLY | O_CLOEXEC);
	} else {
		writer->target = realpath(path, NULL) ?: xstrdup(path);
		writer->temporary = xasprintf("%s.XXXXXX", writer->target);
		/* Mode 0600: attrs hold other programs' addresses and paths. */
		writer->fd = mkostemp(writer->temporary, O_CLOEXEC);
	}
	if (writer->fd >= 0)
		return 0;

	set_error("cannot write %s: %m", path);
	free(writer->target);
	free(writer->temporary);
	return -1;
}

static int write_all(int fd, const void *bytes, size_t len)
{
	for (size_t done = 0; done < len;) {
		const ssize_t wrote =
			TEMP_FAILURE_RETRY(write(fd, (const u8 *)bytes + done, len - done));

		if (wrote < 0)
			return -1;
		done += wrote;
	}
	return 0;
}

int capture_writer_sink(void *context, const void *records, size_t len)
{
	const struct file_header header = { .magic = CAPTURE_MAGIC, .version = CAPTURE_VERSION };
	struct capture_writer *writer = context;

	if (writer->started) {
		if (write_all(writer->fd, records, len))
			return fail("cannot write %s: %m; it holds the records up to here",
				    writer->path);
		return 0;
	}
	if (write_all(writer->fd, &header, sizeof(header)) || write_all(writer->fd, records, len) ||
	    (writer->temporary && rename(writer->temporary, writer->target)))
		return fail("cannot write %s: %m", writer->path);
	writer->started = true;
	return 0;
}

int capture_writer_close(struct capture_writer *writer)
{
	if (writer->temporary && !writer->started)
		unlink(writer->temporary);
	free(writer->target);
	free(writer->temporary);
	return close(writer->fd) ? fail("cannot write %s: %m", writer->path) : 0;
}

int recording_start(struct recording *recording)
{
	return recording->path ? capture_writer_open(&recording->writer, recording->path) : 0;
}

int recording_sink(void *context, const void *records, size_t len)
{
	struct recording *recording = context;

	capture_sink(&recording->capture, records, len);
	return recording->path ? capture_writer_sink(&recording->writer, records, len) : 0;
}

int recording_stop(struct recording *recording)
{
	return recording->path ? capture_writer_close(&recording->writer) : 0;
}
