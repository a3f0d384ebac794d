// SPDX-License-Identifier: GPL-2.0
#include "cmd/resolving.h"
#include "events/metric.h"

static bool whole_system;

static const struct cmd_option options[] = {
	{ "all", 'a', NULL, "as when the whole system is measured", .flag = &whole_system },
	{},
};

static int print_metric(struct catalog *catalog, const char *name)
{
	struct metric_query query __cleanup(metric_query_free) = { .catalog = catalog,
								   .core_wide = whole_system };

	if (metric_expand(&query, name))
		return -1;
	put_foreign(stdout, name);
	putchar('\n');
	vec_for_each(need, &query.needs) {
		struct encoding slots;

		if (need->kind == NEED_TOOL)
			continue;
		/* perf stat counts, so the period is of no use here. */
		need->encoding.period = 0;
		fputs("  ", stdout);
		print_encoding(need->name, &need->encoding);
		printf("%s%s\n",
		       encoding_is_topdown(catalog->machine, &need->encoding, &slots) ?
			       " (led by slots)" :
			       "",
		       need->kind == NEED_THRESHOLD ? " (for a threshold)" : "");
	}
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
