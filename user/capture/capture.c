// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "capture/attrs.h"
#include "capture/capture.h"
#include "util/error.h"
#include "util/text.h"

const char *const target_names[] = {
	[PERFATTR_TARGET_NONE] = "none",   [PERFATTR_TARGET_SELF] = "self",
	[PERFATTR_TARGET_CHILD] = "child", [PERFATTR_TARGET_OTHER] = "other",
	[PERFATTR_TARGET_ALL] = "all",	   [PERFATTR_TARGET_CGROUP] = "cgroup",
};

/*
 * Later code orders records by their times, but a coarse clock gives many the same time. So those
 * are moved a nanosecond apart. A record that a filter has held back keeps its earlier time.
 */
static void make_time_unique(struct capture *capture, struct perfattr_header *header)
{
	if (header->time < capture->last_recorded_time)
		return;
	capture->last_recorded_time = header->time;
	capture->last_unique_time = MAX(header->time, capture->last_unique_time + 1);
	header->time = capture->last_unique_time;
}

static void join_group(struct call *call, struct call *leader)
{
	call->leader = leader;
	if (leader->last_member)
		leader->last_member->next_member = call;
	else
		leader->members = call;
	leader->last_member = call;
}

static struct call *add_call_without_attr(struct capture *capture, const struct perfattr_call *raw)
{
	struct call *call = arena_alloc(&capture->arena, sizeof(*call));
	struct call *leader = capture_call_by_id(capture, raw->group_id);

	record_read(&call->raw, sizeof(call->raw), &raw->header);
	call->index = capture->calls.nr;
	vec_push(&capture->calls, call);
	if (leader && call_is_grouped(call))
		join_group(call, leader);
	if (raw->id && !call_refused(call) && !capture_call_by_id(capture, raw->id))
		map_add(&capture->calls_by_id, raw->id, call);
	return call;
}

static struct call *add_call(struct capture *capture, const struct perfattr_call *raw)
{
	struct call *call = add_call_without_attr(capture, raw);

	make_time_unique(capture, &call->raw.header);
	if (!call_has_flag(call, PERFATTR_CALL_ATTR_UNREADABLE))
		attrs_add(capture, call, raw);
	return call;
}

static struct call *add_release(struct capture *capture, const struct perfattr_release *raw)
{
	struct call *call = capture_call_by_id(capture, raw->id);
	struct perfattr_release *release;

	if (!call)
		return NULL;
	release = arena_alloc(&capture->arena, sizeof(*release));
	record_read(release, sizeof(*release), &raw->header);
	make_time_unique(capture, &release->header);
	call->release = release;
	return call;
}

static struct call *add_operation(struct capture *capture, const struct perfattr_operation *raw)
{
	struct call *call = capture_call_by_id(capture, raw->id);
	struct operation *operation;

	if (!call)
		return NULL;
	operation = arena_alloc(&capture->arena, sizeof(*operation));
	record_read(&operation->raw, sizeof(operation->raw), &raw->header);
	make_time_unique(capture, &operation->raw.header);
	if (raw->text_len)
		operation->text =
			arena_copy(&capture->arena, record_parts(&raw->header), raw->text_len);
	operation->next = call->operations;
	call->operations = operation;
	return call;
}

static void add_hello(struct capture *capture, const struct perfattr_hello *hello)
{
	capture->known_size = record_hello_attr_len(hello);
	memcpy(capture->known_bits.words, record_parts(&hello->header),
	       MIN(capture->known_size, ATTR_KNOWN_SIZE));
}

struct call *capture_add(struct capture *capture, const struct perfattr_header *record)
{
	const char *text = record_parts(record);

	if (!record_is_known(record))
		return NULL;
	/* A capture is complete only if its end record is the last. */
	capture->end.header.size = 0;
	if (!capture->start_time)
		capture->start_time = record->time;

