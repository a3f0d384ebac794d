// SPDX-License-Identifier: GPL-2.0
#include "diagnose/retries.h"

struct process {
	const struct call *last_refusal; /* while a retry may still follow */
	u64 last_success; /* when it last opened or used a real event */
};

static bool is_clock(const struct call *call)
{
	return call_get(call, FIELD_type) == PERF_TYPE_SOFTWARE &&
	       call_get(call, FIELD_config) <= PERF_COUNT_SW_TASK_CLOCK;
}

static bool is_same_event(const struct call *a, const struct call *b)
{
	const u64 type = call_get(a, FIELD_type);

	if (type != call_get(b, FIELD_type) ||
	    call_get(a, FIELD_config) != call_get(b, FIELD_config))
		return false;
	/* For breakpoints, kprobes and uprobes, config1 says where they are. */
	return type < PERF_TYPE_BREAKPOINT ||
	       call_get(a, FIELD_config1) == call_get(b, FIELD_config1);
}

/* The same event asked for in another way, or a clock to sample in place of hardware. */
static bool is_retry(const struct call *refused, const struct call *call)
{
	if (!refused->attr || !call->attr || refused->raw.caller.tid != call->raw.caller.tid ||
	    refused->raw.pid != call->raw.pid || refused->raw.cpu != call->raw.cpu ||
	    (call->leader && call->leader != refused->leader))
		return false;
	if (is_same_event(refused, call))
		return refused->attr != call->attr || refused->raw.flags != call->raw.flags ||
		       refused->leader != call->leader;
	return call_get(refused, FIELD_type) != PERF_TYPE_SOFTWARE && is_clock(call) &&
	       call_get(refused, FIELD_sample_period) && call_get(call, FIELD_sample_period);
}

static void link_retry(struct retries *retries, struct process *process, const struct call *call)
{
	const struct call *refused = process->last_refusal;

	if (refused && is_retry(refused, call)) {
		retries->by_call[refused->index].retried_as = call;
		retries->by_call[call->index].retry_of = refused;
	} else if (call->is_feature_test) {
		return;
	}
	process->last_refusal = call_refused(call) ? call : NULL;
}

static void update_last_success(struct process *process, const struct call *call)
{
	if (call_refused(call) || call->is_feature_test || !call->attr)
		return;
	process->last_success = MAX(process->last_success, call->raw.header.time);
	for (const struct operation *done = call->operations; done; done = done->next)
		if (done->raw.result >= 0)
			process->last_success = MAX(process->last_success, done->raw.header.time);
}

static u64 last_failure_time(const struct retries *retries)
{
	if (retries->failed_operation)
		return retries->failed_operation->raw.header.time;
	if (retries->last_failure)
		return retries->last_failure->raw.header.time;
	return 0;
}

static void update_last_failure(struct retries *retries, const struct process *process,
				const struct call *call)
{
	if (call_refused(call) && process->last_success > call->raw.header.time) {
		retries->by_call[call->index].recovered = true;
	} else if (call_refused(call) && call->raw.header.time >= last_failure_time(retries)) {
		retries->last_failure = call;
		retries->failed_operation = NULL;
	}
	for (const struct operation *done = call->operations; done; done = done->next) {
		if (done->raw.result < 0 &&
		    done->raw.header.time >
			    MAX(process->last_success, last_failure_time(retries))) {
			retries->last_failure = call;
			retries->failed_operation = done;
		}
	}
}

void retries_find(struct retries *retries, const struct capture *capture)
{
	struct arena arena __cleanup(arena_free) = {};
	struct map processes __cleanup(map_free) = {};

	*retries = (struct retries){ .by_call = xcalloc(capture->calls.nr,
							sizeof(*retries->by_call)) };
	vec_for_each(call, &capture->calls) {
		struct process *process =
			map_get(&processes, call_process(*call), &arena, sizeof(*process));

		link_retry(retries, process, *call);
		update_last_success(process, *call);
	}
	vec_for_each(call, &capture->calls)
		update_last_failure(retries, map_find(&processes, call_process(*call), NULL, NULL),
				    *call);
}

void retries_free(struct retries *retries)
{
	free(retries->by_call);
}
