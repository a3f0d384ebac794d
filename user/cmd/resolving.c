// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cmd/resolving.h"
#include "events/default_pmus.h"

static const char *cpuid, *sysfs;

const struct cmd_option machine_options[] = {
	{ "cpuid", 0, "ID", "for this CPU, such as GenuineIntel-6-5E-3", .text = &cpuid },
	{ "sysfs", 0, "DIR", "with the PMUs of this copy of /sys", .text = &sysfs },
	{},
};

/* For every kind of core, as PERF_CPUID is for perf. */
static void set_cpuid(struct machine *machine)
{
	machine_set(machine, "cpuid", cpuid);
	vec_for_each(pmu, &machine->pmus) {
		char *fact __free = xasprintf("pmu/%s/cpuid", pmu->name);

		machine_set(machine, fact, cpuid);
	}
}

static int choose_machine(struct machine *machine, struct catalog *catalog)
{
	static const char *const one_plain_cpu[][2] = {
		{ "cpu/online", "0" },	{ "cpu/smt/active", "0" },  { "cpu/nr_cores", "1" },
		{ "cpu/nr_dies", "1" }, { "cpu/nr_packages", "1" }, { "has_pmem", "0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(one_plain_cpu); i++)
		if (cpuid && !sysfs)
			machine_set(machine, one_plain_cpu[i][0], one_plain_cpu[i][1]);
	if ((!cpuid || sysfs) && machine_snapshot(machine, sysfs))
		return -1;
	if (cpuid)
		set_cpuid(machine);
	if (sysfs || machine_main_pmu(machine))
		return 0;
	/* In a virtual machine without a PMU, the generic names work even with no data. */
	if (add_default_pmus(machine, catalog) && cpuid)
		return -1;
	return 0;
}

enum status resolve_each(char **names, int (*print)(struct catalog *catalog, const char *name))
{
	struct machine machine __cleanup(machine_free) = {};
	struct catalog catalog __cleanup(catalog_free) = { .machine = &machine };
	enum status status = STATUS_PASS;

	if (choose_machine(&machine, &catalog))
		return report_error();
	for (; *names; names++)
		if (print(&catalog, *names))
			status = report_error();
	return status;
}

void print_encoding(const char *name, const struct encoding *encoding)
{
	put_foreign(stdout, name);
	fputc(':', stdout);
	if (encoding->pmu) {
		fputs(" pmu=", stdout);
		put_foreign(stdout, encoding->pmu->name);
	}
	if (encoding->type < FIRST_PLACEHOLDER_TYPE)
		printf(" type=%u", encoding->type);
	for (size_t i = 0; i < NR_CONFIGS; i++)
		if (!i || encoding->configs[i])
			printf(" %s=0x%" PRIx64, fields[config_fields[i]].name,
			       encoding->configs[i]);
	if (encoding->period || encoding->rate_kind == RATE_PERIOD)
		printf(" period=%" PRIu64, encoding->period);
	if (encoding->rate_kind == RATE_FREQ)
		printf(" freq=%" PRIu64, encoding->rate);
	if (encoding->cpus)
		printf(" cpu=%s", encoding->cpus);
	if (encoding->privileges)
		fputs(" only=", stdout);
	if (encoding->privileges & PRIVILEGE_USER)
		putchar('u');
	if (encoding->privileges & PRIVILEGE_KERNEL)
		putchar('k');
	if (encoding->privileges & PRIVILEGE_HYPERVISOR)
		putchar('h');
	if (encoding->precise)
		printf(" precise_ip=%u", encoding->precise);
}
