// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "attr/value.h"
#include "report/messages.h"
#include "report/tree.h"
#include "topology/layout.h"
#include "topology/stable.h"
#include "util/color.h"
#include "util/text.h"

#define MAX_TRIES_SHOWN 24
#define MAX_OPERATIONS_SHOWN 6

struct printer {
	FILE *out;
	struct view *view;
	const struct filter *filter;
	enum feature_test_policy feature_tests;
	struct retries retries;
	u8 *notes;
	/* By an accepted event's number: the same call, where it was refused on other CPUs. */
	const struct event **exceptions;
	bool *is_exception; /* by number: it is in @exceptions, so it needs no line of its own */
};

/* What comes before an event's first line, and before its others. */
struct margin {
	const char *first;
	const char *rest;
};

static const struct retry *retry_info(const struct printer *printer, const struct call *call)
{
	return &printer->retries.by_call[call->index];
}

static bool passes(const struct printer *printer, const struct call *call)
{
	return filter_passes(printer->filter, printer->view->capture, call);
}

/* A refusal that was retried is printed as a try under the last call of its chain. */
static bool is_retried(const struct printer *printer, const struct event *event)
{
	for (size_t i = 0; i < event->nr_all_calls; i++) {
		const struct call *next = retry_info(printer, event->calls[i])->retried_as;

		if (!next || call_is_dropped(next, printer->feature_tests) ||
		    !passes(printer, next))
			return false;
	}
	return true;
}

static void print_try(struct printer *printer, const char *indent, size_t number,
		      const struct call *call)
{
	const struct call *before = retry_info(printer, call)->retry_of;
	FILE *line = view_begin(printer->view);

	fprintf(line, "try %zu: ", number);
	if (before) {
		describe_changes(line, printer->view, before->attr, call->attr);
		if (before->leader != call->leader && before->attr != call->attr)
			fputs(", ", line);
		if (before->leader != call->leader)
			fputs("outside the group", line);
		else if (before->attr == call->attr)
			value_print_change(line, FIELD_flags, before->raw.flags, call->raw.flags);
	} else {
		describe_name(line, printer->view, call);
		if (call_get(call, FIELD_precise_ip))
			fprintf(line, " with precise_ip %" PRIu64,
				call_get(call, FIELD_precise_ip));
	}
	fprintf(line, ": %s", outcome_name(call, "ok"));
	put_wrapped(printer->out, indent, view_end(printer->view));
}

static void print_chain(struct printer *printer, const char *indent, const struct call *last)
{
	const struct call *first = last, *last_refused = retry_info(printer, last)->retry_of;
	size_t nr = 1, number = 1;
	FILE *line;

	if (!last_refused)
		return;
	for (; retry_info(printer, first)->retry_of; nr++)
		first = retry_info(printer, first)->retry_of;
	for (const struct call *call = first; number <= nr;
	     call = retry_info(printer, call)->retried_as, number++)
		if (number < MAX_TRIES_SHOWN || number == nr)
			print_try(printer, indent, number, call);
	if (call_refused(last))
		return;

	print_refusal(printer->out, indent, printer->view, last_refused);
	if (call_get(first, FIELD_type) == call_get(last, FIELD_type))
		return;
	line = view_begin(printer->view);
	fputs("recovered: the caller now samples a clock in place of ", line);
	describe_name(line, printer->view, first);
	put_wrapped(printer->out, indent, view_end(printer->view));
}

static void print_lifetime(struct printer *printer, const char *indent, const struct event *event)
{
	struct perfattr_release sum = {};
	u64 longest = 0;

	fputs(indent, printer->out);
	for (size_t i = 0; i < event->nr_all_calls; i++) {
		const struct call *call = event->calls[i];

		if (!call->release) {
			if (event_was_unseen(call))
				fputs("closed at once\n", printer->out);
			else
				fputs("still open at the end\n", printer->out);
			return;
		}
		longest = MAX(longest, call->release->header.time - call->raw.header.time);
		sum.header.flags |= call->release->header.flags;
		sum.count += call->release->count;
		sum.time_running += call->release->time_running;
		/* A task's events on several CPUs are enabled together, so only one counts. */
		if (call->raw.cpu == -1 || call->raw.target == PERFATTR_TARGET_ALL || !i ||
		    call->raw.cpu <= event->calls[i - 1]->raw.cpu)
			sum.time_enabled += call->release->time_enabled;
	}
	fputs("open for ", printer->out);
	print_duration(printer->out, longest);
	fputs("; ", printer->out);
	print_final_count(printer->out, &sum);
	fputc('\n', printer->out);
}

