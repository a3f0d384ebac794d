// SPDX-License-Identifier: GPL-2.0
#include "topology/probes.h"

struct process {
	VEC(u64) landmarks; /* the times at which a real event is open and a probe is not */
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

/* A group is real or not as a whole. */
static void spread_through_groups(struct capture *capture)
{
	vec_for_each(call, &capture->calls)
		if ((*call)->leader && !call_refused(*call) && !(*call)->is_probe)
			(*call)->leader->is_probe = false;
	vec_for_each(call, &capture->calls)
		if ((*call)->leader && !(*call)->leader->is_probe)
			(*call)->is_probe = false;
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
	/* A program that looks for the reason of a refusal tries things on itself. */
	if (!process->last_refusal || call->raw.target != PERFATTR_TARGET_SELF)
		process->last_call = call;
	if (call->is_probe)
		return;
	vec_push(&process->landmarks, call->raw.header.time);
	if (call->release)
		vec_push(&process->landmarks, call->release->header.time);
}

static bool spans_landmark(const struct process *process, const struct call *call)
{
	size_t low = 0, high = process->landmarks.nr;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (process->landmarks.at[middle] < call->raw.header.time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < process->landmarks.nr &&
	       process->landmarks.at[low] <= call->release->header.time;
}

size_t mark_probes(struct capture *capture)
{
	struct arena arena __cleanup(arena_free) = {};
	struct map by_pid __cleanup(map_free) = {};
	VEC(struct process *) processes = {};
	size_t nr_probes = 0;

	vec_for_each(call, &capture->calls)
		(*call)->is_probe = !call_refused(*call) && !was_used(*call);
	spread_through_groups(capture);

	vec_for_each(call, &capture->calls) {
		struct process *process =
			map_get(&by_pid, call_process(*call), &arena, sizeof(*process));

		if (!process->last_call)
			vec_push(&processes, process);
		note_call(process, *call);
	}
	vec_for_each(process, &processes) {
		if (!(*process)->landmarks.nr)
			vec_push(&(*process)->landmarks, (*process)->last_call->raw.header.time);
		vec_sort(&(*process)->landmarks, compare_times);
	}

	vec_for_each(call, &capture->calls)
		if ((*call)->is_probe &&
		    spans_landmark(map_find(&by_pid, call_process(*call), NULL, NULL), *call))
			(*call)->is_probe = false;
	spread_through_groups(capture);

	vec_for_each(call, &capture->calls)
		nr_probes += (*call)->is_probe;
	vec_for_each(process, &processes)
		vec_free(&(*process)->landmarks);
	vec_free(&processes);
	return nr_probes;
}
