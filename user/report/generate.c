// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/wait.h>

#include "events/generic.h"
#include "match/compare.h"
#include "report/generate.h"
#include "topology/layout.h"
#include "topology/stable.h"
#include "util/error.h"
#include "util/shell.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

struct generator {
	FILE *out;
	struct view *view;
	enum feature_test_policy feature_tests;
	bool has_long_layout;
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

static void print_config(FILE *out, const struct capture *capture,
			 enum feature_test_policy feature_tests)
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
	      "# it does not name.\n[config]\n",
	      out);
	if (*command && ended && strlen(command) < SPEC_MAX_VALUE)
		fprintf(out, "# It runs in the folder of this file.\nexec =%s\nret = %d\n", command,
			WEXITSTATUS(status));
	else
		fputs("# Add an exec key to run this spec; as it is, it checks captures.\n", out);
	if (feature_tests != FEATURE_TESTS_KEEP)
		fprintf(out, "probes = %s\n", feature_test_policy_names[feature_tests]);
	fputs("refused = fail\n", out);
}

/* NULL if the event has no name that a spec could use. */
static const char *find_name(struct generator *generator, const struct call *call)
{
	const u64 type = call_get(call, FIELD_type);
	const u64 config = call_get(call, FIELD_config);
	const struct generic_event *generic;

	generic = generic_by_config(type, config_without_pmu(type, config));
	if (generic)
		return generic->name;
	/* sysfs calls a raw 0x3c "cpu-cycles", which in a spec is the generic event. */
	for (const struct event_name *raw = catalog_names(&generator->view->catalog, call->attr);
	     raw; raw = raw->next)
		if (!generic_by_name(raw->name) && !raw->name[strspn(raw->name, NAME_CHARACTERS)])
			return raw->name;
	return NULL;
}

/* What the name of an event comes to. */
struct naming {
	const char *name; /* NULL if no name leads back to the call */
	u64 period; /* the event's own */
	bool is_on_several_pmus;
};

static struct naming name_event(struct generator *generator, const struct call *call)
{
	const struct pmu *pmu = capture_pmu_asked(generator->view->capture, call);
	const bool has_pmu_bits = call_config_pmu_type(call);
	const char *name = find_name(generator, call);
	struct naming naming = {};
	encoding_vec found = {};

	if (name)
		catalog_resolve(&generator->view->catalog, name, &found);
	vec_for_each(encoding, &found) {
		const bool is_its_pmu = encoding->pmu ? encoding->pmu == pmu : !has_pmu_bits;

		if (is_its_pmu && encoding_mismatch(encoding, call->attr) == NR_FIELDS)
			naming = (struct naming){ name, encoding->period, found.nr > 1 };
	}
	vec_free(&found);
	return naming;
}

static void print_encoding(struct generator *generator, const struct call *call)
{
	const struct capture *capture = generator->view->capture;
	const char *tracepoint = capture_tracepoint_name(capture, call);
	const u64 type = call_get(call, FIELD_type);
	const struct pmu *pmu = machine_pmu_by_type(&capture->machine, type);
	u64 config = call_get(call, FIELD_config);

	if (tracepoint && *tracepoint) {
		put_quoted(generator->out, "tracepoint", "", tracepoint);
		return;
	}
	if (pmu && type >= PERF_TYPE_MAX)
		put_quoted(generator->out, "type", "pmu:", pmu->name);
	else
		put_value(generator->out, FIELD_type, type, type);
	if (config_pmu_name(capture, call))
		config = config_without_pmu(type, config);
	put_value(generator->out, FIELD_config, config, type);
}

/* Without a pmu key, a name would stand for an event on each PMU that has it. */
static void print_pmu(struct generator *generator, const struct call *call,
		      const struct naming *naming)
{
	const struct capture *capture = generator->view->capture;
	const struct pmu *pmu = capture_pmu_asked(capture, call);
	const char *config_pmu = config_pmu_name(capture, call);
	const u64 type = call_get(call, FIELD_type);
	const bool names_no_pmu = type == PERF_TYPE_RAW || call_is_generic_for_any_pmu(call);

	if (names_no_pmu && pmu == machine_main_pmu(&capture->machine))
		fputs("pmu = main-core\n", generator->out);
	else if (pmu && (naming->is_on_several_pmus || pmu->type != type))
		put_quoted(generator->out, "pmu", "", pmu->name);
	if (config_pmu)
		put_quoted(generator->out, "config_pmu", "", config_pmu);
}

