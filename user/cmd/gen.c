// SPDX-License-Identifier: GPL-2.0
#include "cmd/loading.h"
#include "report/generate.h"

static enum status gen(int argc __maybe_unused, char **argv)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	enum probe_policy probes = PROBES_DROP_PERFS;

	if (probes_from_options(&probes) || load_whole(&capture, argv[0]))
		return report_error();
	mark_probes(&capture);
	if (generate_spec(stdout, &view, probes))
		return report_error();
	return STATUS_PASS;
}

const struct cmd cmd_gen = {
	.name = "gen",
	.usage = "CAPTURE",
	.summary = "Print a spec that the capture passes",
	.example = "perfattr gen stat.data > test-my-stat",
	.options = { probes_options, naming_options },
	.min_operands = 1,
	.max_operands = 1,
	.run = gen,
};
