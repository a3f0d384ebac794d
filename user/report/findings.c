// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "report/findings.h"
#include "topology/layout.h"

struct comparison {
	FILE *out;
	struct view *view;
	struct rules *rules;
	const struct section *section;
	const struct event *event;
};

void describe_section(FILE *out, const struct section *section)
{
	fprintf(out, "[%s]", section->name);
	if (section->variant)
		fprintf(out, " for %s", section->variant);
}

static const struct choice *nearest_choice(const struct constraint *constraint, u64 value)
{
	const struct choice *nearest = constraint->choices;

	for_each_choice(choice, constraint)
		if (__builtin_popcountll(choice->low ^ value) <
		    __builtin_popcountll(nearest->low ^ value))
			nearest = choice;
	return nearest;
}

static void print_expected(FILE *out, const struct section *section,
			   const struct constraint *constraint)
{
	const struct constraint *type = section_needs(section, "type");

	fputs("expected ", out);
	for_each_choice(choice, constraint) {
		u64 own_type = choice->type;

		if (own_type == ANY_TYPE && type)
			own_type = type->choices->low;
		if (choice != constraint->choices)
			fputs(" or ", out);
		if (choice->text) {
			fprintf(out, "pmu:%s", choice->text);
			continue;
		}
		value_print(out, constraint->field, choice->low, own_type);
		if (choice->high != choice->low) {
			fputs("..", out);
			value_print(out, constraint->field, choice->high, own_type);
		}
	}
}

/* The kernel reads a size of 0 as that of the first version. */
static u64 effective_size(u64 size)
{
	return size ? size : PERF_ATTR_SIZE_VER0;
}

static void print_size_version(FILE *out, u64 size)
{
	const char *version = name_of_value(&size_names, effective_size(size));

	fprintf(out, "%" PRIu64 " is %s", size, version ? version : "no known version");
}

static void print_size_note(FILE *out, const struct attr *attr, u64 expected)
{
	const u64 size = attr_get(attr, FIELD_size);
	bool extra_is_zero = !attr->tail_len;

	fputs("\n    ", out);
	print_size_version(out, expected);
	fputs(" and ", out);
	print_size_version(out, size);
	if (size <= expected)
		return;
	for (size_t i = effective_size(expected) / sizeof(u64); i < ATTR_WORDS; i++)
		extra_is_zero &= !attr->words[i];
	if (extra_is_zero)
		fputs("; the extra bytes are zero", out);
	else
		fputs("; the extra bytes are not zero", out);
}

static void print_note(const struct comparison *with, const struct constraint *constraint,
		       const struct attr *attr)
{
	const bool is_rate =
		constraint->field == FIELD_sample_period || constraint->field == FIELD_sample_freq;
	s64 limit;

	if (constraint->field == FIELD_size)
		print_size_note(with->out, attr, constraint->choices->low);
	else if (is_rate && attr_get(attr, FIELD_freq) &&
		 machine_number(&with->view->capture->machine, &limit,
				"sysctl/perf_event_max_sample_rate") &&
		 attr_get(attr, FIELD_sample_freq) == (u64)limit &&
		 constraint->choices->low > (u64)limit)
		fputs("\n    that equals kernel.perf_event_max_sample_rate, so the caller probably clamped it",
		      with->out);
}

/* The section wants a period, and the call has a frequency in its place. */
static bool has_frequency_for_period(const struct comparison *with)
{
	const struct constraint *freq = section_needs(with->section, "freq");
	const struct constraint *period = section_needs(with->section, "sample_period");

	return freq && period && period->choices->low &&
	       call_get(event_call(with->event), FIELD_freq) &&
	       !constraint_holds(with->rules, with->section, freq, with->event);
}

static void print_field(const struct comparison *with, const struct constraint *constraint)
{
	const struct call *call = event_call(with->event);
	const struct attr *attr = compared_attr(constraint, call);
	const enum field_id id = constraint->field;
	const u64 value = compared_value(constraint, call);
	const struct choice *nearest = nearest_choice(constraint, value);

	if (fields[id].format == FORMAT_BITS && nearest->low == nearest->high) {
		value_print_change(with->out, id, nearest->low, value);
		return;
	}
	if (id == FIELD_freq && has_frequency_for_period(with)) {
		fprintf(with->out, "frequency mode, expected period %s",
			section_find(with->section, "sample_period")->text);
		return;
	}
	print_expected(with->out, with->section, constraint);
	fputs(", got ", with->out);
	if (id == FIELD_cpu)
		describe_cpus(with->out, with->event);
	else if (id == FIELD_errno && !value)
		fputs("success", with->out);
	else if (id == FIELD_config && nearest->type != ANY_TYPE &&
		 nearest->type != attr_get(attr, FIELD_type))
		describe_name(with->out, with->view, call);
	else if (id < NR_ATTR_FIELDS && id != FIELD_sample_freq)
		describe_value(with->out, with->view, attr, id);
	else
		value_print(with->out, id, value, ANY_TYPE);
	if (id == FIELD_config && nearest->type != ANY_TYPE &&
	    nearest->type != attr_get(attr, FIELD_type))
		fputs(", of another type", with->out);
}

