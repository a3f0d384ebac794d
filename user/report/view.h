/* SPDX-License-Identifier: GPL-2.0 */
/* A capture, with its machine's event names and a cache of the texts made from its attrs. */
#ifndef REPORT_VIEW_H
#define REPORT_VIEW_H

#include "capture/capture.h"
#include "events/catalog.h"

#define TEXT_CACHE_SIZE 4096

/* Most captures repeat a few attrs many times, so their texts are cached. */
struct attr_texts {
	u64 hash;
	char *name;
	char *fields;
	char *json;
};

struct view {
	const struct capture *capture;
	struct catalog catalog;
	struct attr_texts texts[TEXT_CACHE_SIZE];
	u64 cgroup_id; /* the last that was asked for */
	char *cgroup_path;
	FILE *scratch; /* see view_begin() */
	char *scratch_text;
	size_t scratch_len;
};

static inline struct view view_of(const struct capture *capture)
{
	return (struct view){ .capture = capture, .catalog.machine = &capture->machine };
}

void view_free(struct view *view);
/* A stream for a short text, which view_end() returns. That is valid until the next begins. */
FILE *view_begin(struct view *view);
const char *view_end(struct view *view);
/* The attr's entry in the cache. A text that has not been made yet is NULL. */
struct attr_texts *view_texts(struct view *view, const struct attr *attr);
/* Like capture_cgroup_path(), but remembers the last answer. */
const char *view_cgroup_path(struct view *view, u64 id);
/* What describe_name() prints. */
const char *view_name(struct view *view, const struct call *call);
/* The fields that are set, and that the name does not cover: "sample_freq=4000 freq inherit". */
const char *view_fields(struct view *view, const struct call *call);

#endif /* REPORT_VIEW_H */
