// SPDX-License-Identifier: GPL-2.0
#include "report/holders.h"
#include "report/json.h"
#include "report/messages.h"
#include "util/text.h"

struct holding {
	const char *pmu;
	struct call *call;
};

typedef VEC(struct holding) holding_vec;

static int compare_pmu_and_process(const struct holding *a, const struct holding *b)
{
	const int order = strcmp(a->pmu, b->pmu);

	if (order)
		return order;
	return COMPARE(call_process(a->call), call_process(b->call));
}

static int compare_holdings(const void *left, const void *right)
{
	const struct holding *a = left, *b = right;
	const int order = compare_pmu_and_process(a, b);

	if (order)
		return order;
	return COMPARE(a->call->raw.id, b->call->raw.id);
}

/* Each event once for each process that has it; its opener counts only if no descriptor is left. */
static void list_holdings(const struct capture *capture, holding_vec *holdings)
{
	struct map seen __cleanup(map_free) = {}, held __cleanup(map_free) = {};

	for (int pass = 0; pass < 2; pass++) {
		vec_for_each(at, &capture->calls) {
			struct call *call = *at;
			const u64 key =
				hash_bytes(&call->raw.id, sizeof(call->raw.id), call_process(call));

			if (call_has_flag(call, PERFATTR_CALL_NO_DESCRIPTOR) != pass ||
			    map_find(&seen, key, NULL, NULL) ||
			    (pass && map_find(&held, call->raw.id, NULL, NULL)))
				continue;
			map_add(&seen, key, call);
			if (!map_find(&held, call->raw.id, NULL, NULL))
				map_add(&held, call->raw.id, call);
			vec_push(holdings,
				 (struct holding){ capture_pmu_name(capture, call) ?: "unknown",
						   call });
		}
	}
	vec_sort(holdings, compare_holdings);
}

static void print_properties(FILE *out, const struct call *call)
{
	if (call_get(call, FIELD_pinned))
		fputs(", pinned", out);
	if (call_get(call, FIELD_exclusive))
		fputs(", exclusive", out);
	if (call_is_grouped(call))
		fputs(", in a group", out);
	if (!(call->raw.state & PERFATTR_STATE_ENABLED))
		fputs(", off", out);
	if (call_has_flag(call, PERFATTR_CALL_NO_DESCRIPTOR))
		fputs(", no descriptor left", out);
}

static void print_process(FILE *out, struct view *view, const struct holding *holdings, size_t nr)
{
	struct call *copies __free = xcalloc(nr, sizeof(*copies));
	struct topology topology __cleanup(topology_free);
	call_vec calls = {};

	/* A group may span PMUs, so here each event stands alone. */
	for (size_t i = 0; i < nr; i++) {
		copies[i] = (struct call){ .raw = holdings[i].call->raw,
					   .attr = holdings[i].call->attr,
					   .kernel_attr = holdings[i].call->attr,
					   .index = i };
		vec_push(&calls, &copies[i]);
	}
	topology_build(&topology, &calls, FEATURE_TESTS_KEEP);
	vec_free(&calls);

	fputs("  ", out);
	print_caller(out, &copies->raw.caller);
	fprintf(out, ", uid %u\n", copies->raw.caller.uid);
	vec_for_each(event, &topology.roots) {
		const struct call *call = event_call(event);

		fprintf(out, "    %s: ", view_name(view, call));
		describe_target(out, view, call);
		fputs(", ", out);
		describe_cpus(out, event);
		if (event->repeats > 1)
			fprintf(out, ", %u times", event->repeats);
		print_properties(out, call);
		fputc('\n', out);
	}
}

static void print_text(FILE *out, struct view *view, const holding_vec *holdings)
{
	s64 watchdog = 0;

	for (size_t first = 0, end; first < holdings->nr; first = end) {
		for (end = first + 1;
		     end < holdings->nr &&
		     !compare_pmu_and_process(&holdings->at[first], &holdings->at[end]);)
			end++;
		if (!first || !streq(holdings->at[first].pmu, holdings->at[first - 1].pmu)) {
			put_foreign(out, holdings->at[first].pmu);
			fputc('\n', out);
		}
		print_process(out, view, holdings->at + first, end - first);
	}
	if (!holdings->nr)
		fputs("No process has an event open.\n", out);
	put_wrapped(
		out, "",
		"Not seen: the kernel's own events (KVM, ptrace breakpoints), those that only BPF "
		"keeps after their opener has exited, and processes outside this pid namespace.");
	if (machine_number(&view->capture->machine, &watchdog, "sysctl/nmi_watchdog") && watchdog)
		fputs("The NMI watchdog is on, and holds a counter on each CPU.\n", out);
}

void print_holders(FILE *out, struct view *view, bool as_json)
{
	struct json_writer writer __cleanup(json_writer_free) = {};
	holding_vec holdings = {};

	list_holdings(view->capture, &holdings);
	if (as_json)
		vec_for_each(holding, &holdings)
			json_print_record(&writer, out, view, &holding->call->raw.header,
					  holding->call);
	else
		print_text(out, view, &holdings);
	vec_free(&holdings);
}