static void print_event_difference(const struct comparison *with,
				   const struct constraint *constraint)
{
	const struct call *call = event_call(with->event);
	const struct encoding *encoding = constraint->choices->encoding;
	const enum field_id id = encoding_mismatch(encoding, call->attr);
	u64 expected = 0;

	fprintf(with->out, "expected %s, got ", constraint->text);
	describe_name(with->out, with->view, call);
	fprintf(with->out, "\n    %s is ", fields[id].name);
	value_print(with->out, id, attr_get(call->attr, id), ANY_TYPE);
	encoding_field(encoding, id, &expected);
	fputs(", not ", with->out);
	value_print(with->out, id, expected, ANY_TYPE);
}

static void print_count(FILE *out, const struct event *event)
{
	fprintf(out, "%u call%s on %u target%s", event->nr_calls, plural(event->nr_calls),
		event->nr_targets, plural(event->nr_targets));
	if (event->nr_targets == 1 || event->calls[event->nr_calls - 1]->raw.cpu == -1)
		return;
	fputs(", with layout ", out);
	describe_layout(out, event);
}

/* What the event has for a key that is not a field. */
static void print_actual(const struct comparison *with, enum subject subject)
{
	const struct capture *capture = with->view->capture;
	const struct call *call = event_call(with->event);
	const struct pmu *pmu = capture_pmu_asked(capture, call);
	char *tail __free = NULL;
	FILE *out = with->out;

	switch (subject) {
	case SUBJECT_PMU:
		put_foreign(out, pmu ? pmu->name : "none");
		break;
	case SUBJECT_CONFIG_PMU:
		if (config_pmu_name(capture, call))
			put_foreign(out, config_pmu_name(capture, call));
		else
			describe_name(out, with->view, call);
		break;
	case SUBJECT_TARGET:
		describe_target(out, with->view, call);
		break;
	case SUBJECT_COUNT:
		print_count(out, with->event);
		break;
	case SUBJECT_TARGETS:
		fprintf(out, "%u", with->event->nr_targets);
		break;
	case SUBJECT_LAYOUT:
		describe_layout(out, with->event);
		break;
	case SUBJECT_CPU_OFFLINE:
		fprintf(out, "%d", event_met_offline_cpu(with->event));
		break;
	case SUBJECT_UNKNOWN_LEADER:
		fprintf(out, "%d", event_is_stray(with->event));
		break;
	case SUBJECT_TAIL:
		tail = value_of_tail(call->attr);
		fputs(*tail ? tail : "none", out);
		break;
	case SUBJECT_LEADER:
		if (call->leader)
			describe_name(out, with->view, call->leader);
		else
			fputs("none", out);
		break;
	default:
		describe_name(out, with->view, call);
		break;
	}
}

static void print_other(const struct comparison *with, const struct constraint *constraint)
{
	fprintf(with->out, "expected %s, got ", constraint->text);
	print_actual(with, constraint->subject);
}

/* Calls @visit for each field that "others = 0" objects to. */
static void visit_unnamed(const struct comparison *with,
			  void (*visit)(const struct comparison *with, enum field_id id, u64 value))
{
	struct attr rest = *event_call(with->event)->attr;
	u64 named[ATTR_WORDS];

	named_bits(with->section, named);
	for (size_t i = 0; i < ATTR_WORDS; i++)
		rest.words[i] &= ~named[i];
	for_each_field(id)
		if (attr_get(&rest, id) && attr_has(event_call(with->event)->attr, id))
			visit(with, id, attr_get(&rest, id));
	if (rest.tail_len && !section_find(with->section, "tail"))
		visit(with, NR_FIELDS, 0);
}

static void print_unnamed(const struct comparison *with, enum field_id id, u64 value)
{
	const struct origin origin = section_find(with->section, "others")->origin;

	if (id >= NR_FIELDS) {
		fputs("  tail: expected none, got some", with->out);
	} else if (fields[id].format == FORMAT_BITS) {
		fprintf(with->out, "  %s: ", fields[id].name);
		value_print_change(with->out, id, 0, value);
	} else {
		fprintf(with->out, "  %s: expected 0, got ", fields[id].name);
		describe_value(with->out, with->view, event_call(with->event)->attr, id);
	}
	fprintf(with->out, "  (%s:%u)\n", basename(origin.file), origin.line);
}

static bool differs(const struct comparison *with, const struct constraint *constraint)
{
	if (call_refused(event_call(with->event)) && constraint_is_about_answer(constraint))
		return false;
	if (constraint->field == FIELD_sample_period && has_frequency_for_period(with))
		return false;
	return !constraint_holds(with->rules, with->section, constraint, with->event);
}

