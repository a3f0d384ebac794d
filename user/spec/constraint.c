// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "spec/constraint.h"
#include "topology/layout.h"
#include "util/error.h"

static const struct {
	const char *key;
	enum subject subject;
	enum field_id field;
} own_keys[] = {
	{ "kprobe_func", SUBJECT_PROBE_NAME, FIELD_kprobe_func },
	{ "uprobe_path", SUBJECT_PROBE_NAME, FIELD_uprobe_path },
	{ "pmu", SUBJECT_PMU, NR_FIELDS },
	{ "config_pmu", SUBJECT_CONFIG_PMU, NR_FIELDS },
	{ "driver_cpuid", SUBJECT_DRIVER_CPUID, NR_FIELDS },
	{ "target", SUBJECT_TARGET, NR_FIELDS },
	{ "count", SUBJECT_COUNT, NR_FIELDS },
	{ "targets", SUBJECT_TARGETS, NR_FIELDS },
	{ "layout", SUBJECT_LAYOUT, NR_FIELDS },
	{ "cpu_offline", SUBJECT_CPU_OFFLINE, NR_FIELDS },
	{ "unknown_leader", SUBJECT_UNKNOWN_LEADER, NR_FIELDS },
	{ "tracepoint", SUBJECT_TRACEPOINT, FIELD_config },
	{ "event", SUBJECT_EVENT, NR_FIELDS },
	{ "metric", SUBJECT_METRIC, NR_FIELDS },
	{ "tail", SUBJECT_TAIL, NR_FIELDS },
	{ "others", SUBJECT_OTHERS, NR_FIELDS },
};

bool constraint_identify(struct constraint *constraint, const char *key)
{
	const char *rewritten = skip_prefix(key, "kernel_");

	constraint->key = key;
	for (size_t i = 0; i < ARRAY_SIZE(own_keys); i++) {
		if (streq(key, own_keys[i].key)) {
			constraint->subject = own_keys[i].subject;
			constraint->field = own_keys[i].field;
			return true;
		}
	}
	if (rewritten) {
		constraint->subject = SUBJECT_KERNEL_FIELD;
		constraint->field = field_by_name(rewritten);
		return constraint->field < NR_ATTR_FIELDS;
	}
	constraint->subject = SUBJECT_FIELD;
	constraint->field = field_by_name(key);
	return constraint->field < NR_FIELDS;
}

void constraint_offer_keys(struct near_names *near)
{
	for (enum field_id id = 0; id < NR_FIELDS; id++)
		near_names_offer(near, fields[id].name);
	for (size_t i = 0; i < ARRAY_SIZE(own_keys); i++)
		near_names_offer(near, own_keys[i].key);
}

/* Cuts @text at "..", and returns what follows; NULL if it is no range. */
static char *cut_range(char *text)
{
	char *dots = strstr(text, "..");

	if (!dots)
		return NULL;
	*dots = '\0';
	return text_trim(dots + 2);
}

int range_parse(const char *text, u64 *low, u64 *high)
{
	char *copy __free = xstrdup(text);
	const char *end = cut_range(copy);

	*high = UINT64_MAX;
	if (!text_to_u64(text_trim(copy), low) || (end && *end && !text_to_u64(end, high)))
		return fail("'%s' is neither a number nor a range such as 1..8", text);
	if (!end)
		*high = *low;
	if (*low > *high)
		return fail("the range %s is empty", text);
	return 0;
}

static const char *unquote(const char *text, struct arena *arena)
{
	char *plain = arena_strdup(arena, text), *out = plain;

	for (; *text; text++) {
		const char *code = skip_prefix(text, "\\x");

		if (code && isxdigit((u8)code[0]) && isxdigit((u8)code[1])) {
			*out++ = (char)strtoul((char[]){ code[0], code[1], '\0' }, NULL, 16);
			text = code + 1;
		} else {
			*out++ = *text;
		}
	}
	*out = '\0';
	return plain;
}

