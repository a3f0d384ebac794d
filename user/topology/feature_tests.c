// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "topology/feature_tests.h"

const char *const feature_test_policy_names[] = {
	[FEATURE_TESTS_KEEP] = "keep",
	[FEATURE_TESTS_DROP] = "drop",
	[FEATURE_TESTS_DROP_PERFS] = "perf",
	[NR_FEATURE_TEST_POLICIES] = NULL,
};

struct process {
	VEC(u64)
	busy_times; /* when it opened or closed a real event; no feature test is open then */
	const struct call *last_call;
	const struct call *last_refusal;
};

static bool was_used(const struct call *call)
{
	if (!call->release || call->release->header.flags & PERFATTR_STATE_AT_EXIT)
		return true;
	if (call_get(call, FIELD_disabled) &&
	    (call->release->time_enabled || call->release->header.flags & PERFATTR_STATE_ENABLED))
		return true;
	if (call_get(call, FIELD_enable_on_exec) &&
	    !(call->release->header.flags & PERFATTR_STATE_AWAITS_EXEC))
		return true;

	for (const struct operation *done = call->operations; done; done = done->next)
		switch (done->raw.request) {
		case PERFATTR_REQUEST_MMAP:
		case PERF_EVENT_IOC_ENABLE:
		case PERF_EVENT_IOC_REFRESH:
		case PERF_EVENT_IOC_SET_OUTPUT:
		case PERF_EVENT_IOC_SET_BPF:
			return true;
		}
	return false;
}

/* If one event of a group is real, they all are. */
static void spread_through_groups(struct capture *capture)
{
	vec_for_each(call, &capture->calls)
		if ((*call)->leader && !call_refused(*call) && !(*call)->is_feature_test)
			(*call)->leader->is_feature_test = false;
	vec_for_each(call, &capture->calls)
		if ((*call)->leader && !(*call)->leader->is_feature_test)
			(*call)->is_feature_test = false;
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static void note_call(struct process *process, const struct call *call)
{
	if (call_refused(call)) {
		process->last_refusal = call;
		process->last_call = call;
		return;
	}
	/* After a refusal, a program may open events on itself just to find the reason. */
	if (!process->last_refusal || call->raw.target != PERFATTR_TARGET_SELF)
		process->last_call = call;
	if (call->is_feature_test)
		return;
	vec_push(&process->busy_times, call->raw.header.time);
	if (call->release)
		vec_push(&process->busy_times, call->release->header.time);
}

static bool was_open_when_busy(const struct process *process, const struct call *call)
{
	size_t low = 0, high = process->busy_times.nr;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (process->busy_times.at[middle] < call->raw.header.time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < process->busy_times.nr &&
	       process->busy_times.at[low] <= call->release->header.time;
}

/* A group that was refused a member is real, unless perf opened it on itself as a test. */
static void keep_abandoned_groups(struct capture *capture)
{
	vec_for_each(at, &capture->calls) {
		const struct call *call = *at;

		if (call->leader && call_refused(call) &&
		    !(call_is_by_perf(call) && call->raw.target == PERFATTR_TARGET_SELF))
			call->leader->is_feature_test = false;
	}
}

void mark_feature_tests(struct capture *capture)
{
	struct arena arena __cleanup(arena_free) = {};
	struct map by_process __cleanup(map_free) = {};
	VEC(struct process *) processes = {};

	vec_for_each(call, &capture->calls)
		(*call)->is_feature_test = !call_refused(*call) && !was_used(*call);
	spread_through_groups(capture);

	vec_for_each(call, &capture->calls) {
		struct process *process =
			map_get(&by_process, call_process(*call), &arena, sizeof(*process));

		if (!process->last_call)
			vec_push(&processes, process);
		note_call(process, *call);
	}
	vec_for_each(process, &processes) {
		if (!(*process)->busy_times.nr)
			vec_push(&(*process)->busy_times, (*process)->last_call->raw.header.time);
		vec_sort(&(*process)->busy_times, compare_times);
	}

	vec_for_each(call, &capture->calls)
		if ((*call)->is_feature_test &&
		    was_open_when_busy(map_find(&by_process, call_process(*call), NULL, NULL),
				       *call))
			(*call)->is_feature_test = false;
	keep_abandoned_groups(capture);
	spread_through_groups(capture);

	vec_for_each(process, &processes)
		vec_free(&(*process)->busy_times);
	vec_free(&processes);
}

bool call_is_by_perf(const struct call *call)
{
	const struct perfattr_task *caller = &call->raw.caller;
	char comm[PERFATTR_COMM_LEN + 1] = {};

	/* perf opens its events on its main thread. Any program may name another thread "perf". */
	if (caller->own_tid != caller->own_pid)
		return false;
	memcpy(comm, caller->comm, PERFATTR_COMM_LEN);
	/* Distributions add the kernel's version, as in perf_5.10 and perf-6.12.0-rc1. */
	return streq(comm, "perf") || (skip_prefix(comm, "perf") &&
				       !fnmatch("perf[_-]+([0-9]).[0-9]*", comm, FNM_EXTMATCH));
}

bool call_is_dropped(const struct call *call, enum feature_test_policy policy)
{
	if (!call->is_feature_test || policy == FEATURE_TESTS_KEEP)
		return false;
	return policy == FEATURE_TESTS_DROP || call_is_by_perf(call);
}

size_t count_dropped_calls(const struct capture *capture, enum feature_test_policy policy)
{
	size_t nr = 0;

	vec_for_each(call, &capture->calls)
		nr += call_is_dropped(*call, policy);
	return nr;
}

bool refusal_is_ignored(const struct call *call, enum feature_test_policy policy)
{
	if (policy == FEATURE_TESTS_KEEP || !call_refused(call) || !call_is_by_perf(call))
		return false;
	/* perf measures other tasks, and says what it wants to sample or to read. */
	return call->raw.target == PERFATTR_TARGET_SELF ||
	       (!call_get(call, FIELD_sample_type) && !call_get(call, FIELD_read_format));
}
