// SPDX-License-Identifier: GPL-2.0
/*
 * inih tells keys, comments and continuation lines apart. But it cuts long lines and names, ends a
 * value at " ;", and is silent about a section without keys. So it is fed one line at a time, and
 * headers and values are taken from our own copy of that line.
 */
#include <ctype.h>
#include <ini.h>

#include "spec/ini.h"
#include "util/error.h"
#include "util/map.h"
#include "util/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define NO_KEY SIZE_MAX

struct reader {
	struct ini_file *file;
	struct arena *arena;
	struct map section_names;
	struct origin origin;
	char *rest;
	char *line; /* less its indentation */
	size_t indent;
	size_t key_indent; /* a line that is indented further continues that key */
	bool failed;
};

static char *cut_comment(char *text)
{
	for (char *at = text; *at; at++)
		if ((*at == '#' || *at == ';') && (at == text || isspace((u8)at[-1]))) {
			*at = '\0';
			break;
		}
	return text_trim(text);
}

/* Text that was pasted from a web page has them. In a shell's quotes, one may be meant. */
static void blank_no_break_spaces(char *line)
{
	for (char quote = '\0'; *line; line++) {
		if (quote ? *line == quote : *line == '"' || *line == '\'')
			quote = (char)(quote ? '\0' : *line);
		else if (!quote && skip_prefix(line, NO_BREAK_SPACE))
			memset(line, ' ', strlen(NO_BREAK_SPACE));
	}
}

/* Other dialects of INI put a whole value in quotes. */
static char *unwrap(char *value)
{
	char *end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

	if (!end || end[1])
		return value;
	*end = '\0';
	return text_trim(value + 1);
}

static bool names_equal(const void *item, const void *key)
{
	return streq(item, key);
}

static int add_section(struct reader *reader)
{
	struct ini_section section = { .origin = reader->origin };
	char *end = strchr(reader->line, ']'), *base = reader->line + 1;
	char *whole __free = NULL;
	u64 hash;

	if (!end || *cut_comment(end + 1))
		return fail_at(reader->origin,
			       "a section's header is [NAME] or [NAME:BASE], alone");
	if (reader->file->sections.nr > SPEC_MAX_SECTIONS)
		return fail_at(reader->origin, "more than the limit of %d sections",
			       SPEC_MAX_SECTIONS);
	*end = '\0';
	section.name = arena_strdup(reader->arena, text_trim(strsep(&base, ":")));
	section.base = base ? arena_strdup(reader->arena, text_trim(base)) : NULL;

	/* perf's own specs have [event:one-base] beside [event:another]. */
	whole = xasprintf("%s%s%s", section.name, base ? ":" : "", section.base ?: "");
	hash = hash_text(whole, 0);
	if (map_find(&reader->section_names, hash, names_equal, whole))
		return fail_at(reader->origin, "a second section [%s]; rename it", whole);
	map_add(&reader->section_names, hash, arena_strdup(reader->arena, whole));
	vec_push(&reader->file->sections, section);
	reader->key_indent = NO_KEY;
	return 0;
}

static bool continues_key(const struct reader *reader)
{
	return reader->key_indent != NO_KEY && reader->indent > reader->key_indent;
}

static char *next_line(char *buffer, int size, void *context)
{
	struct reader *reader = context;
	char *line = reader->rest, *end;

	if (!*line || reader->failed)
		return NULL;
	end = line + strcspn(line, "\r\n");
	reader->rest = skip_prefix(end, "\r\n") ? end + 2 : end + !!*end;
	*end = '\0';
	reader->origin.line++;
	blank_no_break_spaces(line);
	reader->indent = strspn(line, " \t");
	reader->line = text_trim(line);

	snprintf(buffer, size - 1, "%s%s", continues_key(reader) ? " " : "", reader->line);
	if (*reader->line == '[' && !continues_key(reader)) {
		reader->failed = add_section(reader);
		snprintf(buffer, size, "[section]");
	}
	return buffer;
}

static void append_line(char **value, const char *line)
{
	char *old __free = *value;
	size_t len = strlen(old);

	if (len && old[len - 1] == '\\')
		len--;
	while (len && isspace((u8)old[len - 1]))
		len--;
	*value = xasprintf("%.*s%s%s", (int)len, old, len && *line ? " " : "", line);
}

