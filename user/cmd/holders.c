// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "live/holders.h"
#include "live/module.h"
#include "report/holders.h"

static enum status holders(int argc __maybe_unused, char **argv __maybe_unused)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	const int error = holders_read(&capture);

	module_release();
	if (!error)
		print_holders(stdout, &view, as_json);
	if (error)
		return report_error_to(stdout);
	return STATUS_PASS;
}

const struct cmd cmd_holders = {
	.name = "holders",
	.usage = "",
	.summary = "List the events that are open now, by PMU and process",
	.example = "sudo perfattr holders",
	.options = { json_options, naming_options },
	.run = holders,
};
