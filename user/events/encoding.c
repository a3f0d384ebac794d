// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "events/encoding.h"
#include "util/error.h"
#include "util/text.h"

const enum field_id config_fields[NR_CONFIGS] = {
	FIELD_config, FIELD_config1, FIELD_config2, FIELD_config3, FIELD_config4,
};

/* NR_CONFIGS if the first @len bytes of @name are none of them. */
static u8 config_by_name(const char *name, size_t len)
{
	u8 i = 0;

	while (i < NR_CONFIGS && (strlen(fields[config_fields[i]].name) != len ||
				  strncmp(name, fields[config_fields[i]].name, len) != 0))
		i++;
	return i;
}

bool format_parse(struct format *format, const char *text)
{
	const char *colon = strchr(text, ':');
	struct cpulist bits;

	if (!colon || !cpulist_parse(&bits, colon + 1))
		return false;
	*format = (struct format){ config_by_name(text, colon - text), bits.bits[0] };
	return format->config < NR_CONFIGS && format->mask &&
	       cpulist_count(&bits) == (unsigned int)__builtin_popcountll(format->mask);
}

/* The value fills the mask from its lowest bit up. False if it does not fit. */
static bool deposit(u64 *config, u64 mask, u64 value)
{
	for (; mask && value; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*config |= mask & -mask;
	return !value;
}

int encoding_add_term(struct encoding *encoding, const struct machine *machine, const char *term)
{
	const int len = (int)strcspn(term, "=");
	const u8 config = config_by_name(term, len);
	const char *pmu = encoding->pmu->name, *text;
	struct format format;
	u64 value = 1;

	if (skip_prefix(term, "name=") || skip_prefix(term, "metric-id=") || streq(term, "percore"))
		return 0;
	if (term[len] && !text_to_u64(term + len + 1, &value))
		return fail("the term '%s' needs a decimal or 0x number", term);
	if (skip_prefix(term, "period=") || skip_prefix(term, "freq=")) {
		encoding->period = *term == 'p' ? value : 0;
		return 0;
	}
	if (config < NR_CONFIGS) {
		encoding->configs[config] |= value;
		return 0;
	}

	text = machine_fact(machine, "pmu/%s/format/%.*s", pmu, len, term);
	if (!text)
		return fail("the PMU %s has no term '%.*s'", pmu, len, term);
	if (!format_parse(&format, text))
		return fail("the PMU %s has a malformed format for %.*s: '%s'", pmu, len, term,
			    text);
	if (!term[len] && __builtin_popcountll(format.mask) > 1)
		return fail("the term '%s' needs a value", term);
	if (!deposit(&encoding->configs[format.config], format.mask, value))
		return fail("'%s' does not fit in %s of the PMU %s", term, text, pmu);
	return 0;
}

int encoding_add_terms(struct encoding *encoding, const struct machine *machine, const char *terms)
{
	char *copy __free = xstrdup(terms);

	for (char *rest = copy; rest;) {
		const char *term = text_trim(strsep(&rest, ","));

		if (*term && encoding_add_term(encoding, machine, term))
			return -1;
	}
	return 0;
}

bool encoding_add_modifiers(struct encoding *encoding, const char *text)
{
	for (; *text; text++) {
		if (*text == 'u')
			encoding->privileges |= PRIVILEGE_USER;
		else if (*text == 'k')
			encoding->privileges |= PRIVILEGE_KERNEL;
		else if (*text == 'h')
			encoding->privileges |= PRIVILEGE_HYPERVISOR;
		else if (*text == 'p' && encoding->precise < field_max(FIELD_precise_ip))
			encoding->precise++;
		else
			return false;
	}
	return true;
}

bool encoding_equal(const struct encoding *a, const struct encoding *b)
{
	return a->pmu == b->pmu && a->type == b->type && a->privileges == b->privileges &&
	       a->precise == b->precise && !memcmp(a->configs, b->configs, sizeof(a->configs));
}

static bool config_differs(const struct encoding *encoding, const struct attr *attr, size_t i)
{
	const u64 config = attr_get(attr, config_fields[i]),
		  named_pmu = config >> GENERIC_CONFIG_BITS;

	if (i || !type_is_generic_hardware(encoding->type))
		return config != encoding->configs[i];
	return (u32)config != encoding->configs[0] ||
	       (encoding->pmu && named_pmu && named_pmu != encoding->pmu->type);
}

enum field_id encoding_mismatch(const struct encoding *encoding, const struct attr *attr)
{
	static const enum field_id exclusions[] = { FIELD_exclude_user, FIELD_exclude_kernel,
						    FIELD_exclude_hv };

	if (attr_get(attr, FIELD_type) != encoding->type)
		return FIELD_type;
	for (size_t i = 0; i < NR_CONFIGS; i++)
		if (config_differs(encoding, attr, i))
			return config_fields[i];
	for (size_t i = 0; i < ARRAY_SIZE(exclusions) && encoding->privileges; i++)
		if (attr_get(attr, exclusions[i]) == (encoding->privileges >> i & 1U))
			return exclusions[i];
	if (encoding->precise && attr_get(attr, FIELD_precise_ip) != encoding->precise)
		return FIELD_precise_ip;
	return NR_FIELDS;
}
