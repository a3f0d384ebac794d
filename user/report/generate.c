// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <sys/wait.h>

#include "events/generic.h"
#include "report/generate.h"
#include "spec/constraint.h"
#include "util/error.h"
#include "util/shell.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

struct generator {
	FILE *out;
	struct view *view;
	bool omits_refused;
	bool has_cpu_loop;
	size_t nr_sections;
};

static void put_quoted(FILE *out, const char *key, const char *prefix, const char *text)
{
	char *quoted __free = constraint_quote(text);

	fprintf(out, "%s = %s%s\n", key, prefix, quoted);
}

static void put_value(FILE *out, enum field_id id, u64 value, u64 type)
{
	fputs(fields[id].name, out);
	fputs(" = ", out);
	value_print(out, id, value, type);
	fputc('\n', out);
}

static void print_config(FILE *out, const struct capture *capture, bool drop_probes)
{
	const int status = capture->end.wait_status;
	const bool ended = capture->end.header.flags & END_HAS_STATUS && WIFEXITED(status) &&
			   !shell_could_not_run(WEXITSTATUS(status));
	char *command __free = NULL;
	FILE *words = text_stream(&command);

	vec_for_each(word, &capture->command) {
		fputc(' ', words);
		put_shell_word(words, *word);
	}
	fclose(words);

	fputs("# Made by perfattr gen. In each section, 'others = 0' stands for every field that\n"
	      "# it does not name, size apart.\n[config]\n",
	      out);
	if (*command && ended && strlen(command) < SPEC_MAX_VALUE)
		fprintf(out, "# It runs in the folder of this file.\nexec =%s\nret = %d\n", command,
			WEXITSTATUS(status));
	else
		fputs("# Add an exec key to run this spec; as it is, it checks captures.\n", out);
	fputs(drop_probes ? "probes = drop\n" : "refused = fail\n", out);
}

/* By name, if the name leads back to this very call. Sets @period to the event's own. */
static bool print_name(struct generator *generator, const struct call *call, u64 *period)
{
	const u64 type = call_get(call, FIELD_type), config = call_get(call, FIELD_config);
	const struct generic_event *generic =
		generic_by_config(type, type_is_generic_hardware(type) ? (u32)config : config);
	const struct event_name *raw = catalog_names(&generator->view->catalog, call->attr);
	const struct pmu *pmu = capture_pmu_asked(generator->view->capture, call);
	const struct encoding *own = NULL;
	encoding_vec found = {};
	const char *name = generic ? generic->name : NULL;

	/* sysfs calls a raw 0x3c "cpu-cycles", which in a spec is the generic event. */
	for (; raw && !name; raw = raw->next)
		name = generic_by_name(raw->name) ? NULL : raw->name;
	if (name && !name[strspn(name, NAME_CHARACTERS)])
		catalog_resolve(&generator->view->catalog, name, &found);
	vec_for_each(encoding, &found)
		if ((encoding->pmu ? encoding->pmu == pmu : !(config >> GENERIC_CONFIG_BITS)) &&
		    encoding_mismatch(encoding, call->attr) == NR_FIELDS)
			own = encoding;
	if (own) {
		fprintf(generator->out, "event = %s\n", name);
		if (found.nr > 1 && pmu)
			put_quoted(generator->out, "pmu", "", pmu->name);
		*period = own->period;
	}
	vec_free(&found);
	return own;
}

static void print_encoding(struct generator *generator, const struct call *call)
{
	const char *tracepoint = capture_tracepoint_name(generator->view->capture, call);
	const struct pmu *pmu = capture_pmu_asked(generator->view->capture, call);
	const u64 type = call_get(call, FIELD_type);
	u64 config = call_get(call, FIELD_config);

	if (tracepoint && *tracepoint) {
		put_quoted(generator->out, "tracepoint", "", tracepoint);
		return;
	}
	if (pmu && type >= PERF_TYPE_MAX && pmu->type == type)
		put_quoted(generator->out, "type", "pmu:", pmu->name);
	else
		put_value(generator->out, FIELD_type, type, type);
	if (pmu && type_is_generic_hardware(type) && config >> GENERIC_CONFIG_BITS == pmu->type) {
		put_quoted(generator->out, "pmu", "", pmu->name);
		config = (u32)config;
	}
	put_value(generator->out, FIELD_config, config, type);
}

static void print_attr(struct generator *generator, const struct call *call)
{
	const struct attr *attr = call->attr;
	char *tail __free = attr->tail_len ? value_of_tail(attr) : NULL;
	FILE *out = generator->out;
	u64 period = 0;
	const bool is_named = print_name(generator, call, &period);

	if (!is_named)
		print_encoding(generator, call);
	for_each_field(id) {
		const u64 value = attr_get(attr, id);

		if (!value || id <= FIELD_config || !attr_has(attr, id) ||
		    (is_named && (id == FIELD_config1 || id == FIELD_config2 ||
				  id == FIELD_config3 || id == FIELD_config4)))
			continue;
		if ((id == FIELD_kprobe_func || id == FIELD_uprobe_path) && attr->probe_name &&
		    *attr->probe_name)
			put_quoted(out, fields[id].name, "", attr->probe_name);
		else if (fields[id].format == FORMAT_ADDRESS)
			fprintf(out, "%s = *\n", fields[id].name);
		else if (id == FIELD_sample_period && value == period)
			fputs("sample_period = auto\n", out);
		else
			put_value(out, id, value, ANY_TYPE);
	}
	if (tail)
		fprintf(out, "tail = %s\n", tail);
	fputs("others = 0\n", out);
}

