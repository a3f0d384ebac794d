// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/watch.h"
#include "report/stream.h"
#include "util/color.h"
#include "util/output.h"

#define OUTPUT_BUFFER_SIZE 65536

static const char *output_path;

static const struct cmd_option options[] = {
	{ "output", 'o', "FILE", "print to FILE", .text = &output_path },
	{},
};

struct printer {
	struct output output;
	struct tracer tracer;
};

/* A file that is there already is emptied only once the capture has started. */
static int print_records(void *context, const void *records, size_t len)
{
	struct printer *printer = context;

	if (!printer->output.has_begun && output_begin(&printer->output))
		return -1;
	return tracer_sink(&printer->tracer, records, len);
}

static enum status print_calls(struct printer *printer, struct session *session, char **argv)
{
	static char buffer[OUTPUT_BUFFER_SIZE];
	FILE *out __fclose = interruptible_stream(printer->output.fd);
	struct filter filter;
	enum status status;

	setvbuf(out, buffer, _IOFBF, sizeof(buffer));
	color_choose_fd(printer->output.fd);
	tracer_init(&printer->tracer, out, &filter, as_json);
	if (!filter_from_options(&filter) && !watch(session, &filter, argv))
		status = STATUS_PASS;
	else if (printer->output.is_stream || printer->output.has_begun)
		status = report_error_to(out);
	else
		status = report_error();
	tracer_free(&printer->tracer);
	return status;
}

static enum status trace(int argc, char **argv)
{
	struct printer printer;
	struct session session = { .sink = print_records, .context = &printer };
	enum status status;

	/* A command keeps the standard output to itself. */
	if (!output_path)
		output_path = argc ? "/dev/stderr" : "/dev/stdout";
	if (output_open(&printer.output, output_path, OUTPUT_PRIVATE))
		return report_error();
	status = print_calls(&printer, &session, argv);
	if (output_close(&printer.output))
		return report_error();
	if (status != STATUS_PASS)
		return status;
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
