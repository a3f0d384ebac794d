// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>

#include "attr/value.h"
#include "replay/plan.h"
#include "replay/reproducer.h"
#include "util/text.h"

/* executor.h and then executor.c, which embeds them. */
extern const char executor_source[];
#define END_OF_COPY "/* A reproducer's copy ends here. */"
#define OWN_INCLUDE "#include \"replay/executor.h\"\n"

/* clang-format off */
static const char heading[] =
"// Makes a recorded program's perf_event_open() calls again. They are listed at the end.\n"
"// Run it as root: cc -o reproducer reproducer.c; sudo ./reproducer\n"
"// It exits with 1 if the kernel gives any of them another errno, and else with 2 if one could not\n"
"// be made here.\n"
"#define _GNU_SOURCE\n"
"\n";

static const char step_type[] =
"struct recorded_step {\n"
"	const char *name;\n"
"	int error;\n"
"	struct step step;\n"
"};\n"
"\n";

static const char main_function[] =
"int main(void)\n"
"{\n"
"	bool differs = false, is_incomplete = false;\n"
"	struct executor executor;\n"
"\n"
"	if (executor_init(&executor, NR_CALLS)) {\n"
"		perror(\"cannot start\");\n"
"		return 2;\n"
"	}\n"
"	for (const struct recorded_step *at = steps; at->name || at->step.closes; at++) {\n"
"		enum step_failure failure;\n"
"		int error;\n"
"\n"
"		if (at->step.closes) {\n"
"			executor_close(&executor, at->step.event);\n"
"			continue;\n"
"		}\n"
"		failure = executor_open(&executor, &at->step);\n"
"		if (failure) {\n"
"			printf(\"%s: left out: %s\\n\", at->name, step_failure_texts[failure]);\n"
"			is_incomplete = true;\n"
"			continue;\n"
"		}\n"
"		error = executor.events[at->step.event].error;\n"
"		printf(\"%s: %s\", at->name, strerror(error));\n"
"		if (error != at->error) {\n"
"			printf(\" (recorded: %s)\", strerror(at->error));\n"
"			differs = true;\n"
"		}\n"
"		putchar('\\n');\n"
"	}\n"
"	executor_free(&executor);\n"
"	if (differs)\n"
"		return 1;\n"
"	return is_incomplete ? 2 : 0;\n"
"}\n";
/* clang-format on */

#define NAMED(constant) [constant] = #constant

static void put_c_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++) {
		if (isalnum((u8)*text) || strchr(" _-+./:,()=", *text))
			fputc(*text, out);
		else
			fprintf(out, "\\%03o", (u8)*text);
	}
	fputc('"', out);
}

static void put_executor(FILE *out)
{
	const char *include = strstr(executor_source, OWN_INCLUDE);
	const char *rest = include + strlen(OWN_INCLUDE);

	fwrite(executor_source, 1, include - executor_source, out);
	fwrite(rest, 1, strstr(rest, END_OF_COPY) - rest, out);
}

static void put_lookups(FILE *out, const struct plan *plan)
{
	static const char *const kinds[] = { NAMED(FIND_PMU_TYPE), NAMED(FIND_UNUSED_TYPE),
					     NAMED(FIND_TRACEPOINT_ID), NAMED(FIND_CGROUP) };

	if (!plan->lookups.nr)
		return;
	fputs("struct name_lookup lookups[] = {\n", out);
	vec_for_each(lookup, &plan->lookups) {
		fprintf(out, "\t[%u] = { .kind = %s, .name = ", (*lookup)->number,
			kinds[(*lookup)->kind]);
		put_c_string(out, (*lookup)->name);
		fputs(" },\n", out);
	}
	fputs("};\n\n", out);
}

static void put_lookup(FILE *out, const char *member, const struct name_lookup *lookup)
{
	if (lookup)
		fprintf(out, "\t\t.%s = &lookups[%u],\n", member, lookup->number);
}

