// SPDX-License-Identifier: GPL-2.0
#include <sys/queue.h>

#include "capture/filter.h"

struct open_event {
	u64 id;
	struct perfattr_call *held_back; /* NULL once it has been passed on */
	/* The members that are held back, in the order of their calls. */
	TAILQ_HEAD(, open_event) members;
	TAILQ_ENTRY(open_event) in_leader;
	struct open_event *leader; /* NULL unless it is on that one's list */
};

static bool is_within(const char *path, const char *top)
{
	size_t len;

	top += strspn(top, "/");
	for (len = strlen(top); len && top[len - 1] == '/';)
		len--;
	if (!path)
		return false;
	path += *path == '/';
	return !len || (!strncmp(path, top, len) && (!path[len] || path[len] == '/'));
}

static bool asks_for_pmu(const struct capture *capture, const struct call *call, const char *name)
{
	const struct pmu *pmu = capture_pmu_asked(capture, call);

	return pmu && streq(pmu->name, name);
}

bool filter_passes(const struct filter *filter, const struct capture *capture,
		   const struct call *call)
{
	const struct perfattr_task *caller = &call->raw.caller;

	if ((filter->refused && !call_refused(call)) ||
	    (filter->pid && filter->pid != caller->pid && filter->pid != caller->tid))
		return false;
	/* The kernel keeps only the start of a long name. */
	if (filter->comm && strncmp(filter->comm, caller->comm, PERFATTR_COMM_LEN - 1) != 0)
		return false;
	if (filter->pmu && !asks_for_pmu(capture, call, filter->pmu))
		return false;
	return !filter->cgroup ||
	       is_within(capture_cgroup_path(capture, caller->cgroup), filter->cgroup) ||
	       (call->raw.target == PERFATTR_TARGET_CGROUP &&
		is_within(capture_cgroup_path(capture, call->raw.target_id), filter->cgroup));
}

static struct open_event *find_open(const struct record_filter *record_filter, u64 id)
{
	return map_find(&record_filter->open_events, id, NULL, NULL);
}

static void free_open(void *item)
{
	struct open_event *event = item;

	free(event->held_back);
	free(event);
}

static void leave_leader(struct open_event *member)
{
	TAILQ_REMOVE(&member->leader->members, member, in_leader);
	member->leader = NULL;
}

static void pass_call(struct open_event *event, record_buffer *out)
{
	if (!event->held_back)
		return;
	record_append_copy(out, &event->held_back->header);
	free(event->held_back);
	event->held_back = NULL;
}

static void pass_group(struct open_event *leader, record_buffer *out)
{
	pass_call(leader, out);
	while (!TAILQ_EMPTY(&leader->members)) {
		struct open_event *member = TAILQ_FIRST(&leader->members);

		pass_call(member, out);
		leave_leader(member);
	}
}

static void forget(struct record_filter *record_filter, struct open_event *event)
{
	if (event->leader)
		leave_leader(event);
	while (!TAILQ_EMPTY(&event->members))
		leave_leader(TAILQ_FIRST(&event->members));
	map_remove(&record_filter->open_events, event->id, event);
	free_open(event);
}

static void filter_call(struct record_filter *record_filter, const struct perfattr_call *raw,
			record_buffer *out)
{
	struct attr attr = {};
	struct call call = { .attr = &attr };
	struct open_event *leader = find_open(record_filter, raw->group_id), *event;
	bool passes;

	record_read(&call.raw, sizeof(call.raw), &raw->header);
	memcpy(attr.words, record_attr(raw), MIN(raw->attr_len, sizeof(attr.words)));
	passes = filter_passes(record_filter->filter, &record_filter->facts, &call);
	if (passes && leader)
		pass_group(leader, out);
	if (passes)
		record_append_copy(out, &raw->header);
	if (!raw->id)
		return;
	event = xcalloc(1, sizeof(*event));
	event->id = raw->id;
	TAILQ_INIT(&event->members);
	map_add(&record_filter->open_events, event->id, event);
	if (passes)
		return;
	event->held_back = memcpy(xcalloc(1, raw->header.size), raw, raw->header.size);
	event->leader = leader;
	if (leader)
		TAILQ_INSERT_TAIL(&leader->members, event, in_leader);
}

static void filter_release_or_operation(struct record_filter *record_filter,
					const struct perfattr_header *record, u64 id,
					record_buffer *out)
{
	struct open_event *event = find_open(record_filter, id);

	if (event && !event->held_back)
		record_append_copy(out, record);
	if (event && record->kind == PERFATTR_RELEASE)
		forget(record_filter, event);
}

static void filter_record(struct record_filter *record_filter, const struct perfattr_header *record,
			  record_buffer *out)
{
	switch (record_kind(record)) {
	case PERFATTR_CALL:
		filter_call(record_filter, (const void *)record, out);
		return;
	case PERFATTR_RELEASE:
		filter_release_or_operation(record_filter, record,
					    ((const struct perfattr_release *)record)->id, out);
		return;
	case PERFATTR_OPERATION:
		filter_release_or_operation(record_filter, record,
					    ((const struct perfattr_operation *)record)->id, out);
		return;
	case PERFATTR_FACT:
		capture_add(&record_filter->facts, record);
		break;
	case PERFATTR_HELLO:
	case PERFATTR_LOST:
	case PERFATTR_HOLDER:
	case PERFATTR_ARGUMENT:
	case PERFATTR_END:
		break;
	}
	/* Kinds that we do not know are kept too. */
	record_append_copy(out, record);
}

int record_filter_sink(void *context, const void *records, size_t len)
{
	struct record_filter *record_filter = context;
	record_buffer out = {};

	for_each_record(record, records, len)
		filter_record(record_filter, record, &out);
	return record_flush(&out, record_filter->sink, record_filter->context);
}

void record_filter_free(struct record_filter *record_filter)
{
	capture_free(&record_filter->facts);
	map_free_items(&record_filter->open_events, free_open);
}
