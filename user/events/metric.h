/* SPDX-License-Identifier: GPL-2.0 */
/* From a metric, or a group of them, to the events that it needs on one machine. */
#ifndef EVENTS_METRIC_H
#define EVENTS_METRIC_H

#include "capture/capture.h"
#include "events/catalog.h"
#include "events/topdown.h"

#define METRIC_MAX_DEPTH 64

/* Why an event is opened. Only the first kind is certain to be. */
enum need_kind {
	NEED_FORMULA,
	NEED_AFTER_REFUSAL, /* perf leaves out the rest of a group whose leader is refused */
	NEED_OTHER_CORE, /* newer perfs open a bare name on every core PMU, not just the metric's */
	NEED_THRESHOLD, /* newer perfs open it, to colour the result */
	NEED_TOOL, /* duration_time and its like, for which older perfs open a dummy */
};

struct need {
	const char *name;
	struct encoding encoding;
	enum need_kind kind;
};

/* Set the first three, and zero the rest. */
struct metric_query {
	struct catalog *catalog;
	bool core_wide; /* the whole system is measured, on whole cores */
	const struct capture *capture; /* the run that is judged, or NULL */
	VEC(struct need) needs; /* each encoding once */
};

/* Adds the needs of "NAME" or "NAME:MODIFIERS", in any case. */
enum lookup metric_expand(struct metric_query *query, const char *text);
void metric_query_free(struct metric_query *query);

#endif /* EVENTS_METRIC_H */