static void put_attr(FILE *out, const struct step *step)
{
	fprintf(out, "\t\t.nr_attr_words = %zu, .attr = (const uint64_t[%zu]){ %#" PRIx64,
		step->nr_attr_words, step->nr_attr_words, step->attr[0]);
	for (size_t i = 1; i < step->nr_attr_words; i++)
		if (step->attr[i])
			fprintf(out, ", [%zu] = %#" PRIx64, i, step->attr[i]);
	fputs(" },\n", out);

	put_lookup(out, "type", step->type);
	put_lookup(out, "config", step->config);
	put_lookup(out, "config_upper_half", step->config_upper_half);
	if (step->probe_name) {
		fputs("\t\t.probe_name = ", out);
		put_c_string(out, step->probe_name);
		fputs(",\n", out);
	}
}

static void put_open(FILE *out, struct view *view, const struct step *step)
{
	static const char *const pid_kinds[] = { NAMED(PID_AS_GIVEN), NAMED(PID_OF_IDLE_TASK),
						 NAMED(PID_CGROUP_FD), NAMED(PID_PLAIN_FD) };
	static const char *const group_kinds[] = { NAMED(GROUP_NONE), NAMED(GROUP_EVENT),
						   NAMED(GROUP_PLAIN_FD), NAMED(GROUP_CLOSED_FD) };
	const struct call *call = view->capture->calls.at[step->event];

	fprintf(out, "\t// %s\n\t{ ", view_fields(view, call));
	put_c_string(out, view_name(view, call));
	fprintf(out, ", %u /* %s */, {\n", call_errno(call),
		call_refused(call) ? errno_name(call_errno(call)) : "accepted");
	fprintf(out, "\t\t.event = %u, .caller = { %u, %u }, .capabilities = %#" PRIx64 ",\n",
		step->event, step->caller.uid, step->caller.gid, step->capabilities);
	if (step->attr)
		put_attr(out, step);

	fprintf(out, "\t\t.pid_kind = %s, .pid = %d, ", pid_kinds[step->pid_kind], step->pid);
	if (step->pid_kind == PID_OF_IDLE_TASK)
		fprintf(out, ".task_user = { %u, %u }, ", step->task_user.uid, step->task_user.gid);
	fprintf(out, ".cpu = %d, .flags = %#lx,\n", step->cpu, step->flags);
	put_lookup(out, "cgroup", step->cgroup);
	if (step->group_kind != GROUP_NONE)
		fprintf(out, "\t\t.group_kind = %s, .group = %u, .maps_group = %d,\n",
			group_kinds[step->group_kind], step->group, step->maps_group);
	fputs("\t} },\n", out);
}

static void put_steps(FILE *out, struct view *view, struct plan *plan)
{
	enum obstacle obstacle;
	struct step step;

	fputs("static const struct recorded_step steps[] = {\n", out);
	while (plan_next(plan, &step, &obstacle)) {
		if (obstacle)
			fprintf(out, "\t// Call %u is left out: %s.\n", step.event,
				obstacle_texts[obstacle]);
		else if (step.closes)
			fprintf(out, "\t{ .step = { .event = %u, .closes = true } },\n",
				step.event);
		else
			put_open(out, view, &step);
	}
	fputs("\t{ .name = NULL },\n};\n\n", out);
}

void print_reproducer(FILE *out, struct view *view, bool allows_intrusive)
{
	struct plan plan __cleanup(plan_free);
	char *steps __free = NULL;
	FILE *steps_out = text_stream(&steps);

	/* The steps come first, because making them is what finds the lookups. */
	plan_init(&plan, view->capture, NULL, allows_intrusive);
	put_steps(steps_out, view, &plan);
	fclose(steps_out);

	fputs(heading, out);
	put_executor(out);
	fprintf(out, "#define NR_CALLS %zu\n\n", view->capture->calls.nr);
	fputs(step_type, out);
	put_lookups(out, &plan);
	fputs(steps, out);
	fputs(main_function, out);
}
