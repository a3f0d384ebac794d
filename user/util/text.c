// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "util/error.h"
#include "util/text.h"

#define NEAR_NAME_MAX 128
#define COLUMNS 79
#define NO_BREAK_SPACE "\xc2\xa0"

/* The length of the printable character at @text, or 0. */
static size_t printable_len(const char *text, size_t len)
{
	static locale_t utf8;
	mbstate_t state = {};
	locale_t previous;
	wchar_t wide;

	if (isascii(*text))
		return *text >= ' ' && *text <= '~';

	if (!utf8)
		utf8 = must(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
	previous = uselocale(utf8);
	len = mbrtowc(&wide, text, len, &state);
	/* Characters without width include those that reorder or hide their neighbours. */
	if ((ssize_t)len < 0 || wcwidth(wide) < 1)
		len = 0;
	uselocale(previous);
	return len;
}

char *text_escape(const char *text, size_t len)
{
	const char *end = text + strnlen(text, len);
	char *escaped = must(malloc((end - text) * strlen("\\xNN") + 1));
	char *out = escaped;

	while (text < end) {
		const size_t printable = printable_len(text, end - text);

		if (printable)
			out = mempcpy(out, text, printable);
		else
			out += sprintf(out, "\\x%02x", (u8)*text);
		text += printable ?: 1;
	}
	*out = '\0';
	return escaped;
}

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
	char *end;

	if (!isdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

char *text_read_file(const char *path, size_t limit, size_t *len)
{
	const int fd __close = open(path, O_RDONLY | O_CLOEXEC);
	size_t used = 0, room = 4096;
	char *text = NULL;
	ssize_t got;

	if (fd < 0)
		return fail_null("%s: %m", path);

	/* Pipes and the files of sysfs do not know their size. */
	do {
		if (!text || used == room) {
			room *= 2;
			text = must(realloc(text, room + 1));
		}
		got = read(fd, text + used, room - used);
		used += MAX(got, 0);
	} while (got > 0 && used <= limit);

	if (got) {
		if (got < 0)
			set_error("%s: %m", path);
		else
			set_error("%s: larger than the limit of %zu bytes", path, limit);
		free(text);
		return NULL;
	}
	text[used] = '\0';
	if (len)
		*len = used;
	return text;
}

char *text_read_document(const char *path, size_t limit)
{
	size_t len;
	char *text = text_read_file(path, limit, &len);
	const char *start;

	if (!text)
		return NULL;
	if (strlen(text) != len) {
		free(text);
		return fail_null("%s: has NUL bytes, so it is binary or UTF-16; save it as UTF-8",
				 path);
	}
	start = skip_prefix(text, BYTE_ORDER_MARK);
	if (start)
		memmove(text, start, strlen(start) + 1);
	return text;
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

int text_write_file(const char *path, const char *text)
{
	const int fd __close = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 || write(fd, text, strlen(text)) < 0 ? fail("%s: %m", path) : 0;
}

void put_foreign(FILE *out, const char *text)
{
	char *escaped __free = text_escape(text, SIZE_MAX);

	fputs(escaped, out);
}

void put_wrapped(FILE *out, const char *indent, const char *text)
{
	const size_t room = COLUMNS - strlen(indent);

	for (size_t left = strlen(text), len; left; text += len, left -= len) {
		const char *space =
			left > room ? memrchr(text, ' ', room + 1) ?: strchr(text, ' ') : NULL;

		len = space ? (size_t)(space - text) : left;
		fputs(indent, out);
		fwrite(text, 1, len, out);
		fputc('\n', out);
		len += !!space;
	}
}

void put_shell_word(FILE *out, const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,%";
	const char *end = text + strlen(text);

	if (*text && !text[strspn(text, plain)]) {
		fputs(text, out);
		return;
	}
	fputc('\'', out);
	for (size_t len; text < end; text += len ?: 1) {
		len = printable_len(text, end - text);
		if (*text == '\'')
			fputs("'\\''", out);
		else if (len)
			fwrite(text, 1, len, out);
		else if (*text == '\n')
			/* A substitution would drop it. IFS is a space, a tab and a newline. */
			fputs("'\"${IFS#??}\"'", out);
		else
			fprintf(out, "'\"$(printf '\\%03o')\"'", (u8)*text);
	}
	fputc('\'', out);
}

FILE *text_stream(char **text)
{
	static size_t unused_len;

	return must(open_memstream(text, &unused_len));
}

size_t edit_distance(const char *a, const char *b)
{
	const size_t columns = strnlen(b, NEAR_NAME_MAX), rows = strnlen(a, NEAR_NAME_MAX);
	size_t row[NEAR_NAME_MAX + 1];

	for (size_t j = 0; j <= columns; j++)
		row[j] = j;
	for (size_t i = 0; i < rows; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= columns; j++) {
			const size_t replace =
				diagonal + (tolower((u8)a[i]) != tolower((u8)b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[columns];
}

void near_names_offer(struct near_names *near, const char *name)
{
	size_t distance = edit_distance(near->wanted, name);

	for (size_t i = 0; i < ARRAY_SIZE(near->best) && name; i++) {
		const size_t old_distance = near->distance[i];
		const char *old = near->best[i];

		if (old && !strcasecmp(old, name))
			return;
		if (old && old_distance <= distance)
			continue;
		near->best[i] = name;
		near->distance[i] = distance;
		name = old;
		distance = old_distance;
	}
}