char *constraint_quote(const char *text)
{
	char *quoted = xcalloc(strlen(text) + 1, strlen("\\xNN")), *out = quoted;

	for (; *text; text++) {
		if (isalnum((u8)*text) || strchr("_-+./:@,", *text))
			*out++ = *text;
		else
			out += sprintf(out, "\\x%02x", (u8)*text);
	}
	return quoted;
}

static int parse_field(enum field_id id, char *text, struct choice *choice, struct arena *arena)
{
	const bool is_signed = fields[id].format == FORMAT_SIGNED;
	u64 high_type;
	const char *end;

	if (id == FIELD_type && skip_prefix(text, "pmu:")) {
		choice->text = unquote(text_trim(text + strlen("pmu:")), arena);
		return 0;
	}
	if (id == FIELD_sample_period && !strcasecmp(text, "auto")) {
		choice->text = "auto";
		return 0;
	}
	end = cut_range(text);
	if (value_parse(id, text_trim(text), &choice->low, &choice->type))
		return -1;
	choice->high = choice->low;
	if (!end)
		return 0;

	choice->high = field_max(id) >> is_signed;
	if (*end && value_parse(id, end, &choice->high, &high_type))
		return -1;
	if (is_signed ? (s32)choice->low > (s32)choice->high : choice->low > choice->high)
		return fail("the range %s..%s is empty", text, end);
	return 0;
}

static int parse_target(char *text, struct choice *choice, struct arena *arena)
{
	const char *kind = text_trim(strsep(&text, ":"));

	for (choice->low = 0; choice->low < ARRAY_SIZE(target_names); choice->low++)
		if (!strcasecmp(kind, target_names[choice->low]))
			break;
	if (choice->low == ARRAY_SIZE(target_names) ||
	    (text && choice->low != PERFATTR_TARGET_CGROUP))
		return fail("a target is self, child, other, all, cgroup, cgroup:PATH or none");
	if (text)
		choice->text = unquote(text_trim(text), arena);
	return 0;
}

/* 0 if @word is neither "cpus" nor "targets". */
static u8 unit_by_name(const char *word)
{
	if (!strcasecmp(word, "cpus"))
		return COUNT_PER_CPU;
	if (!strcasecmp(word, "targets"))
		return COUNT_PER_TARGET;
	return 0;
}

/* A product of at most one number or range, and of each of the @allowed_units at most once. */
static int parse_product(const char *text, u8 allowed_units, const char *usage,
			 struct choice *choice)
{
	strvec factors __cleanup(strvec_free) = {};
	bool has_number = false;

	choice->low = 1;
	choice->high = 1;
	text_split(&factors, text, "*");
	vec_for_each(at, &factors) {
		const char *factor = *at;
		const u8 unit = unit_by_name(factor);

		if (unit & allowed_units & ~choice->unit) {
			choice->unit |= unit;
			continue;
		}
		if (has_number || !isdigit((u8)*factor))
			return fail("%s, not '%s'", usage, text);
		if (range_parse(factor, &choice->low, &choice->high))
			return -1;
		has_number = true;
	}
	if (!choice->low)
		return fail("an event has at least one call; for none, set optional = 1");
	return 0;
}

/* Adds the hashes of a list such as "0..3,8" to @sum. */
static int parse_layout_cpus(char *list, u64 *sum)
{
	while (list) {
		struct choice range = {};

		if (parse_field(FIELD_cpu, strsep(&list, ","), &range, NULL))
			return -1;
		*sum += layout_hash_cpus((s32)range.low, (s32)range.high);
	}
	return 0;
}