	switch (record_kind(record)) {
	case PERFATTR_CALL:
	case PERFATTR_HOLDER:
		return add_call(capture, (const void *)record);
	case PERFATTR_RELEASE:
		return add_release(capture, (const void *)record);
	case PERFATTR_OPERATION:
		return add_operation(capture, (const void *)record);
	case PERFATTR_HELLO:
		add_hello(capture, (const void *)record);
		break;
	case PERFATTR_LOST:
		losses_add(&capture->losses, (const void *)record);
		break;
	case PERFATTR_FACT:
		machine_set(&capture->machine, text, strchr(text, '\0') + 1);
		break;
	case PERFATTR_ARGUMENT:
		vec_push(&capture->command, xstrdup(text));
		break;
	case PERFATTR_END:
		record_read(&capture->end, sizeof(capture->end), record);
		break;
	}
	return NULL;
}

int capture_sink(void *capture, const void *records, size_t len)
{
	for_each_record(record, records, len)
		capture_add(capture, record);
	return 0;
}

void capture_forget_past(struct capture *capture)
{
	struct capture old __cleanup(capture_free) = { .calls = capture->calls,
						       .arena = capture->arena,
						       .attrs = capture->attrs,
						       .calls_by_id = capture->calls_by_id };

	capture->calls = (call_vec){};
	capture->arena = (struct arena){};
	capture->attrs = (struct map){};
	capture->calls_by_id = (struct map){};
	vec_for_each(at, &old.calls) {
		struct call *call;

		if (!(*at)->raw.id || (*at)->release)
			continue;
		call = add_call_without_attr(capture, &(*at)->raw);
		call->attr = attrs_copy(capture, (*at)->attr);
		call->kernel_attr = attrs_copy(capture, (*at)->kernel_attr);
	}
}

void capture_free(struct capture *capture)
{
	machine_free(&capture->machine);
	strvec_free(&capture->command);
	vec_free(&capture->calls);
	arena_free(&capture->arena);
	map_free(&capture->attrs);
	map_free(&capture->calls_by_id);
	*capture = (struct capture){};
}

struct call *capture_call_by_id(const struct capture *capture, u64 id)
{
	if (!id)
		return NULL;
	return map_find(&capture->calls_by_id, id, NULL, NULL);
}

const char *capture_pmu_name(const struct capture *capture, const struct call *call)
{
	const struct pmu *pmu;

	if (call_refused(call))
		return NULL;
	pmu = machine_pmu_by_type(&capture->machine, call->raw.pmu_type);
	if (pmu)
		return pmu->name;
	/* The software clocks are PMUs of their own, which sysfs does not list. */
	if (call_get(call, FIELD_type) == PERF_TYPE_SOFTWARE)
		return "software";
	return NULL;
}

const struct pmu *capture_pmu_asked(const struct capture *capture, const struct call *call)
{
	const struct machine *machine = &capture->machine;
	const u64 type = call_get(call, FIELD_type);
	const u32 named = call_config_pmu_type(call);
	const struct pmu *taker = NULL;

	if (!call_refused(call))
		taker = machine_pmu_by_type(machine, call->raw.pmu_type);
	if (taker || !call->attr)
		return taker;
	if (type_is_generic_hardware(type) && named)
		return machine_pmu_by_type(machine, named);
	if (type_is_generic_hardware(type) || type == PERF_TYPE_RAW)
		return machine_main_pmu(machine);
	return machine_pmu_by_type(machine, type);
}

const char *capture_tracepoint_name(const struct capture *capture, const struct call *call)
{
	if (call_get(call, FIELD_type) != PERF_TYPE_TRACEPOINT)
		return NULL;
	return machine_fact(&capture->machine, "tracepoint/%" PRIu64, call_get(call, FIELD_config));
}

const char *capture_cgroup_path(const struct capture *capture, u64 cgroup_id)
{
	return machine_fact(&capture->machine, "cgroup/%" PRIu64, cgroup_id);
}

int capture_check_whole(const struct capture *capture)
{
	if (losses_check(&capture->losses))
		return -1;
	if (!capture->end.header.size)
		return fail(
			"the capture is incomplete: it stops short after %zu call%s; record it again",
			capture->calls.nr, plural(capture->calls.nr));
	return 0;
}
