// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/wait.h>

#include "attr/value.h"
#include "report/messages.h"
#include "util/clock.h"
#include "util/text.h"

#define PERF_IOCTL_TYPE '$'
#define NSEC_PER_TENTH_USEC 100
/* Each unit of a duration is this many of the one before. */
#define UNIT_RATIO 1000
#define TENTHS 10

void print_caller(FILE *out, const struct perfattr_task *caller)
{
	char *comm __free = text_escape(caller->comm, PERFATTR_COMM_LEN);

	if (caller->pid == caller->own_pid)
		fprintf(out, "%s[%u]", comm, caller->pid);
	else
		fprintf(out, "%s[%u, %u inside]", comm, caller->pid, caller->own_pid);
}

void print_duration(FILE *out, u64 ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	u64 tenths = ns / NSEC_PER_TENTH_USEC;
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && tenths / TENTHS >= UNIT_RATIO; unit++)
		tenths /= UNIT_RATIO;
	fprintf(out, "%" PRIu64 ".%u %s", tenths / TENTHS, (unsigned int)(tenths % TENTHS),
		units[unit]);
}

void print_oddities(FILE *out, const struct call *call)
{
	static const struct {
		enum perfattr_call_flag flag;
		const char *text;
	} doubts[] = {
		{ PERFATTR_CALL_COMPAT, ", 32-bit" },
		{ PERFATTR_CALL_ATTR_TRUNCATED, ", attr cut short" },
		{ PERFATTR_CALL_ATTR_CHANGED, ", attr changed during the call" },
		{ PERFATTR_CALL_SIZE_UNKNOWN, ", size unknown" },
		{ PERFATTR_CALL_EVENT_UNSEEN, ", closed at once" },
	};
	const u64 flags = call->raw.flags & ~(u64)(PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP);

	if (flags) {
		fputs(", ", out);
		value_print(out, FIELD_flags, flags, ANY_TYPE);
	}
	if (flags & PERF_FLAG_FD_OUTPUT && call->raw.group_id)
		fprintf(out, " into #%" PRIu64, (u64)call->raw.group_id);
	for (size_t i = 0; i < ARRAY_SIZE(doubts); i++)
		if (call_has_flag(call, doubts[i].flag))
			fputs(doubts[i].text, out);
}

const char *request_name(u32 request)
{
	static const char *const names[] = { "ENABLE",	     "DISABLE",	  "REFRESH",
					     "RESET",	     "PERIOD",	  "SET_OUTPUT",
					     "SET_FILTER",   "ID",	  "SET_BPF",
					     "PAUSE_OUTPUT", "QUERY_BPF", "MODIFY_ATTRIBUTES" };

	if (request == PERFATTR_REQUEST_MMAP)
		return "mmap";
	if (_IOC_TYPE(request) != PERF_IOCTL_TYPE || _IOC_NR(request) >= ARRAY_SIZE(names))
		return NULL;
	return names[_IOC_NR(request)];
}

void print_final_count(FILE *out, const struct perfattr_release *sum)
{
	const u16 state = sum->header.flags;

	if (state & PERFATTR_STATE_ERROR) {
		fputs("pinned, and could not be scheduled", out);
	} else if (state & (PERFATTR_STATE_ACTIVE | PERFATTR_STATE_CHILDREN)) {
		fputs("closed while counting", out);
		if (sum->count)
			fprintf(out, ", at %" PRIu64 " or more", (u64)sum->count);
	} else if (sum->time_running) {
		fprintf(out, "count %" PRIu64 ", ran ", (u64)sum->count);
		print_duration(out, sum->time_running);
		if (sum->time_running < sum->time_enabled)
			fprintf(out, " (%u%% of the time)",
				(unsigned int)(100.0 * (double)sum->time_running /
					       (double)sum->time_enabled));
	} else if (sum->time_enabled || state & PERFATTR_STATE_ENABLED) {
		fputs("opened, never scheduled", out);
	} else {
		/* It may have been enabled: time stands still while its task sleeps. */
		fputs("never ran", out);
	}
}

static void print_line(FILE *out, const char *indent, FILE *stream, char **text)
{
	fclose(stream);
	put_wrapped(out, indent, *text);
	free(*text);
}

