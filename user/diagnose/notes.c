// SPDX-License-Identifier: GPL-2.0
#include "diagnose/notes.h"
#include "util/text.h"

#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* An event that ran for less of its enabled time was multiplexed. */
#define FULL_RUN_PERCENT 95

struct process {
	const struct call *last_lone_group;
	bool names_other_core_pmu; /* so it knows that the CPU is hybrid */
};

static bool is_real_event(const struct call *call)
{
	return !call_refused(call) && !call->is_feature_test && call->attr;
}

/* Two lone events that each have the read format GROUP were probably meant as one group. */
static void note_lone_group(u8 *notes, struct process *process, const struct call *call)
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
	notes[other->index] |= NOTE_NO_GROUP;
	notes[call->index] |= NOTE_NO_GROUP;
}

static bool can_read_times(const struct call *call)
{
	if (call->leader && call_get(call->leader, FIELD_read_format) & PERF_FORMAT_GROUP)
		call = call->leader;
	return (call_get(call, FIELD_read_format) & BOTH_TIMES) == BOTH_TIMES;
}

static bool is_unscaled(const struct call *call)
{
	const struct perfattr_release *release = call->release;

	if (!release || !call_has_flag(call, PERFATTR_CALL_HW_CONFIG) ||
	    call_get(call, FIELD_sample_period) || can_read_times(call))
		return false;
	/* A task's event on one CPU also stands still while the task is on another. */
	if (call->raw.cpu != -1 && call->raw.target != PERFATTR_TARGET_ALL)
		return false;
	return (double)release->time_running <
	       (double)release->time_enabled * FULL_RUN_PERCENT / 100;
}

static bool names_other_core_pmu(const struct capture *capture, const struct call *call)
{
	const struct pmu *pmu;

	if (!call_has_flag(call, PERFATTR_CALL_HW_CONFIG) || call_is_generic_for_any_pmu(call))
		return false;
	pmu = capture_pmu_asked(capture, call);
	return pmu && pmu->is_core && pmu != machine_main_pmu(&capture->machine);
}

static void note_call(u8 *notes, const struct capture *capture, struct process *process,
		      const struct call *call)
{
	if (names_other_core_pmu(capture, call))
		process->names_other_core_pmu = true;
	note_lone_group(notes, process, call);
	if (call->attr->probe == PROBE_UPROBE &&
	    call_get(call, FIELD_size) < field_since_size(FIELD_probe_offset))
		notes[call->index] |= NOTE_OFFSET_UNREAD;
	if (is_unscaled(call))
		notes[call->index] |= NOTE_UNSCALED;
}

u8 *notes_find(const struct capture *capture)
{
	u8 *notes = xcalloc(capture->calls.nr, sizeof(*notes));
	struct arena arena __cleanup(arena_free) = {};
	struct map processes __cleanup(map_free) = {};

	vec_for_each(call, &capture->calls)
		if (is_real_event(*call))
			note_call(notes, capture,
				  map_get(&processes, call_process(*call), &arena,
					  sizeof(struct process)),
				  *call);
	if (machine_nr_core_pmus(&capture->machine) < 2)
		return notes;

	vec_for_each(call, &capture->calls) {
		const struct process *process =
			map_find(&processes, call_process(*call), NULL, NULL);

		if (!is_real_event(*call) || (*call)->raw.cpu != -1 ||
		    !call_is_generic_for_any_pmu(*call) || process->names_other_core_pmu)
			continue;
		/* It stood still on the other cores, which is not multiplexing. */
		notes[(*call)->index] &= ~NOTE_UNSCALED;
		notes[(*call)->index] |= NOTE_ONE_CORE_PMU;
	}
	return notes;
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
