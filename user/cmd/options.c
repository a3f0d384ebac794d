// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/options.h"
#include "topology/probes.h"

struct judge_options judging;
static const char *probes;

const struct cmd_option naming_options[] = {
	{ "pmu-events", 0, "DIR", "the pmu-events/arch folder of perf's source", .text = &pmu_events_option },
	{},
};

const struct cmd_option judging_options[] = {
	{ "strict", 0, NULL, "fail on a skip, or a refused optional event", .flag = &judging.strict },
	{ "ignore", 0, "FIELD", "leave a field out; may repeat", .list = &judging.spec.ignored },
	{ "base-dir", 0, "DIR", "where else base files are; may repeat", .list = &judging.spec.base_folders },
	{ "pmu", 0, "NAME", "the PMU that conformance specs test", .text = &judging.tested_pmu },
	{},
};

const struct cmd_option probes_options[] = {
	{ "probes", 0, "keep|drop", "feature probes (default: drop perf's)", .text = &probes },
	{},
};

/* Distributions call it perf_6.1 and the like, and its threads perf-exec. */
static bool is_by_perf(const struct call *call)
{
	const char *comm = call->raw.caller.comm;

	return !strncmp(comm, "perf", strlen("perf")) && strchr("_-", comm[strlen("perf")]);
}

int load_capture(struct capture *capture, const char *path, bool *drop_probes)
{
	if (probes && !streq(probes, "keep") && !streq(probes, "drop"))
		return fail("--probes is keep or drop, not '%s'", probes);
	if (capture_load(capture, path))
		return -1;
	*drop_probes = !probes || streq(probes, "drop");
	for (size_t i = 0; !probes && *drop_probes && i < capture->calls.nr; i++)
		*drop_probes = is_by_perf(capture->calls.at[i]);
	*drop_probes = *drop_probes && capture->calls.nr;
	if (*drop_probes)
		mark_probes(capture);
	return 0;
}
