// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <regex.h>

#include "events/mapfile.h"
#include "util/error.h"
#include "util/text.h"

#define MAPFILE_MAX (1 << 20)
#define PATTERN_MAX 256
#define MIDR_VERSION_BITS UINT64_C(0xf0000f)
#define DASHES_WITH_STEPPING 3

static size_t count_dashes(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '-';
	return count;
}

const char *cpuid_arch(const char *cpuid)
{
	if (strchr(cpuid, ','))
		return "s390";
	if (strchr(cpuid, '-'))
		return skip_prefix(cpuid, "0x") ? "riscv" : "x86";
	return strlen(cpuid) == strlen("0x00000000410fd0c0") ? "arm64" : "powerpc";
}

/* Counted repetitions, nested, make regcomp() take any amount of memory. */
static bool is_tame(const char *pattern)
{
	const char *repeat = strchr(pattern, '{');

	return strlen(pattern) <= PATTERN_MAX && !strstr(pattern, "){") && !strstr(pattern, "}{") &&
	       !strstr(pattern, "++") && (!repeat || strtoul(repeat + 1, NULL, 10) <= PATTERN_MAX);
}

bool pattern_matches(const char *pattern, const char *text, size_t len)
{
	char *part __free = xstrndup(text, len);
	regmatch_t match;
	regex_t regex;
	bool matches;

	if (!is_tame(pattern) || regcomp(&regex, pattern, REG_EXTENDED))
		return false;
	matches =
		!regexec(&regex, part, 1, &match, 0) && !match.rm_so && (size_t)match.rm_eo == len;
	regfree(&regex);
	return matches;
}

bool cpuid_matches(const char *pattern, const char *cpuid)
{
	const char *arch = cpuid_arch(cpuid);
	u64 row, midr;

	if (streq(arch, "arm64") && text_to_u64(pattern, &row) && text_to_u64(cpuid, &midr))
		return !((row ^ midr) & ~MIDR_VERSION_BITS) && midr >= row;
	if (streq(arch, "x86") && count_dashes(cpuid) == DASHES_WITH_STEPPING &&
	    count_dashes(pattern) != DASHES_WITH_STEPPING)
		return pattern_matches(pattern, cpuid, strrchr(cpuid, '-') - cpuid);
	return pattern_matches(pattern, cpuid, strlen(cpuid));
}

int mapfile_find(const char *arch_folder, const char *cpuid, char **model)
{
	char *path __free = xasprintf("%s/mapfile.csv", arch_folder);
	char *text __free = text_read_file(path, MAPFILE_MAX, NULL), *rest = text;

	*model = NULL;
	if (!text)
		return -1;
	/* The first line is a heading, whatever it looks like. */
	strsep(&rest, "\n");
	while (rest && !*model) {
		char *line = text_trim(strsep(&rest, "\n")), *columns[3];

		if (!*line || *line == '#')
			continue;
		/* From the right, because s390's patterns hold commas. */
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
			columns[i] = strrchr(line, ',');
			if (!columns[i])
				return fail("%s: the row '%s' has fewer than four columns", path,
					    line);
			*columns[i]++ = '\0';
		}
		if (cpuid_matches(line, cpuid))
			*model = xstrdup(columns[1]);
	}
	return 0;
}
