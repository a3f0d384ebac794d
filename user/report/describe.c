// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "attr/value.h"
#include "events/generic.h"
#include "report/describe.h"
#include "topology/layout.h"

#define RETPROBE_BIT 1

static void describe_type(FILE *out, const struct machine *machine, u64 type)
{
	const struct pmu *pmu = machine_pmu_by_type(machine, type);

	if (pmu)
		put_foreign(out, pmu->name);
	else if (type == PERF_TYPE_RAW)
		fputs("raw", out);
	else
		fprintf(out, "type %" PRIu64, type);
}

static void describe_probe(FILE *out, const struct attr *attr)
{
	const u64 offset = attr_get(attr, FIELD_probe_offset);

	fputs(attr->probe == PROBE_KPROBE ? "k" : "u", out);
	if (attr_get(attr, FIELD_config) & RETPROBE_BIT)
		fputs("ret", out);
	fputs("probe ", out);
	if (attr_has(attr, FIELD_kprobe_addr)) {
		fprintf(out, "at %#" PRIx64, offset);
		return;
	}
	if (attr->probe_name)
		put_foreign(out, attr->probe_name);
	else
		fputs("(unreadable name)", out);
	if (offset || attr->probe == PROBE_UPROBE)
		fprintf(out, "+0x%" PRIx64, offset);
}

static void describe_raw(FILE *out, struct view *view, const struct attr *attr)
{
	const struct event_name *name = catalog_names(&view->catalog, attr);

	if (name) {
		put_foreign(out, name->name);
		fputs(" (", out);
	}
	describe_type(out, &view->capture->machine, attr_get(attr, FIELD_type));
	fprintf(out, " 0x%" PRIx64, attr_get(attr, FIELD_config));
	if (name)
		fputc(')', out);
}

static void describe_generic(FILE *out, const struct machine *machine, u64 type, u64 config)
{
	const struct generic_event *event;
	const u32 pmu_type = config_pmu_type(type, config);

	config = config_without_pmu(type, config);
	event = generic_by_config(type, config);
	if (pmu_type) {
		describe_type(out, machine, pmu_type);
		fputc('/', out);
	}
	if (event)
		fputs(event->name, out);
	else
		fprintf(out, "%s 0x%" PRIx64, name_of_value(&type_names, type), config);
	if (pmu_type)
		fputc('/', out);
}

void describe_name(FILE *out, struct view *view, const struct call *call)
{
	const u64 type = call_get(call, FIELD_type), config = call_get(call, FIELD_config);
	const char *tracepoint = capture_tracepoint_name(view->capture, call);

	if (!call->attr) {
		fputs("(unreadable attr)", out);
	} else if (call->attr->probe != PROBE_NONE) {
		describe_probe(out, call->attr);
	} else if (tracepoint) {
		put_foreign(out, tracepoint);
	} else if (type == PERF_TYPE_TRACEPOINT) {
		fprintf(out, "tracepoint %" PRIu64, config);
	} else if (type == PERF_TYPE_BREAKPOINT) {
		fputs("breakpoint ", out);
		value_print(out, FIELD_bp_type, call_get(call, FIELD_bp_type), type);
		fprintf(out, " at 0x%" PRIx64 ", length %" PRIu64, call_get(call, FIELD_bp_addr),
			call_get(call, FIELD_bp_len));
	} else if (type < PERF_TYPE_RAW) {
		describe_generic(out, &view->capture->machine, type, config);
	} else {
		describe_raw(out, view, call->attr);
	}
}

bool name_covers(const struct attr *attr, enum field_id id)
{
	const bool is_breakpoint = attr_has(attr, FIELD_bp_addr);

	switch (id) {
	case FIELD_config:
		if (attr->probe != PROBE_NONE)
			return attr_get(attr, id) <= RETPROBE_BIT;
		return !is_breakpoint || !attr_get(attr, id);
	case FIELD_bp_type:
		return is_breakpoint;
	case FIELD_type:
	case FIELD_bp_addr:
	case FIELD_bp_len:
	case FIELD_kprobe_func:
	case FIELD_uprobe_path:
	case FIELD_kprobe_addr:
	case FIELD_probe_offset:
		return true;
	default:
		return false;
	}
}

/* What the machine calls a raw config or a dynamic type; NULL for anything else. */
static const char *machine_name_of(struct view *view, const struct attr *attr, enum field_id id)
{
	const u64 type = attr_get(attr, FIELD_type);

	if (id == FIELD_config) {
		const struct event_name *name = catalog_names(&view->catalog, attr);

		if (name)
			return name->name;
	} else if (id == FIELD_type && type >= PERF_TYPE_MAX) {
		const struct pmu *pmu = machine_pmu_by_type(&view->capture->machine, type);

		if (pmu)
			return pmu->name;
	}
	return NULL;
}

void describe_value(FILE *out, struct view *view, const struct attr *attr, enum field_id id)
{
	const char *name = machine_name_of(view, attr, id);

	value_print(out, id, attr_get(attr, id), attr_get(attr, FIELD_type));
	if (!name)
		return;
	fputs(" (", out);
	put_foreign(out, name);
	fputc(')', out);
}

