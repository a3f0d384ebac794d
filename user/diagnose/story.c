// SPDX-License-Identifier: GPL-2.0
#include "diagnose/story.h"
#include "util/text.h"

#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct process {
	const struct call *last_refusal; /* while a retry may still follow */
	const struct call *last_lone_group;
	u64 last_success; /* when it last opened or used a real event */
	bool names_core_pmus;
};

static bool is_clock(const struct call *call)
{
	return call_get(call, FIELD_type) == PERF_TYPE_SOFTWARE &&
	       call_get(call, FIELD_config) <= PERF_COUNT_SW_TASK_CLOCK;
}

/* The same event in another way, or a clock to sample in place of hardware. */
static bool is_retry(const struct call *refused, const struct call *call)
{
	const u64 type = call_get(refused, FIELD_type);

	if (!refused->attr || !call->attr || refused->raw.caller.tid != call->raw.caller.tid ||
	    refused->raw.pid != call->raw.pid || refused->raw.cpu != call->raw.cpu ||
	    (call->leader && call->leader != refused->leader))
		return false;
	if (type == call_get(call, FIELD_type) &&
	    call_get(refused, FIELD_config) == call_get(call, FIELD_config))
		return (type < PERF_TYPE_BREAKPOINT ||
			call_get(refused, FIELD_config1) == call_get(call, FIELD_config1)) &&
		       (refused->attr != call->attr || refused->raw.flags != call->raw.flags ||
			refused->leader != call->leader);
	return type != PERF_TYPE_SOFTWARE && is_clock(call) &&
	       call_get(refused, FIELD_sample_period) && call_get(call, FIELD_sample_period);
}

static void follow_retries(struct story *story, struct process *process, const struct call *call)
{
	const struct call *refused = process->last_refusal;

	if (refused && is_retry(refused, call)) {
		story->episodes[refused->index].retried_as = call;
		story->episodes[call->index].retry_of = refused;
	} else if (call->is_probe) {
		return;
	}
	process->last_refusal = call_refused(call) ? call : NULL;
}

static void note_lone_group(struct story *story, struct process *process, const struct call *call)
{
	const struct call *other = process->last_lone_group;

	if (!(call_get(call, FIELD_read_format) & PERF_FORMAT_GROUP) || call->members ||
	    call_is_grouped(call))
		return;
	process->last_lone_group = call;
	if (!other || other->attr == call->attr || other->raw.cpu != call->raw.cpu ||
	    call_target(other) != call_target(call) || !call_was_open_at(other, call))
		return;
	/* Events of two hardware PMUs could not have been one group. */
	if (other->raw.pmu_type != call->raw.pmu_type &&
	    other->raw.header.flags & call->raw.header.flags & PERFATTR_CALL_HW_CONFIG)
		return;
	story->episodes[other->index].notes |= NOTE_NO_GROUP;
	story->episodes[call->index].notes |= NOTE_NO_GROUP;
}

static bool is_unscaled(const struct call *call)
{
	const struct call *reader =
		call->leader && call_get(call->leader, FIELD_read_format) & PERF_FORMAT_GROUP ?
			call->leader :
			call;

	/* A task's event on one CPU also stands still while the task is on another. */
	return call_has_flag(call, PERFATTR_CALL_HW_CONFIG) &&
	       !call_get(call, FIELD_sample_period) &&
	       (call->raw.cpu == -1 || call->raw.target == PERFATTR_TARGET_ALL) &&
	       (call_get(reader, FIELD_read_format) & BOTH_TIMES) != BOTH_TIMES && call->release &&
	       call->release->time_running < call->release->time_enabled / 20 * 19;
}

static bool names_no_pmu(const struct call *call)
{
	return type_is_generic_hardware(call_get(call, FIELD_type)) &&
	       !(call_get(call, FIELD_config) >> GENERIC_CONFIG_BITS);
}

