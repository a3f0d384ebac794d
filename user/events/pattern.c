// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "events/pattern.h"
#include "util/alloc.h"
#include "util/error.h"

#define REGERROR_MAX 128

const char *pattern_skip_atom(const char *at)
{
	if (*at == '\\' && at[1])
		return at + 2;
	if (*at++ != '[')
		return at;
	if (*at == '^')
		at++;
	if (*at == ']')
		at++;
	for (; *at && *at != ']'; at++) {
		/* A class such as [:xdigit:] has a closing bracket of its own. */
		if (*at == '[' && at[1] && strchr(":.=", at[1])) {
			const char *end = strstr(at + 2, (const char[]){ at[1], ']', '\0' });

			if (end)
				at = end + 1;
		}
	}
	if (*at)
		at++;
	return at;
}

/* How many copies of its operand regcomp() makes for the operator at @at, which is skipped. */
static size_t take_repetition(const char **at)
{
	const char symbol = *(*at)++;
	unsigned long low, high = 0;
	char *end;

	if (symbol == '+')
		return 2;
	if (symbol != '{')
		return 1;
	low = strtoul(*at, &end, 10);
	if (*end == ',')
		high = strtoul(end + 1, &end, 10);
	if (*end)
		end++;
	*at = end;
	return MIN(MAX(low, high), PATTERN_MAX + 1) + !high;
}

struct cost {
	size_t size; /* with the repetitions written out */
	bool is_simple; /* it has no repetition */
};

/* Measures up to the closing parenthesis, or up to the end if @depth is 0. */
static int measure(const char **at, unsigned int depth, struct cost *total)
{
	*total = (struct cost){ .is_simple = true };
	while (**at && !(depth && **at == ')')) {
		struct cost item = { .size = 1, .is_simple = true };

		if (**at == '^' || **at == '$')
			return fail("^ and $ may stand only at its ends");
		if (**at == '\\' && (isalnum((u8)(*at)[1]) || strchr("<>`'", (*at)[1])))
			return fail("a backslash may only quote an operator");
		if (**at == '(') {
			++*at;
			if (measure(at, depth + 1, &item))
				return -1;
			item.size++;
		}
		if (**at)
			*at = pattern_skip_atom(*at);

		while (**at && strchr("*+?{", **at)) {
			if (!item.is_simple && **at != '?')
				return fail("it repeats a repetition");
			item.size *= take_repetition(at);
			item.is_simple = false;
		}
		total->size += item.size;
		total->is_simple &= item.is_simple;
		if (total->size > PATTERN_MAX)
			return fail("with its repetitions written out, it passes the limit of "
				    "%d characters",
				    PATTERN_MAX);
	}
	return 0;
}

/*
 * Copies @pattern without the anchors at the ends of its alternatives. They are redundant, as only
 * whole matches count, and each makes regcomp() copy much of what follows it.
 */
static void drop_anchors(char *copy, const char *pattern)
{
	bool is_at_start = true;
	int depth = 0;

	for (const char *at = pattern, *next; *at; at = next) {
		const bool is_at_end = !depth && (!at[1] || at[1] == '|');

		next = pattern_skip_atom(at);
		if (!(*at == '^' && is_at_start) && !(*at == '$' && is_at_end))
			copy = mempcpy(copy, at, next - at);
		depth += (*at == '(') - (*at == ')');
		is_at_start = !depth && *at == '|';
	}
	*copy = '\0';
}

int pattern_compile(regex_t *regex, const char *pattern)
{
	char unanchored[PATTERN_MAX + 1];
	const char *at = unanchored;
	char why[REGERROR_MAX];
	struct cost cost;
	int error;

	if (strlen(pattern) > PATTERN_MAX)
		return fail("it is longer than the limit of %d characters", PATTERN_MAX);
	drop_anchors(unanchored, pattern);
	if (measure(&at, 0, &cost))
		return -1;
	error = regcomp(regex, unanchored, REG_EXTENDED);
	if (!error)
		return 0;
	regerror(error, regex, why, sizeof(why));
	return fail("%s", why);
}

bool regex_matches_whole(const regex_t *regex, const char *text, size_t len)
{
	char *part __free = xstrndup(text, len);
	regmatch_t match;

	return !regexec(regex, part, 1, &match, 0) && !match.rm_so && (size_t)match.rm_eo == len;
}

bool pattern_matches(const char *pattern, const char *text, size_t len)
{
	regex_t regex;
	bool matches;

	if (pattern_compile(&regex, pattern))
		return false;
	matches = regex_matches_whole(&regex, text, len);
	regfree(&regex);
	return matches;
}
