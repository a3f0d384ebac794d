// SPDX-License-Identifier: GPL-2.0
#include "events/catalog.h"
#include "events/mapfile.h"
#include "util/error.h"
#include "util/path.h"

const char *pmu_events_option;

/* The user's choice; else the build tree's copy; else the installed one. */
static char *find_data(void)
{
	static const char *const own[] = { "pmu-events", "../share/perfattr/pmu-events" };
	const char *chosen = pmu_events_option ?: getenv("PERFATTR_PMU_EVENTS");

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

static enum lookup load(struct catalog *catalog)
{
	const char *cpuid = machine_fact(catalog->machine, "cpuid");
	char *data __free = find_data(), *arch __free = NULL, *pattern __free = NULL;

	if (!cpuid)
		return fail("the capture has no CPU id, which event names need");
	arch = xasprintf("%s/%s", data ?: "", cpuid_arch(cpuid));
	if (!data || access(arch, X_OK)) {
		set_error("no event data%s%s; install perfattr-events, or give --pmu-events the "
			  "tools/perf/pmu-events/arch folder of your perf's source",
			  data ? " in " : "", data ? arch : "");
		return LOOKUP_NO_DATA;
	}
	if (mapfile_find(arch, cpuid, &catalog->model_name))
		return LOOKUP_BROKEN;
	if (!catalog->model_name) {
		set_error("%s/mapfile.csv does not know the CPU %s; give --pmu-events newer data",
			  arch, cpuid);
		return LOOKUP_NO_DATA;
	}
	/* Entries under sys/ go by a PMU's identifier, whatever the CPU. */
	pattern = xasprintf(has_identified_pmu(catalog->machine) ? "{%s,*/sys,*/*/sys}/*.json" :
								   "%s/*.json",
			    catalog->model_name);
	return model_load(&catalog->model, arch, pattern);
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
