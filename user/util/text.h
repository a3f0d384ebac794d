/* SPDX-License-Identifier: GPL-2.0 */
/* Splitting, parsing and wrapping text. It brings in the other helpers for text too. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/alloc.h"
#include "util/escape.h"
#include "util/spelling.h"
#include "util/textfile.h"

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);
/* Converts to lower case, in place. */
char *text_lower(char *text);
/* Appends the trimmed pieces between @separators, the empty ones too. */
void text_split(strvec *pieces, const char *text, const char *separators);
/* All of @text as decimal or 0x hex. A leading 0 does not mean octal. Leaves no error message. */
bool text_to_u64(const char *text, u64 *value);

/* Cuts the first line off @rest, in place. It may end in LF, CRLF or CR. NULL after the last. */
char *text_next_line(char **rest);
/* Turns no-break spaces, which pasting from a web page leaves, into spaces; but not in quotes. */
void text_blank_no_break_spaces(char *line);

/* Writes words, indented, with a new line wherever they would pass 80 columns. */
void put_wrapped(FILE *out, const char *indent, const char *text);
/* A stream whose contents are in @text once it is closed. */
FILE *text_stream(char **text);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif /* UTIL_TEXT_H */
