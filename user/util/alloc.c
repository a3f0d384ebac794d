// SPDX-License-Identifier: GPL-2.0
#include "util/alloc.h"

void out_of_memory(void)
{
	fputs("perfattr: out of memory\n", stderr);
	exit(STATUS_ERROR);
}

void *must(void *allocation)
{
	if (!allocation)
		out_of_memory();
	return allocation;
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size));
}

char *xstrdup(const char *text)
{
	return must(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return must(strndup(text, len));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *vec_grow(void *items, size_t *room, size_t item_size)
{
	*room = *room ? *room * 2 : 4;
	return must(reallocarray(items, *room, item_size));
}

void strvec_free(strvec *strings)
{
	vec_for_each(string, strings)
		free(*string);
	vec_free(strings);
}
