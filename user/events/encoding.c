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
	const char *pmu, *text;
	struct format format;
	u64 value = 1;

	if (skip_prefix(term, "name=") || skip_prefix(term, "metric-id=") || streq(term, "percore"))
		return 0;
	if (term[len] && !text_to_u64(term + len + 1, &value))
		return fail("the term '%s' needs a decimal or 0x number", term);
	if (skip_prefix(term, "period=") || skip_prefix(term, "freq=")) {
		if (encoding->rate_kind == RATE_UNSTATED)
			encoding->period = skip_prefix(term, "period=") ? value : 0;
		return 0;
	}
	if (config < NR_CONFIGS) {
		encoding->configs[config] |= value;
		return 0;
	}

	if (!encoding->pmu)
		return fail("this event has no term '%.*s'", len, term);
	pmu = encoding->pmu->name;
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

int encoding_add_user_term(struct encoding *encoding, const struct machine *machine,
			   const char *term)
{
	const char *period = skip_prefix(term, "period="), *freq = skip_prefix(term, "freq=");

	if (encoding_add_term(encoding, machine, term))
		return -1;
	if (period) {
		encoding->rate_kind = RATE_PERIOD;
		text_to_u64(period, &encoding->rate);
		encoding->period = encoding->rate;
	} else if (freq) {
		encoding->rate_kind = RATE_FREQ;
		text_to_u64(freq, &encoding->rate);
		encoding->period = 0;
	}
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
	       a->precise == b->precise && a->rate_kind == b->rate_kind && a->rate == b->rate &&
	       !memcmp(a->configs, b->configs, sizeof(a->configs));
}

bool encoding_field(const struct encoding *encoding, enum field_id id, u64 *value)
{
	for (size_t i = 0; i < NR_CONFIGS; i++) {
		if (id == config_fields[i]) {
			*value = encoding->configs[i];
			return true;
		}
	}
	switch (id) {
	case FIELD_type:
		*value = encoding->type;
		return true;
	case FIELD_exclude_user:
		*value = !(encoding->privileges & PRIVILEGE_USER);
		return encoding->privileges;
	case FIELD_exclude_kernel:
		*value = !(encoding->privileges & PRIVILEGE_KERNEL);
		return encoding->privileges;
	case FIELD_exclude_hv:
		*value = !(encoding->privileges & PRIVILEGE_HYPERVISOR);
		return encoding->privileges;
	case FIELD_precise_ip:
		*value = encoding->precise;
		return encoding->precise;
	case FIELD_freq:
		*value = encoding->rate_kind == RATE_FREQ;
		return encoding->rate_kind != RATE_UNSTATED;
	case FIELD_sample_period:
		*value = encoding->rate;
		return encoding->rate_kind != RATE_UNSTATED;
	default:
		return false;
	}
}

/* A generic event's config may name a PMU in its upper half, which must then be the right one. */
static bool generic_config_matches(const struct encoding *encoding, u64 config)
{
	const u32 named_pmu = config_pmu_type(encoding->type, config);

	if (config_without_pmu(encoding->type, config) != encoding->configs[0])
		return false;
	return !encoding->pmu || !named_pmu || named_pmu == encoding->pmu->type;
}

enum field_id encoding_mismatch(const struct encoding *encoding, const struct attr *attr)
{
	/* All that encoding_field() knows, with those that say most about an event first. */
	static const enum field_id compared[] = {
		FIELD_type,	  FIELD_config,	    FIELD_config1,	FIELD_config2,
		FIELD_config3,	  FIELD_config4,    FIELD_exclude_user, FIELD_exclude_kernel,
		FIELD_exclude_hv, FIELD_precise_ip, FIELD_freq,		FIELD_sample_period,
	};

	for (size_t i = 0; i < ARRAY_SIZE(compared); i++) {
		const enum field_id id = compared[i];
		u64 expected;

		if (id == FIELD_config && type_is_generic_hardware(encoding->type)) {
			if (!generic_config_matches(encoding, attr_get(attr, id)))
				return id;
		} else if (encoding_field(encoding, id, &expected) &&
			   attr_get(attr, id) != expected) {
			return id;
		}
	}
	return NR_FIELDS;
}
