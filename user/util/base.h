/* SPDX-License-Identifier: GPL-2.0 */
/* Types and macros as the kernel has them, and the exit statuses. */
#ifndef UTIL_BASE_H
#define UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define KIB 1024
#define MAX_ERRNO 4095
#define BIT_ULL(nr) (UINT64_C(1) << (nr))
#define DIV_ROUND_UP(size, unit) (((size) + (unit)-1) / (unit))
#define ALIGN(size, unit) (DIV_ROUND_UP(size, unit) * (unit))
/* For qsort(): -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#ifndef __printf
#define __printf(format_at, first) __attribute__((format(printf, format_at, first)))
#endif
#define __cleanup(function) __attribute__((cleanup(function)))
#define __maybe_unused __attribute__((unused))

enum status {
	STATUS_PASS = 0,
	STATUS_FAIL = 1, /* a check failed, or there is a difference */
	STATUS_ERROR = 2, /* could not check */
	STATUS_SKIP = 4,
};

static inline bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

/* What follows @prefix in @text, or NULL if it starts otherwise. */
static inline const char *skip_prefix(const char *text, const char *prefix)
{
	const size_t len = strlen(prefix);

	if (strncmp(text, prefix, len) != 0)
		return NULL;
	return text + len;
}

#endif /* UTIL_BASE_H */
