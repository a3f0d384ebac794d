// SPDX-License-Identifier: GPL-2.0
#include "cmd/loading.h"
#include "diff/diff.h"

static enum status diff(int argc __maybe_unused, char **argv)
{
	struct capture old __cleanup(capture_free) = {}, new __cleanup(capture_free) = {};
	struct view old_view __cleanup(view_free) = view_of(&old),
			     new_view __cleanup(view_free) = view_of(&new);
	enum probe_policy probes = PROBES_DROP_PERFS;
	size_t nr;

	if (probes_from_options(&probes) || load_whole(&old, argv[0]) || load_whole(&new, argv[1]))
		return report_error();
	mark_probes(&old);
	mark_probes(&new);
	nr = print_diff(stdout, &old_view, &new_view, probes);
	printf("%zu difference%s", nr, plural(nr));
	if (count_dropped_calls(&old, probes) || count_dropped_calls(&new, probes))
		fputs("; feature probes set aside", stdout);
	putchar('\n');
	return nr ? STATUS_FAIL : STATUS_PASS;
}

const struct cmd cmd_diff = {
	.name = "diff",
	.usage = "OLD NEW",
	.summary = "Say what changed between two captures",
	.example = "perfattr diff before.data after.data",
	.options = { probes_options, naming_options },
	.min_operands = 2,
	.max_operands = 2,
	.run = diff,
};
