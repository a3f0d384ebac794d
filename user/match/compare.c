// SPDX-License-Identifier: GPL-2.0
#include "match/compare.h"
#include "match/count.h"
#include "topology/layout.h"
#include "topology/stable.h"

#define SAMPLE_IDS ((u64)PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)

u64 loose_bits(const struct rules *rules, const struct section *section, enum field_id id)
{
	const unsigned int relaxations = rules->relaxations;

	if (id == FIELD_config && (relaxations & RELAX_PMU_BITS || section_needs(section, "pmu")))
		return CONFIG_PMU_BITS;
	if (id == FIELD_sample_type && relaxations & RELAX_SAMPLE_ID)
		return SAMPLE_IDS;
	if (id == FIELD_read_format && relaxations & RELAX_READ_GROUP)
		return PERF_FORMAT_GROUP;
	if (relaxations & RELAX_DUMMY &&
	    (id == FIELD_mmap || id == FIELD_comm || id == FIELD_task || id == FIELD_mmap_data))
		return field_max(id);
	return 0;
}

const struct attr *compared_attr(const struct constraint *constraint, const struct call *call)
{
	if (constraint->subject == SUBJECT_KERNEL_FIELD)
		return call->kernel_attr;
	return call->attr;
}

u64 compared_value(const struct constraint *constraint, const struct call *call)
{
	const struct attr *attr = compared_attr(constraint, call);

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
		/* A named event, tracepoint or config implies its type. */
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

/* Notes that the capture lacks the fact, and returns false. */
static bool lacks(struct rules *rules, const char *fact)
{
	rules->missing_fact = fact;
	return false;
}

/* Like loose_bits(), for one of a key's choices and an event of one type. */
static u64 loose_bits_of_choice(const struct rules *rules, const struct section *section,
				enum field_id id, const struct choice *choice, u64 type)
{
	/* A config that names a PMU means that PMU. */
	if (id == FIELD_config &&
	    (!type_is_generic_hardware(type) || config_pmu_type(type, choice->low)))
		return 0;
	return loose_bits(rules, section, id);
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

	loose = loose_bits_of_choice(rules, section, id, choice, type);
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

/* For the keys count, targets and layout. */
static bool spread_holds(struct rules *rules, enum subject subject, const struct choice *choice,
			 const struct event *event)
{
	struct cpulist cpus;

	if (choice_needs_cpus(choice) && !event_pmu_cpus(rules->capture, event, &cpus))
		return lacks(rules, "the list of online CPUs");
	if (subject == SUBJECT_COUNT)
		return count_holds(choice, event, &cpus);
	if (subject == SUBJECT_TARGETS)
		return targets_hold(choice, event, &cpus);
	return layout_holds(choice, event, &cpus);
}

static bool pmu_holds(struct rules *rules, const struct choice *choice, const struct call *call)
{
	const struct pmu *pmu = capture_pmu_asked(rules->capture, call);

	if (pmu)
		return streq(pmu->name, choice->text);
	return !call_refused(call) && lacks(rules, "the PMU that took a call");
}

const char *config_pmu_name(const struct capture *capture, const struct call *call)
{
	const u32 type = call_config_pmu_type(call);
	const struct pmu *pmu;

	if (!call->attr || !type_is_generic_hardware(call_get(call, FIELD_type)))
		return NULL;
	if (!type)
		return "none";
	pmu = machine_pmu_by_type(&capture->machine, type);
	return pmu ? pmu->name : NULL;
}

static bool config_pmu_holds(const struct rules *rules, const struct choice *choice,
			     const struct call *call)
{
	const char *name = config_pmu_name(rules->capture, call);

	return name && streq(name, choice->text);
}

static bool hw_config_holds(struct rules *rules, const struct choice *choice,
			    const struct call *call)
{
	const u64 value = call->raw.hw_config;

	if (!call_has_flag(call, PERFATTR_CALL_HW_CONFIG))
		return !call_refused(call) &&
		       lacks(rules, "what the driver programmed, for this PMU");
	if (choice->low == choice->high)
		return stable_hw_config(call, value) == stable_hw_config(call, choice->low);
	return value >= choice->low && value <= choice->high;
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
	if (!name)
		return lacks(rules, fact);
	return streq(name, choice->text);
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
		return value_holds(rules, section, constraint->field, choice,
				   compared_value(constraint, call),
				   attr_get(compared_attr(constraint, call), FIELD_type));
	}
}

static bool choice_holds(struct rules *rules, const struct section *section,
			 const struct constraint *constraint, const struct choice *choice,
			 const struct event *event, const struct call *call)
{
	switch (constraint->subject) {
	case SUBJECT_TARGET:
		return target_holds(rules, choice, call);
	case SUBJECT_COUNT:
	case SUBJECT_TARGETS:
	case SUBJECT_LAYOUT:
		return spread_holds(rules, constraint->subject, choice, event);
	case SUBJECT_PMU:
		return pmu_holds(rules, choice, call);
	case SUBJECT_CONFIG_PMU:
		return config_pmu_holds(rules, choice, call);
	case SUBJECT_CPU_OFFLINE:
		return choice->low == event_met_offline_cpu(event);
	case SUBJECT_UNKNOWN_LEADER:
		return choice->low == event_is_stray(event);
	case SUBJECT_DRIVER_CPUID:
		return true;
	default:
		break;
	}
	if (constraint->field == FIELD_hw_config)
		return hw_config_holds(rules, choice, call);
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

/* Whether driver_cpuid says that the section's view of the driver is of another CPU model. */
static bool is_for_other_driver(const struct rules *rules, const struct section *section)
{
	const struct constraint *models = section_needs(section, "driver_cpuid");
	const char *cpuid;

	if (!models)
		return false;
	cpuid = machine_fact(&rules->capture->machine, "cpuid");
	for_each_choice(choice, models)
		if (cpuid && streq(cpuid, choice->text))
			return false;
	return true;
}

bool constraint_holds(struct rules *rules, const struct section *section,
		      const struct constraint *constraint, const struct event *event)
{
	if (!constraint->nr_choices ||
	    (constraint_is_about_answer(constraint) && is_for_other_driver(rules, section)))
		return true;
	if (constraint->field != FIELD_cpu && constraint->field != FIELD_pid)
		return holds_for_call(rules, section, constraint, event, event_call(event));

	for (size_t i = 0; i < event->nr_all_calls; i++)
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
	if (missing)
		return lacks(rules, missing);
	return true;
}
