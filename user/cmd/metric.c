// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cmd/resolving.h"
#include "events/metric.h"

static bool whole_system;

static const struct cmd_option options[] = {
	{ "all", 'a', NULL, "as when the whole system is measured", .flag = &whole_system },
	{},
};

static void print_need(const struct catalog *catalog, const struct need *need)
{
	encoding_vec forms = {};
	struct encoding slots;

	vec_push(&forms, need->encoding);
	catalog_add_raw_forms(catalog, &forms);
	/* perf stat counts, so the period is of no use here. */
	forms.at[0].period = 0;
	/* One line stands for the event on every set of CPUs that the formulas name. */
	forms.at[0].cpus = NULL;

	fputs("  ", stdout);
	print_encoding(need->name, &forms.at[0]);
	if (forms.nr > 1)
		printf(" (or raw %#" PRIx64 ")", forms.at[1].configs[0]);
	if (encoding_is_topdown(catalog->machine, &need->encoding, &slots))
		fputs(" (led by slots)", stdout);
	if (need->kind == NEED_OTHER_CORE)
		fputs(" (opened, but not used)", stdout);
	if (need->kind == NEED_THRESHOLD)
		fputs(" (for a threshold)", stdout);
	putchar('\n');
	vec_free(&forms);
}

static int print_metric(struct catalog *catalog, const char *name)
{
	struct metric_query query __cleanup(metric_query_free) = { .catalog = catalog,
								   .core_wide = whole_system };

	if (metric_expand(&query, name))
		return -1;
	put_foreign(stdout, name);
	putchar('\n');
	vec_for_each(need, &query.needs)
		if (need->kind != NEED_TOOL)
			print_need(catalog, need);
	return 0;
}

static enum status metric(int argc __maybe_unused, char **argv)
{
	return resolve_each(argv, print_metric);
}

const struct cmd cmd_metric = {
	.name = "metric",
	.usage = "NAME...",
	.summary = "List the events that a metric, or a group of metrics, needs",
	.example = "perfattr metric --cpuid GenuineIntel-6-7E-5 TopdownL1",
	.options = { options, machine_options, naming_options },
	.min_operands = 1,
	.max_operands = -1,
	.run = metric,
};
