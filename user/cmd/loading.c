// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/loading.h"

static const char *probes_option;

const struct cmd_option probes_options[] = {
	{ "probes", 0, "WHICH", "keep, drop, or perf to drop only perf's feature probes",
	  .text = &probes_option },
	{},
};

int probes_from_options(enum probe_policy *probes)
{
	if (!probes_option)
		return 0;
	for (*probes = 0; *probes < NR_PROBE_POLICIES; ++*probes)
		if (streq(probes_option, probe_policy_names[*probes]))
			return 0;
	return fail("--probes is keep, drop or perf, not '%s'", probes_option);
}

int load_whole(struct capture *capture, const char *path)
{
	if (capture_load(capture, path))
		return -1;
	if (capture_check_whole(capture))
		return fail("%s: %s", path, last_error());
	return 0;
}
