// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "spec/auxv.h"
#include "spec/config.h"
#include "spec/constraint.h"
#include "util/clock.h"
#include "util/error.h"

const char *kernel_version_parse(const char *text, struct kernel_version *version)
{
	char *end;

	if (!isdigit((u8)*text))
		return NULL;
	version->major = strtoul(text, &end, 10);
	if (*end != '.' || !isdigit((u8)end[1]))
		return NULL;
	version->minor = strtoul(end + 1, &end, 10);
	return end;
}

static int parse_statuses(const struct ini_key *key, bool *statuses)
{
	strvec pieces __cleanup(strvec_free) = {};
	u64 low, high;

	statuses[0] = false;
	text_split(&pieces, key->value, "|");
	vec_for_each(piece, &pieces) {
		if (range_parse(streq(*piece, "*") ? "0.." : *piece, &low, &high))
			return fail_at(key->origin, "%s", last_error());
		if (low >= NR_EXIT_STATUSES)
			return fail_at(key->origin, "an exit status is 0 to 255, not %s", *piece);
		for (; low <= high && low < NR_EXIT_STATUSES; low++)
			statuses[low] = true;
	}
	return 0;
}

static int parse_ret(struct config *config, const struct ini_key *key)
{
	return parse_statuses(key, config->allowed_status);
}

static int parse_skip_ret(struct config *config, const struct ini_key *key)
{
	return parse_statuses(key, config->skipping_status);
}

static int parse_test_ret(struct config *config, const struct ini_key *key)
{
	return ini_bool(key, &config->test_ret);
}

static int parse_auxv(struct config *config __maybe_unused, const struct ini_key *key)
{
	bool holds;

	return auxv_evaluate(key->value, NULL, &holds) ? fail_at(key->origin, "%s", last_error()) :
							 0;
}

static int parse_version(struct config *config __maybe_unused, const struct ini_key *key)
{
	struct kernel_version version;
	const char *rest = kernel_version_parse(key->value, &version);

	if (!rest || *rest)
		return fail_at(key->origin, "%s is such as 6.12, not '%s'", key->name, key->value);
	return 0;
}

static void split_list(strvec *items, const char *text, const char *separators)
{
	strvec pieces __cleanup(strvec_free) = {};

	text_split(&pieces, text, separators);
	vec_for_each(piece, &pieces)
		if (**piece)
			vec_push(items, xstrdup(*piece));
}

static int parse_requires(struct config *config, const struct ini_key *key)
{
	split_list(&config->requires, key->value, ", \t");
	vec_for_each(need, &config->requires) {
		const char *name = skip_prefix(*need, "pmu:") ?: skip_prefix(*need, "program:");

		if (name ? !*name : !streq(*need, "core-pmu"))
			return fail_at(
				key->origin,
				"a spec requires core-pmu, pmu:NAME or program:NAME, not '%s'",
				*need);
	}
	return 0;
}

static int parse_timeout(struct config *config, const struct ini_key *key)
{
	if (!seconds_to_ns(key->value, &config->timeout_ns))
		return fail_at(key->origin, "timeout is seconds above 0, not '%s'", key->value);
	return 0;
}

static int parse_sysctl(struct config *config, const struct ini_key *key)
{
	strvec settings __cleanup(strvec_free) = {};

	split_list(&settings, key->value, ",");
	vec_for_each(setting, &settings) {
		char *value = *setting;
		const char *name = text_trim(strsep(&value, "="));

		if (!value || !*text_trim(value) || strchr(value, '=') || !isalpha((u8)*name) ||
		    strpbrk(name, " \t/"))
			return fail_at(key->origin, "sysctl is a list such as "
						    "kernel.perf_event_paranoid=2, NAME=VALUE");
		vec_push(&config->sysctls, xasprintf("%s=%s", name, text_trim(value)));
	}
	return 0;
}

static int parse_switch(const struct ini_key *key, const char *off, const char *on, bool *value)
{
	const int index = ini_word(key, (const char *const[]){ off, on, NULL });

	*value = index;
	return index < 0 ? -1 : 0;
}

