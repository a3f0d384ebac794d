// SPDX-License-Identifier: GPL-2.0
#include "cmd/loading.h"
#include "report/generate.h"

static enum status gen(int argc __maybe_unused, char **argv)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	enum feature_test_policy feature_tests = FEATURE_TESTS_DROP_PERFS;

	if (feature_tests_from_options(&feature_tests) || load_whole(&capture, argv[0]))
		return report_error();
	mark_feature_tests(&capture);
	if (generate_spec(stdout, &view, feature_tests))
		return report_error();
	return STATUS_PASS;
}

const struct cmd cmd_gen = {
	.name = "gen",
	.usage = "CAPTURE",
	.summary = "Print a spec that the capture passes",
	.example = "perfattr gen stat.data > test-my-stat",
	.options = { feature_tests_options, naming_options },
	.min_operands = 1,
	.max_operands = 1,
	.run = gen,
};