static bool is_config(enum field_id id)
{
	for (size_t i = 0; i < NR_CONFIGS; i++)
		if (id == config_fields[i])
			return true;
	return false;
}

static void print_field(FILE *out, const struct call *call, enum field_id id,
			const struct naming *naming)
{
	const char *probe_name = call->attr->probe_name;
	const u64 value = call_get(call, id);

	if (id == FIELD_kprobe_func || id == FIELD_uprobe_path) {
		if (probe_name && *probe_name)
			put_quoted(out, fields[id].name, "", probe_name);
		else
			fprintf(out, "%s = *\n", fields[id].name);
	} else if (address_is_random(call, id)) {
		fprintf(out, "%s = %#" PRIx64 "..\n", fields[id].name, FIRST_RANDOM_ADDRESS);
	} else if (id == FIELD_sample_period && value == naming->period) {
		fputs("sample_period = auto\n", out);
	} else {
		put_value(out, id, value, ANY_TYPE);
	}
}

static void print_attr(struct generator *generator, const struct call *call)
{
	const struct naming naming = name_event(generator, call);
	const struct attr *attr = call->attr;
	FILE *out = generator->out;

	if (naming.name)
		fprintf(out, "event = %s\n", naming.name);
	else
		print_encoding(generator, call);
	print_pmu(generator, call, &naming);
	put_value(out, FIELD_size, attr_get(attr, FIELD_size), ANY_TYPE);
	for_each_field(id)
		if (id > FIELD_config && attr_get(attr, id) && attr_has(attr, id) &&
		    !(naming.name && is_config(id)))
			print_field(out, call, id, &naming);
	if (attr->tail_len) {
		char *tail __free = value_of_tail(attr);

		fprintf(out, "tail = %s\n", tail);
	}
	fputs("others = 0\n", out);
}

/* What the driver made of the call is demanded only on the same model of CPU. */
static void print_drivers_side(struct generator *generator, const struct call *call)
{
	const char *cpuid = machine_fact(&generator->view->capture->machine, "cpuid");
	FILE *out = generator->out;

	if (!cpuid || !*cpuid || !call->attr || !call_has_flag(call, PERFATTR_CALL_HW_CONFIG))
		return;
	put_quoted(out, "driver_cpuid", "", cpuid);
	put_value(out, FIELD_hw_config, call->raw.hw_config, ANY_TYPE);
	for_each_field(id) {
		if (id == FIELD_type || !field_is_rewritten(call, id) ||
		    !attr_has(call->kernel_attr, id))
			continue;
		fputs("kernel_", out);
		put_value(out, id, attr_get(call->kernel_attr, id), ANY_TYPE);
	}
}

static void print_listed_layout(struct generator *generator, const struct event *event)
{
	const char *layout;

	describe_layout(view_begin(generator->view), event);
	layout = view_end(generator->view);
	generator->has_long_layout |= strlen(layout) >= SPEC_MAX_VALUE;
	fprintf(generator->out, "layout = %s\n", layout);
}

static void print_targets(struct generator *generator, const struct event *event)
{
	const enum perfattr_target target = event_call(event)->raw.target;

	if (target == PERFATTR_TARGET_ALL || target == PERFATTR_TARGET_CGROUP)
		return;
	fprintf(generator->out, "targets = %u", event->nr_targets);
	if (targets_follow_cpus(generator->view->capture, event))
		fputs(" | cpus", generator->out);
	fputc('\n', generator->out);
}

/* A single CPU may have been meant as itself, as each CPU of its PMU, or as the first of them. */
static void print_single_cpu(FILE *out, const struct event *event, bool is_each, bool is_first)
{
	fprintf(out, "layout = %u*%d", event->nr_targets, event_call(event)->raw.cpu);
	if (is_each)
		fprintf(out, " | %u*cpus", event->nr_targets);
	if (is_first)
		fprintf(out, " | %u*first", event->nr_targets);
	fputc('\n', out);
}

