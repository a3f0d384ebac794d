// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/options.h"
#include "replay/why.h"

static enum status why(int argc __maybe_unused, char **argv)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	struct machine here __cleanup(machine_free) = {};

	if (capture_load(&capture, argv[0]) || machine_snapshot(&here, NULL))
		return report_error();
	return find_out_why(stdout, &view, &here, allows_intrusive);
}

const struct cmd cmd_why = {
	.name = "why",
	.usage = "CAPTURE",
	.summary = "Find the smallest change that gets each refused call accepted",
	.example = "sudo perfattr why profiler.data",
	.options = { intrusive_options, naming_options },
	.min_operands = 1,
	.max_operands = 1,
	.run = why,
};
