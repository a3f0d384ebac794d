// SPDX-License-Identifier: GPL-2.0
#include "cmd/loading.h"
#include "diff/diff.h"

static enum status diff(int argc __maybe_unused, char **argv)
{
	struct capture old __cleanup(capture_free) = {}, new __cleanup(capture_free) = {};
	struct view old_view __cleanup(view_free) = view_of(&old),
			     new_view __cleanup(view_free) = view_of(&new);
	bool drop_old, drop_new;
	size_t nr;

	if (load_whole(&old, argv[0], &drop_old) || load_whole(&new, argv[1], &drop_new))
		return report_error();
	nr = print_diff(stdout, &old_view, &new_view, drop_old && drop_new);
	printf("%zu difference%s%s\n", nr, plural(nr),
	       drop_old && drop_new ? "; feature probes set aside" : "");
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
