// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/map.h"
#include "verdict/suite.h"

/* A file named test-*, unless it is a backup that an editor or patch(1) has left. */
static int is_spec(const struct dirent *entry)
{
	const char *name = entry->d_name, *dot = strrchr(name, '.') ?: "";

	return skip_prefix(name, "test-") && entry->d_type != DT_DIR &&
	       name[strlen(name) - 1] != '~' && !streq(dot, ".orig") && !streq(dot, ".rej");
}

static int add_folder(suite *tests, const char *folder)
{
	struct dirent **entries __free = NULL;
	const int nr = scandir(folder, &entries, is_spec, alphasort);
	const bool has_slash = folder[strlen(folder) - 1] == '/';

	if (nr < 0)
		return fail("%s: %m", folder);
	for (int i = 0; i < nr; i++) {
		vec_push(tests,
			 (struct test){ .path = xasprintf("%s%s%s", folder, has_slash ? "" : "/",
							  entries[i]->d_name) });
		free(entries[i]);
	}
	if (!nr)
		return fail("%s: no specs here; in a folder, they are the files named test-*",
			    folder);
	return 0;
}

static bool has_file_name(const void *test, const void *name)
{
	return streq(basename(((const struct test *)test)->path), name);
}

static struct test *find_by_file_name(const struct map *tests, const char *name)
{
	return map_find(tests, hash_text(name, 0), has_file_name, name);
}

static char *make_capture_name(const struct map *by_file_name, const struct test *test,
			       size_t number)
{
	char *name = xstrdup(basename(test->path));

	if (!test->shares_file_name)
		return name;
	while (find_by_file_name(by_file_name, name)) {
		char *taken __free = name;

		name = xasprintf("%s.%zu", taken, number);
	}
	return name;
}

static void name_tests(suite *tests)
{
	struct map by_file_name __cleanup(map_free) = {};

	vec_for_each(test, tests) {
		const char *name = basename(test->path);
		struct test *first = find_by_file_name(&by_file_name, name);

		if (first)
			first->shares_file_name = test->shares_file_name = true;
		else
			map_add(&by_file_name, hash_text(name, 0), test);
	}
	vec_for_each(test, tests) {
		test->name = test->shares_file_name ? test->path : basename(test->path);
		test->capture_name = make_capture_name(&by_file_name, test, test - tests->at + 1);
	}
}

int suite_collect(suite *tests, char *const *operands)
{
	for (; *operands; operands++) {
		struct stat file;

		if (stat(*operands, &file) || !S_ISDIR(file.st_mode))
			vec_push(tests, (struct test){ .path = xstrdup(*operands) });
		else if (add_folder(tests, *operands))
			return -1;
	}
	name_tests(tests);
	return 0;
}

void suite_free(suite *tests)
{
	vec_for_each(test, tests) {
		free(test->path);
		free(test->capture_name);
		result_free(&test->result);
	}
	vec_free(tests);
}

void suite_count(const suite *tests, size_t counts[NR_OUTCOMES])
{
	memset(counts, 0, NR_OUTCOMES * sizeof(*counts));
	vec_for_each(test, tests)
		counts[test->result.outcome]++;
}

enum status suite_status(const suite *tests)
{
	size_t counts[NR_OUTCOMES];

	suite_count(tests, counts);
	if (counts[OUTCOME_ERROR])
		return STATUS_ERROR;
	if (counts[OUTCOME_FAIL])
		return STATUS_FAIL;
	if (counts[OUTCOME_PASS] || counts[OUTCOME_XFAIL])
		return STATUS_PASS;
	return STATUS_SKIP;
}
