// SPDX-License-Identifier: GPL-2.0
#include "cmd/loading.h"
#include "diff/diff.h"

static enum status diff(int argc __maybe_unused, char **argv)
{
	struct capture old __cleanup(capture_free) = {}, new __cleanup(capture_free) = {};
	struct view old_view __cleanup(view_free) = view_of(&old),
			     new_view __cleanup(view_free) = view_of(&new);
	enum feature_test_policy feature_tests = FEATURE_TESTS_DROP_PERFS;
	size_t nr;

	if (feature_tests_from_options(&feature_tests) || load_whole(&old, argv[0]) ||
	    load_whole(&new, argv[1]))
		return report_error();
	mark_feature_tests(&old);
	mark_feature_tests(&new);
	nr = print_diff(stdout, &old_view, &new_view, feature_tests);
	printf("%zu difference%s", nr, plural(nr));
	if (count_dropped_calls(&old, feature_tests) || count_dropped_calls(&new, feature_tests))
		fputs("; feature probes set aside", stdout);
	putchar('\n');
	return nr ? STATUS_FAIL : STATUS_PASS;
}

const struct cmd cmd_diff = {
	.name = "diff",
	.usage = "OLD NEW",
	.summary = "Say what changed between two captures",
	.example = "perfattr diff before.data after.data",
	.options = { feature_tests_options, naming_options },
	.min_operands = 2,
	.max_operands = 2,
	.run = diff,
};
