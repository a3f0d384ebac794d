// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio_ext.h>

#include "attr/value.h"
#include "report/messages.h"
#include "report/stream.h"
#include "topology/feature_tests.h"
#include "util/clock.h"
#include "util/color.h"
#include "util/error.h"
#include "util/text.h"

#define INDENT "          "
/* A long trace forgets the past whenever this many more calls, or records of any kind, have come. */
#define CALLS_KEPT 16384
#define RECORDS_KEPT 32768

void tracer_init(struct tracer *tracer, FILE *out, const struct filter *filter, bool as_json)
{
	*tracer = (struct tracer){ .out = out, .filter = filter, .as_json = as_json };
	tracer->view = view_of(&tracer->capture);
	__fsetlocking(out, FSETLOCKING_BYCALLER);
}

void tracer_free(struct tracer *tracer)
{
	json_writer_free(&tracer->json);
	view_free(&tracer->view);
	capture_free(&tracer->capture);
	free(tracer->caller_text);
}

static void print_time(const struct tracer *tracer, u64 time)
{
	const u64 ms = (time - MIN(time, tracer->capture.start_time)) / NSEC_PER_MSEC;

	fprintf(tracer->out, "%3" PRIu64 ".%03u ", ms / MSEC_PER_SEC,
		(unsigned int)(ms % MSEC_PER_SEC));
}

static const char *caller_text(struct tracer *tracer, const struct perfattr_task *caller)
{
	if (!tracer->caller_text || memcmp(caller, &tracer->caller, sizeof(*caller)) != 0) {
		free(tracer->caller_text);
		print_caller(view_begin(&tracer->view), caller);
		tracer->caller_text = xstrdup(view_end(&tracer->view));
		tracer->caller = *caller;
	}
	return tracer->caller_text;
}

/* In a loop over CPUs or threads, only the first call gets its attr and its cause printed. */
static void print_call(struct tracer *tracer, const struct call *call)
{
	const bool is_new = !call->attr || call->attr->hash != tracer->attr_hash;
	struct view *view = &tracer->view;
	FILE *out = tracer->out;

	print_time(tracer, call->raw.header.time);
	fputs(caller_text(tracer, &call->raw.caller), out);
	fputc(' ', out);
	fputs(view_name(view, call), out);
	fputs(": ", out);
	describe_target(out, view, call);
	if (call->raw.cpu != -1)
		fprintf(out, ", CPU %d", call->raw.cpu);
	if (call_is_grouped(call) && call->raw.group_id)
		fprintf(out, ", in #%" PRIu64, (u64)call->raw.group_id);
	else if (call_is_grouped(call))
		fprintf(out, ", group_fd %d", call->raw.group_fd);
	print_oddities(out, call);
	if (call_refused(call))
		fprintf(out, " = %s%s%s\n", color(COLOR_RED), errno_name(call_errno(call)),
			color(COLOR_RESET));
	else
		fprintf(out, " = fd %d, #%" PRIu64 "\n", call->raw.result, (u64)call->raw.id);

	if (is_new)
		put_wrapped(out, INDENT, view_fields(view, call));
	if (call_refused(call) && (is_new || call->raw.result != tracer->result))
		print_refusal(out, INDENT, view, call);
	tracer->attr_hash = call->attr ? call->attr->hash : 0;
	tracer->result = call->raw.result;
}

static void print_lifetime(struct tracer *tracer, const struct perfattr_header *record,
			   const struct call *call)
{
	FILE *out = tracer->out;

	print_time(tracer, record->time);
	fprintf(out, "#%" PRIu64 " ", (u64)call->raw.id);
	fputs(view_name(&tracer->view, call), out);
	if (record->kind == PERFATTR_RELEASE) {
		fputs(" closed: ", out);
		print_final_count(out, call->release);
		fputc('\n', out);
		return;
	}
	fputs(": ", out);
	print_operation(out, call->operations);
	fputc('\n', out);
	if (call->operations->raw.result < 0)
		print_operation_cause(out, INDENT, &tracer->view, call, call->operations);
}

