/* SPDX-License-Identifier: GPL-2.0 */
/* Which calls the user wants to see. */
#ifndef CAPTURE_FILTER_H
#define CAPTURE_FILTER_H

#include "capture/capture.h"

/* All zeros lets everything through. A call must meet every condition that is set. */
struct filter {
	u32 pid;
	const char *comm;
	const char *cgroup; /* the caller is in or below it, or it is the target */
	const char *pmu;
	bool refused;
};

bool filter_passes(const struct filter *filter, const struct capture *capture,
		   const struct call *call);

/*
 * Passes on the records of the calls that a filter lets through. The group that such a call joins
 * goes with it, because the call cannot be understood alone. Set the first three; zero the rest.
 */
struct record_filter {
	const struct filter *filter;
	record_sink_fn *sink;
	void *context;

	struct capture facts;
	struct map open_events; /* by id */
};

/* A record_sink_fn for a struct record_filter. */
int record_filter_sink(void *record_filter, const void *records, size_t len);
void record_filter_free(struct record_filter *record_filter);

#endif /* CAPTURE_FILTER_H */