static void follow_call(struct story *story, const struct capture *capture, struct process *process,
			const struct call *call)
{
	const struct pmu *pmu;

	follow_retries(story, process, call);
	if (call_refused(call) || call->is_probe || !call->attr)
		return;
	process->last_success = MAX(process->last_success, call->raw.header.time);
	for (const struct operation *done = call->operations; done; done = done->next)
		if (done->raw.result >= 0)
			process->last_success = MAX(process->last_success, done->raw.header.time);

	pmu = call_has_flag(call, PERFATTR_CALL_HW_CONFIG) ? capture_pmu_asked(capture, call) :
							     NULL;
	process->names_core_pmus |= pmu && pmu->is_core &&
				    pmu != machine_main_pmu(&capture->machine) &&
				    !names_no_pmu(call);
	note_lone_group(story, process, call);
	if (call->attr->probe == PROBE_UPROBE &&
	    call_get(call, FIELD_size) < field_since_size(FIELD_probe_offset))
		story->episodes[call->index].notes |= NOTE_OFFSET_UNREAD;
	if (is_unscaled(call))
		story->episodes[call->index].notes |= NOTE_UNSCALED;
}

static u64 failure_time(const struct story *story)
{
	if (story->failed_operation)
		return story->failed_operation->raw.header.time;
	return story->last_failure ? story->last_failure->raw.header.time : 0;
}

static void conclude(struct story *story, const struct process *process, const struct call *call,
		     bool is_hybrid)
{
	struct episode *episode = &story->episodes[call->index];

	episode->recovered = call_refused(call) && process->last_success > call->raw.header.time;
	if (call_refused(call) && !episode->recovered &&
	    call->raw.header.time >= failure_time(story))
		*story = (struct story){ story->episodes, call, NULL };
	for (const struct operation *done = call->operations; done; done = done->next)
		if (done->raw.result < 0 &&
		    done->raw.header.time > MAX(process->last_success, failure_time(story)))
			*story = (struct story){ story->episodes, call, done };

	if (is_hybrid && !call_refused(call) && !call->is_probe && call->attr &&
	    call->raw.cpu == -1 && names_no_pmu(call) && !process->names_core_pmus)
		episode->notes = (episode->notes & ~NOTE_UNSCALED) | NOTE_ONE_CORE_PMU;
}

void story_build(struct story *story, const struct capture *capture)
{
	const bool is_hybrid = machine_nr_core_pmus(&capture->machine) > 1;
	struct arena arena __cleanup(arena_free) = {};
	struct map by_pid __cleanup(map_free) = {};

	*story = (struct story){ .episodes = xcalloc(capture->calls.nr, sizeof(*story->episodes)) };
	vec_for_each(call, &capture->calls) {
		struct process *process =
			map_get(&by_pid, call_process(*call), &arena, sizeof(*process));

		follow_call(story, capture, process, *call);
	}
	vec_for_each(call, &capture->calls)
		conclude(story, map_find(&by_pid, call_process(*call), NULL, NULL), *call,
			 is_hybrid);
}

void story_free(struct story *story)
{
	free(story->episodes);
}

void note_print(FILE *out, enum note note, const struct capture *capture, const struct call *call)
{
	const struct pmu *own = capture_pmu_asked(capture, call);

	switch (note) {
	case NOTE_NO_GROUP:
		fputs("this is a group of one: the read format GROUP forms no group, only group_fd does",
		      out);
		break;
	case NOTE_ONE_CORE_PMU:
		fputs("it is bound to ", out);
		put_foreign(out, own ? own->name : "one PMU");
		fputs(", and will not count on", out);
		vec_for_each(pmu, &capture->machine.pmus) {
			if (pmu->is_core && pmu != own) {
				fputc(' ', out);
				put_foreign(out, pmu->name);
			}
		}
		fputs("; open it once for each PMU, with the PMU's type in bits 63:32 of config",
		      out);
		break;
	case NOTE_OFFSET_UNREAD:
		fprintf(out,
			"size=%u means 64 bytes, so the kernel never read probe_offset, and the probe is at offset 0",
			(u32)call_get(call, FIELD_size));
		break;
	case NOTE_UNSCALED:
		fputs("it was multiplexed, and the caller cannot scale its count: read_format lacks "
		      "TOTAL_TIME_ENABLED and TOTAL_TIME_RUNNING",
		      out);
		break;
	}
}