static int parse_probes(struct config *config, const struct ini_key *key)
{
	const int index = ini_word(key, probe_policy_names);

	if (index < 0)
		return -1;
	config->probes = index;
	return 0;
}

static int parse_unexpected(struct config *config, const struct ini_key *key)
{
	return parse_switch(key, "fail", "allow", &config->allow_unexpected);
}

static int parse_refused(struct config *config, const struct ini_key *key)
{
	return parse_switch(key, "fail", "allow", &config->allow_refused);
}

#define NOT_KEPT SIZE_MAX
#define KEPT(member) .name = #member, .kept_at = offsetof(struct config, member)

static const struct config_key {
	const char *name;
	size_t kept_at; /* where its text goes */
	bool is_shell;
	bool may_be_empty;
	bool is_own;
	int (*parse)(struct config *config, const struct ini_key *key);
} config_keys[] = {
	{ KEPT(command), .is_shell = true },
	{ KEPT(args), .is_shell = true, .may_be_empty = true },
	{ KEPT(exec), .is_shell = true, .is_own = true },
	{ KEPT(ret), .parse = parse_ret },
	{ KEPT(arch), .may_be_empty = true },
	{ KEPT(auxv), .parse = parse_auxv },
	{ KEPT(kernel_since), .parse = parse_version },
	{ KEPT(kernel_until), .parse = parse_version },
	{ KEPT(cpuid), .is_own = true },
	{ KEPT(user), .is_own = true },
	{ "test_ret", NOT_KEPT, .parse = parse_test_ret },
	{ "skip_ret", NOT_KEPT, .is_own = true, .parse = parse_skip_ret },
	{ "requires", NOT_KEPT, .parse = parse_requires },
	{ "timeout", NOT_KEPT, .is_own = true, .parse = parse_timeout },
	{ "sysctl", NOT_KEPT, .is_own = true, .parse = parse_sysctl },
	{ "probes", NOT_KEPT, .is_own = true, .parse = parse_probes },
	{ "unexpected", NOT_KEPT, .is_own = true, .parse = parse_unexpected },
	{ "refused", NOT_KEPT, .is_own = true, .parse = parse_refused },
};

static int parse_key(struct config *config, const struct ini_key *key, struct arena *arena)
{
	struct near_names near = { .wanted = key->name };

	for (const struct config_key *row = config_keys;
	     row < config_keys + ARRAY_SIZE(config_keys); row++) {
		const char *value = row->is_shell ? key->verbatim : key->value;

		if (!streq(row->name, key->name)) {
			near_names_offer(&near, row->name);
			continue;
		}
		if (!*value && !row->may_be_empty)
			return fail_at(key->origin, "the value of %s is missing", key->name);
		if (*value && row->kept_at != NOT_KEPT)
			*(const char **)((u8 *)config + row->kept_at) = arena_strdup(arena, value);
		config->has_own_keys |= row->is_own;
		return row->parse ? row->parse(config, key) : 0;
	}
	return fail_at(key->origin, "unknown key '%s' in [config]; the nearest is '%s'", key->name,
		       near.best[0]);
}

int config_parse(struct config *config, const struct ini_section *text, struct arena *arena)
{
	*config = (struct config){
		.allowed_status[0] = true,
		.timeout_ns = DEFAULT_TIMEOUT_SECONDS * NSEC_PER_SEC,
		.allow_refused = true,
	};
	if (!text)
		return 0;
	if (text->base)
		return fail_at(text->origin, "[config] has no base");

	vec_for_each(key, &text->keys)
		if (streq(key->name, "command"))
			config->probes = PROBES_DROP;
	vec_for_each(key, &text->keys)
		if (parse_key(config, key, arena))
			return -1;

	if (config->exec && (config->command || config->args))
		return fail_at(text->origin, "exec takes the place of command and args; keep one");
	if (config->args && !config->command)
		return fail_at(text->origin, "args needs a command, such as 'command = stat'");
	return 0;
}

void config_free(struct config *config)
{
	strvec_free(&config->requires);
	strvec_free(&config->sysctls);
}
