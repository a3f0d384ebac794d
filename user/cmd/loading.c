// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/loading.h"

static const char *feature_tests_option;

const struct cmd_option feature_tests_options[] = {
	{ "probes", 0, "WHICH", "keep, drop, or perf to drop only perf's feature probes",
	  .text = &feature_tests_option },
	{},
};

int feature_tests_from_options(enum feature_test_policy *feature_tests)
{
	if (!feature_tests_option)
		return 0;
	for (*feature_tests = 0; *feature_tests < NR_FEATURE_TEST_POLICIES; ++*feature_tests)
		if (streq(feature_tests_option, feature_test_policy_names[*feature_tests]))
			return 0;
	return fail("--probes is keep, drop or perf, not '%s'", feature_tests_option);
}

int load_whole(struct capture *capture, const char *path)
{
	if (capture_load(capture, path))
		return -1;
	if (capture_check_whole(capture))
		return fail("%s: %s", path, last_error());
	return 0;
}