static void print_cpu_choices(FILE *out, const struct cpulist *cpus)
{
	char *list __free = NULL;
	FILE *stream = text_stream(&list);

	cpulist_print(stream, cpus);
	fclose(stream);
	fputs("cpu = ", out);
	for (const char *at = list; *at; at++)
		fprintf(out, *at == ',' ? "|" : *at == '-' ? ".." : "%c", *at);
	fputc('\n', out);
}

/* Returns whether it has written a count. */
static bool print_cpus(struct generator *generator, const struct event *event)
{
	const struct capture *capture = generator->view->capture;
	const char *per_target = event->nr_targets > 1 ? "*targets" : "";
	struct cpulist cpus;
	u32 nr_any = 0, nr_cpus;

	if (event->nr_calls == 1 && event_call(event)->raw.cpu == -1) {
		fputs("cpu = -1\ncount = 1\n", generator->out);
		return true;
	}
	event_cpus(event, &cpus);
	for (u32 i = 0; i < event->nr_calls; i++) {
		const s32 cpu = event->calls[i]->raw.cpu;

		nr_any += cpu == -1;
		if (cpu != -1 && !cpulist_has(&cpus, cpu))
			return false;
	}
	nr_cpus = cpulist_count(&cpus);
	if (nr_any && nr_cpus)
		return false;
	if (nr_any) {
		fputs("cpu = -1\ncount = targets\n", generator->out);
		return true;
	}
	if (event->nr_calls == nr_cpus * event->nr_targets && event_has_each_cpu(event, capture)) {
		generator->has_cpu_loop = true;
		/* With one CPU, nobody can tell "CPU 0" from "each CPU". */
		fprintf(generator->out, "cpu = 0..\ncount = cpus%s%s%s\n", per_target,
			nr_cpus == 1 ? " | 1" : "", nr_cpus == 1 ? per_target : "");
		return true;
	}
	print_cpu_choices(generator->out, &cpus);
	if (event->nr_calls == nr_cpus * event->nr_targets)
		fprintf(generator->out, "count = %u%s\n", nr_cpus, per_target);
	return event->nr_calls == nr_cpus * event->nr_targets;
}

static bool is_omitted(struct generator *generator, const struct event *event)
{
	const struct call *call = event_call(event);
	const bool met_offline_cpu =
		call_errno(call) == ENODEV && call_has_flag(call, PERFATTR_CALL_CPU_OFFLINE);

	generator->has_cpu_loop |= met_offline_cpu;
	return met_offline_cpu || (call_refused(call) && generator->omits_refused);
}

/* @leader is the number of the leader's section, or 0. */
static void print_section(struct generator *generator, const struct event *event, size_t leader)
{
	const struct call *call = event_call(event);
	const char *cgroup =
		call->raw.target == PERFATTR_TARGET_CGROUP ?
			capture_cgroup_path(generator->view->capture, call->raw.target_id) :
			NULL;
	FILE *out = generator->out;

	if (is_omitted(generator, event))
		return;
	fprintf(out, "\n# %s\n[event-%zu]\n", view_name(generator->view, call),
		++generator->nr_sections);
	if (call->attr)
		print_attr(generator, call);
	if (leader)
		fprintf(out, "group = event-%zu\n", leader);
	else if (!event_is_stray(event))
		fputs("group = none\n", out);
	if (cgroup && *cgroup)
		put_quoted(out, "target", "cgroup:", cgroup);
	else
		fprintf(out, "target = %s\n", target_names[call->raw.target]);
	if (!print_cpus(generator, event) || event->repeats > 1)
		fprintf(out, "repeat = %u\n", event->repeats);
	put_value(out, FIELD_flags, call->raw.flags, ANY_TYPE);
	if (call_refused(call))
		put_value(out, FIELD_errno, call_errno(call), ANY_TYPE);
}

int generate_spec(FILE *out, struct view *view, bool drop_probes)
{
	struct generator generator = { out, view, drop_probes, false, 0 };
	struct topology topology __cleanup(topology_free);

	topology_build(&topology, &view->capture->calls, drop_probes);
	if (topology.nr_events > SPEC_MAX_SECTIONS)
		return fail(
			"the capture has %u different events, and a spec at most %d sections; record with a filter",
			topology.nr_events, SPEC_MAX_SECTIONS);
	print_config(out, view->capture, drop_probes);
	vec_for_each(root, &topology.roots) {
		const size_t number = generator.nr_sections + 1;

		print_section(&generator, root, 0);
		vec_for_each(member, &root->members)
			print_section(&generator, member, number);
	}
	if (generator.has_cpu_loop && !drop_probes)
		fputs("\n# A loop over CPUs may meet one that is offline.\n[event-offline]\nerrno = ENODEV\noptional = 1\n",
		      out);
	return 0;
}
