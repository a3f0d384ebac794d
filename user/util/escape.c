// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <locale.h>
#include <wchar.h>

#include "util/escape.h"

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
		text += MAX(printable, 1);
	}
	*out = '\0';
	return escaped;
}

void put_foreign(FILE *out, const char *text)
{
	char *escaped __free = text_escape(text, SIZE_MAX);

	fputs(escaped, out);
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
	for (size_t len; text < end; text += MAX(len, 1)) {
		len = printable_len(text, end - text);
		if (*text == '\'')
			fputs("'\\''", out);
		else if (len)
			fwrite(text, 1, len, out);
		else if (*text == '\n')
			/* $(...) drops a final newline, so take it from the end of IFS. */
			fputs("'\"${IFS#??}\"'", out);
		else
			fprintf(out, "'\"$(printf '\\%03o')\"'", (u8)*text);
	}
	fputc('\'', out);
}
