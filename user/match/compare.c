// SPDX-License-Identifier: GPL-2.0
#include "match/compare.h"

#define SAMPLE_IDS ((u64)PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)

u64 loose_bits(const struct rules *rules, const struct section *section, enum field_id id)
{
	switch (id) {
	case FIELD_config:
		return rules->relaxations & RELAX_PMU_BITS || section_needs(section, "pmu") ?
			       CONFIG_PMU_BITS :
			       0;
	case FIELD_sample_type:
		return rules->relaxations & RELAX_SAMPLE_ID ? SAMPLE_IDS : 0;
	case FIELD_read_format:
		return rules->relaxations & RELAX_READ_GROUP ? PERF_FORMAT_GROUP : 0;
	case FIELD_mmap:
	case FIELD_comm:
	case FIELD_task:
	case FIELD_mmap_data:
		return !!(rules->relaxations & RELAX_DUMMY);
	default:
		return 0;
	}
}

u64 compared_value(const struct constraint *constraint, const struct call *call)
{
	const struct attr *attr =
		constraint->subject == SUBJECT_KERNEL_FIELD ? call->kernel_attr : call->attr;

	if (constraint->field >= NR_ATTR_FIELDS)
		return call_get(call, constraint->field);
	if (!attr || (constraint->field == FIELD_sample_freq && !attr_get(attr, FIELD_freq)))
		return 0;
	return attr_get(attr, constraint->field);
}

static void name_field(u64 words[ATTR_WORDS], enum field_id id)
{
	words[fields[id].word] |= field_mask(id);
}

void named_bits(const struct section *section, u64 words[ATTR_WORDS])
{
	memset(words, 0, ATTR_KNOWN_SIZE);
	name_field(words, FIELD_size);
	vec_for_each(at, &section->constraints) {
		const struct constraint *constraint = *at;
		const bool is_event = constraint->subject == SUBJECT_EVENT;

		if (constraint->subject != SUBJECT_KERNEL_FIELD &&
		    constraint->field < NR_ATTR_FIELDS)
			name_field(words, constraint->field);
		/* The name of a config says what its type is. */
		if (is_event || constraint->subject == SUBJECT_TRACEPOINT ||
		    (constraint->field == FIELD_config && constraint->nr_choices &&
		     constraint->choices->type != ANY_TYPE))
			name_field(words, FIELD_type);
		for (size_t i = 0; is_event && i < NR_CONFIGS; i++)
			name_field(words, config_fields[i]);
		if (!is_event || !constraint->nr_choices)
			continue;
		for_each_field(id) {
			u64 value;

			if (encoding_field(constraint->choices->encoding, id, &value))
				name_field(words, id);
		}
	}
}

static bool lacks(struct rules *rules, const char *fact)
{
	rules->missing_fact = fact;
	return false;
}

static bool value_holds(struct rules *rules, const struct section *section, enum field_id id,
			const struct choice *choice, u64 value, u64 type)
{
	u64 loose;

	if (choice->text) {
		const struct pmu *pmu = machine_pmu_by_name(&rules->capture->machine, choice->text);

		return pmu && pmu->type == value;
	}
	if (choice->type != ANY_TYPE && choice->type != type)
		return false;
	if (fields[id].format == FORMAT_SIGNED)
		return (s32)value >= (s32)choice->low && (s32)value <= (s32)choice->high;
	if (value >= choice->low && value <= choice->high)
		return true;

	loose = id != FIELD_config || type_is_generic_hardware(type) ?
			loose_bits(rules, section, id) :
			0;
	if (!loose ||
	    (id == FIELD_sample_type && choice->low & SAMPLE_IDS && !(value & SAMPLE_IDS)))
		return false;
	return (value & ~loose) >= (choice->low & ~loose) &&
	       (value & ~loose) <= (choice->high & ~loose);
}

static bool target_holds(struct rules *rules, const struct choice *choice, const struct call *call)
{
	const char *path;

	if (choice->low != call->raw.target || !choice->text)
		return choice->low == call->raw.target;
	path = capture_cgroup_path(rules->capture, call->raw.target_id);
	if (!path)
		return lacks(rules, "the path of a cgroup");
	return streq(path + (*path == '/'), choice->text + (*choice->text == '/'));
}

static bool count_holds(struct rules *rules, const struct choice *choice, const struct event *event)
{
	u64 unit = choice->unit & COUNT_PER_TARGET ? event->nr_targets : 1;
	struct cpulist cpus;

	if (choice->unit & COUNT_PER_CPU) {
		if (!machine_cpus(&rules->capture->machine,
				  capture_pmu_asked(rules->capture, event_call(event)), &cpus))
			return lacks(rules, "the list of online CPUs");
		unit *= cpulist_count(&cpus);
	}
	return unit && event->nr_calls / unit >= choice->low &&
	       DIV_ROUND_UP(event->nr_calls, unit) <= choice->high;
}

static bool others_are_zero(const struct section *section, const struct attr *attr)
{
	u64 named[ATTR_WORDS];

	named_bits(section, named);
	for (size_t i = 0; i < ATTR_WORDS; i++)
		if (attr->words[i] & ~named[i])
			return false;
	return !attr->tail_len || section_find(section, "tail");
}

