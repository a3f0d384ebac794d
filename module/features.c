// SPDX-License-Identifier: GPL-2.0
/*
 * Not part of any module. Kbuild compiles this file once for each TEST_NAME below, and defines
 * HAVE_NAME in features.h if that works. Distributions backport, so a version says too little.
 */
#include <linux/perf_event.h>

#ifdef TEST_PMU_FILTER_MATCH
static_assert(sizeof_field(struct pmu, filter_match));
#endif

#ifdef TEST_REVOKED_EVENTS
static_assert(PERF_EVENT_STATE_REVOKED < PERF_EVENT_STATE_OFF);
#endif
