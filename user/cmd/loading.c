// SPDX-License-Identifier: GPL-2.0
#include "capture/file.h"
#include "cmd/loading.h"
#include "topology/probes.h"

const char *probes_option;

const struct cmd_option probes_options[] = {
	{ "probes", 0, "keep|drop", "feature probes (default: drop perf's)",
	  .text = &probes_option },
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
	if (probes_option && !streq(probes_option, "keep") && !streq(probes_option, "drop"))
		return fail("--probes is keep or drop, not '%s'", probes_option);
	if (capture_load(capture, path))
		return -1;
	*drop_probes = !probes_option || streq(probes_option, "drop");
	for (size_t i = 0; !probes_option && *drop_probes && i < capture->calls.nr; i++)
		*drop_probes = is_by_perf(capture->calls.at[i]);
	*drop_probes = *drop_probes && capture->calls.nr;
	if (*drop_probes)
		mark_probes(capture);
	return 0;
}

int load_whole(struct capture *capture, const char *path, bool *drop_probes)
{
	if (drop_probes ? load_capture(capture, path, drop_probes) : capture_load(capture, path))
		return -1;
	return capture_check_whole(capture) ? fail("%s: %s", path, last_error()) : 0;
}
