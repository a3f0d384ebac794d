// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "events/mapfile.h"
#include "events/pmu_filter.h"

#define UNCORE "uncore_"
#define MIN_HEX_SUFFIX 3

/* Any other Unit is a PMU's name, with or without "uncore_", in any case. */
static const struct {
	const char *unit;
	const char *pmu;
} odd_units[] = {
	{ "CBO", "cbox" },
	{ "SBO", "sbox" },
	{ "QPI LL", "qpi" },
	{ "UPI LL", "upi" },
	{ "iMPH-U", "arb" },
	{ "L3PMC", "amd_l3" },
	{ "DFPMC", "amd_df" },
	{ "UMCPMC", "amd_umc" },
	{ "CPU-M-CF", "cpum_cf" },
	{ "CPU-M-SF", "cpum_sf" },
	{ "PAI-CRYPTO", "pai_crypto" },
	{ "PAI-EXT", "pai_ext" },
};

const char *pmu_own_cpuid(const struct machine *machine, const struct pmu *pmu)
{
	const char *own = machine_fact(machine, "pmu/%s/cpuid", pmu->name);
	const char *first = machine_fact(machine, "cpuid");

	if (own && first && streq(own, first))
		return NULL;
	return own;
}

/* The suffix that tells uncore PMUs of one kind apart: _0, 12, _1f00. */
static bool is_box_number(const char *suffix)
{
	suffix += *suffix == '_';
	return !suffix[strspn(suffix, "0123456789")] ||
	       (strlen(suffix) >= MIN_HEX_SUFFIX && !suffix[strspn(suffix, "0123456789abcdef")]);
}

static const char *without_uncore(const char *name)
{
	if (skip_prefix(name, UNCORE))
		name += strlen(UNCORE);
	return name;
}

/* A @kind such as "hisi_sccl,l3c" has pieces that occur in order. */
static bool is_of_kind(const struct pmu *pmu, const char *kind)
{
	const char *name = without_uncore(pmu->name);

	kind = without_uncore(kind);
	for (bool first = true;; first = false) {
		const size_t len = strcspn(kind, ",");

		while (!first && *name && strncasecmp(name, kind, len) != 0)
			name++;
		if (strncasecmp(name, kind, len) != 0)
			return false;
		name += len;
		if (!kind[len])
			break;
		kind += len + 1;
	}
	return !*name || (is_box_number(name) && pmu->is_uncore);
}

static bool is_same_kind_of_core(const struct pmu_filter *filter, const struct machine *machine,
				 const struct pmu *pmu)
{
	const char *cpuid = pmu_own_cpuid(machine, pmu);

	if (!cpuid || !filter->cpuid)
		return cpuid == filter->cpuid;
	return streq(cpuid, filter->cpuid);
}

int pmu_filter_compare_units(const struct pmu_filter *a, const struct pmu_filter *b)
{
	if (a->unit && b->unit)
		return strcmp(a->unit, b->unit);
	return COMPARE(!b->unit, !a->unit);
}

bool pmu_filter_matches(const struct pmu_filter *filter, const struct machine *machine,
			const struct pmu *pmu)
{
	const char *kind = filter->unit, *identifier;

	if (!kind || streq(kind, "default_core"))
		return pmu->is_core && is_same_kind_of_core(filter, machine, pmu);
	for (size_t i = 0; i < ARRAY_SIZE(odd_units); i++)
		if (streq(filter->unit, odd_units[i].unit))
			kind = odd_units[i].pmu;
	if (!is_of_kind(pmu, kind))
		return false;
	if (!filter->compat)
		return true;
	identifier = machine_fact(machine, "pmu/%s/identifier", pmu->name);
	return identifier && pattern_matches(filter->compat, identifier, strlen(identifier));
}

bool pmu_name_matches(const struct machine *machine, const struct pmu *pmu, const char *name)
{
	const struct pmu *exact = machine_pmu_by_name(machine, name);
	const char *alias = machine_fact(machine, "pmu/%s/alias", pmu->name);

	if (exact)
		return exact == pmu;
	return is_of_kind(pmu, name) || !fnmatch(name, pmu->name, 0) ||
	       (alias && streq(name, alias));
}
