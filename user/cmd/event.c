// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "cmd/resolving.h"
#include "events/generic.h"

static int print_by_name(struct catalog *catalog, const char *name, const struct pmu *only)
{
	encoding_vec found = {};
	const enum lookup result = catalog_resolve(catalog, name, &found);

	vec_for_each(encoding, &found) {
		if (only && encoding->pmu != only)
			continue;
		print_encoding(name, encoding);
		putchar('\n');
	}
	vec_free(&found);
	return result;
}

/* "0x1cd", or "0x1cd,4" with a config1. */
static int print_by_config(struct catalog *catalog, const char *text)
{
	strvec numbers __cleanup(strvec_free) = {};
	struct attr attr = {};
	bool is_named = false;

	text_split(&numbers, text, ",");
	for (size_t i = 0; i < numbers.nr; i++) {
		u64 value;

		if (i == NR_CONFIGS || !text_to_u64(numbers.at[i], &value))
			return fail("'%s' is neither a name nor CONFIG[,CONFIG1...]", text);
		attr_set(&attr, config_fields[i], value);
	}
	vec_for_each(pmu, &catalog->machine->pmus) {
		attr_set(&attr, FIELD_type, pmu->type);
		for (const struct event_name *name = catalog_names(catalog, &attr); name;
		     name = name->next) {
			char *on_pmu __free = xasprintf("%s/%s/", pmu->name, name->name);

			is_named = true;
			/* Without its PMU, such a name as cpu-cycles would mean the generic event. */
			if (print_by_name(catalog,
					  generic_by_name(name->name) ? on_pmu : name->name, pmu))
				return -1;
		}
	}
	if (is_named)
		return 0;
	if (catalog_load(catalog))
		return -1;
	return fail("%s has no event with the config %s", catalog->model_name, text);
}

static int print_event(struct catalog *catalog, const char *text)
{
	if (isdigit((u8)*text))
		return print_by_config(catalog, text);
	return print_by_name(catalog, text, NULL);
}

static enum status event(int argc __maybe_unused, char **argv)
{
	return resolve_each(argv, print_event);
}

const struct cmd cmd_event = {
	.name = "event",
	.usage = "NAME|CONFIG...",
	.summary = "Turn an event's name into its encoding, or a config into its names",
	.example = "perfattr event --cpuid GenuineIntel-6-1C icache.accesses 0xc0",
	.options = { machine_options, naming_options },
	.min_operands = 1,
	.max_operands = -1,
	.run = event,
};
