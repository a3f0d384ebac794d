// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "cmd/options.h"
#include "cmd/watch.h"
#include "report/stream.h"
#include "util/color.h"

#define OUTPUT_BUFFER_SIZE 65536

static const char *output;

static const struct cmd_option options[] = {
	{ "output", 'o', "FILE", "print to FILE", .text = &output },
	{},
};

/* A file that is there already is emptied only once the capture has started. */
static int start_output(void *context, const void *records, size_t len)
{
	struct tracer *tracer = context;

	if (output && !tracer->capture.start_time && lseek(fileno(tracer->out), 0, SEEK_END) > 0 &&
	    (ftruncate(fileno(tracer->out), 0) || lseek(fileno(tracer->out), 0, SEEK_SET)))
		return fail("cannot write %s: %m", output);
	return tracer_sink(tracer, records, len);
}

static enum status trace(int argc, char **argv)
{
	static char buffer[OUTPUT_BUFFER_SIZE];
	const int fd = output ? open(output, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) :
				fcntl(argc ? STDERR_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC,
				      STDERR_FILENO + 1);
	FILE *out __fclose = fd < 0 ? NULL : fdopen(fd, "w");
	struct tracer tracer __cleanup(tracer_free) = {};
	struct session session = { .sink = start_output, .context = &tracer };
	struct filter filter;

	if (!out)
		return fail_now("cannot write %s: %m", output ?: "the output");
	setvbuf(out, buffer, _IOFBF, sizeof(buffer));
	color_choose(out);
	tracer_init(&tracer, out, &filter, as_json);
	if (filter_from_options(&filter) || watch(&session, &filter, argv))
		return output && !tracer.capture.start_time ? report_error() : report_error_to(out);
	return watch_status(&session);
}

const struct cmd cmd_trace = {
	.name = "trace",
	.usage = WATCH_USAGE,
	.summary = "Print calls as they happen, and the cause of each refusal",
	.example = "sudo perfattr trace --refused -- ./profiler",
	.options = { options, watch_options, json_options, filter_options, naming_options },
	.max_operands = -1,
	.takes_command = true,
	.run = trace,
};
