// SPDX-License-Identifier: GPL-2.0
#include "capture/filter.h"

struct open_event {
	u64 id;
	struct perfattr_call *held_back; /* NULL once it has been passed on */
	UT_hash_handle hh;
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

static struct open_event *find_open(const struct sieve *sieve, u64 id)
{
	struct open_event *event;

	HASH_FIND(hh, sieve->open, &id, sizeof(id), event);
	return event;
}

static void free_open(struct open_event *event)
{
	free(event->held_back);
	free(event);
}

/* The table keeps the order of the calls, so the members come after their leader. */
static void pass_group(struct sieve *sieve, u64 leader_id, record_buffer *out)
{
	for (struct open_event *event = find_open(sieve, leader_id); event;
	     event = event->hh.next) {
		if (!event->held_back ||
		    (event->id != leader_id && event->held_back->group_id != leader_id))
			continue;
		record_append_copy(out, &event->held_back->header);
		free(event->held_back);
		event->held_back = NULL;
	}
}

static void sift_call(struct sieve *sieve, const struct perfattr_call *raw, record_buffer *out)
{
	struct attr attr = {};
	struct call call = { .attr = &attr };
	struct open_event *event;
	bool passes;

	record_read(&call.raw, sizeof(call.raw), &raw->header);
	memcpy(attr.words, record_attr(raw), MIN(raw->attr_len, sizeof(attr.words)));
	passes = filter_passes(sieve->filter, &sieve->facts, &call);
	if (passes) {
		pass_group(sieve, raw->group_id, out);
		record_append_copy(out, &raw->header);
	}
	if (!raw->id)
		return;
	event = xcalloc(1, sizeof(*event));
	event->id = raw->id;
	if (!passes)
		event->held_back = memcpy(xcalloc(1, raw->header.size), raw, raw->header.size);
	HASH_ADD(hh, sieve->open, id, sizeof(event->id), event);
}

static void sift_lifetime(struct sieve *sieve, const struct perfattr_header *record, u64 id,
			  record_buffer *out)
{
	struct open_event *event = find_open(sieve, id);

	if (event && !event->held_back)
		record_append_copy(out, record);
	if (event && record->kind == PERFATTR_RELEASE) {
		HASH_DEL(sieve->open, event);
		free_open(event);
	}
}

static void sift(struct sieve *sieve, const struct perfattr_header *record, record_buffer *out)
{
	switch (record_kind(record)) {
	case PERFATTR_CALL:
		sift_call(sieve, (const void *)record, out);
		return;
	case PERFATTR_RELEASE:
		sift_lifetime(sieve, record, ((const struct perfattr_release *)record)->id, out);
		return;
	case PERFATTR_OPERATION:
		sift_lifetime(sieve, record, ((const struct perfattr_operation *)record)->id, out);
		return;
	case RECORD_FACT:
		capture_add(&sieve->facts, record);
		break;
	case PERFATTR_HELLO:
	case PERFATTR_LOST:
	case PERFATTR_HOLDER:
	case RECORD_ARGUMENT:
	case RECORD_END:
		break;
	}
	/* Kinds that we do not know are kept too. */
	record_append_copy(out, record);
}

int sieve_sink(void *context, const void *records, size_t len)
{
	struct sieve *sieve = context;
	record_buffer out = {};

	for_each_record(record, records, len)
		sift(sieve, record, &out);
	return record_flush(&out, sieve->sink, sieve->context);
}

void sieve_free(struct sieve *sieve)
{
	capture_free(&sieve->facts);
	HASH_FREE(sieve->open, free_open);
}
