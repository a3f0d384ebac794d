// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "report/json.h"

struct judge_options judging;
bool as_json, allows_intrusive;
static const char *filter_pid;
static struct filter chosen_filter;

const struct cmd_option naming_options[] = {
	{ "pmu-events", 0, "DIR", "the pmu-events/arch folder of perf's source",
	  .text = &pmu_events_option },
	{},
};

const struct cmd_option judging_options[] = {
	{ "strict", 0, NULL, "fail on a skip, or a refused optional event",
	  .flag = &judging.strict },
	{ "ignore", 0, "FIELD", "leave a field out; may repeat", .list = &judging.spec.ignored },
	{ "base-dir", 0, "DIR", "also look here for base files; may repeat",
	  .list = &judging.spec.base_folders },
	{ "pmu", 0, "NAME", "the PMU that conformance specs test", .text = &judging.tested_pmu },
	{},
};

const struct cmd_option filter_options[] = {
	{ "pid", 0, "PID", "only calls by this process or thread", .text = &filter_pid },
	{ "comm", 0, "NAME", "only calls by threads of this name", .text = &chosen_filter.comm },
	{ "cgroup", 0, "PATH", "only calls from, or for, this cgroup",
	  .text = &chosen_filter.cgroup },
	{ "pmu", 0, "NAME", "only calls for this PMU", .text = &chosen_filter.pmu },
	{ "refused", 0, NULL, "only refused calls", .flag = &chosen_filter.refused },
	{},
};

int filter_from_options(struct filter *filter)
{
	u64 pid = 0;

	if (filter_pid && (!text_to_u64(filter_pid, &pid) || !pid || pid > INT32_MAX))
		return fail("--pid takes a process id, not '%s'", filter_pid);
	*filter = chosen_filter;
	filter->pid = pid;
	return 0;
}

const struct cmd_option json_options[] = {
	{ "json", 0, NULL, "one JSON object a line", .flag = &as_json },
	{},
};

enum status report_error_to(FILE *out)
{
	if (as_json)
		json_print_error(out, last_error());
	fflush(out);
	return report_error();
}

const struct cmd_option intrusive_options[] = {
	{ "all", 0, NULL, "also k/uprobes, CPU-wide breakpoints and sigtrap",
	  .flag = &allows_intrusive },
	{},
};
