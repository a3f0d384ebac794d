// SPDX-License-Identifier: GPL-2.0
#include "events/mapfile.h"
#include "spec/auxv.h"
#include "util/error.h"
#include "util/text.h"
#include "verdict/applies.h"

/* Each gives 1 if the key's value covers the machine, and 0 if not. */

static int covers_arch(const char *value, const struct machine *machine)
{
	const bool negated = *value == '!';
	strvec names __cleanup(strvec_free) = {};

	text_split(&names, value + negated, ",");
	vec_for_each(name, &names)
		if (streq(*name, machine_fact(machine, "arch")))
			return !negated;
	return negated;
}

static int covers_cpuid(const char *value, const struct machine *machine)
{
	strvec patterns __cleanup(strvec_free) = {};

	text_split(&patterns, value, " \t");
	vec_for_each(pattern, &patterns)
		if (cpuid_matches(*pattern, machine_fact(machine, "cpuid")))
			return 1;
	return 0;
}

static int covers_auxv(const char *value, const struct machine *machine)
{
	bool holds;

	return auxv_evaluate(value, machine, &holds) ?: holds;
}

static int covers_since(const char *value, const struct machine *machine)
{
	struct kernel_version bound, own;

	if (!kernel_version_parse(value, &bound) ||
	    !kernel_version_parse(machine_fact(machine, "release"), &own))
		return fail("the kernel's release has no version number");
	return (COMPARE(own.major, bound.major) ?: COMPARE(own.minor, bound.minor)) >= 0;
}

static int covers_until(const char *value, const struct machine *machine)
{
	const int since = covers_since(value, machine);

	return since < 0 ? since : !since;
}

static bool has_requirements(const struct config *config, const struct machine *machine,
			     struct result *result)
{
	vec_for_each(need, &config->requires) {
		const char *pmu = skip_prefix(*need, "pmu:");

		if (streq(*need, "core-pmu") && !machine_main_pmu(machine))
			result_set(result, OUTCOME_SKIP, "needs a core PMU, and there is none");
		else if (pmu && !machine_pmu_by_name(machine, pmu))
			result_set(result, OUTCOME_SKIP, "needs the PMU %s, and there is none",
				   pmu);
		else
			continue;
		return false;
	}
	return true;
}

bool spec_applies(const struct config *config, const struct machine *machine, struct result *result)
{
	const struct {
		const char *key;
		const char *value;
		const char *fact;
		int (*covers)(const char *value, const struct machine *machine);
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
		covers = fact ? row->covers(row->value, machine) :
				fail("%s needs the machine's %s, which the capture lacks", row->key,
				     row->fact);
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
	return has_requirements(config, machine, result);
}
