// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/options.h"
#include "verdict/ktap.h"

static void check_one(struct test *test, struct prepared_capture *prepared)
{
	struct spec spec __cleanup(spec_free) = {};

	if (spec_load(&spec, test->path, &judging.spec))
		result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
	else
		judge(&spec, prepared, &judging, &test->result);
	apply_strictness(&judging, &test->result);
}

static enum status check(int argc __maybe_unused, char **argv)
{
	struct capture capture __cleanup(capture_free) = {};
	suite tests __cleanup(suite_free) = {};
	struct prepared_capture prepared;

	if (spec_options_check(&judging.spec) || suite_collect(&tests, argv + 1) ||
	    capture_load(&capture, argv[0]))
		return report_error();

	prepared_capture_init(&prepared, &capture);
	ktap_start(&tests);
	vec_for_each(test, &tests) {
		check_one(test, &prepared);
		ktap_result(&tests, test);
	}
	ktap_finish(&tests);
	prepared_capture_free(&prepared);
	return suite_status(&tests);
}

const struct cmd cmd_check = {
	.name = "check",
	.usage = "CAPTURE SPEC|DIR...",
	.summary = "Check a saved capture against specs",
	.example = "perfattr check stat.data specs/test-stat-default",
	.options = { judging_options, naming_options },
	.min_operands = 2,
	.max_operands = -1,
	.run = check,
};
