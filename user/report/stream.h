/* SPDX-License-Identifier: GPL-2.0 */
/* Prints records one by one, as text or JSON, as they come from the module or from a file. */
#ifndef REPORT_STREAM_H
#define REPORT_STREAM_H

#include "capture/filter.h"
#include "report/json.h"

struct tracer {
	FILE *out;
	const struct filter *filter;
	bool as_json;

	struct capture capture;
	struct view view;
	struct json_writer json;
	/* As of the last time that the past was forgotten. */
	size_t nr_open_kept;
	size_t nr_new_records;
	u64 nr_calls;
	/* Of the last call that was printed. */
	u64 attr_hash;
	int result;
	struct perfattr_task caller;
	char *caller_text;
};

void tracer_init(struct tracer *tracer, FILE *out, const struct filter *filter, bool as_json);
/* A record_sink_fn for a struct tracer. */
int tracer_sink(void *tracer, const void *records, size_t len);
void tracer_free(struct tracer *tracer);

#endif /* REPORT_STREAM_H */
