// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fnmatch.h>

#include "events/mapfile.h"
#include "spec/auxv.h"
#include "spec/config.h"
#include "spec/constraint.h"
#include "util/clock.h"
#include "util/error.h"

#define ARCH_NAME_MAX 64
#define MAX_CPUID_PATTERNS 64

const char *kernel_version_parse(const char *text, struct kernel_version *version)
{
	char *end;

	if (!isdigit((u8)*text))
		return NULL;
	version->major = strtoull(text, &end, 10);
	if (*end != '.' || !isdigit((u8)end[1]))
		return NULL;
	version->minor = strtoull(end + 1, &end, 10);
	return end;
}

bool kernel_version_before(const struct kernel_version *a, const struct kernel_version *b)
{
	if (a->major != b->major)
		return a->major < b->major;
	return a->minor < b->minor;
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

static int parse_known_cpu(struct config *config, const struct ini_key *key)
{
	return ini_bool(key, &config->needs_known_cpu);
}

static int parse_auxv(struct config *config __maybe_unused, const struct ini_key *key)
{
	bool holds;

	if (auxv_evaluate(key->value, NULL, &holds))
		return fail_at(key->origin, "%s", last_error());
	return 0;
}

static int parse_version(struct config *config __maybe_unused, const struct ini_key *key)
{
	struct kernel_version version;
	const char *rest = kernel_version_parse(key->value, &version);

	if (!rest || *rest)
		return fail_at(key->origin, "%s takes MAJOR.MINOR, such as 6.12, not '%s'",
			       key->name, key->value);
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

/* Whether uname -m prints it on some machine. */
static bool is_arch(const char *name)
{
	static const char *const known[] = {
		"aarch64?(_be)",
		"alpha",
		"arc?(32|64|eb)",
		"arm",
		"armv[3-8]*([a-z])",
		"csky",
		"hexagon",
		"i[3-6]86",
		"ia64",
		"loongarch@(32|64)",
		"m68k?(nommu)",
		"microblaze?(el)",
		"mips?(64)?(el)",
		"nios2",
		"openrisc",
		"parisc?(64)",
		"ppc?(64)?(le)",
		"riscv@(32|64)",
		"s390?(x)",
		"sh?([2-4]?(a))?(eb)",
		"sparc?(64)",
		"vax",
		"x86_64",
		"xtensa",
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!fnmatch(known[i], name, FNM_EXTMATCH))
			return true;
	return false;
}

static int parse_arch(struct config *config, const struct ini_key *key)
{
	const char *list = key->value;

	if (*list == '!') {
		config->arch_is_negated = true;
		list++;
	}
	split_list(&config->arch_names, list, ",");
	if (*key->value && !config->arch_names.nr)
		return fail_at(key->origin, "arch names no architecture");
	vec_for_each(name, &config->arch_names)
		if (strlen(*name) > ARCH_NAME_MAX || !is_arch(*name))
			return fail_at(
				key->origin,
				"arch: '%s' is not a name that uname -m prints; write a comma "
				"list such as x86_64,aarch64, with at most one ! in front",
				*name);
	return 0;
}

static int parse_cpuid(struct config *config, const struct ini_key *key)
{
	split_list(&config->cpuid_patterns, key->value, " \t");
	if (config->cpuid_patterns.nr > MAX_CPUID_PATTERNS)
		return fail_at(key->origin, "cpuid: more than the limit of %d patterns",
			       MAX_CPUID_PATTERNS);
	vec_for_each(pattern, &config->cpuid_patterns)
		if (cpuid_pattern_check(*pattern))
			return fail_at(key->origin, "cpuid: bad pattern '%.80s': %s", *pattern,
				       last_error());
	return 0;
}

static bool is_requirement(const char *text)
{
	const char *name = skip_prefix(text, "pmu:");

	if (!name)
		name = skip_prefix(text, "program:");
	if (!name)
		return streq(text, "core-pmu");
	/* A name with these is a pattern or another kind of list, and would never be found. */
	return *name && !strpbrk(name, "|;&*?\"'");
}

static int parse_requires(struct config *config, const struct ini_key *key)
{
	split_list(&config->requires, key->value, ", \t");
	vec_for_each(need, &config->requires)
		if (!is_requirement(*need))
			return fail_at(
				key->origin,
				"a spec requires core-pmu, pmu:NAME or program:NAME, not '%s'",
				*need);
	return 0;
}

static int parse_timeout(struct config *config, const struct ini_key *key)
{
	if (!seconds_to_ns(key->value, &config->timeout_ns))
		return fail_at(key->origin, "timeout takes a number of seconds above 0, not '%s'",
			       key->value);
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
			return fail_at(key->origin,
				       "sysctl takes a comma list of NAME=VALUE, such as "
				       "kernel.perf_event_paranoid=2");
		vec_push(&config->sysctls, xasprintf("%s=%s", name, text_trim(value)));
	}
	return 0;
}

static int parse_switch(const struct ini_key *key, const char *off, const char *on, bool *value)
{
	const int index = ini_word(key, (const char *const[]){ off, on, NULL });

	if (index < 0)
		return -1;
	*value = index;
	return 0;
}

static int parse_feature_tests(struct config *config, const struct ini_key *key)
{
	const int index = ini_word(key, feature_test_policy_names);

	if (index < 0)
		return -1;
	config->feature_tests = index;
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
	size_t kept_at; /* the offset in struct config of a copy of the value */
	bool is_shell; /* then # and ; start no comment */
	bool may_be_empty;
	bool is_own; /* perf's attr.py does not know it */
	int (*parse)(struct config *config, const struct ini_key *key);
} config_keys[] = {
	{ KEPT(command), .is_shell = true },
	{ KEPT(args), .is_shell = true, .may_be_empty = true },
	{ KEPT(exec), .is_shell = true, .is_own = true },
	{ KEPT(ret), .parse = parse_ret },
	{ KEPT(arch), .may_be_empty = true, .parse = parse_arch },
	{ KEPT(auxv), .parse = parse_auxv },
	{ KEPT(kernel_since), .parse = parse_version },
	{ KEPT(kernel_until), .parse = parse_version },
	{ KEPT(cpuid), .is_own = true, .parse = parse_cpuid },
	{ KEPT(user), .is_own = true },
	{ "test_ret", NOT_KEPT, .parse = parse_test_ret },
	{ "known_cpu", NOT_KEPT, .is_own = true, .parse = parse_known_cpu },
	{ "skip_ret", NOT_KEPT, .is_own = true, .parse = parse_skip_ret },
	{ "requires", NOT_KEPT, .parse = parse_requires },
	{ "timeout", NOT_KEPT, .is_own = true, .parse = parse_timeout },
	{ "sysctl", NOT_KEPT, .is_own = true, .parse = parse_sysctl },
	{ "probes", NOT_KEPT, .is_own = true, .parse = parse_feature_tests },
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
		if (!row->parse)
			return 0;
		return row->parse(config, key);
	}
	return fail_at(key->origin, "unknown key '%s' in [config]; the nearest is '%s'", key->name,
		       near.best[0]);
}

static bool kernel_range_is_empty(const struct config *config)
{
	struct kernel_version since, until;

	return config->kernel_since && kernel_version_parse(config->kernel_since, &since) &&
	       config->kernel_until && kernel_version_parse(config->kernel_until, &until) &&
	       !kernel_version_before(&since, &until);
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
		return fail_at(text->origin, "[config] cannot have a base file");

	vec_for_each(key, &text->keys)
		if (streq(key->name, "command"))
			config->feature_tests = FEATURE_TESTS_DROP;
	vec_for_each(key, &text->keys)
		if (parse_key(config, key, arena))
			return -1;

	if (config->exec && (config->command || config->args))
		return fail_at(text->origin, "exec takes the place of command and args; keep one");
	if (config->args && !config->command)
		return fail_at(text->origin, "args needs a command, such as 'command = stat'");
	if (kernel_range_is_empty(config))
		return fail_at(
			text->origin,
			"no kernel is at least %s (kernel_since) and before %s (kernel_until)",
			config->kernel_since, config->kernel_until);
	return 0;
}

void config_free(struct config *config)
{
	strvec_free(&config->arch_names);
	strvec_free(&config->cpuid_patterns);
	strvec_free(&config->requires);
	strvec_free(&config->sysctls);
}
