// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/loading.h"
#include "report/stream.h"
#include "report/tree.h"
#include "util/color.h"

/* Whether a call is a feature test is known only at the end, so the file is read twice. */
struct feature_test_dropper {
	struct tracer *tracer;
	const struct capture *marked;
	enum feature_test_policy feature_tests;
	size_t nr_calls;
};

static int drop_feature_tests_sink(void *context, const void *records, size_t len)
{
	struct feature_test_dropper *dropper = context;
	record_buffer kept = {};

	for_each_record(record, records, len) {
		const bool is_call =
			record->kind == PERFATTR_CALL || record->kind == PERFATTR_HOLDER;

		if (is_call && dropper->nr_calls < dropper->marked->calls.nr &&
		    call_is_dropped(dropper->marked->calls.at[dropper->nr_calls++],
				    dropper->feature_tests))
			continue;
		record_append_copy(&kept, record);
	}
	return record_flush(&kept, tracer_sink, dropper->tracer);
}

static int show_json(const char *path, const struct filter *filter)
{
	struct capture marked __cleanup(capture_free) = {};
	struct tracer tracer __cleanup(tracer_free);
	struct feature_test_dropper dropper = { &tracer, &marked, FEATURE_TESTS_KEEP, 0 };

	tracer_init(&tracer, stdout, filter, true);
	if (feature_tests_from_options(&dropper.feature_tests))
		return -1;
	if (dropper.feature_tests == FEATURE_TESTS_KEEP) {
		if (capture_file_read(path, tracer_sink, &tracer))
			return -1;
	} else {
		if (capture_load(&marked, path))
			return -1;
		mark_feature_tests(&marked);
		if (capture_file_read(path, drop_feature_tests_sink, &dropper))
			return -1;
	}
	return capture_check_whole(&tracer.capture);
}

static int show_text(const char *path, const struct filter *filter)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	enum feature_test_policy feature_tests = FEATURE_TESTS_DROP_PERFS;
	char *load_error __free = NULL;

	if (feature_tests_from_options(&feature_tests))
		return -1;
	/* What comes before a damaged record is still worth seeing. */
	if (capture_load(&capture, path)) {
		if (!capture.calls.nr)
			return -1;
		load_error = xstrdup(last_error());
	}
	mark_feature_tests(&capture);
	color_choose(stdout);
	print_trees(stdout, &view, filter, feature_tests);
	if (load_error)
		return fail("%s", load_error);
	return capture_check_whole(&capture);
}

static int show_capture(const char *path, const struct filter *filter)
{
	if (as_json)
		return show_json(path, filter);
	return show_text(path, filter);
}

static enum status show(int argc __maybe_unused, char **argv)
{
	struct filter filter;

	if (filter_from_options(&filter) || show_capture(argv[0], &filter))
		return report_error_to(stdout);
	return STATUS_PASS;
}

const struct cmd cmd_show = {
	.name = "show",
	.usage = "CAPTURE",
	.summary = "Print a capture as group trees, with the cause of each refusal",
	.example = "perfattr show --refused stat.data",
	.options = { json_options, filter_options, feature_tests_options, naming_options },
	.min_operands = 1,
	.max_operands = 1,
	.run = show,
};