static void print_difference(const struct comparison *with, const struct constraint *constraint)
{
	const struct attr *attr = event_call(with->event)->attr;
	const bool is_field =
		constraint->subject == SUBJECT_FIELD || constraint->subject == SUBJECT_KERNEL_FIELD;

	if (constraint->subject == SUBJECT_OTHERS) {
		visit_unnamed(with, print_unnamed);
		return;
	}
	fprintf(with->out, "  %s: ", constraint->key);
	if (is_field)
		print_field(with, constraint);
	else if (constraint->subject == SUBJECT_EVENT)
		print_event_difference(with, constraint);
	else
		print_other(with, constraint);
	fprintf(with->out, "  (%s:%u)", basename(constraint->origin.file), constraint->origin.line);
	if (is_field)
		print_note(with, constraint, attr);
	fputc('\n', with->out);
}

static void print_place(FILE *out, const struct section *section)
{
	if (section->leader) {
		fputs("  group: expected in the group of ", out);
		describe_section(out, section->leader);
		fputc('\n', out);
	} else {
		fputs("  group: expected alone or as a leader\n", out);
	}
}

static void print_bound(FILE *out, const char *side, u64 bound)
{
	if (bound != NO_LIMIT)
		fprintf(out, "  repeat: expected at %s %" PRIu64 " event%s of its own\n", side,
			bound, plural(bound));
}

static const char *const verdicts[] = {
	[FINDING_DIFFERS] = "differs",
	[FINDING_REFUSED] = "was refused",
	[FINDING_WRONG_GROUP] = "is in the wrong group",
	[FINDING_TOO_FEW] = "is missing: too few events match",
	[FINDING_MISSING] = "is missing",
	[FINDING_TOO_MANY] = "has an unexpected repeat",
	[FINDING_UNEXPECTED] = "unexpected call",
};

static void print_finding(const struct comparison *with, const struct spec *spec,
			  const struct finding *finding)
{
	const struct section *section = finding->section;
	FILE *out = with->out;

	if (finding->kind == FINDING_UNEXPECTED) {
		fprintf(out, "%s: unexpected call: ", spec->path);
		describe_event(out, with->view, finding->event);
		if (section) {
			fprintf(out, "\n  nearest section, on line %u: ", section->origin.line);
			describe_section(out, section);
		}
	} else {
		fprintf(out, "%s:%u: ", section->origin.file, section->origin.line);
		describe_section(out, section);
		fprintf(out, " %s", verdicts[finding->kind]);
		if (finding->group) {
			fputs("\n  from the group of: ", out);
			describe_event(out, with->view, finding->group);
		}
		if (finding->event) {
			if (finding->kind == FINDING_MISSING)
				fputs("\n  nearest call: ", out);
			else
				fputs("\n  call: ", out);
			describe_event(out, with->view, finding->event);
		}
	}
	fputc('\n', out);

	if (finding->kind == FINDING_WRONG_GROUP)
		print_place(out, section);
	else if (finding->kind == FINDING_TOO_FEW)
		print_bound(out, "least", section->min_events);
	else if (finding->kind == FINDING_TOO_MANY)
		print_bound(out, "most", section->max_events);
	else if (section && finding->event && event_call(finding->event)->attr)
		vec_for_each(constraint, &section->constraints)
			if (differs(with, *constraint))
				print_difference(with, *constraint);
}

void print_findings(FILE *out, struct view *view, struct match *match,
		    const struct findings *findings)
{
	vec_for_each(finding, &findings->list)
		print_finding(&(struct comparison){ out, view, &match->rules, finding->section,
						    finding->event },
			      match->spec, finding);
	if (findings->nr_more)
		fprintf(out, "and %zu more sections and calls\n", findings->nr_more);
}

static void name_unnamed(const struct comparison *with, enum field_id id, u64 value __maybe_unused)
{
	fprintf(with->out, " %s", id == NR_FIELDS ? "tail" : fields[id].name);
}

void summarise_findings(FILE *out, struct match *match, const struct findings *findings)
{
	vec_for_each(finding, &findings->list) {
		const struct comparison with = { out, NULL, &match->rules, finding->section,
						 finding->event };

		fputs(finding == findings->list.at ? "" : "; ", out);
		if (finding->kind != FINDING_UNEXPECTED) {
			describe_section(out, finding->section);
			fputc(' ', out);
		}
		fputs(verdicts[finding->kind], out);
		if (finding->kind != FINDING_DIFFERS || !event_call(finding->event)->attr)
			continue;
		fputs(" in", out);
		vec_for_each(constraint, &finding->section->constraints) {
			if (!differs(&with, *constraint))
				continue;
			if ((*constraint)->subject == SUBJECT_OTHERS)
				visit_unnamed(&with, name_unnamed);
			else
				fprintf(out, " %s", (*constraint)->key);
		}
	}
}
