// SPDX-License-Identifier: GPL-2.0
#include "events/constants.h"
#include "events/mapfile.h"
#include "events/metric.h"
#include "util/error.h"

static int count_cpus(const struct machine *machine, const char *fact, s64 *number)
{
	const char *list = machine_fact(machine, "%s", fact);
	struct cpulist cpus;

	if (!list)
		list = machine_fact(machine, "cpu/online");
	if (!cpulist_parse(&cpus, list))
		return fail("the capture lacks %s", fact);
	*number = cpulist_count(&cpus);
	return 0;
}

static bool targets_cpus(const struct capture *capture)
{
	if (!capture)
		return false;
	vec_for_each(call, &capture->calls)
		if ((*call)->raw.target == PERFATTR_TARGET_ALL && !(*call)->is_feature_test)
			return true;
	return false;
}

static int evaluate_literal(const struct metric_query *query, const char *name, s64 *number)
{
	static const struct {
		const char *literal;
		const char *fact;
	} facts[] = {
		{ "smt_on", "cpu/smt/active" },	       { "num_cores", "cpu/nr_cores" },
		{ "num_dies", "cpu/nr_dies" },	       { "has_pmem", "has_pmem" },
		{ "num_packages", "cpu/nr_packages" },
	};
	const struct machine *machine = query->catalog->machine;
	const struct pmu *core = machine_main_pmu(machine);

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		if (strcasecmp(name, facts[i].literal) != 0)
			continue;
		if (!machine_number(machine, number, "%s", facts[i].fact))
			return fail("#%s needs %s, which the capture lacks", name, facts[i].fact);
		return 0;
	}
	if (streq(name, "num_cpus"))
		return count_cpus(machine, "cpu/present", number);
	if (streq(name, "num_cpus_online"))
		return count_cpus(machine, "cpu/online", number);

	if (streq(name, "core_wide"))
		*number = query->core_wide;
	else if (streq(name, "target_cpu"))
		*number = query->core_wide || targets_cpus(query->capture);
	else if (streq(name, "slots") && core)
		machine_number(machine, number, "pmu/%s/caps/slots", core->name);
	else if (!strcasecmp(name, "system_tsc_freq"))
		*number = 1; /* it scales results, and is in no condition */
	else
		return fail("unknown literal #%s", name);
	return 0;
}

int evaluate_constant(void *data, enum constant_kind kind, const char *name, double *value)
{
	const struct metric_query *query = data;
	encoding_vec found = {};
	s64 number = 0;

	switch (kind) {
	case CONSTANT_LITERAL:
		if (evaluate_literal(query, name, &number))
			return -1;
		break;
	case CONSTANT_CPUID_MATCHES:
		number = cpuid_matches(name, machine_fact(query->catalog->machine, "cpuid"));
		break;
	case CONSTANT_HAS_EVENT:
		number = catalog_resolve(query->catalog, name, &found) == LOOKUP_FOUND;
		vec_free(&found);
		break;
	}
	*value = (double)number;
	return 0;
}
