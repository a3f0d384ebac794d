// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio_ext.h>

#include "attr/value.h"
#include "report/prose.h"
#include "report/stream.h"
#include "topology/probes.h"
#include "util/clock.h"
#include "util/color.h"
#include "util/error.h"
#include "util/text.h"

#define INDENT "          "
#define CALLS_KEPT 16384

void tracer_init(struct tracer *tracer, FILE *out, const struct filter *filter, bool as_json)
{
	*tracer = (struct tracer){
		.out = out, .filter = filter, .as_json = as_json, .forget_at = CALLS_KEPT
	};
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

	fprintf(tracer->out, "%3" PRIu64 ".%03u ", ms / 1000, (unsigned int)(ms % 1000));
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

/* A loop over CPUs or threads tells its attr and its cause once. */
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

/* What only the whole can tell. */
static void print_ending(struct tracer *tracer)
{
	struct retries retries __cleanup(retries_free);
	u8 *all_notes __free = NULL;
	u8 told = 0;

	mark_probes(&tracer->capture);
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

static void print_record(struct tracer *tracer, const struct perfattr_header *record,
			 const struct call *call)
{
	const struct perfattr_lost *lost = (const void *)record;

	if (call && record->kind != PERFATTR_RELEASE && record->kind != PERFATTR_OPERATION) {
		print_call(tracer, call);
	} else if (call) {
		print_lifetime(tracer, record, call);
	} else if (record->kind == PERFATTR_LOST) {
		print_time(tracer, record->time);
		fprintf(tracer->out,
			"LOST %" PRIu64 " calls, %" PRIu64 " other records, %" PRIu64
			" probe hits%s\n",
			(u64)lost->calls, (u64)lost->others, (u64)lost->probe_misses,
			record->flags & PERFATTR_LOST_DISARMED ? "; the probes were switched off" :
								 "");
	} else if (record->kind == RECORD_END) {
		print_ending(tracer);
	}
}

/* An mmap or an ioctl that failed is a refusal too. */
static bool is_wanted(const struct tracer *tracer, const struct perfattr_header *record,
		      const struct call *call)
{
	struct filter filter = *tracer->filter;

	if (record->kind == PERFATTR_OPERATION && call->operations->raw.result < 0)
		filter.refused = false;
	return filter_passes(&filter, &tracer->capture, call);
}

int tracer_sink(void *context, const void *records, size_t len)
{
	struct tracer *tracer = context;

	for_each_record(record, records, len) {
		const struct call *call = capture_add(&tracer->capture, record);

		tracer->nr_calls += record->kind == PERFATTR_CALL;
		if (call && !is_wanted(tracer, record, call))
			continue;
		if (tracer->as_json)
			json_print_record(&tracer->json, tracer->out, &tracer->view, record, call);
		else
			print_record(tracer, record, call);
	}
	if (tracer->capture.calls.nr >= tracer->forget_at) {
		capture_forget_past(&tracer->capture);
		tracer->forget_at = CALLS_KEPT + 2 * tracer->capture.calls.nr;
	}
	return fflush(tracer->out) || ferror(tracer->out) ? fail("cannot write the output: %m") : 0;
}