static bool is_notable(const struct operation *operation)
{
	const u32 request = operation->raw.request;

	return operation->raw.result < 0 || request == PERF_EVENT_IOC_PERIOD ||
	       request == PERF_EVENT_IOC_SET_FILTER || request == PERF_EVENT_IOC_SET_BPF ||
	       request == PERF_EVENT_IOC_MODIFY_ATTRIBUTES;
}

static bool operations_equal(const struct operation *a, const struct operation *b)
{
	return a->raw.request == b->raw.request && a->raw.result == b->raw.result &&
	       a->raw.argument == b->raw.argument && streq(a->text ?: "", b->text ?: "");
}

/* Prints the latest few operations. One that was done on several CPUs is printed once. */
static void print_operations(struct printer *printer, const char *indent, const struct event *event)
{
	const struct operation *shown[MAX_OPERATIONS_SHOWN];
	size_t nr = 0;

	for (size_t i = 0; i < event->nr_all_calls; i++) {
		for (const struct operation *done = event->calls[i]->operations;
		     done && nr < ARRAY_SIZE(shown); done = done->next) {
			bool is_new = is_notable(done);

			for (size_t j = 0; j < nr && is_new; j++)
				is_new = !operations_equal(shown[j], done);
			if (is_new)
				shown[nr++] = done;
		}
	}
	while (nr--) {
		print_operation(view_begin(printer->view), shown[nr]);
		put_wrapped(printer->out, indent, view_end(printer->view));
		if (shown[nr]->raw.result < 0)
			print_operation_cause(printer->out, indent, printer->view,
					      event_call(event), shown[nr]);
	}
}

static void print_exception(FILE *out, const struct event *event)
{
	struct cpulist cpus;

	event_cpus(event, &cpus);
	fprintf(out, " ok; %s on ", errno_name(call_errno(event_call(event))));
	cpulist_print(out, &cpus);
	if (!call_has_flag(event_call(event), PERFATTR_CALL_CPU_OFFLINE))
		return;
	if (cpulist_count(&cpus) == 1)
		fputs(", which is offline", out);
	else
		fputs(", which are offline", out);
}

/* Without this, a number of threads beside a list of CPUs would mean each thread on each CPU. */
static void print_uneven_layout(FILE *out, const struct capture *capture, const struct event *event)
{
	enum layout_kind kind;

	if (event->nr_targets == 1)
		return;
	kind = layout_kind(capture, event);
	if (kind == LAYOUT_TARGET_PER_CPU)
		fputs(" (one thread on each)", out);
	else if (kind == LAYOUT_IRREGULAR)
		fputs(" (not the same for each thread)", out);
}

static void print_heading(struct printer *printer, const struct margin *margin,
			  const struct event *event)
{
	const struct call *call = event_call(event);
	FILE *out = printer->out;

	fputs(margin->first, out);
	fputs(color(call_refused(call) ? COLOR_RED : COLOR_BOLD), out);
	fputs(view_name(printer->view, call), out);
	fputs(color(COLOR_RESET), out);
	fputs(": ", out);
	describe_target(out, printer->view, call);
	if (event->nr_targets > 1)
		fprintf(out, " (%u threads)", event->nr_targets);
	fputs(", ", out);
	describe_cpus(out, event);
	print_uneven_layout(out, printer->view->capture, event);
	if (printer->exceptions[event->number])
		print_exception(out, printer->exceptions[event->number]);
	if (event->repeats > 1)
		fprintf(out, ", %u times", event->repeats);
	if (event_is_stray(event))
		fprintf(out, ", group_fd %d", call->raw.group_fd);
	print_oddities(out, call);
	if (call_refused(call))
		fprintf(out, ": %s", errno_name(call_errno(call)));
	if (retry_info(printer, call)->recovered)
		fputs(" (recovered)", out);
	fputc('\n', out);
}

static void print_answer(struct printer *printer, const char *indent, const struct call *call)
{
	FILE *line;

	if (!call_has_flag(call, PERFATTR_CALL_HW_CONFIG))
		return;
	line = view_begin(printer->view);
	put_foreign(line, capture_pmu_name(printer->view->capture, call) ?: "the PMU");
	fprintf(line, " programmed %#" PRIx64, (u64)call->raw.hw_config);
	put_wrapped(printer->out, indent, view_end(printer->view));
}

static void print_event(struct printer *printer, const struct margin *margin,
			const struct event *event)
{
	const struct event *exception = printer->exceptions[event->number];
	const struct call *call = event_call(event);
	u8 notes = 0;

	print_heading(printer, margin, event);
	put_wrapped(printer->out, margin->rest, view_fields(printer->view, call));
	print_chain(printer, margin->rest, call);
	if (call_refused(call)) {
		print_refusal(printer->out, margin->rest, printer->view, call);
		return;
	}
	if (exception && !call_has_flag(event_call(exception), PERFATTR_CALL_CPU_OFFLINE))
		print_refusal(printer->out, margin->rest, printer->view, event_call(exception));
	print_answer(printer, margin->rest, call);
	print_operations(printer, margin->rest, event);
	print_lifetime(printer, margin->rest, event);
	for (size_t i = 0; i < event->nr_all_calls; i++)
		notes |= printer->notes[event->calls[i]->index];
	print_notes(printer->out, margin->rest, printer->view, notes, call);
}