/* Words such as "0..3,8", "cpus" or "2*0": the CPUs of a target, and how many targets have them. */
static int parse_layout(char *text, struct choice *choice)
{
	while (text) {
		char *word = strsep(&text, " \t\n"), *cpus = strchr(word, '*');
		u64 nr_targets = 1, sum = 0;

		if (!*word)
			continue;
		if (cpus) {
			*cpus++ = '\0';
			if (!text_to_u64(word, &nr_targets) || !nr_targets ||
			    nr_targets > UINT32_MAX)
				return fail(
					"in a layout, '*' follows a number of targets, as in 2*0..3");
		} else {
			cpus = word;
		}
		if (unit_by_name(cpus) == COUNT_PER_CPU) {
			choice->unit = COUNT_PER_CPU;
			choice->layout.nr_on_each_cpu += nr_targets;
			continue;
		}
		if (!strcasecmp(cpus, "first")) {
			choice->unit = COUNT_PER_CPU;
			choice->layout.nr_on_first_cpu += nr_targets;
			continue;
		}
		if (parse_layout_cpus(cpus, &sum))
			return fail(
				"in a layout, a target's CPUs are such as 0..3,8, cpus or first: %s",
				last_error());
		choice->layout.listed_hash += nr_targets * layout_hash_target(sum);
	}
	return 0;
}

static int parse_choice(const struct constraint *constraint, char *text, struct choice *choice,
			struct arena *arena)
{
	choice->type = ANY_TYPE;
	if (!*text)
		return fail("a value of %s is missing", constraint->key);

	switch (constraint->subject) {
	case SUBJECT_FIELD:
	case SUBJECT_KERNEL_FIELD:
		return parse_field(constraint->field, text, choice, arena);
	case SUBJECT_TARGET:
		return parse_target(text, choice, arena);
	case SUBJECT_COUNT:
		return parse_product(text, COUNT_PER_CPU | COUNT_PER_TARGET,
				     "count takes a value such as 4, 1..8, cpus or cpus*targets",
				     choice);
	case SUBJECT_TARGETS:
		return parse_product(text, COUNT_PER_CPU,
				     "targets takes a value such as 4, 1..8 or cpus", choice);
	case SUBJECT_LAYOUT:
		return parse_layout(text, choice);
	case SUBJECT_CPU_OFFLINE:
	case SUBJECT_UNKNOWN_LEADER:
		if (!text_to_u64(text, &choice->low) || choice->low > 1)
			return fail("%s is 0, 1 or *, not '%s'", constraint->key, text);
		return 0;
	case SUBJECT_OTHERS:
		if (!streq(text, "0"))
			return fail("others is 0 or *, not '%s'", text);
		return 0;
	case SUBJECT_TAIL:
		if (strlen(text) % 2 || text[strspn(text, "0123456789abcdefABCDEF")])
			return fail("tail is bytes, each as two hex digits, not '%s'", text);
		break;
	case SUBJECT_EVENT:
	case SUBJECT_METRIC:
	case SUBJECT_LEADER:
	case SUBJECT_PROBE_NAME:
	case SUBJECT_PMU:
	case SUBJECT_CONFIG_PMU:
	case SUBJECT_DRIVER_CPUID:
	case SUBJECT_TRACEPOINT:
		break;
	}
	choice->text = unquote(text, arena);
	return 0;
}

int constraint_parse(struct constraint *constraint, const struct ini_key *key, struct arena *arena)
{
	strvec pieces __cleanup(strvec_free) = {};
	struct choice *choices;
	bool anything = false;

	text_split(&pieces, key->value, "|");
	if (constraint->subject == SUBJECT_METRIC && pieces.nr > 1)
		return fail_at(key->origin, "metric has no alternatives; commas join several");
	choices = arena_array(arena, struct choice, pieces.nr);
	for (size_t i = 0; i < pieces.nr; i++) {
		if (streq(pieces.at[i], "*"))
			anything = true;
		else if (parse_choice(constraint, pieces.at[i], &choices[i], arena))
			return fail_at(key->origin, "%s", last_error());
	}
	constraint->text = arena_strdup(arena, key->value);
	constraint->origin = key->origin;
	constraint->choices = choices;
	constraint->nr_choices = anything ? 0 : pieces.nr;
	return 0;
}
