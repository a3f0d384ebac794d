// SPDX-License-Identifier: GPL-2.0
#include "events/catalog.h"
#include "events/mapfile.h"
#include "events/pmu_filter.h"
#include "util/error.h"
#include "util/path.h"

#define MAX_KINDS_OF_CORE 16
#define HOW_TO_GET_DATA                                      \
	"install perfattr-events, or give --pmu-events the " \
	"tools/perf/pmu-events/arch folder of your perf's source"

const char *pmu_events_option;

/* The user's choice; else the build tree's copy; else the installed one. */
static char *find_data(void)
{
	static const char *const own[] = { "pmu-events", "../share/perfattr/pmu-events" };
	const char *chosen = pmu_events_option;

	if (!chosen)
		chosen = getenv("PERFATTR_PMU_EVENTS");
	if (chosen && *chosen)
		return xstrdup(chosen);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++) {
		char *folder = path_beside_program(own[i]);

		if (!access(folder, X_OK))
			return folder;
		free(folder);
	}
	return NULL;
}

static bool has_identified_pmu(const struct machine *machine)
{
	vec_for_each(pmu, &machine->pmus)
		if (machine_fact(machine, "pmu/%s/identifier", pmu->name))
			return true;
	return false;
}

static int load_common_metrics(struct catalog *catalog, const char *data)
{
	const struct model_source source = { data, "common/common/*.json", .is_common = true };

	return model_load(&catalog->model, &source);
}

static bool is_first_with_cpuid(const struct machine *machine, const struct pmu *pmu,
				const char *cpuid)
{
	for (const struct pmu *earlier = machine->pmus.at; earlier < pmu; earlier++) {
		const char *other = pmu_own_cpuid(machine, earlier);

		if (earlier->is_core && other && streq(other, cpuid))
			return false;
	}
	return true;
}

/* Like perf, it takes each kind of core's events from its own model, and metrics from CPU 0's. */
static int load_other_cores(struct catalog *catalog, const char *arch)
{
	unsigned int nr_kinds = 1;

	vec_for_each(pmu, &catalog->machine->pmus) {
		const char *cpuid = pmu_own_cpuid(catalog->machine, pmu);
		char *name __free = NULL, *pattern __free = NULL;

		if (!pmu->is_core || !cpuid || !is_first_with_cpuid(catalog->machine, pmu, cpuid))
			continue;
		if (++nr_kinds > MAX_KINDS_OF_CORE)
			return fail("more than the limit of %d kinds of core", MAX_KINDS_OF_CORE);
		if (mapfile_find(arch, cpuid, &name))
			return -1;
		if (!name)
			continue;
		pattern = xasprintf("%s/*.json", name);
		if (model_load(&catalog->model,
			       &(struct model_source){ arch, pattern,
						       arena_strdup(&catalog->model.arena, cpuid),
						       false }))
			return -1;
	}
	return 0;
}

static enum lookup load(struct catalog *catalog)
{
	const char *cpuid = machine_fact(catalog->machine, "cpuid");
	char *data __free = find_data(), *arch __free = NULL, *pattern __free = NULL;

	if (!cpuid)
		return fail("the capture has no CPU id, which event names need");
	if (!data) {
		set_error("no event data; " HOW_TO_GET_DATA);
		return LOOKUP_NO_DATA;
	}
	arch = xasprintf("%s/%s", data, cpuid_arch(cpuid));
	if (access(arch, X_OK)) {
		set_error("no event data in %s; " HOW_TO_GET_DATA, arch);
		return LOOKUP_NO_DATA;
	}
	if (mapfile_find(arch, cpuid, &catalog->model_name) || load_common_metrics(catalog, data) ||
	    load_other_cores(catalog, arch))
		return LOOKUP_BROKEN;
	if (!catalog->model_name) {
		catalog->is_unknown_cpu = true;
		set_error("%s/mapfile.csv does not know the CPU %s; give --pmu-events newer data",
			  arch, cpuid);
		return LOOKUP_NO_DATA;
	}
	/* Entries under sys/ are chosen by a PMU's identifier, and not by the CPU. */
	if (has_identified_pmu(catalog->machine))
		pattern = xasprintf("{%s,*/sys,*/*/sys}/*.json", catalog->model_name);
	else
		pattern = xasprintf("%s/*.json", catalog->model_name);
	return model_load(&catalog->model,
			  &(struct model_source){ .arch_folder = arch, .pattern = pattern });
}

enum lookup catalog_load(struct catalog *catalog)
{
	if (!catalog->tried_loading) {
		catalog->tried_loading = true;
		catalog->load_result = load(catalog);
		catalog->load_error = xstrdup(last_error());
	}
	if (catalog->load_result)
		set_error("%s", catalog->load_error);
	return catalog->load_result;
}

void catalog_free(struct catalog *catalog)
{
	free(catalog->load_error);
	free(catalog->model_name);
	model_free(&catalog->model);
	map_free(&catalog->names);
	map_free(&catalog->named_types);
	*catalog = (struct catalog){ .machine = catalog->machine };
}
