// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/loading.h"
#include "report/stream.h"
#include "report/tree.h"
#include "topology/probes.h"
#include "util/color.h"

/* Whether a call is a probe is known only at the end, so --probes drop takes a first reading. */
struct probe_dropper {
	struct tracer *tracer;
	const struct capture *marked;
	size_t nr_calls;
};

static int drop_probes_sink(void *context, const void *records, size_t len)
{
	struct probe_dropper *dropper = context;
	record_buffer kept = {};

	for_each_record(record, records, len) {
		const bool is_call =
			record->kind == PERFATTR_CALL || record->kind == PERFATTR_HOLDER;

		if (is_call && dropper->nr_calls < dropper->marked->calls.nr &&
		    dropper->marked->calls.at[dropper->nr_calls++]->is_probe)
			continue;
		record_append_copy(&kept, record);
	}
	return record_flush(&kept, tracer_sink, dropper->tracer);
}

static int show_json(const char *path, const struct filter *filter)
{
	struct capture marked __cleanup(capture_free) = {};
	struct tracer tracer __cleanup(tracer_free);
	struct probe_dropper dropper = { &tracer, &marked, 0 };
	bool drop_probes = false;

	tracer_init(&tracer, stdout, filter, true);
	if (probes_option && load_capture(&marked, path, &drop_probes))
		return -1;
	if (drop_probes ? capture_file_read(path, drop_probes_sink, &dropper) :
			  capture_file_read(path, tracer_sink, &tracer))
		return -1;
	return capture_check_whole(&tracer.capture);
}

static int show_text(const char *path, const struct filter *filter)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	bool drop_probes = false;
	const int error = load_capture(&capture, path, &drop_probes);
	char *why __free = xstrdup(last_error());

	/* What comes before a damaged record is still worth seeing. */
	if (error && !capture.calls.nr)
		return -1;
	if (!drop_probes)
		mark_probes(&capture);
	color_choose(stdout);
	print_trees(stdout, &view, filter, drop_probes);
	return error ? fail("%s", why) : capture_check_whole(&capture);
}

static enum status show(int argc __maybe_unused, char **argv)
{
	struct filter filter;

	if (filter_from_options(&filter) || (as_json ? show_json : show_text)(argv[0], &filter))
		return report_error_to(stdout);
	return STATUS_PASS;
}

const struct cmd cmd_show = {
	.name = "show",
	.usage = "CAPTURE",
	.summary = "Print a capture as group trees, with the cause of each refusal",
	.example = "perfattr show --refused stat.data",
	.options = { json_options, filter_options, probes_options, naming_options },
	.min_operands = 1,
	.max_operands = 1,
	.run = show,
};
