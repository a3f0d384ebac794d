/* SPDX-License-Identifier: GPL-2.0 */
/* What a named event comes to in an attr, and how terms are placed by a PMU's formats. */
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

struct encoding {
	const struct pmu *pmu; /* NULL for a generic event that any PMU may take */
	u32 type;
	u64 configs[NR_CONFIGS];
	u64 period; /* the event's own default; 0 if it has none */
	u8 privileges; /* enum privilege; 0 if not stated */
	u8 precise; /* 0 if not stated */
	bool is_listed; /* the machine says that it has the event */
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
/* A list of them, with commas between. */
int encoding_add_terms(struct encoding *encoding, const struct machine *machine, const char *terms);
/* False if @text has a letter that is no modifier. */
bool encoding_add_modifiers(struct encoding *encoding, const char *text);

/* Whether the two ask the kernel for the same thing. The period is not compared. */
bool encoding_equal(const struct encoding *a, const struct encoding *b);
/* The first field in which @attr is not this event, or NR_FIELDS. */
enum field_id encoding_mismatch(const struct encoding *encoding, const struct attr *attr);

#endif /* EVENTS_ENCODING_H */
