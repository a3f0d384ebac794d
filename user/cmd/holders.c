// SPDX-License-Identifier: GPL-2.0
#include "capture/stream.h"
#include "cmd/options.h"
#include "live/module.h"
#include "live/names.h"
#include "report/holders.h"

struct collector {
	struct capture capture;
	struct namer namer;
};

static int collect(void *context, const void *records, size_t len)
{
	struct collector *collector = context;
	record_buffer facts = {};

	for_each_record(record, records, len) {
		if (record->kind == PERFATTR_HELLO && module_check_abi((const void *)record)) {
			vec_free(&facts);
			return -1;
		}
		if (record->kind == PERFATTR_HOLDER)
			namer_note(&collector->namer, (const void *)record, &facts);
	}
	if (record_flush(&facts, capture_sink, &collector->capture))
		return -1;
	return capture_sink(&collector->capture, records, len);
}

static int read_holders(struct collector *collector)
{
	struct stream stream __cleanup(stream_close) = {};
	int fd;

	if (machine_snapshot(&collector->capture.machine, NULL))
		return -1;
	fd = module_open("holders");
	if (fd < 0)
		return -1;
	stream_open(&stream, fd, 0);
	return stream_drain(&stream, collect, collector);
}

static enum status holders(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct collector collector = {};
	struct view view __cleanup(view_free) = view_of(&collector.capture);
	const int error = read_holders(&collector);

	module_release();
	if (!error)
		print_holders(stdout, &view, as_json);
	namer_free(&collector.namer);
	capture_free(&collector.capture);
	if (error)
		return report_error_to(stdout);
	return STATUS_PASS;
}

const struct cmd cmd_holders = {
	.name = "holders",
	.usage = "",
	.summary = "List the events that are open now, by PMU and process",
	.example = "sudo perfattr holders",
	.options = { json_options, naming_options },
	.run = holders,
};
