// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/options.h"
#include "cmd/watch.h"

static const char *output = "perfattr.data";

static const struct cmd_option options[] = {
	{ "output", 'o', "FILE", "where to save it (default: perfattr.data)", .text = &output },
	{},
};

static enum status record(int argc __maybe_unused, char **argv)
{
	struct capture_writer writer;
	struct session session = { .sink = capture_writer_sink, .context = &writer };
	struct filter filter;
	struct record_filter record_filter __cleanup(record_filter_free) = {
		.filter = &filter, .sink = capture_writer_sink, .context = &writer
	};

	if (filter_from_options(&filter) || capture_writer_open(&writer, output))
		return report_error();
	if (filter.pid || filter.comm || filter.cgroup || filter.pmu || filter.refused)
		session = (struct session){ .sink = record_filter_sink, .context = &record_filter };
	if (watch(&session, &filter, argv)) {
		report_error();
		capture_writer_close(&writer);
		return STATUS_ERROR;
	}
	if (capture_writer_close(&writer))
		return report_error();
	return watch_status(&session);
}

const struct cmd cmd_record = {
	.name = "record",
	.usage = WATCH_USAGE,
	.summary = "Save the calls of a process tree, or of the whole system",
	.example = "sudo perfattr record -o stat.data -- perf stat true",
	.options = { options, watch_options, filter_options },
	.max_operands = -1,
	.takes_command = true,
	.run = record,
};
