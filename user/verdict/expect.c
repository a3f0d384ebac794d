// SPDX-License-Identifier: GPL-2.0
#include "util/error.h"
#include "util/path.h"
#include "util/text.h"
#include "verdict/expect.h"
#include "verdict/ktap.h"

#define EXPECT_FILE_MAX (16 << 20)

static const char *const outcome_words[] = {
	[OUTCOME_PASS] = "pass",
	[OUTCOME_FAIL] = "fail",
	[OUTCOME_SKIP] = "skip",
};

static bool has_name(const void *item, const void *name)
{
	return streq(((const struct expectation *)item)->name, name);
}

static struct expectation *find(const struct expectations *known, const char *name)
{
	char *escaped __free = ktap_escape(name);

	return map_find(&known->by_name, hash_text(escaped, 0), has_name, escaped);
}

/* A spec goes by its path while another has the same file name, and that may have changed. */
static struct expectation *find_for_test(const struct expectations *known, const struct test *test)
{
	struct expectation *expectation = find(known, test->name);

	if (!expectation)
		expectation = find(known, test->path);
	return expectation;
}

/* Up to the next '#'. NULL if that is empty. */
static const char *take_column(struct expectations *known, char **line)
{
	const char *text;

	if (!*line)
		return NULL;
	text = text_trim(strsep(line, "#"));
	if (!*text)
		return NULL;
	return arena_strdup(&known->arena, text);
}

static int parse_line(struct expectations *known, char *line)
{
	struct expectation *expectation;
	const char *word;

	text_blank_no_break_spaces(line);
	line = text_trim(line);
	if (!*line || *line == '#')
		return 0;

	word = strsep(&line, " \t");
	expectation = arena_alloc(&known->arena, sizeof(*expectation));
	while (expectation->outcome < ARRAY_SIZE(outcome_words) &&
	       strcasecmp(word, outcome_words[expectation->outcome]) != 0)
		expectation->outcome++;
	expectation->name = take_column(known, &line);
	expectation->reason = take_column(known, &line);
	expectation->signature = take_column(known, &line);
	if (expectation->outcome == ARRAY_SIZE(outcome_words) || !expectation->name)
		return fail("a line must start with pass, fail or skip, and then a spec's name");
	if (find(known, expectation->name))
		return fail("%s is listed twice", expectation->name);
	map_add(&known->by_name, hash_text(expectation->name, 0), expectation);
	vec_push(&known->list, expectation);
	return 0;
}

int expect_load(struct expectations *known, const char *path)
{
	char *text __free = text_read_document(path, EXPECT_FILE_MAX);
	char *rest = text, *line;

	if (!text)
		return -1;
	known->path = path;
	for (size_t number = 1; (line = text_next_line(&rest)); number++)
		if (parse_line(known, line))
			return fail("%s:%zu: %s", path, number, last_error());
	return 0;
}

void expect_free(struct expectations *known)
{
	vec_free(&known->list);
	map_free(&known->by_name);
	arena_free(&known->arena);
}

/* A spec that exists but is not in this run was left out on purpose, and is not gone. */
static bool spec_exists(const char *name, const strvec *folders)
{
	if (strchr(name, '/'))
		return !access(name, F_OK);
	vec_for_each(folder, folders) {
		char *path __free = xasprintf("%s/%s", *folder, name);

		if (!access(path, F_OK))
			return true;
	}
	return false;
}

void expect_add_missing(const struct expectations *known, suite *tests)
{
	strvec folders __cleanup(strvec_free) = {};

	vec_for_each(test, tests) {
		struct expectation *expectation = find_for_test(known, test);
		char *folder __free = path_folder(test->path);

		if (expectation)
			expectation->has_spec = true;
		if (!folders.nr || !streq(*vec_last(&folders), folder))
			vec_push(&folders, xstrdup(folder));
	}
	vec_for_each(expectation, &known->list) {
		struct test missing = { .name = (*expectation)->name };

		if ((*expectation)->has_spec || spec_exists(missing.name, &folders))
			continue;
		result_set(&missing.result, OUTCOME_FAIL, "%s lists this spec, but it is gone",
			   known->path);
		vec_push(tests, missing);
	}
}

/* @known is NULL if anything will do. */
static bool is_as_known(const char *known, const char *actual)
{
	char *escaped __free = NULL;

	if (!known)
		return true;
	escaped = ktap_escape(actual ?: "");
	text_blank_no_break_spaces(escaped);
	return streq(known, text_trim(escaped));
}

static void compare_failure(const struct expectation *known, struct result *result)
{
	if (!is_as_known(known->reason, result->reason)) {
		result_add(result, "the known failure is: %s\n", known->reason);
	} else if (!is_as_known(known->signature, result->signature)) {
		result_add(result, "the known failure has: %s\nthis one has: %s\n",
			   known->signature,
			   result->signature ?: "no calls that could be compared");
	} else {
		result->outcome = OUTCOME_XFAIL;
		return;
	}
	result_set(result, OUTCOME_FAIL, "not the known failure: %s", result->reason);
}

void expect_apply(const struct expectations *known, struct test *test)
{
	const struct expectation *expectation = find_for_test(known, test);
	struct result *result = &test->result;
	/* A spec that is not listed is new, and must pass where it applies. */
	enum outcome expected = OUTCOME_PASS;

	if (expectation)
		expected = expectation->outcome;
	else if (result->is_foreign)
		expected = OUTCOME_SKIP;

	if (result->outcome == OUTCOME_FAIL && expected == OUTCOME_FAIL)
		compare_failure(expectation, result);
	else if (result->outcome != expected &&
		 (result->outcome == OUTCOME_PASS || result->outcome == OUTCOME_SKIP))
		result_set(result, OUTCOME_FAIL, "expected a %s, got a %s: %s",
			   outcome_words[expected], outcome_words[result->outcome], result->reason);
}

static void print_column(FILE *out, const char *separator, const char *text)
{
	char *escaped __free = ktap_escape(text);

	fprintf(out, "%s%s", separator, escaped);
}

void expect_print(FILE *out, const struct test *test)
{
	const struct result *result = &test->result;

	if (result->outcome == OUTCOME_ERROR)
		return;
	fputs(outcome_words[result->outcome], out);
	print_column(out, " ", test->name);
	if (result->outcome == OUTCOME_FAIL) {
		print_column(out, " # ", result->reason);
		if (result->signature)
			print_column(out, " # ", result->signature);
	}
	fputc('\n', out);
}
