/* SPDX-License-Identifier: GPL-2.0 */
/* Calls and events in words. Foreign text comes out escaped. */
#ifndef REPORT_DESCRIBE_H
#define REPORT_DESCRIBE_H

#include "events/catalog.h"
#include "topology/topology.h"

#define TEXT_CACHE_SIZE 4096

/* The same few attrs come again and again, so what is said of them is kept. */
struct attr_texts {
	u64 hash;
	char *name;
	char *fields;
	char *json;
};

/* A capture, and the names of its machine. */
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
/* Those that are not NULL are of this attr. */
struct attr_texts *view_texts(struct view *view, const struct attr *attr);
/* Like capture_cgroup_path(), and quick for the same one again. */
const char *view_cgroup_path(struct view *view, u64 id);
/* What describe_name() prints. */
const char *view_name(struct view *view, const struct call *call);
/* The fields that are set, and that the name does not cover: "sample_freq=4000 freq inherit". */
const char *view_fields(struct view *view, const struct call *call);

/* What it measures: "cycles", "sched:sched_switch", "icache.hit (cpu 0x180)", "kprobe do_exit". */
void describe_name(FILE *out, struct view *view, const struct call *call);
/* Whether describe_name() says all there is to say about the field. */
bool name_covers(const struct attr *attr, enum field_id id);
/* One value; a type or a raw config comes with the name that the machine has for it. */
void describe_value(FILE *out, struct view *view, const struct attr *attr, enum field_id id);
/* "+exclude_kernel, precise_ip 3 -> 2". Prints nothing if the attrs are equal. */
void describe_changes(FILE *out, struct view *view, const struct attr *from, const struct attr *to);

/* "self", "child", "cgroup /a", ... */
void describe_target(FILE *out, struct view *view, const struct call *call);
/* "CPUs 0-3", "any CPU". */
void describe_cpus(FILE *out, const struct event *event);
/* Its name, its target and CPUs, its place in a group, and its errno. */
void describe_event(FILE *out, struct view *view, const struct event *event);

#endif /* REPORT_DESCRIBE_H */
