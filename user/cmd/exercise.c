// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "replay/exercise.h"

static const char *chosen;

static const struct cmd_option options[] = {
	{ "pmu", 0, "NAME", "the PMU (default: the core PMU)", .text = &chosen },
	{},
};

static enum status run_exercise(int argc __maybe_unused, char **argv)
{
	struct machine machine __cleanup(machine_free) = {};
	const struct pmu *pmu;

	if (machine_snapshot(&machine, NULL))
		return report_error();
	if (chosen && *chosen) {
		pmu = machine_need_pmu(&machine, chosen);
		if (!pmu)
			return report_error();
		return exercise(&machine, pmu, argv[0]);
	}
	pmu = machine_main_pmu(&machine);
	if (pmu)
		return exercise(&machine, pmu, argv[0]);
	puts("there is no core PMU; name another with --pmu");
	return STATUS_SKIP;
}

const struct cmd cmd_exercise = {
	.name = "exercise",
	.usage = "CASE",
	.summary = "Make the calls of one case of the conformance suite",
	.example = "sudo perfattr trace -- perfattr exercise --pmu cpu large-group",
	.options = { options },
	.min_operands = 1,
	.max_operands = 1,
	.run = run_exercise,
};
