// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>

#include "machine/machine.h"
#include "util/error.h"
#include "util/text.h"

/* Keeps machine->pmus up to date with the fact pmu/@path. */
static void update_pmu(struct machine *machine, const char *path)
{
	char *name __free = xstrndup(path, strcspn(path, "/"));
	const char *file = path + strlen(name);
	struct pmu *pmu;
	s64 type;

	if ((!streq(file, "/type") && !streq(file, "/cpus") && !streq(file, "/cpumask")) ||
	    !machine_number(machine, &type, "pmu/%s/type", name))
		return;
	pmu = (struct pmu *)machine_pmu_by_name(machine, name);
	if (!pmu && machine->pmus.nr == MACHINE_MAX_PMUS)
		return;
	if (!pmu) {
		vec_push(&machine->pmus, (struct pmu){ .name = xstrdup(name) });
		pmu = vec_last(&machine->pmus);
	}
	pmu->type = type;
	pmu->is_core = streq(name, "cpu") || streq(name, "cpum_cf") ||
		       machine_fact(machine, "pmu/%s/cpus", name);
	pmu->is_uncore = !pmu->is_core && machine_fact(machine, "pmu/%s/cpumask", name);
}

static bool has_name(const void *fact, const void *name)
{
	return streq(((const struct fact *)fact)->name, name);
}

static struct fact *find_fact(const struct machine *machine, const char *name)
{
	return map_find(&machine->facts_by_name, hash_text(name, 0), has_name, name);
}

static struct fact *add_fact(struct machine *machine, const char *name)
{
	struct fact *fact = xcalloc(1, sizeof(*fact));

	fact->name = xstrdup(name);
	map_add(&machine->facts_by_name, hash_text(name, 0), fact);
	if (machine->last_fact)
		machine->last_fact->next = fact;
	else
		machine->facts = fact;
	machine->last_fact = fact;
	return fact;
}

void machine_set(struct machine *machine, const char *name, const char *value)
{
	struct fact *fact = find_fact(machine, name);

	if (!fact)
		fact = add_fact(machine, name);
	free(fact->value);
	fact->value = xstrdup(value);
	if (skip_prefix(name, "pmu/"))
		update_pmu(machine, skip_prefix(name, "pmu/"));
}

static void free_fact(void *item)
{
	struct fact *fact = item;

	free(fact->name);
	free(fact->value);
	free(fact);
}

void machine_free(struct machine *machine)
{
	map_free_items(&machine->facts_by_name, free_fact);
	vec_for_each(pmu, &machine->pmus)
		free(pmu->name);
	vec_free(&machine->pmus);
	*machine = (struct machine){};
}

__printf(2, 0) static const
	char *find(const struct machine *machine, const char *format, va_list args)
{
	const struct fact *fact;
	char name[PATH_MAX];

	vsnprintf(name, sizeof(name), format, args);
	fact = find_fact(machine, name);
	return fact ? fact->value : NULL;
}

const char *machine_fact(const struct machine *machine, const char *format, ...)
{
	const char *value;
	va_list args;

	va_start(args, format);
	value = find(machine, format, args);
	va_end(args);
	return value;
}

bool machine_number(const struct machine *machine, s64 *number, const char *format, ...)
{
	const char *value;
	va_list args;
	u64 magnitude;

	va_start(args, format);
	value = find(machine, format, args);
	va_end(args);
	if (!value || !text_to_u64(value + (*value == '-'), &magnitude))
		return false;
	if (*value == '-')
		magnitude = -magnitude;
	*number = (s64)magnitude;
	return true;
}

const struct pmu *machine_pmu_by_name(const struct machine *machine, const char *name)
{
	vec_for_each(pmu, &machine->pmus)
		if (streq(pmu->name, name))
			return pmu;
	return NULL;
}

const struct pmu *machine_need_pmu(const struct machine *machine, const char *name)
{
	const struct pmu *pmu = machine_pmu_by_name(machine, name);

	if (!pmu)
		set_error("there is no PMU '%s'; see /sys/bus/event_source/devices", name);
	return pmu;
}

const struct pmu *machine_pmu_by_type(const struct machine *machine, u32 type)
{
	vec_for_each(pmu, &machine->pmus)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

unsigned int machine_nr_core_pmus(const struct machine *machine)
{
	unsigned int count = 0;

	vec_for_each(pmu, &machine->pmus)
		count += pmu->is_core;
	return count;
}

const struct pmu *machine_main_pmu(const struct machine *machine)
{
	const struct pmu *first = NULL;

	vec_for_each(pmu, &machine->pmus)
		if (pmu->is_core && (!first || pmu->type == PERF_TYPE_RAW))
			first = pmu;
	return first;
}

bool machine_cpus(const struct machine *machine, const struct pmu *pmu, struct cpulist *cpus)
{
	struct cpulist own;

	if (!cpulist_parse(cpus, machine_fact(machine, "cpu/online")))
		return false;
	if (pmu && (cpulist_parse(&own, machine_fact(machine, "pmu/%s/cpumask", pmu->name)) ||
		    cpulist_parse(&own, machine_fact(machine, "pmu/%s/cpus", pmu->name))))
		for (size_t i = 0; i < ARRAY_SIZE(own.bits); i++)
			cpus->bits[i] &= own.bits[i];
	return true;
}

bool machine_cpu_is_possible(const struct machine *machine, s64 cpu)
{
	struct cpulist cpus;

	return cpulist_parse(&cpus, machine_fact(machine, "cpu/possible")) &&
	       cpulist_has(&cpus, cpu);
}
