// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>

#include "util/text.h"

#define COLUMNS 79
#define NO_BREAK_SPACE "\xc2\xa0"

char *text_trim(char *text)
{
	size_t len;

	while (isspace((u8)*text))
		text++;
	for (len = strlen(text); len && isspace((u8)text[len - 1]); len--)
		text[len - 1] = '\0';
	return text;
}

char *text_lower(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((u8)*at);
	return text;
}

void text_split(strvec *pieces, const char *text, const char *separators)
{
	char *copy __free = xstrdup(text);

	for (char *rest = copy; rest;)
		vec_push(pieces, xstrdup(text_trim(strsep(&rest, separators))));
}

bool text_to_u64(const char *text, u64 *value)
{
	const bool is_hex = !strncasecmp(text, "0x", strlen("0x"));
	char *end;

	if (!isdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, is_hex ? 16 : 10);
	return !errno && !*end;
}

char *text_next_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	if (!*line)
		return NULL;
	*rest = end;
	if (**rest == '\r')
		++*rest;
	if (**rest == '\n')
		++*rest;
	*end = '\0';
	return line;
}

void text_blank_no_break_spaces(char *line)
{
	char open_quote = '\0';

	for (; *line; line++) {
		if (open_quote) {
			if (*line == open_quote)
				open_quote = '\0';
		} else if (*line == '"' || *line == '\'') {
			open_quote = *line;
		} else if (skip_prefix(line, NO_BREAK_SPACE)) {
			memset(line, ' ', strlen(NO_BREAK_SPACE));
		}
	}
}

/* Up to the last space that fits in @room, or else up to the first. */
static size_t first_line_len(const char *text, size_t len, size_t room)
{
	const char *space;

	if (len <= room)
		return len;
	space = memrchr(text, ' ', room + 1);
	if (!space)
		space = strchrnul(text, ' ');
	return space - text;
}

void put_wrapped(FILE *out, const char *indent, const char *text)
{
	const size_t room = COLUMNS - strlen(indent);
	const char *end = text + strlen(text);

	while (text < end) {
		const size_t len = first_line_len(text, end - text, room);

		fputs(indent, out);
		fwrite(text, 1, len, out);
		fputc('\n', out);
		text += len;
		if (*text == ' ')
			text++;
	}
}

FILE *text_stream(char **text)
{
	static size_t unused_len;

	return must(open_memstream(text, &unused_len));
}