/* Returns whether it has written a count. diff has the same rule in layout_is_kept(). */
static bool print_layout(struct generator *generator, const struct event *event)
{
	const char *per_target = event->nr_targets > 1 ? "*targets" : "";
	const enum layout_kind kind = layout_kind(generator->view->capture, event);
	const bool is_first = event_stopped_at_first_cpu(generator->view->capture, event);
	const u32 nr_cpus = event_target_end(event, 0);
	FILE *out = generator->out;

	if (is_first || (kind == LAYOUT_EACH_CPU && nr_cpus == 1)) {
		print_single_cpu(out, event, kind == LAYOUT_EACH_CPU, is_first);
		return false;
	}
	switch (kind) {
	case LAYOUT_EACH_CPU:
		fprintf(out, "cpu = 0..\ncount = cpus%s\n", per_target);
		print_targets(generator, event);
		return true;
	case LAYOUT_TARGET_PER_CPU:
		fputs("cpu = 0..\ncount = cpus\ntargets = cpus\n", out);
		return true;
	case LAYOUT_SAME_CPUS:
		fputs("cpu = ", out);
		describe_target_cpus(out, event, 0, "|");
		fprintf(out, "\ncount = %u%s\n", nr_cpus, per_target);
		if (event->nr_calls > 1)
			print_targets(generator, event);
		return true;
	case LAYOUT_IRREGULAR:
		print_listed_layout(generator, event);
		break;
	}
	return false;
}

static void print_target(struct generator *generator, const struct call *call)
{
	const char *cgroup = NULL;

	if (call->raw.target == PERFATTR_TARGET_CGROUP)
		cgroup = capture_cgroup_path(generator->view->capture, call->raw.target_id);
	if (cgroup && *cgroup)
		put_quoted(generator->out, "target", "cgroup:", cgroup);
	else
		fprintf(generator->out, "target = %s\n", target_names[call->raw.target]);
}

/* @leader is the number of the leader's section, or 0. */
static void print_section(struct generator *generator, const struct event *event, size_t leader)
{
	const struct call *call = event_call(event);
	FILE *out = generator->out;
	bool has_count = false;

	if (event_met_offline_cpu(event) || refusal_is_ignored(call, generator->feature_tests))
		return;
	fprintf(out, "\n# %s\n[event-%zu]\n", view_name(generator->view, call),
		++generator->nr_sections);
	if (call->attr)
		print_attr(generator, call);
	if (leader)
		fprintf(out, "group = event-%zu\n", leader);
	else if (event_is_stray(event))
		fputs("unknown_leader = 1\n", out);
	else
		fputs("group = none\n", out);
	print_target(generator, call);
	if (!event_follows_leader(event))
		has_count = print_layout(generator, event);
	if (!has_count || event->repeats > 1)
		fprintf(out, "repeat = %u\n", event->repeats);
	put_value(out, FIELD_flags, call->raw.flags, ANY_TYPE);
	if (call_refused(call))
		put_value(out, FIELD_errno, call_errno(call), ANY_TYPE);
	print_drivers_side(generator, call);
}

int generate_spec(FILE *out, struct view *view, enum feature_test_policy feature_tests)
{
	struct generator generator = { .out = out, .view = view, .feature_tests = feature_tests };
	struct topology topology __cleanup(topology_free);

	topology_build(&topology, &view->capture->calls, feature_tests);
	if (topology.nr_events > SPEC_MAX_SECTIONS)
		return fail(
			"the capture has %u different events, and a spec at most %d sections; record with a filter",
			topology.nr_events, SPEC_MAX_SECTIONS);
	print_config(out, view->capture, feature_tests);
	vec_for_each(root, &topology.roots) {
		const size_t number = generator.nr_sections + 1;

		print_section(&generator, root, 0);
		vec_for_each(member, &root->members)
			print_section(&generator, member, number);
	}
	if (may_meet_offline_cpu(view->capture, &topology))
		fputs("\n# A loop over CPUs may meet one that is offline.\n"
		      "[event-offline]\nerrno = ENODEV\ncpu_offline = 1\noptional = 1\n",
		      out);
	if (generator.has_long_layout)
		return fail(
			"an event's threads are on too many different sets of CPUs for a spec's "
			"limit of %d bytes in a value; record with a filter",
			SPEC_MAX_VALUE);
	return 0;
}
