// SPDX-License-Identifier: GPL-2.0
/*
 * inih splits keys from values, and tells comments and continuation lines apart. Its limits are
 * fixed when it is built, so next_line() keeps from it the two things that it would lose:
 *
 * - Section headers. It never reports a section without keys, and cuts names at 49 bytes.
 * - The tail of a line, from the first ';' or from the end of its 200-byte buffer. It would take
 *   the second half of a shell command for a comment. take_key() adds the tail to inih's value.
 */
#include <ctype.h>
#include <ini.h>

#include "spec/ini.h"
#include "util/error.h"
#include "util/map.h"
#include "util/text.h"

#define NO_KEY SIZE_MAX

struct reader {
	struct ini_file *file;
	struct arena *arena;
	struct map section_names;
	struct origin origin;
	char *rest; /* of the file */
	const char *tail; /* of the current line: what inih was not given */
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

/* Other dialects of INI put a whole value in quotes. */
static char *strip_quotes(char *value)
{
	char *end;

	if (*value != '"' && *value != '\'')
		return value;
	end = strchr(value + 1, *value);
	if (!end || end[1])
		return value;
	*end = '\0';
	return text_trim(value + 1);
}

static bool names_equal(const void *item, const void *key)
{
	return streq(item, key);
}

static int add_section(struct reader *reader, char *header)
{
	struct ini_section section = { .origin = reader->origin };
	char *end = strchr(header, ']'), *base = header + 1;
	char *whole __free = NULL;
	u64 hash;

	if (!end || *cut_comment(end + 1))
		return fail_at(reader->origin,
			       "a header must be [NAME] or [NAME:BASE], alone on its line");
	if (reader->file->sections.nr > SPEC_MAX_SECTIONS)
		return fail_at(reader->origin, "more than the limit of %d sections",
			       SPEC_MAX_SECTIONS);
	*end = '\0';
	section.name = arena_strdup(reader->arena, text_trim(strsep(&base, ":")));
	if (base) {
		section.base = arena_strdup(reader->arena, text_trim(base));
		/* perf's own specs have [event:one-base] beside [event:another]. */
		whole = xasprintf("%s:%s", section.name, section.base);
	} else {
		whole = xstrdup(section.name);
	}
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

/* An ini_reader. */
static char *next_line(char *buffer, int size, void *context)
{
	struct reader *reader = context;
	char *line = text_next_line(&reader->rest);
	size_t len;

	if (!line || reader->failed)
		return NULL;
	reader->origin.line++;
	text_blank_no_break_spaces(line);
	reader->indent = strspn(line, " \t");
	line = text_trim(line);
	if (*line == '[' && !continues_key(reader)) {
		reader->failed = add_section(reader, line);
		*line = '\0';
	}

	len = MIN(strcspn(line, ";"), size - sizeof(" \n"));
	while (len && isspace((u8)line[len - 1]))
		len--;
	reader->tail = line + len;
	/* inih continues a key on any indented line; Python only on one that is indented further. */
	snprintf(buffer, size, "%s%.*s\n", continues_key(reader) ? " " : "", (int)len, line);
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

/* Whether a continuation line looks like a header or a key. A shell's "[ -e x ]" and "NAME=value" are neither. */
static bool looks_like_new_item(const char *line)
{
	const size_t word = strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_");

	if (*line == '[')
		return isalpha((u8)line[1]);
	return word && line[word + strspn(line + word, " \t")] == '=';
}

static int continue_key(struct reader *reader, char *line)
{
	struct ini_key *key = vec_last(&vec_last(&reader->file->sections)->keys);

	if (looks_like_new_item(line))
		return fail_at(reader->origin, "indented, so it would continue %s; unindent it",
			       key->name);
	if (strlen(key->verbatim) + strlen(line) >= SPEC_MAX_VALUE ||
	    reader->origin.line - key->origin.line >= SPEC_MAX_VALUE_LINES)
		return fail_at(key->origin, "longer than the limit of %d bytes or %d lines",
			       SPEC_MAX_VALUE, SPEC_MAX_VALUE_LINES);
	append_line(&key->verbatim, line);
	append_line(&key->value, cut_comment(line));
	return 0;
}

static int add_key(struct reader *reader, const char *name, char *value)
{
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
	vec_last(&section->keys)->value = xstrdup(strip_quotes(cut_comment(value)));
	reader->key_indent = reader->indent;
	return 0;
}

/* An ini_handler, which returns 0 for an error. */
static int take_key(void *context, const char *section __maybe_unused, const char *name,
		    const char *value)
{
	struct reader *reader = context;
	char *whole __free = xasprintf("%s%s", value, reader->tail);

	if (!*name)
		return 0;
	if (continues_key(reader))
		reader->failed = continue_key(reader, text_trim(whole));
	else
		reader->failed = add_key(reader, name, text_trim(whole));
	return !reader->failed;
}

int ini_read(struct ini_file *file, const char *path, struct arena *arena)
{
	char *text __free = text_read_document(path, SPEC_MAX_BYTES);
	struct reader reader = { .file = file, .arena = arena, .rest = text, .key_indent = NO_KEY };
	u32 bad_line;

	if (!text)
		return -1;
	reader.origin.file = arena_strdup(arena, path);
	bad_line = ini_parse_stream(next_line, &reader, take_key, &reader);
	map_free(&reader.section_names);

	/* inih reads on after a syntax error. Report whichever error came first. */
	if (reader.failed && (!bad_line || bad_line == reader.origin.line))
		return -1;
	if (bad_line)
		return fail("%s:%u: not a [section], a 'key = value' or a # comment", path,
			    bad_line);
	return 0;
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

	if (index < 0)
		return -1;
	*value = index % 2;
	return 0;
}
