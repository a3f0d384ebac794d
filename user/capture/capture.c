// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "capture/capture.h"
#include "util/error.h"
#include "util/text.h"

const char *const target_names[] = {
	[PERFATTR_TARGET_NONE] = "none",   [PERFATTR_TARGET_SELF] = "self",
	[PERFATTR_TARGET_CHILD] = "child", [PERFATTR_TARGET_OTHER] = "other",
	[PERFATTR_TARGET_ALL] = "all",	   [PERFATTR_TARGET_CGROUP] = "cgroup",
};

static bool attrs_equal(const void *item, const void *key)
{
	const struct attr *a = item, *b = key;

	return !memcmp(a->words, b->words, sizeof(a->words)) && a->tail_len == b->tail_len &&
	       (!a->tail_len || !memcmp(a->tail, b->tail, a->tail_len)) && a->probe == b->probe &&
	       !a->probe_name == !b->probe_name &&
	       (!a->probe_name || streq(a->probe_name, b->probe_name));
}

static const struct attr *intern_attr(struct capture *capture, struct attr *wanted)
{
	struct attr *attr;

	wanted->hash = hash_bytes(wanted->words, sizeof(wanted->words), 0);
	if (wanted->tail_len)
		wanted->hash = hash_bytes(wanted->tail, wanted->tail_len, wanted->hash);
	wanted->hash = hash_text(wanted->probe_name, wanted->hash);

	attr = map_find(&capture->attrs, wanted->hash, attrs_equal, wanted);
	if (attr)
		return attr;

	attr = arena_alloc(&capture->arena, sizeof(*attr));
	*attr = *wanted;
	if (attr->tail_len)
		attr->tail = arena_copy(&capture->arena, attr->tail, attr->tail_len);
	if (attr->probe_name)
		attr->probe_name = arena_strdup(&capture->arena, attr->probe_name);
	map_add(&capture->attrs, attr->hash, attr);
	return attr;
}

static enum probe_kind probe_kind(const struct machine *machine, u32 type)
{
	const struct pmu *pmu = type < PERF_TYPE_MAX ? NULL : machine_pmu_by_type(machine, type);

	if (pmu && streq(pmu->name, "kprobe"))
		return PROBE_KPROBE;
	return pmu && streq(pmu->name, "uprobe") ? PROBE_UPROBE : PROBE_NONE;
}

static void add_attrs(struct capture *capture, struct call *call, const struct perfattr_call *raw)
{
	const struct perfattr_rewrite *rewrites = record_rewrites(raw);
	char *name __free = raw->name_len ? xstrndup(record_probe_name(raw), raw->name_len) : NULL;
	struct attr attr = { .probe_name = name };

	memcpy(attr.words, record_attr(raw), MIN(raw->attr_len, sizeof(attr.words)));
	if (raw->attr_len > ATTR_KNOWN_SIZE) {
		attr.tail = record_attr(raw) + ATTR_KNOWN_SIZE;
		attr.tail_len = raw->attr_len - ATTR_KNOWN_SIZE;
		while (attr.tail_len && !attr.tail[attr.tail_len - 1])
			attr.tail_len--;
	}
	/* A holder has the kernel's copy, where the clocks have types that sysfs does not list. */
	if (raw->header.kind == PERFATTR_HOLDER && attr_get(&attr, FIELD_type) >= PERF_TYPE_MAX &&
	    !machine_pmu_by_type(&capture->machine, attr_get(&attr, FIELD_type)))
		attr_set(&attr, FIELD_type, PERF_TYPE_SOFTWARE);
	attr.probe = probe_kind(&capture->machine, attr_get(&attr, FIELD_type));
	call->attr = intern_attr(capture, &attr);

	for (size_t i = 0; i < raw->nr_rewrites; i++)
		if (rewrites[i].offset < ATTR_KNOWN_SIZE)
			attr.words[rewrites[i].offset / sizeof(u64)] = rewrites[i].value;
	/* The kernel sets its own size in every copy, which says nothing about the call. */
	attr_set(&attr, FIELD_size, attr_get(call->attr, FIELD_size));
	call->kernel_attr = raw->nr_rewrites ? intern_attr(capture, &attr) : call->attr;
}

/*
 * Times say what came first, but a coarse clock gives many records the same, so those are moved a
 * nanosecond apart. A record that a filter has held back keeps its earlier time.
 */
static void untie(struct capture *capture, struct perfattr_header *header)
{
	if (header->time < capture->last_stamp)
		return;
	capture->last_stamp = header->time;
	capture->last_time = MAX(header->time, capture->last_time + 1);
	header->time = capture->last_time;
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

static struct call *add_bare_call(struct capture *capture, const struct perfattr_call *raw)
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
	struct call *call = add_bare_call(capture, raw);

	untie(capture, &call->raw.header);
	if (!call_has_flag(call, PERFATTR_CALL_ATTR_UNREADABLE))
		add_attrs(capture, call, raw);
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
	untie(capture, &release->header);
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
	untie(capture, &operation->raw.header);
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
	/* Whatever follows an end was not ended by it. */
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
	case RECORD_FACT:
		machine_set(&capture->machine, text, strchr(text, '\0') + 1);
		break;
	case RECORD_ARGUMENT:
		vec_push(&capture->command, xstrdup(text));
		break;
	case RECORD_END:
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

static const struct attr *keep_attr(struct capture *capture, const struct attr *old)
{
	struct attr copy;

	if (!old)
		return NULL;
	copy = *old;
	return intern_attr(capture, &copy);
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
		struct call *call = (*at)->raw.id && !(*at)->release ?
					    add_bare_call(capture, &(*at)->raw) :
					    NULL;

		if (!call)
			continue;
		call->attr = keep_attr(capture, (*at)->attr);
		call->kernel_attr = keep_attr(capture, (*at)->kernel_attr);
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
	return id ? map_find(&capture->calls_by_id, id, NULL, NULL) : NULL;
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
	return call_get(call, FIELD_type) == PERF_TYPE_SOFTWARE ? "software" : NULL;
}

const struct pmu *capture_pmu_asked(const struct capture *capture, const struct call *call)
{
	const struct machine *machine = &capture->machine;
	const u64 type = call_get(call, FIELD_type);
	const u64 named = call_get(call, FIELD_config) >> GENERIC_CONFIG_BITS;
	const struct pmu *taker =
		call_refused(call) ? NULL : machine_pmu_by_type(machine, call->raw.pmu_type);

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
