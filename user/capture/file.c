// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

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
	const int fd = streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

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
	struct output *output = &writer->output;

	writer->has_header = false;
	if (output_open(output, path, OUTPUT_PRIVATE | OUTPUT_REPLACE))
		return -1;
	if (isatty(output->fd)) {
		output_close(output);
		return fail("%s is a terminal, and a capture is binary; name a file, or use a pipe",
			    path);
	}
	/* Whatever we or a command print would land in the middle of the capture. */
	if (output->is_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return 0;
}

static int write_header(struct capture_writer *writer)
{
	const struct file_header header = { .magic = CAPTURE_MAGIC, .version = CAPTURE_VERSION };

	if (output_begin(&writer->output) || output_write(&writer->output, &header, sizeof(header)))
		return -1;
	writer->has_header = true;
	return 0;
}

int capture_writer_sink(void *context, const void *records, size_t len)
{
	struct capture_writer *writer = context;

	if (!writer->has_header && write_header(writer))
		return -1;
	if (output_write(&writer->output, records, len))
		return fail("%s; it holds the records up to here", last_error());
	return 0;
}

int capture_writer_close(struct capture_writer *writer)
{
	return output_close(&writer->output);
}

int recording_start(struct recording *recording)
{
	if (!recording->path)
		return 0;
	return capture_writer_open(&recording->writer, recording->path);
}

int recording_sink(void *context, const void *records, size_t len)
{
	struct recording *recording = context;

	capture_sink(&recording->capture, records, len);
	if (!recording->path)
		return 0;
	return capture_writer_sink(&recording->writer, records, len);
}

int recording_stop(struct recording *recording)
{
	if (!recording->path)
		return 0;
	return capture_writer_close(&recording->writer);
}
