// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "report/findings.h"
#include "topology/layout.h"
#include "verdict/signature.h"

struct signer {
	struct view *view;
	struct match *match;
	strvec parts;
	FILE *out; /* the part that is being written */
	char *text;
};

static void begin_part(struct signer *signer, const struct section *section)
{
	signer->out = text_stream(&signer->text);
	if (section)
		describe_section(signer->out, section);
	else
		fputs("unexpected", signer->out);
}

static void end_part(struct signer *signer)
{
	fclose(signer->out);
	vec_push(&signer->parts, signer->text);
}

static void put_cpus(struct signer *signer, const struct event *event)
{
	if (layout_kind(signer->view->capture, event) == LAYOUT_EACH_CPU)
		fputs("each CPU", signer->out);
	else
		describe_cpus(signer->out, event);
}

static void put_target(struct signer *signer, const struct call *call)
{
	if (call->raw.target == PERFATTR_TARGET_NONE)
		fputs("no task", signer->out);
	else
		describe_target(signer->out, signer->view, call);
}

static void put_whole_event(struct signer *signer, const struct event *event)
{
	const struct call *call = event_call(event);
	const char *pmu = capture_pmu_name(signer->view->capture, call);

	fprintf(signer->out, " %s", view_name(signer->view, call));
	if (pmu)
		fprintf(signer->out, " on %s", pmu);
	fputs(", ", signer->out);
	put_target(signer, call);
	fputs(", ", signer->out);
	put_cpus(signer, event);
	fprintf(signer->out, ", %s", view_fields(signer->view, call));
	if (call->raw.flags) {
		fputs(" flags=", signer->out);
		value_print(signer->out, FIELD_flags, call->raw.flags, ANY_TYPE);
	}
}

static void put_field(struct signer *signer, const struct constraint *constraint,
		      const struct event *event)
{
	const struct call *call = event_call(event);
	const enum field_id id = constraint->field;

	fprintf(signer->out, " %s=", constraint->key);
	/* The numbers of tasks, tracepoints and dynamic PMUs do not last, but their names do. */
	if (id == FIELD_pid && call->raw.pid > 0)
		put_target(signer, call);
	else if (id == FIELD_cpu)
		put_cpus(signer, event);
	else if (constraint->subject == SUBJECT_FIELD && name_covers(call->attr, id))
		fputs(view_name(signer->view, call), signer->out);
	else
		value_print(signer->out, id, compared_value(constraint, call), ANY_TYPE);
}

static void put_differences(struct signer *signer, const struct section *section,
			    const struct event *event)
{
	bool needs_whole_event = false;

	vec_for_each(at, &section->constraints) {
		const struct constraint *constraint = *at;

		if (constraint_holds(&signer->match->rules, section, constraint, event))
			continue;
		if (constraint->subject == SUBJECT_FIELD ||
		    constraint->subject == SUBJECT_KERNEL_FIELD)
			put_field(signer, constraint, event);
		else if (constraint->subject == SUBJECT_COUNT)
			fprintf(signer->out, " count=%u", event->nr_calls);
		else
			needs_whole_event = true;
	}
	if (needs_whole_event)
		put_whole_event(signer, event);
}

/* @section is the one that the event was meant for, or NULL. */
static void add_event(struct signer *signer, const struct section *section,
		      const struct event *event)
{
	const struct call *call = event_call(event);

	begin_part(signer, section);
	if (section && call->attr)
		put_differences(signer, section, event);
	else
		put_whole_event(signer, event);
	if (event->leader)
		fprintf(signer->out, " led by %s",
			view_name(signer->view, event_call(event->leader)));
	if (event->repeats > 1)
		fprintf(signer->out, " %u times", event->repeats);
	if (call_refused(call))
		fprintf(signer->out, " %s", errno_name(call_errno(call)));
	end_part(signer);
}

static void add_unmet_section(struct signer *signer, const struct section *section)
{
	const u64 nr_events = signer->match->load[section->number];

	begin_part(signer, section);
	fprintf(signer->out, " has %" PRIu64 " event%s", nr_events, plural(nr_events));
	end_part(signer);
}

static void add_finding(struct signer *signer, const struct finding *finding)
{
	if (finding->kind == FINDING_UNEXPECTED || finding->kind == FINDING_TOO_MANY)
		add_event(signer, NULL, finding->event);
	else if (finding->kind == FINDING_MISSING || finding->kind == FINDING_TOO_FEW)
		add_unmet_section(signer, finding->section);
	else
		add_event(signer, finding->section, finding->event);
}

static void add_if_left_over(struct signer *signer, const struct event *event)
{
	if (signer->match->left_over[event->number] && match_needs_section(signer->match, event))
		add_event(signer, NULL, event);
}

static void add_everything_unmatched(struct signer *signer)
{
	const struct match *match = signer->match;

	vec_for_each(section, &match->spec->sections)
		if (match->load[section->number] < section->min_events)
			add_unmet_section(signer, section);
	vec_for_each(root, &match->topology->roots) {
		add_if_left_over(signer, root);
		vec_for_each(member, &root->members)
			add_if_left_over(signer, member);
	}
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *join_sorted(strvec *parts)
{
	char *text;
	FILE *out = text_stream(&text);

	vec_sort(parts, compare_texts);
	vec_for_each(part, parts) {
		if (part != parts->at)
			fputs("; ", out);
		fputs(*part, out);
	}
	fclose(out);
	return text;
}

char *make_signature(struct view *view, struct match *match, const struct findings *findings,
		     const struct tally *tally)
{
	struct signer signer = { .view = view, .match = match };
	char *whole __free = NULL;
	size_t nr_parts;

	/* A long list of findings is cut short, and a change may lie beyond its end. */
	if (findings->nr_more)
		add_everything_unmatched(&signer);
	else
		vec_for_each(finding, &findings->list)
			add_finding(&signer, finding);
	vec_for_each(section, &match->spec->sections)
		if (tally->refusals[section->number])
			add_event(&signer, section, tally->refusals[section->number]);
	whole = join_sorted(&signer.parts);
	nr_parts = signer.parts.nr;
	strvec_free(&signer.parts);

	if (findings->nr_more)
		return xasprintf("%zu differences, with the hash %016" PRIx64, nr_parts,
				 hash_text(whole, 0));
	if (nr_parts)
		return xstrdup(whole);
	return xstrdup(tally->nr_matched ? "the calls match" : "no call matches");
}
