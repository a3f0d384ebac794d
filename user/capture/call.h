/* SPDX-License-Identifier: GPL-2.0 */
/* One perf_event_open(), with what became of its event. */
#ifndef CAPTURE_CALL_H
#define CAPTURE_CALL_H

#include "attr/attr.h"
#include "module/abi.h"

struct operation {
	struct perfattr_operation raw;
	const char *text; /* a filter, as the caller's unescaped bytes; or NULL */
	struct operation *next;
};

struct call {
	struct perfattr_call raw;
	/* Equal attrs of one capture are the same pointer. */
	const struct attr *attr; /* NULL if it could not be read */
	const struct attr *kernel_attr; /* after the kernel's rewriting; @attr if there was none */

	/* The event whose group it joined or tried to join; NULL too if the capture lacks that. */
	struct call *leader;
	struct call *members; /* in the order of their calls, the refused ones too */
	struct call *last_member;
	struct call *next_member;

	const struct perfattr_release *release; /* NULL while it is open */
	struct operation *operations; /* the latest first */

	u32 index; /* in capture->calls */
	bool is_feature_test; /* see topology/feature_tests.h */
};

/* By enum perfattr_target. */
extern const char *const target_names[PERFATTR_TARGET_CGROUP + 1];

static inline bool call_refused(const struct call *call)
{
	return call->raw.result < 0;
}

static inline unsigned int call_errno(const struct call *call)
{
	return call_refused(call) ? -call->raw.result : 0;
}

/* Whether it asked to join a group. With FD_NO_GROUP, group_fd only names an output. */
static inline bool call_is_grouped(const struct call *call)
{
	return call->raw.group_fd != -1 && !(call->raw.flags & PERF_FLAG_FD_NO_GROUP);
}

static inline bool call_has_flag(const struct call *call, enum perfattr_call_flag flag)
{
	return call->raw.header.flags & flag;
}

/* No pid is as large as 2 to this power: see PID_MAX_LIMIT in the kernel. */
#define PID_BITS 22

/*
 * A key for a task that a later one with the same id does not share. It sorts by id, and has the
 * low bits of the start time. Without a start time, as in a version 1 capture, it is the id.
 */
static inline u64 task_key(u32 id, u64 start_time)
{
	if (!start_time)
		return id;
	return (u64)id << (64 - PID_BITS) | (start_time & UINT64_MAX >> PID_BITS);
}

/* The same for all calls of one process. Use this, and not the pid, to tell processes apart. */
static inline u64 call_process(const struct call *call)
{
	const struct perfattr_task *caller = &call->raw.caller;

	/* A process outside the reader's pid namespace has only its own pid. */
	if (!caller->pid)
		return task_key(caller->own_pid, call->raw.caller_start);
	return task_key(caller->pid, call->raw.caller_start);
}

/* The same for all calls on one thread, or on one cgroup. Use this to tell targets apart. */
static inline u64 call_target(const struct call *call)
{
	if (call->raw.target == PERFATTR_TARGET_CGROUP)
		return call->raw.target_id;
	/* A thread that does not exist, or that the reader cannot see, has only the argument. */
	if (!call->raw.target_id)
		return task_key(call->raw.pid, call->raw.target_start);
	return task_key(call->raw.target_id, call->raw.target_start);
}

/* Any row of the field table, as attr_get() gives it. Fields of an unreadable attr are 0. */
static inline u64 call_get(const struct call *call, enum field_id id)
{
	switch (id) {
	case FIELD_pid:
		return (u32)call->raw.pid;
	case FIELD_cpu:
		return (u32)call->raw.cpu;
	case FIELD_flags:
		return call->raw.flags;
	case FIELD_errno:
		return call_errno(call);
	case FIELD_hw_config:
		return call->raw.hw_config;
	default:
		if (!call->attr || id >= NR_ATTR_FIELDS)
			return 0;
		return attr_get(call->attr, id);
	}
}

static inline u32 call_config_pmu_type(const struct call *call)
{
	return config_pmu_type(call_get(call, FIELD_type), call_get(call, FIELD_config));
}

/* Whether it is a hardware or cache event whose config names no PMU. */
static inline bool call_is_generic_for_any_pmu(const struct call *call)
{
	return type_is_generic_hardware(call_get(call, FIELD_type)) && !call_config_pmu_type(call);
}

static inline bool call_is_dummy(const struct call *call)
{
	return call_get(call, FIELD_type) == PERF_TYPE_SOFTWARE &&
	       call_get(call, FIELD_config) == PERF_COUNT_SW_DUMMY;
}

/* Whether its event was still there when a @later call returned. */
static inline bool call_was_open_at(const struct call *call, const struct call *later)
{
	return !call_refused(call) &&
	       (!call->release || call->release->header.time > later->raw.header.time);
}

#define for_each_member(member, leader) \
	for (const struct call *member = (leader)->members; member; member = member->next_member)

#endif /* CAPTURE_CALL_H */
