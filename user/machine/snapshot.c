// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <glob.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "machine/machine.h"
#include "util/error.h"
#include "util/map.h"
#include "util/text.h"

#define FILE_MAX 65536

static void set_number(struct machine *machine, const char *name, u64 number)
{
	char *text __free = xasprintf("%" PRIu64, number);

	machine_set(machine, name, text);
}

/* Each file under @folder that matches @pattern becomes the fact @prefix plus its path. */
static void copy_files(struct machine *machine, const char *prefix, const char *folder,
		       const char *pattern)
{
	char *wanted __free = xasprintf("%s/%s", folder, pattern);
	glob_t found __cleanup(globfree) = {};

	glob(wanted, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *name __free = xasprintf("%s%s", prefix, found.gl_pathv[i] + strlen(folder));
		char *text __free = text_read_file(found.gl_pathv[i], FILE_MAX, NULL);

		if (text)
			machine_set(machine, name, text_trim(text));
	}
}

static char *read_topology(const char *cpus, int cpu, const char *file)
{
	char *path __free = xasprintf("%s/cpu%d/topology/%s", cpus, cpu, file);

	return text_read_file(path, FILE_MAX, NULL) ?: xstrdup("");
}

static void count_distinct(struct map *seen, const char *first, const char *second)
{
	const u64 hash = hash_text(first, hash_text(second, 0));

	if (!map_find(seen, hash, NULL, NULL))
		map_add(seen, hash, seen);
}

static void read_cpus(struct machine *machine, const char *folder)
{
	struct map cores __cleanup(map_free) = {}, dies __cleanup(map_free) = {};
	struct map packages __cleanup(map_free) = {};
	struct cpulist online;

	copy_files(machine, "cpu", folder, "{online,possible,present,smt/active}");
	if (!machine_cpus(machine, NULL, &online))
		return;
	for_each_cpu(cpu, &online) {
		char *siblings __free = NULL, *package __free = NULL, *die __free = NULL;
		char *name __free = NULL;

		siblings = read_topology(folder, cpu, "thread_siblings_list");
		package = read_topology(folder, cpu, "physical_package_id");
		die = read_topology(folder, cpu, "die_id");
		count_distinct(&cores, siblings, "");
		count_distinct(&packages, package, "");
		count_distinct(&dies, package, die);
		name = xasprintf("cpu/%d/siblings", cpu);
		if (!strpbrk(siblings, ",-"))
			continue;
		machine_set(machine, name, text_trim(siblings));
		if (!machine_fact(machine, "cpu/smt/active"))
			machine_set(machine, "cpu/smt/active", "1");
	}
	if (!machine_fact(machine, "cpu/smt/active"))
		machine_set(machine, "cpu/smt/active", "0");
	set_number(machine, "cpu/nr_cores", cores.nr);
	set_number(machine, "cpu/nr_dies", dies.nr);
	set_number(machine, "cpu/nr_packages", packages.nr);
}

static char *read_midr(const char *cpus, int cpu)
{
	char *path __free = xasprintf("%s/cpu%d/regs/identification/midr_el1", cpus, cpu);

	return text_read_file(path, FILE_MAX, NULL);
}

/*
 * One branch for each architecture: the CPU's id as perf writes it, which selects the event names.
 * The module's side of a port is in module/compat.h.
 */
#if defined(__x86_64__)
static char *read_cpuid(const char *cpus __maybe_unused)
{
	u32 vendor[3], signature, unused, family, model;

	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused, unused, unused);
	family = signature >> 8 & 0xf;
	model = signature >> 4 & 0xf;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	return xasprintf("%.12s-%u-%X-%X", (const char *)vendor, family, model, signature & 0xf);
}
#elif defined(__aarch64__)
static char *read_cpuid(const char *cpus)
{
	return read_midr(cpus, 0);
}
#else
static char *read_cpuid(const char *cpus __maybe_unused)
{
	return NULL;
}
#endif

/* An Arm machine may have several kinds of core, each with a PMU and event names of its own. */
static void read_pmu_cpuids(struct machine *machine, const char *cpus)
{
	char *first __free = read_midr(cpus, 0);

	if (!first || getenv("PERF_CPUID"))
		return;
	/* This also holds for a copy of /sys that is read on another architecture. */
	machine_set(machine, "cpuid", text_trim(first));
	vec_for_each(pmu, &machine->pmus) {
		char *name __free = xasprintf("pmu/%s/cpuid", pmu->name), *midr __free = NULL;
		struct cpulist own;

		if (pmu->is_core && machine_cpus(machine, pmu, &own))
			midr = read_midr(cpus, cpulist_next(&own, -1));
		if (midr && !streq(text_trim(midr), text_trim(first)))
			machine_set(machine, name, text_trim(midr));
	}
}

/* Only the entries that describe the machine, and not this process. */
static void read_auxv(struct machine *machine)
{
#define ENTRY(name)                 \
	{                           \
		"auxv/" #name, name \
	}
	static const struct {
		const char *name;
		unsigned long key;
	} entries[] = {
		ENTRY(AT_PAGESZ),	  ENTRY(AT_FLAGS),	    ENTRY(AT_HWCAP),
		ENTRY(AT_CLKTCK),	  ENTRY(AT_HWCAP2),	    ENTRY(AT_MINSIGSTKSZ),
		{ "auxv/AT_HWCAP3", 29 }, { "auxv/AT_HWCAP4", 30 },
	};
#undef ENTRY
	size_t len = 0;
	/* On x86, getauxval() has glibc's own idea of AT_HWCAP. */
	Elf64_auxv_t *vector __free = (void *)text_read_file("/proc/self/auxv", FILE_MAX, &len);

	for (size_t i = 0; i < len / sizeof(*vector); i++)
		for (size_t j = 0; j < ARRAY_SIZE(entries); j++)
			if (vector[i].a_type == entries[j].key)
				set_number(machine, entries[j].name, vector[i].a_un.a_val);
}

void machine_snapshot_sysctls(struct machine *machine)
{
	copy_files(machine, "sysctl", "/proc/sys/kernel",
		   "{perf_event_{paranoid,max_sample_rate,max_stack,mlock_kb},nmi_watchdog}");
}

int machine_snapshot(struct machine *machine, const char *sysfs)
{
	char *cpus __free = xasprintf("%s/devices/system/cpu", sysfs ?: "/sys");
	char *pmus __free = xasprintf("%s/bus/event_source/devices", sysfs ?: "/sys");
	char *nfit __free = xasprintf("%s/firmware/acpi/tables/NFIT", sysfs ?: "/sys");
	char *cpuid __free = read_cpuid(cpus);
	struct utsname system;

	if (access(pmus, X_OK))
		return fail("%s: %m; that needs sysfs, and a kernel with perf events", pmus);
	uname(&system);
	machine_set(machine, "release", system.release);
	machine_set(machine, "arch", system.machine);
	set_number(machine, "page_size", getauxval(AT_PAGESZ));
	set_number(machine, "has_pmem", !access(nfit, F_OK));
	/* perf lets this variable override the CPU id, and we must name events as it does. */
	if (getenv("PERF_CPUID") || cpuid)
		machine_set(machine, "cpuid", getenv("PERF_CPUID") ?: text_trim(cpuid));
	read_auxv(machine);
	machine_snapshot_sysctls(machine);
	read_cpus(machine, cpus);
	copy_files(
		machine, "pmu", pmus,
		"*/{type,cpus,cpumask,identifier,alias,nr_addr_filters,format/*,events/*,caps/*}");
	read_pmu_cpuids(machine, cpus);
	return 0;
}