static bool shares_cpu(const struct event *event, s32 cpu)
{
	for (u32 i = 0; i < event->nr_calls; i++)
		if (event->calls[i]->raw.cpu == cpu)
			return true;
	return false;
}

/* Finds the loops over CPUs in which some CPUs were refused. */
static void find_exceptions(struct printer *printer, const struct event_list *events)
{
	struct map refused __cleanup(map_free) = {};

	vec_for_each(event, events)
		if (call_refused(event_call(event)) && event_call(event)->attr &&
		    event_call(event)->raw.cpu >= 0 && event->repeats == 1 &&
		    !map_find(&refused, event_call(event)->attr->hash, NULL, NULL))
			map_add(&refused, event_call(event)->attr->hash, event);
	vec_for_each(event, events) {
		const struct call *call = event_call(event);
		const struct event *other = NULL;

		if (call->attr && !call_refused(call))
			other = map_find(&refused, call->attr->hash, NULL, NULL);
		if (!other || printer->is_exception[other->number] || call->raw.cpu < 0 ||
		    call->raw.target != event_call(other)->raw.target ||
		    call_target(call) != call_target(event_call(other)) ||
		    shares_cpu(event, event_call(other)->raw.cpu) || !passes(printer, call))
			continue;
		printer->exceptions[event->number] = other;
		printer->is_exception[other->number] = true;
	}
}

static bool is_shown(const struct printer *printer, const struct event *event)
{
	return !printer->is_exception[event->number] && !is_retried(printer, event);
}

static void print_process(struct printer *printer, const call_vec *calls)
{
	static const struct margin lone = { "  ", "      " }, leader = { "  ", "  |   " };
	static const struct margin middle = { "  +- ", "  |      " },
				   last = { "  `- ", "         " };
	struct topology topology __cleanup(topology_free);

	topology_build(&topology, calls, printer->feature_tests);
	printer->exceptions =
		arena_array(&topology.arena, const struct event *, topology.nr_events);
	printer->is_exception = arena_array(&topology.arena, bool, topology.nr_events);
	find_exceptions(printer, &topology.roots);

	print_caller(printer->out, &calls->at[0]->raw.caller);
	fprintf(printer->out, ", uid %u\n", calls->at[0]->raw.caller.uid);
	vec_for_each(root, &topology.roots) {
		if (!is_shown(printer, root))
			continue;
		print_event(printer, root->members.nr ? &leader : &lone, root);
		vec_for_each(member, &root->members)
			if (passes(printer, event_call(member)) && is_shown(printer, member))
				print_event(printer,
					    member == vec_last(&root->members) ? &last : &middle,
					    member);
	}
}

static bool is_wanted(const struct printer *printer, const struct call *call)
{
	if (!call_is_root(call, printer->feature_tests))
		return false;
	for_each_member(member, call)
		if (passes(printer, member))
			return true;
	return passes(printer, call);
}

void print_trees(FILE *out, struct view *view, const struct filter *filter,
		 enum feature_test_policy feature_tests)
{
	struct printer printer = {
		.out = out, .view = view, .filter = filter, .feature_tests = feature_tests
	};
	struct arena arena __cleanup(arena_free) = {};
	struct map by_process __cleanup(map_free) = {};
	VEC(call_vec *) processes = {};
	const size_t nr_feature_tests = count_dropped_calls(view->capture, feature_tests);

	retries_find(&printer.retries, view->capture);
	printer.notes = notes_find(view->capture);
	vec_for_each(call, &view->capture->calls) {
		call_vec *calls;

		if (!is_wanted(&printer, *call))
			continue;
		calls = map_get(&by_process, call_process(*call), &arena, sizeof(*calls));
		if (!calls->nr)
			vec_push(&processes, calls);
		vec_push(calls, *call);
	}
	vec_for_each(calls, &processes) {
		print_process(&printer, *calls);
		vec_free(*calls);
	}
	if (nr_feature_tests)
		fprintf(out, "%zu feature probe%s set aside; --probes keep shows them.\n",
			nr_feature_tests, plural(nr_feature_tests));
	print_epilogue(out, view, &printer.retries, view->capture->calls.nr);
	retries_free(&printer.retries);
	free(printer.notes);
	vec_free(&processes);
}