void print_cause(FILE *out, const char *indent, const struct cause *cause, const struct call *call)
{
	const bool has_fix = cause->fix.nr_changes || cause->fix.leaves_group;
	char *text;
	FILE *line;

	if (!cause->rule)
		return;
	line = text_stream(&text);
	if (cause->certainty == CAUSE_LIKELY)
		fputs("likely ", line);
	fputs("cause: ", line);
	put_foreign(line, cause->text);
	print_line(out, indent, line, &text);
	if (!has_fix && !cause->advice)
		return;

	line = text_stream(&text);
	if (cause->certainty != CAUSE_UNKNOWN)
		fputs("fix: ", line);
	amendment_print(line, &cause->fix, call);
	if (has_fix && cause->advice)
		fputs("; or ", line);
	if (cause->advice)
		fputs(cause->advice, line);
	print_line(out, indent, line, &text);
}

void print_refusal(FILE *out, const char *indent, struct view *view, const struct call *call)
{
	struct cause cause;

	find_cause(view->capture, call, &cause);
	print_cause(out, indent, &cause, call);
}

void print_notes(FILE *out, const char *indent, struct view *view, u8 notes,
		 const struct call *call)
{
	for (unsigned int note = 1; note <= NOTE_LAST; note *= 2) {
		FILE *line;

		if (!(notes & note))
			continue;
		line = view_begin(view);
		fputs("note: ", line);
		note_print(line, note, view->capture, call);
		put_wrapped(out, indent, view_end(view));
	}
}

void print_operation(FILE *out, const struct operation *operation)
{
	const struct perfattr_operation *raw = &operation->raw;

	if (raw->request == PERFATTR_REQUEST_MMAP)
		fprintf(out, "mmap of %" PRIu64 " KiB", (u64)raw->argument / KIB);
	else if (request_name(raw->request))
		fprintf(out, "ioctl %s", request_name(raw->request));
	else
		fprintf(out, "ioctl %#x", raw->request);
	if (raw->request == PERF_EVENT_IOC_PERIOD)
		fprintf(out, " %" PRIu64, (u64)raw->argument);
	if (operation->text) {
		fputs(" \"", out);
		put_foreign(out, operation->text);
		fputc('"', out);
	}
	if (raw->result < 0)
		fprintf(out, ": %s", errno_name(-raw->result));
}

void print_operation_cause(FILE *out, const char *indent, struct view *view,
			   const struct call *call, const struct operation *operation)
{
	struct cause cause;

	find_operation_cause(view->capture, call, &operation->raw, &cause);
	print_cause(out, indent, &cause, call);
}

static void print_why_empty(FILE *out, const struct capture *capture)
{
	s64 paranoid;

	fputs("No call reached the kernel.\n", out);
	if (capture->end.header.flags & END_SECCOMP)
		put_wrapped(out, "  ",
			    "The command ran under a seccomp filter, which may be the reason: it "
			    "denies a call before any kprobe sees it.");
	if (machine_number(&capture->machine, &paranoid, "sysctl/perf_event_paranoid") &&
	    paranoid > 2)
		put_wrapped(out, "  ",
			    "kernel.perf_event_paranoid is above 2. Some libraries, PAPI among "
			    "them, read that and make no call, even as root.");
}

void print_epilogue(FILE *out, struct view *view, const struct retries *retries, u64 nr_calls)
{
	const int status = view->capture->end.wait_status;
	FILE *line;

	if (!nr_calls)
		print_why_empty(out, view->capture);
	if (!status || !retries->last_failure)
		return;
	line = view_begin(view);
	if (WIFSIGNALED(status))
		fprintf(line, "The command died of signal %d.", WTERMSIG(status));
	else
		fprintf(line, "The command exited with %d.", WEXITSTATUS(status));
	fputs(" The last failure that it did not recover from: ", line);
	if (retries->failed_operation) {
		print_operation(line, retries->failed_operation);
		fputs(", on ", line);
	} else {
		fprintf(line, "%s, opening ", errno_name(call_errno(retries->last_failure)));
	}
	describe_name(line, view, retries->last_failure);
	fputc('.', line);
	put_wrapped(out, "", view_end(view));
}
