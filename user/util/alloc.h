/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program when it fails, scoped clean-up, and growing arrays. */
#ifndef UTIL_ALLOC_H
#define UTIL_ALLOC_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base.h"

_Noreturn void out_of_memory(void);
void *must(void *allocation) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t len) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list args) __printf(1, 0) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __printf(1, 2) __attribute__((returns_nonnull));

static inline void free_at(void *pointer)
{
	free(*(void **)pointer);
}

static inline void fclose_at(FILE **file)
{
	if (*file)
		fclose(*file);
}

static inline void close_at(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define __free __cleanup(free_at)
#define __fclose __cleanup(fclose_at)
#define __close __cleanup(close_at)

/* A growing array; all zeros is an empty one. Growing moves its items. */
#define VEC(type)            \
	struct {             \
		type *at;    \
		size_t nr;   \
		size_t room; \
	}

void *vec_grow(void *items, size_t *room, size_t item_size) __attribute__((returns_nonnull));

#define vec_push(vec, ...)                                                                 \
	do {                                                                               \
		if ((vec)->nr == (vec)->room)                                              \
			(vec)->at = vec_grow((vec)->at, &(vec)->room, sizeof(*(vec)->at)); \
		(vec)->at[(vec)->nr] = (__VA_ARGS__);                                      \
		(vec)->nr++;                                                               \
	} while (0)
#define vec_last(vec) (&(vec)->at[(vec)->nr - 1])
#define vec_for_each(item, vec) \
	for (typeof(*(vec)->at) *item = (vec)->at; item && item < (vec)->at + (vec)->nr; item++)
#define vec_sort(vec, compare)                                                    \
	do {                                                                      \
		if ((vec)->nr)                                                    \
			qsort((vec)->at, (vec)->nr, sizeof(*(vec)->at), compare); \
	} while (0)
#define vec_free(vec) (free((void *)(vec)->at), memset((vec), 0, sizeof(*(vec))))

/* Strings that the array owns. */
typedef VEC(char *) strvec;

void strvec_free(strvec *strings);

#endif /* UTIL_ALLOC_H */
