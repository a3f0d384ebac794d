/* SPDX-License-Identifier: GPL-2.0 */
/* The sentences that show, trace and holders have in common. */
#ifndef REPORT_MESSAGES_H
#define REPORT_MESSAGES_H

#include "diagnose/cause.h"
#include "diagnose/notes.h"
#include "diagnose/retries.h"
#include "report/describe.h"

/* "perf[123]", or "java[4567, 1 inside]" in a container. */
void print_caller(FILE *out, const struct perfattr_task *caller);
/* "12.3 ms" */
void print_duration(FILE *out, u64 ns);
/* Unusual flags, and what the module could not read of the call; each follows ", ". */
void print_oddities(FILE *out, const struct call *call);
/* "mmap", "SET_FILTER", ...; NULL for an unknown ioctl. */
const char *request_name(u32 request);
/* "count 12, ran 40% of 3.0 ms", "opened, never scheduled" */
void print_final_count(FILE *out, const struct perfattr_release *sum);

/* These three print whole lines, wrapped. */
void print_cause(FILE *out, const char *indent, const struct cause *cause, const struct call *call);
void print_refusal(FILE *out, const char *indent, struct view *view, const struct call *call);
void print_notes(FILE *out, const char *indent, struct view *view, u8 notes,
		 const struct call *call);
/* "mmap of 8196 KiB: EPERM", with no newline. */
void print_operation(FILE *out, const struct operation *operation);
void print_operation_cause(FILE *out, const char *indent, struct view *view,
			   const struct call *call, const struct operation *operation);
/* Says why a capture has no calls, or names a failed command's last error; else nothing. */
void print_epilogue(FILE *out, struct view *view, const struct retries *retries, u64 nr_calls);

#endif /* REPORT_MESSAGES_H */
