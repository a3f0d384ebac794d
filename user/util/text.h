/* SPDX-License-Identifier: GPL-2.0 */
/* Reading, splitting and escaping text. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/alloc.h"

/* Some editors start a UTF-8 file with it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * Up to @len bytes of foreign text as one line of printable UTF-8, with any other byte as \xNN.
 * The result is safe on a terminal, and valid in JSON, XML and KTAP.
 */
char *text_escape(const char *text, size_t len);

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);
/* In place. */
char *text_lower(char *text);
/* Appends the trimmed pieces between @separators, the empty ones too. */
void text_split(strvec *pieces, const char *text, const char *separators);
/* All of @text as decimal or 0x hex. A leading 0 does not mean octal. Leaves no error message. */
bool text_to_u64(const char *text, u64 *value);

/* The file's contents with a NUL added; one over @limit bytes is refused. @len may be NULL. */
char *text_read_file(const char *path, size_t limit, size_t *len);
/* The same for a file that a person may have edited. Drops a byte order mark, and refuses NULs. */
char *text_read_document(const char *path, size_t limit);
/* Cuts the first line off @rest, in place. It may end in LF, CRLF or CR. NULL after the last. */
char *text_next_line(char **rest);
/* Turns no-break spaces, which pasting from a web page leaves, into spaces; but not in quotes. */
void text_blank_no_break_spaces(char *line);

/* Into a file that exists, with one write. */
int text_write_file(const char *path, const char *text);
/* Writes foreign text as text_escape() gives it. */
void put_foreign(FILE *out, const char *text);
/* Writes words, indented, with a new line wherever they would pass 80 columns. */
void put_wrapped(FILE *out, const char *indent, const char *text);
/* Writes foreign text as one word of a shell command, on one printable line. */
void put_shell_word(FILE *out, const char *text);
/* A stream whose contents are in @text once it is closed. */
FILE *text_stream(char **text);

/* Levenshtein's, without regard to case. */
size_t edit_distance(const char *a, const char *b);

/* Finds the names that a misspelt one may stand for: set @wanted, then offer every valid name. */
struct near_names {
	const char *wanted;
	const char *best[3]; /* nearest first, then NULL */
	size_t distance[3];
};

void near_names_offer(struct near_names *near, const char *name);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif /* UTIL_TEXT_H */
