// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "events/mapfile.h"
#include "util/error.h"
#include "util/text.h"

#define MAPFILE_MAX (1 << 20)
/* The variant and the revision. */
#define MIDR_VERSION_BITS UINT64_C(0xf0000f)
#define DASHES_WITH_STEPPING 3
#define NR_X86_MODELS 256
#define NR_X86_STEPPINGS 16
#define LAST_X86_FAMILY 31
/* A word this few edits away from a vendor's name is taken for a misspelling of it. */
#define VENDOR_MAX_EDITS 3

static const struct x86_vendor {
	const char *name;
	const char *nickname;
	unsigned int usual_family; /* searched first */
} x86_vendors[] = {
	{ "GenuineIntel", "Intel", 6 },
	{ "AuthenticAMD", "AMD", 23 },
};

/* Whether an x86 id, or a pattern for one, is VENDOR-FAMILY-MODEL-STEPPING. */
static bool has_stepping(const char *text)
{
	size_t nr_dashes = 0;

	for (; *text; text = pattern_skip_atom(text))
		nr_dashes += *text == '-';
	return nr_dashes == DASHES_WITH_STEPPING;
}

const char *cpuid_arch(const char *cpuid)
{
	if (strchr(cpuid, ','))
		return "s390";
	if (strchr(cpuid, '-') && skip_prefix(cpuid, "0x"))
		return "riscv";
	if (strchr(cpuid, '-'))
		return "x86";
	if (strlen(cpuid) == strlen("0x00000000410fd0c0"))
		return "arm64";
	return "powerpc";
}

bool cpuid_matches(const char *pattern, const char *cpuid)
{
	const char *arch = cpuid_arch(cpuid);
	u64 row, midr;

	if (streq(arch, "arm64") && text_to_u64(pattern, &row) && text_to_u64(cpuid, &midr))
		return !((row ^ midr) & ~MIDR_VERSION_BITS) && midr >= row;
	if (streq(arch, "x86") && has_stepping(cpuid) && !has_stepping(pattern))
		return pattern_matches(pattern, cpuid, strrchr(cpuid, '-') - cpuid);
	return pattern_matches(pattern, cpuid, strlen(cpuid));
}

static const struct x86_vendor *vendor_meant_by(const char *pattern)
{
	char *word __free = NULL;
	size_t len = 0;

	pattern += strspn(pattern, "^(");
	while (isalpha((u8)pattern[len]))
		len++;
	word = xstrndup(pattern, len);
	for (size_t i = 0; i < ARRAY_SIZE(x86_vendors); i++)
		if (edit_distance(word, x86_vendors[i].name) <= VENDOR_MAX_EDITS ||
		    !strcasecmp(word, x86_vendors[i].nickname))
			return &x86_vendors[i];
	return NULL;
}

static bool matches_a_model(const regex_t *regex, const char *vendor, unsigned int family,
			    bool with_stepping)
{
	const unsigned int nr_steppings = with_stepping ? NR_X86_STEPPINGS : 1;

	for (unsigned int i = 0; i < NR_X86_MODELS * nr_steppings; i++) {
		char *id __free = xasprintf("%s-%u-%X-%X", vendor, family, i / nr_steppings,
					    i % nr_steppings);

		if (!with_stepping)
			*strrchr(id, '-') = '\0';
		if (regex_matches_whole(regex, id, strlen(id)))
			return true;
	}
	return false;
}

static bool has_list_separator(const char *pattern)
{
	bool in_braces = false;

	for (; *pattern; pattern = pattern_skip_atom(pattern)) {
		if (*pattern == '{' || *pattern == '}')
			in_braces = *pattern == '{';
		else if (!in_braces && strchr(",;\"'!", *pattern))
			return true;
	}
	return false;
}

int cpuid_pattern_check(const char *pattern)
{
	const struct x86_vendor *vendor = vendor_meant_by(pattern);
	bool matches = false;
	regex_t regex;

	if (has_list_separator(pattern))
		return fail("patterns have only spaces between them, and cannot be negated");
	if (pattern_compile(&regex, pattern))
		return -1;
	for (unsigned int i = 0; vendor && !matches && i <= LAST_X86_FAMILY; i++)
		matches = matches_a_model(&regex, vendor->name,
					  (vendor->usual_family + i) % (LAST_X86_FAMILY + 1),
					  has_stepping(pattern));
	regfree(&regex);
	if (!vendor || matches)
		return 0;
	return fail("no CPU can match it; it must match all of an id such as %s-%u-5E, "
		    "whose family is decimal and whose model is upper-case hex",
		    vendor->name, vendor->usual_family);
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
