// SPDX-License-Identifier: GPL-2.0
#include "events/mapfile.h"
#include "spec/auxv.h"
#include "util/error.h"
#include "util/text.h"
#include "verdict/applies.h"

/* Each covers_*() returns 1 if its key allows the machine, 0 if not, and -1 on an error. */

static int covers_arch(const struct config *config, const struct machine *machine)
{
	vec_for_each(name, &config->arch_names)
		if (streq(*name, machine_fact(machine, "arch")))
			return !config->arch_is_negated;
	return config->arch_is_negated;
}

static int covers_cpuid(const struct config *config, const struct machine *machine)
{
	vec_for_each(pattern, &config->cpuid_patterns)
		if (cpuid_matches(*pattern, machine_fact(machine, "cpuid")))
			return 1;
	return 0;
}

static int covers_auxv(const struct config *config, const struct machine *machine)
{
	bool holds;

	if (auxv_evaluate(config->auxv, machine, &holds))
		return -1;
	return holds;
}

static int kernel_is_before(const char *version, const struct machine *machine)
{
	struct kernel_version bound, own;

	if (!kernel_version_parse(version, &bound) ||
	    !kernel_version_parse(machine_fact(machine, "release"), &own))
		return fail("the kernel's release has no version number");
	return kernel_version_before(&own, &bound);
}

static int covers_since(const struct config *config, const struct machine *machine)
{
	const int is_before = kernel_is_before(config->kernel_since, machine);

	if (is_before < 0)
		return -1;
	return !is_before;
}

static int covers_until(const struct config *config, const struct machine *machine)
{
	return kernel_is_before(config->kernel_until, machine);
}

static void report_missing_pmu(const char *name, const struct machine *machine,
			       struct result *result)
{
	vec_for_each(pmu, &machine->pmus) {
		if (!strcasecmp(pmu->name, name)) {
			result_set(result, OUTCOME_ERROR, "requires: the PMU is spelt %s, not %s",
				   pmu->name, name);
			return;
		}
	}
	result_set(result, OUTCOME_SKIP, "needs the PMU %s, and there is none", name);
}

static bool has_required_pmus(const struct config *config, const struct machine *machine,
			      struct result *result)
{
	vec_for_each(need, &config->requires) {
		const char *pmu = skip_prefix(*need, "pmu:");

		if (streq(*need, "core-pmu") && !machine_main_pmu(machine)) {
			result_set(result, OUTCOME_SKIP, "needs a core PMU, and there is none");
			return false;
		}
		if (pmu && !machine_pmu_by_name(machine, pmu)) {
			report_missing_pmu(pmu, machine, result);
			return false;
		}
	}
	return true;
}

bool spec_applies(const struct config *config, const struct machine *machine, struct result *result)
{
	const struct {
		const char *key;
		const char *value;
		const char *fact;
		int (*covers)(const struct config *config, const struct machine *machine);
	} conditions[] = {
		{ "arch", config->arch, "arch", covers_arch },
		{ "auxv", config->auxv, "arch", covers_auxv },
		{ "kernel_since", config->kernel_since, "release", covers_since },
		{ "kernel_until", config->kernel_until, "release", covers_until },
		{ "cpuid", config->cpuid, "cpuid", covers_cpuid },
	};

	for (typeof(*conditions) *row = conditions; row < conditions + ARRAY_SIZE(conditions);
	     row++) {
		const char *fact = machine_fact(machine, "%s", row->fact);
		int covers;

		if (!row->value)
			continue;
		if (fact)
			covers = row->covers(config, machine);
		else
			covers = fail("%s needs the machine's %s, which the capture lacks",
				      row->key, row->fact);
		if (covers > 0)
			continue;
		if (covers < 0)
			result_set(result, OUTCOME_ERROR, "%s", last_error());
		else
			result_set(result, OUTCOME_SKIP, "not for %s: %s = %s", fact, row->key,
				   row->value);
		result->is_foreign = !covers;
		return false;
	}
	return has_required_pmus(config, machine, result);
}
