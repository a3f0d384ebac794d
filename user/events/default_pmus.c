// SPDX-License-Identifier: GPL-2.0
#include "events/default_pmus.h"
#include "events/mapfile.h"
#include "util/text.h"

#define X86_FORMATS                                                             \
	"format/edge config:18;format/inv config:23;format/cmask config:24-31;" \
	"events/cpu-cycles event=0x3c;events/instructions event=0xc0;"

/* Files of a PMU's folder: a name, a space and the text, with ';' between. */
static const char intel_files[] =
	X86_FORMATS "format/event config:0-7;format/umask config:8-15,40-47;format/pc config:19;"
		    "format/any config:21;format/in_tx config:32;format/in_tx_cp config:33;"
		    "format/eq config:36;format/offcore_rsp config1:0-63;"
		    "format/ldlat config1:0-15;format/frontend config1:0-23;"
		    "events/branch-instructions event=0xc4;events/branch-misses event=0xc5";
static const char amd_files[] =
	X86_FORMATS "events/cpu-cycles event=0x76;"
		    "events/branch-instructions event=0xc2;events/branch-misses event=0xc3;"
		    "format/event config:0-7,32-35;format/umask config:8-15";
static const char msr_files[] =
	"format/event config:0-63;events/tsc event=0;events/aperf event=1;events/mperf event=2;"
	"events/smi event=4";
static const char other_files[] = "format/event config:0-63";
static const char topdown_files[] =
	"events/slots umask=4;events/topdown-retiring umask=0x80;events/topdown-bad-spec umask=0x81;"
	"events/topdown-fe-bound umask=0x82;events/topdown-be-bound umask=0x83";
static const char topdown_level_2_files[] =
	"events/topdown-heavy-ops umask=0x84;events/topdown-br-mispredict umask=0x85;"
	"events/topdown-fetch-lat umask=0x86;events/topdown-mem-bound umask=0x87";

static void add_files(struct machine *machine, const char *pmu, const char *list)
{
	strvec files __cleanup(strvec_free) = {};

	text_split(&files, list, ";");
	vec_for_each(file, &files) {
		char *text = *file, *name __free = xasprintf("pmu/%s/%s", pmu, strsep(&text, " "));

		machine_set(machine, name, text);
	}
}

static bool has_unit(const struct model *model, const char *unit)
{
	vec_for_each(event, &model->events)
		if (event->filter.unit && streq(event->filter.unit, unit))
			return true;
	return false;
}

static void add_dynamic_pmu(struct machine *machine, const char *name, const char *files)
{
	char *type __free = xasprintf("type %zu", FIRST_PLACEHOLDER_TYPE + machine->pmus.nr);

	add_files(machine, name, type);
	add_files(machine, name, files);
}

enum lookup add_default_pmus(struct machine *machine, struct catalog *catalog)
{
	static const char *const small_cores[] = { "cpu_atom", "cpu_lowpower" };
	const enum lookup result = catalog_load(catalog);
	const char *cpuid = machine_fact(machine, "cpuid"), *files = other_files, *name = "cpu";

	if (result)
		return result;
	if (has_unit(&catalog->model, "cpu_core"))
		name = "cpu_core";
	if (skip_prefix(cpuid, "GenuineIntel"))
		files = intel_files;
	else if (streq(cpuid_arch(cpuid), "x86"))
		files = amd_files;

	add_files(machine, "software", "type 1");
	add_files(machine, name, "cpus 0;type 4");
	add_files(machine, name, files);
	if (model_find(&catalog->model, "topdown.slots"))
		add_files(machine, name, topdown_files);
	if (model_find(&catalog->model, "topdown.memory_bound_slots"))
		add_files(machine, name, topdown_level_2_files);
	for (size_t i = 0; i < ARRAY_SIZE(small_cores); i++) {
		if (!has_unit(&catalog->model, small_cores[i]))
			continue;
		add_dynamic_pmu(machine, small_cores[i], files);
		add_files(machine, small_cores[i], "cpus 0");
	}
	if (files != other_files && !machine_pmu_by_name(machine, "msr"))
		add_dynamic_pmu(machine, "msr", msr_files);
	return LOOKUP_FOUND;
}
