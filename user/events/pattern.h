/* SPDX-License-Identifier: GPL-2.0 */
/* Extended regular expressions for CPU and PMU ids, compiled in bounded time and memory. */
#ifndef EVENTS_PATTERN_H
#define EVENTS_PATTERN_H

#include <regex.h>

#include "util/base.h"

/* Of a pattern with its repetitions written out, in characters. */
#define PATTERN_MAX 256

/* Fails if @pattern is malformed or past the limit. Otherwise the caller calls regfree(). */
int pattern_compile(regex_t *regex, const char *pattern);
/* Whether it matches all of the first @len bytes of @text. */
bool regex_matches_whole(const regex_t *regex, const char *text, size_t len);
/* Both in one. A pattern that does not compile matches nothing. */
bool pattern_matches(const char *pattern, const char *text, size_t len);
/* The first character after the one at @at, or after the bracket expression that starts there. */
const char *pattern_skip_atom(const char *at);

#endif /* EVENTS_PATTERN_H */