void describe_changes(FILE *out, struct view *view, const struct attr *from, const struct attr *to)
{
	const char *separator = "";

	for_each_field(id) {
		const u64 before = attr_get(from, id), after = attr_get(to, id);

		if (before == after || !attr_has(to, id))
			continue;
		fputs(separator, out);
		separator = ", ";
		if (fields[id].width == 1) {
			fprintf(out, "%c%s", after ? '+' : '-', fields[id].name);
			continue;
		}
		fprintf(out, "%s ", fields[id].name);
		if (fields[id].format == FORMAT_BITS) {
			value_print_change(out, id, before, after);
			continue;
		}
		describe_value(out, view, from, id);
		fputs(" -> ", out);
		describe_value(out, view, to, id);
	}
}

void describe_target(FILE *out, struct view *view, const struct call *call)
{
	const char *path;

	switch ((enum perfattr_target)call->raw.target) {
	case PERFATTR_TARGET_NONE:
		if (call->raw.flags & PERF_FLAG_PID_CGROUP)
			fprintf(out, "fd %d (no cgroup)", call->raw.pid);
		else
			fprintf(out, "pid %d (no such task)", call->raw.pid);
		break;
	case PERFATTR_TARGET_SELF:
		fputs("self", out);
		break;
	case PERFATTR_TARGET_CHILD:
		fputs("child", out);
		break;
	case PERFATTR_TARGET_OTHER:
		fputs("other process", out);
		break;
	case PERFATTR_TARGET_ALL:
		fputs("all tasks", out);
		break;
	case PERFATTR_TARGET_CGROUP:
		path = capture_cgroup_path(view->capture, call->raw.target_id);
		fputs("cgroup ", out);
		if (path)
			put_foreign(out, path);
		else
			fprintf(out, "with id %" PRIu64,
				(u64)(call->raw.target_id & ~PERFATTR_CGROUP_V1));
		break;
	}
}

const char *outcome_name(const struct call *call, const char *if_accepted)
{
	if (call_refused(call))
		return errno_name(call_errno(call));
	return if_accepted;
}

void describe_cpus(FILE *out, const struct event *event)
{
	const s32 first = event_call(event)->raw.cpu;
	struct cpulist cpus;
	bool any = false;

	if (event->nr_calls == 1) {
		if (first == -1)
			fputs("any CPU", out);
		else
			fprintf(out, "CPU %d", first);
		return;
	}
	event_cpus(event, &cpus);
	for (u32 i = 0; i < event->nr_calls; i++)
		any |= event->calls[i]->raw.cpu == -1;
	if (!cpulist_count(&cpus)) {
		if (any)
			fputs("any CPU", out);
		else
			fprintf(out, "CPU %d and more", first);
		return;
	}
	if (any)
		fputs("any CPU and ", out);
	fprintf(out, "CPU%s ", plural(cpulist_count(&cpus)));
	cpulist_print(out, &cpus);
}

void describe_target_cpus(FILE *out, const struct event *event, u32 start, const char *separator)
{
	const u32 end = event_target_end(event, start);

	for (u32 first = start, last; first < end; first = last + 1) {
		for (last = first; last + 1 < end; last++)
			if (event->calls[last + 1]->raw.cpu != (s64)event->calls[last]->raw.cpu + 1)
				break;
		if (first != start)
			fputs(separator, out);
		fprintf(out, "%d", event->calls[first]->raw.cpu);
		if (last != first)
			fprintf(out, "..%d", event->calls[last]->raw.cpu);
	}
}

void describe_layout(FILE *out, const struct event *event)
{
	struct arena arena __cleanup(arena_free) = {};
	struct map nr_by_cpus __cleanup(map_free) = {};
	u32 *nr;

	for (u32 start = 0; start < event->nr_calls; start = event_target_end(event, start)) {
		nr = map_get(&nr_by_cpus, event_target_hash(event, start), &arena, sizeof(*nr));
		++*nr;
	}
	for (u32 start = 0; start < event->nr_calls; start = event_target_end(event, start)) {
		nr = map_find(&nr_by_cpus, event_target_hash(event, start), NULL, NULL);
		if (!*nr)
			continue;
		if (start)
			fputc(' ', out);
		if (*nr > 1)
			fprintf(out, "%u*", *nr);
		describe_target_cpus(out, event, start, ",");
		*nr = 0;
	}
}

void describe_event(FILE *out, struct view *view, const struct event *event)
{
	const struct call *call = event_call(event);

	describe_name(out, view, call);
	fputs(", ", out);
	describe_target(out, view, call);
	if (event->nr_targets > 1)
		fprintf(out, " (%u threads)", event->nr_targets);
	fputs(", ", out);
	describe_cpus(out, event);
	if (event->leader) {
		fprintf(out, ", member %td of ", event - event->leader->members.at + 1);
		describe_name(out, view, event_call(event->leader));
	} else if (event_is_stray(event)) {
		fprintf(out, ", in an unknown group (group_fd %d)", call->raw.group_fd);
	} else if (event->members.nr) {
		fprintf(out, ", leader of %zu", event_nr_members(event));
	}
	if (event->repeats > 1)
		fprintf(out, ", %u times", event->repeats);
	if (call_refused(call))
		fprintf(out, ": %s", errno_name(call_errno(call)));
}
