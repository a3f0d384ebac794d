/* SPDX-License-Identifier: GPL-2.0 */
/* The attr fields that a named event sets, and how a PMU's formats place its terms in them. */
#ifndef EVENTS_ENCODING_H
#define EVENTS_ENCODING_H

#include "attr/attr.h"
#include "machine/machine.h"

#define NR_CONFIGS 5

/* The levels that modifiers such as ":uk" ask for. */
enum privilege {
	PRIVILEGE_USER = 1 << 0,
	PRIVILEGE_KERNEL = 1 << 1,
	PRIVILEGE_HYPERVISOR = 1 << 2,
};

/* What a period= or freq= term that the user wrote asks for. */
enum rate_kind {
	RATE_UNSTATED,
	RATE_PERIOD,
	RATE_FREQ,
};

struct encoding {
	const struct pmu *pmu; /* NULL for a generic event that any PMU may take */
	u32 type;
	u64 configs[NR_CONFIGS];
	u64 period; /* that of a period= term, or the event's own default; else 0 */
	u8 privileges; /* enum privilege; 0 if not stated */
	u8 precise; /* 0 if not stated */
	bool is_listed; /* the machine says that it has the event */
	enum rate_kind rate_kind;
	u64 rate;
	const char *cpus; /* the list that a cpu= term stands for, or NULL */
};

typedef VEC(struct encoding) encoding_vec;

/* config, config1 and so on. */
extern const enum field_id config_fields[NR_CONFIGS];

/* A file of a PMU's format folder, such as "config:0-7,32-35". */
struct format {
	u8 config;
	u64 mask;
};

bool format_parse(struct format *format, const char *text);
/* One term, such as "umask=0x41" or "inv", of the encoding's PMU. */
int encoding_add_term(struct encoding *encoding, const struct machine *machine, const char *term);
/* The same for a term that the user wrote, whose period or frequency is more than a default. */
int encoding_add_user_term(struct encoding *encoding, const struct machine *machine,
			   const char *term);
/* A list of an event's own terms, with commas between. */
int encoding_add_terms(struct encoding *encoding, const struct machine *machine, const char *terms);
/* False if @text has a letter that is not a modifier. */
bool encoding_add_modifiers(struct encoding *encoding, const char *text);

/* Whether the two stand for the same attr. Default periods and CPUs are not compared. */
bool encoding_equal(const struct encoding *a, const struct encoding *b);
/* Whether the event decides the field. If so, sets @value. */
bool encoding_field(const struct encoding *encoding, enum field_id id, u64 *value);
/* The first field in which @attr is not this event, or NR_FIELDS. */
enum field_id encoding_mismatch(const struct encoding *encoding, const struct attr *attr);

#endif /* EVENTS_ENCODING_H */
