// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "util/alloc.h"

#define HUGE_PAGE_SIZE (2 << 20)
#define VEC_FIRST_ROOM 4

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

/* On small pages, a large capture spends most of its time in page faults and TLB misses. */
static void *prefer_huge_pages(void *memory, size_t size)
{
	if (size > HUGE_PAGE_SIZE) {
		const size_t offset = (uintptr_t)memory % getpagesize();

		madvise((u8 *)memory - offset, size + offset, MADV_HUGEPAGE);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return prefer_huge_pages(must(calloc(MAX(count, 1), size)), count * size);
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

	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	return text;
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
	*room = MAX(*room * 2, VEC_FIRST_ROOM);
	return prefer_huge_pages(must(reallocarray(items, *room, item_size)), *room * item_size);
}

void strvec_free(strvec *strings)
{
	vec_for_each(string, strings)
		free(*string);
	vec_free(strings);
}
