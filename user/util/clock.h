/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UTIL_CLOCK_H
#define UTIL_CLOCK_H

#include <stdlib.h>
#include <time.h>

#include "util/base.h"

#define MSEC_PER_SEC 1000
#define NSEC_PER_MSEC UINT64_C(1000000)
#define NSEC_PER_SEC UINT64_C(1000000000)
#define MAX_SECONDS 1e9

/* On the clock that records are stamped with. */
static inline u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* A positive number of seconds, with or without a fraction. */
static inline bool seconds_to_ns(const char *text, u64 *ns)
{
	char *end;
	const double seconds = strtod(text, &end);

	if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
		return false;
	*ns = MAX((u64)(seconds * NSEC_PER_SEC), 1);
	return true;
}

#endif /* UTIL_CLOCK_H */