/* Like a header or a key. A shell's "[ -e x ]" and "NAME=value" are neither. */
static bool looks_unindented(const char *line)
{
	const size_t word = strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_");

	if (*line == '[')
		return isalpha((u8)line[1]);
	return word && line[word + strspn(line + word, " \t")] == '=';
}

static int continue_key(struct reader *reader, struct ini_key *key)
{
	if (looks_unindented(reader->line))
		return fail_at(reader->origin, "indented, so it would continue %s; unindent it",
			       key->name);
	if (strlen(key->verbatim) + strlen(reader->line) >= SPEC_MAX_VALUE ||
	    reader->origin.line - key->origin.line >= SPEC_MAX_VALUE_LINES)
		return fail_at(key->origin, "longer than the limit of %d bytes or %d lines",
			       SPEC_MAX_VALUE, SPEC_MAX_VALUE_LINES);
	append_line(&key->verbatim, reader->line);
	append_line(&key->value, cut_comment(reader->line));
	return 0;
}

static int add_key(struct reader *reader, const char *name)
{
	char *value = text_trim(strpbrk(reader->line, "=:") + 1);
	const char *folded = text_lower(arena_strdup(reader->arena, name));
	struct ini_section *section;

	if (!reader->file->sections.nr)
		return fail_at(reader->origin, "'%s' comes before any [section]", name);
	section = vec_last(&reader->file->sections);
	if (section->keys.nr == SPEC_MAX_KEYS)
		return fail_at(reader->origin, "more than the limit of %d keys", SPEC_MAX_KEYS);
	if (strlen(value) > SPEC_MAX_VALUE)
		return fail_at(reader->origin, "longer than the limit of %d bytes", SPEC_MAX_VALUE);
	vec_for_each(key, &section->keys)
		if (streq(key->name, folded))
			return fail_at(reader->origin, "%s is already set on line %u", folded,
				       key->origin.line);

	vec_push(&section->keys, (struct ini_key){ .name = folded,
						   .verbatim = xstrdup(value),
						   .origin = reader->origin });
	vec_last(&section->keys)->value = xstrdup(unwrap(cut_comment(value)));
	reader->key_indent = reader->indent;
	return 0;
}

static int take_key(void *context, const char *section __maybe_unused, const char *name,
		    const char *value __maybe_unused)
{
	struct reader *reader = context;

	if (continues_key(reader))
		reader->failed =
			continue_key(reader, vec_last(&vec_last(&reader->file->sections)->keys));
	else if (*name)
		reader->failed = add_key(reader, name);
	return *name && !reader->failed;
}

int ini_read(struct ini_file *file, const char *path, struct arena *arena)
{
	struct reader reader = { .file = file, .arena = arena, .key_indent = NO_KEY };
	size_t len;
	char *text __free = text_read_file(path, SPEC_MAX_BYTES, &len);
	int bad_line;

	if (!text)
		return -1;
	if (strlen(text) != len)
		return fail(
			"%s: has NUL bytes, so it is not a spec, or is UTF-16; save it as UTF-8",
			path);
	reader.origin.file = arena_strdup(arena, path);
	reader.rest = (char *)skip_prefix(text, BYTE_ORDER_MARK) ?: text;
	bad_line = ini_parse_stream(next_line, &reader, take_key, &reader);
	map_free(&reader.section_names);

	if (bad_line && (u32)bad_line < reader.origin.line + !reader.failed)
		return fail("%s:%d: not a [section], a 'key = value' or a # comment", path,
			    bad_line);
	return reader.failed ? -1 : 0;
}

void ini_free(struct ini_file *file)
{
	vec_for_each(section, &file->sections) {
		vec_for_each(key, &section->keys) {
			free(key->value);
			free(key->verbatim);
		}
		vec_free(&section->keys);
	}
	vec_free(&file->sections);
}

int ini_word(const struct ini_key *key, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (!strcasecmp(key->value, words[i]))
			return i;
	return fail_at(key->origin, "%s is %s or %s, not '%s'", key->name, words[0], words[1],
		       key->value);
}

int ini_bool(const struct ini_key *key, bool *value)
{
	static const char *const words[] = { "0", "1", "false", "true", "no", "yes", NULL };
	const int index = ini_word(key, words);

	*value = index % 2;
	return index < 0 ? -1 : 0;
}