static bool tail_holds(const struct choice *choice, const struct attr *attr)
{
	char *tail __free = value_of_tail(attr);
	const size_t len = strlen(tail);

	return !strncasecmp(choice->text, tail, len) &&
	       !choice->text[len + strspn(choice->text + len, "0")];
}

static bool name_holds(struct rules *rules, const struct choice *choice, const char *name,
		       const char *fact)
{
	return name ? streq(name, choice->text) : lacks(rules, fact);
}

static bool attr_choice_holds(struct rules *rules, const struct section *section,
			      const struct constraint *constraint, const struct choice *choice,
			      const struct call *call)
{
	const struct attr *attr = call->attr;

	switch (constraint->subject) {
	case SUBJECT_PROBE_NAME:
		return attr_has(attr, constraint->field) &&
		       streq(attr->probe_name ?: "", choice->text);
	case SUBJECT_TRACEPOINT:
		return attr_get(attr, FIELD_type) == PERF_TYPE_TRACEPOINT &&
		       name_holds(rules, choice, capture_tracepoint_name(rules->capture, call),
				  "the name of a tracepoint");
	case SUBJECT_EVENT:
		return encoding_mismatch(choice->encoding, attr) == NR_FIELDS;
	case SUBJECT_LEADER:
		return call->leader && call->leader->attr &&
		       encoding_mismatch(choice->encoding, call->leader->attr) == NR_FIELDS;
	case SUBJECT_TAIL:
		return tail_holds(choice, attr);
	case SUBJECT_OTHERS:
		return others_are_zero(section, attr);
	default:
		return value_holds(
			rules, section, constraint->field, choice, compared_value(constraint, call),
			attr_get(constraint->subject == SUBJECT_KERNEL_FIELD ? call->kernel_attr :
									       attr,
				 FIELD_type));
	}
}

static bool choice_holds(struct rules *rules, const struct section *section,
			 const struct constraint *constraint, const struct choice *choice,
			 const struct event *event, const struct call *call)
{
	const struct pmu *pmu;

	if (constraint->subject == SUBJECT_TARGET)
		return target_holds(rules, choice, call);
	if (constraint->subject == SUBJECT_COUNT)
		return count_holds(rules, choice, event);
	if (constraint->subject == SUBJECT_PMU) {
		pmu = capture_pmu_asked(rules->capture, call);
		return pmu ? streq(pmu->name, choice->text) :
			     !call_refused(call) && lacks(rules, "the PMU that took a call");
	}
	if (constraint->field == FIELD_hw_config && !call_has_flag(call, PERFATTR_CALL_HW_CONFIG))
		return !call_refused(call) &&
		       lacks(rules, "what the driver programmed, for this PMU");
	if (constraint->subject == SUBJECT_FIELD && constraint->field >= NR_ATTR_FIELDS)
		return value_holds(rules, section, constraint->field, choice,
				   call_get(call, constraint->field), ANY_TYPE);
	return call->attr && attr_choice_holds(rules, section, constraint, choice, call);
}

static bool holds_for_call(struct rules *rules, const struct section *section,
			   const struct constraint *constraint, const struct event *event,
			   const struct call *call)
{
	for_each_choice(choice, constraint)
		if (choice_holds(rules, section, constraint, choice, event, call))
			return true;
	return false;
}

bool constraint_holds(struct rules *rules, const struct section *section,
		      const struct constraint *constraint, const struct event *event)
{
	const bool varies = constraint->field == FIELD_cpu || constraint->field == FIELD_pid;
	const size_t nr_calls = varies ? event->nr_all_calls : 1;

	for (size_t i = 0; i < nr_calls && constraint->nr_choices; i++)
		if (!holds_for_call(rules, section, constraint, event, event->calls[i]))
			return false;
	return true;
}

bool constraint_is_about_answer(const struct constraint *constraint)
{
	return constraint->subject == SUBJECT_KERNEL_FIELD || constraint->field == FIELD_hw_config;
}

unsigned int count_differences(struct rules *rules, const struct section *section,
			       const struct event *event)
{
	const bool refused = call_refused(event_call(event));
	struct rules scratch = *rules;
	unsigned int count = 0;

	vec_for_each(constraint, &section->constraints)
		count += !(refused && constraint_is_about_answer(*constraint)) &&
			 !constraint_holds(&scratch, section, *constraint, event);
	return count;
}

bool section_matches(struct rules *rules, const struct section *section, const struct event *event)
{
	const char *missing = NULL;

	if (call_refused(event_call(event)) && !section_find(section, "errno"))
		return false;
	vec_for_each(constraint, &section->constraints) {
		struct rules scratch = { rules->capture, rules->relaxations, NULL };

		if (constraint_holds(&scratch, section, *constraint, event))
			continue;
		if (!scratch.missing_fact)
			return false;
		missing = scratch.missing_fact;
	}
	return missing ? lacks(rules, missing) : true;
}
