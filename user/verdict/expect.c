// SPDX-License-Identifier: GPL-2.0
#include "util/error.h"
#include "util/text.h"
#include "verdict/expect.h"
#include "verdict/ktap.h"

#define EXPECT_FILE_MAX (16 << 20)

static const char *const words[] = {
	[OUTCOME_PASS] = "pass",
	[OUTCOME_FAIL] = "fail",
	[OUTCOME_SKIP] = "skip",
};

static struct expectation *find(expectations *known, const char *name)
{
	vec_for_each(expectation, known)
		if (streq(expectation->name, name))
			return expectation;
	return NULL;
}

static int parse_line(expectations *known, char *line)
{
	char *head = text_trim(strsep(&line, "#"));
	const char *word = strsep(&head, " \t");
	struct expectation expectation = {};

	if (!*word)
		return 0;
	while (expectation.outcome < ARRAY_SIZE(words) &&
	       strcasecmp(word, words[expectation.outcome]) != 0)
		expectation.outcome++;
	if (expectation.outcome == ARRAY_SIZE(words) || !head)
		return fail("a line is pass, fail or skip, then a spec's name");
	if (find(known, text_trim(head)))
		return fail("%s is listed twice", text_trim(head));
	expectation.name = xstrdup(text_trim(head));
	expectation.reason = line && *text_trim(line) ? xstrdup(text_trim(line)) : NULL;
	vec_push(known, expectation);
	return 0;
}

int expect_load(expectations *known, const char *path)
{
	char *text __free = text_read_file(path, EXPECT_FILE_MAX, NULL), *rest;

	if (!text)
		return -1;
	rest = (char *)skip_prefix(text, BYTE_ORDER_MARK) ?: text;
	for (size_t line = 1; rest; line++)
		if (parse_line(known, strsep(&rest, "\n")))
			return fail("%s:%zu: %s", path, line, last_error());
	return 0;
}

void expect_free(expectations *known)
{
	vec_for_each(expectation, known) {
		free(expectation->name);
		free(expectation->reason);
	}
	vec_free(known);
}

void expect_apply(expectations *known, struct test *test)
{
	char *name __free = ktap_escape(test->name),
		   *reason __free = ktap_escape(test->result.reason);
	struct expectation *expectation = find(known, name);
	struct result *result = &test->result;
	/* A spec that is not listed is new, and is expected to pass where it applies. */
	const enum outcome expected = expectation	 ? expectation->outcome :
				      result->is_foreign ? OUTCOME_SKIP :
							   OUTCOME_PASS;

	if (result->outcome == OUTCOME_ERROR ||
	    (result->outcome == OUTCOME_FAIL && expected != OUTCOME_FAIL))
		return;
	if (result->outcome != expected)
		result_set(result, OUTCOME_FAIL, "expected a %s, got a %s: %s", words[expected],
			   words[result->outcome], result->reason);
	else if (expected == OUTCOME_FAIL && expectation->reason &&
		 !streq(expectation->reason, text_trim(reason)))
		result_set(result, OUTCOME_FAIL, "not the known failure: %s", result->reason);
	else if (expected == OUTCOME_FAIL)
		result->outcome = OUTCOME_XFAIL;
}

void expect_print(FILE *out, const struct test *test)
{
	char *name __free = ktap_escape(test->name),
		   *reason __free = ktap_escape(test->result.reason);

	if (test->result.outcome == OUTCOME_FAIL)
		fprintf(out, "fail %s # %s\n", name, reason);
	else if (test->result.outcome != OUTCOME_ERROR)
		fprintf(out, "%s %s\n", words[test->result.outcome], name);
}
