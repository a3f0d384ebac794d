/* SPDX-License-Identifier: GPL-2.0 */
/* One key of an event section: what it is about, and the values that it allows. */
#ifndef SPEC_CONSTRAINT_H
#define SPEC_CONSTRAINT_H

#include "attr/value.h"
#include "events/encoding.h"
#include "spec/ini.h"
#include "util/text.h"

enum subject {
	SUBJECT_FIELD,
	SUBJECT_KERNEL_FIELD, /* as the kernel holds it after the call */
	SUBJECT_PROBE_NAME, /* kprobe_func or uprobe_path */
	SUBJECT_PMU,
	SUBJECT_CONFIG_PMU, /* the PMU that the upper half of a generic event's config names */
	SUBJECT_DRIVER_CPUID, /* the only CPU model on which the driver's side is compared */
	SUBJECT_TARGET,
	SUBJECT_COUNT,
	SUBJECT_TARGETS,
	SUBJECT_LAYOUT,
	SUBJECT_CPU_OFFLINE,
	SUBJECT_UNKNOWN_LEADER,
	SUBJECT_TRACEPOINT,
	SUBJECT_EVENT,
	SUBJECT_METRIC, /* only until the spec is bound to a machine */
	SUBJECT_LEADER, /* the event that must lead its group; binding makes these */
	SUBJECT_TAIL,
	SUBJECT_OTHERS, /* every bit of the attr that no other key names is 0 */
};

/* What a count is measured in. */
enum count_unit {
	COUNT_PER_CPU = 1 << 0,
	COUNT_PER_TARGET = 1 << 1,
};

/* One of the alternatives between '|'. */
struct choice {
	/* A range of values. Also an enum perfattr_target. */
	u64 low;
	u64 high;
	u64 type; /* the type that a named config belongs to, or ANY_TYPE */
	u8 unit; /* enum count_unit */
	struct {
		u64 listed_hash; /* of the targets whose CPUs are listed: see topology/layout.h */
		u64 nr_on_each_cpu; /* the targets that have "cpus" instead */
		u64 nr_on_first_cpu; /* and those that have "first" */
	} layout;
	const char *text; /* a name or a path; for the type, a PMU's name; for the period, "auto" */
	const struct encoding *encoding; /* of a named event, once the spec is bound */
};

struct constraint {
	const char *key;
	const char *text; /* the value as it was written */
	struct origin origin;
	enum subject subject;
	enum field_id field; /* NR_FIELDS if it is about none */
	u32 nr_choices; /* 0 for '*' */
	const struct choice *choices;
};

#define for_each_choice(one, constraint)                       \
	for (const struct choice *one = (constraint)->choices; \
	     one && one < (constraint)->choices + (constraint)->nr_choices; one++)

/* Sets the subject and the field from a key's name. False if no constraint has that name. */
bool constraint_identify(struct constraint *constraint, const char *key);
void constraint_offer_keys(struct near_names *near);
/* Reads the value of an identified key. */
int constraint_parse(struct constraint *constraint, const struct ini_key *key, struct arena *arena);

/* "3", "1..8" or "2..", in decimal or hex. */
int range_parse(const char *text, u64 *low, u64 *high);
/* Escapes any text so that, as a key's value, it parses back to exactly that text. */
char *constraint_quote(const char *text);

#endif /* SPEC_CONSTRAINT_H */