/* Prints what is known only at the end: notes on doubtful calls, and why the command failed. */
static void print_ending(struct tracer *tracer)
{
	struct retries retries __cleanup(retries_free);
	u8 *all_notes __free = NULL;
	u8 told = 0;

	mark_feature_tests(&tracer->capture);
	retries_find(&retries, &tracer->capture);
	all_notes = notes_find(&tracer->capture);
	vec_for_each(call, &tracer->capture.calls) {
		const u8 notes = all_notes[(*call)->index] & ~told;

		if (!notes || !filter_passes(tracer->filter, &tracer->capture, *call))
			continue;
		fprintf(tracer->out, "About #%" PRIu64 " %s:\n", (u64)(*call)->raw.id,
			view_name(&tracer->view, *call));
		print_notes(tracer->out, "  ", &tracer->view, notes, *call);
		told |= notes;
	}
	print_epilogue(tracer->out, &tracer->view, &retries, tracer->nr_calls);
}

static void print_lost(struct tracer *tracer, const struct perfattr_lost *lost)
{
	print_time(tracer, lost->header.time);
	fprintf(tracer->out,
		"LOST %" PRIu64 " calls, %" PRIu64 " other records, %" PRIu64 " probe hits%s\n",
		(u64)lost->calls, (u64)lost->others, (u64)lost->probe_misses,
		lost->header.flags & PERFATTR_LOST_DISARMED ? "; the probes were switched off" :
							      "");
}

static void print_record(struct tracer *tracer, const struct perfattr_header *record,
			 const struct call *call)
{
	switch (record_kind(record)) {
	case PERFATTR_CALL:
	case PERFATTR_HOLDER:
		if (call)
			print_call(tracer, call);
		break;
	case PERFATTR_RELEASE:
	case PERFATTR_OPERATION:
		if (call)
			print_lifetime(tracer, record, call);
		break;
	case PERFATTR_LOST:
		print_lost(tracer, (const void *)record);
		break;
	case PERFATTR_END:
		print_ending(tracer);
		break;
	case PERFATTR_HELLO:
	case PERFATTR_FACT:
	case PERFATTR_ARGUMENT:
		break;
	}
}

/* --refused also shows an mmap or an ioctl that failed. */
static bool is_wanted(const struct tracer *tracer, const struct perfattr_header *record,
		      const struct call *call)
{
	struct filter filter = *tracer->filter;

	if (record->kind == PERFATTR_OPERATION && call->operations->raw.result < 0)
		filter.refused = false;
	return filter_passes(&filter, &tracer->capture, call);
}

/* Forgetting copies the open events, so the limits grow with their number to keep time linear. */
static void limit_memory(struct tracer *tracer)
{
	if (tracer->capture.calls.nr < CALLS_KEPT + 2 * tracer->nr_open_kept &&
	    tracer->nr_new_records < RECORDS_KEPT + 2 * tracer->nr_open_kept)
		return;
	capture_forget_past(&tracer->capture);
	tracer->nr_open_kept = tracer->capture.calls.nr;
	tracer->nr_new_records = 0;
}

int tracer_sink(void *context, const void *records, size_t len)
{
	struct tracer *tracer = context;

	for_each_record(record, records, len) {
		const struct call *call = capture_add(&tracer->capture, record);

		tracer->nr_new_records++;
		tracer->nr_calls += record->kind == PERFATTR_CALL;
		if (call && !is_wanted(tracer, record, call))
			continue;
		if (tracer->as_json)
			json_print_record(&tracer->json, tracer->out, &tracer->view, record, call);
		else
			print_record(tracer, record, call);
	}
	limit_memory(tracer);
	if (fflush(tracer->out) || ferror(tracer->out))
		return fail("cannot write the output: %m");
	return 0;
}
