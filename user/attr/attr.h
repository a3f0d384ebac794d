/* SPDX-License-Identifier: GPL-2.0 */
/* An attr as a caller sent it, and the table of its fields. */
#ifndef ATTR_ATTR_H
#define ATTR_ATTR_H

/* For the constants that every kernel has. Its struct may be old, so we do not use it. */
#include <linux/perf_event.h>

#include "attr/names.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bit fields are placed little-endian");

#define ATTR_KNOWN_SIZE 176
#define ATTR_WORDS (ATTR_KNOWN_SIZE / 8)
/* In the config of a hardware or cache event, the bits above these may name a PMU. */
#define GENERIC_CONFIG_BITS 32
#define CONFIG_PMU_BITS (UINT64_MAX << GENERIC_CONFIG_BITS)

enum probe_kind {
	PROBE_NONE,
	PROBE_KPROBE,
	PROBE_UPROBE,
};

struct attr {
	u64 words[ATTR_WORDS]; /* zero beyond what the caller sent */
	const u8 *tail; /* what it sent beyond the table, less trailing zeros */
	u32 tail_len;
	enum probe_kind probe; /* the type cannot tell: it differs from boot to boot */
	const char *probe_name; /* the function or path behind config1, unescaped; or NULL */
	u64 hash; /* of all the above, where a capture holds the attr */
};

enum field_id {
#define FIELD(name, ...) FIELD_##name,
#include "attr/table.h"
#undef FIELD
	NR_FIELDS,
	NR_ATTR_FIELDS = FIELD_pid,
};

enum field_format {
	FORMAT_DECIMAL,
	FORMAT_SIGNED,
	FORMAT_HEX,
	FORMAT_ADDRESS, /* may change from run to run */
	FORMAT_ENUM,
	FORMAT_BITS,
	FORMAT_CONFIG, /* named according to the type */
	FORMAT_ERRNO,
};

/* Which member of a union applies. */
enum field_condition {
	APPLIES_ALWAYS,
	APPLIES_NEVER,
	APPLIES_IF_FREQ,
	APPLIES_UNLESS_FREQ,
	APPLIES_IF_WATERMARK,
	APPLIES_UNLESS_WATERMARK,
	APPLIES_IF_PLAIN,
	APPLIES_IF_BREAKPOINT,
	APPLIES_IF_KPROBE,
	APPLIES_IF_UPROBE,
	APPLIES_IF_KPROBE_ADDRESS,
	APPLIES_IF_PROBE_NAME,
};

struct field {
	const char *name;
	u8 word;
	u8 shift;
	u8 width;
	enum field_format format;
	enum field_condition condition;
	const struct name_table *names;
};

extern const struct field fields[NR_FIELDS];

/* Walks the attr's own fields, every member of each union included. */
#define for_each_field(id) for (enum field_id id = 0; id < NR_ATTR_FIELDS; id++)

static inline u64 field_max(enum field_id id)
{
	return UINT64_MAX >> (64 - fields[id].width);
}

/* The field's bits within its word. */
static inline u64 field_mask(enum field_id id)
{
	return field_max(id) << fields[id].shift;
}

/* The field's bits, whichever member of its union applies. Signed fields are not extended. */
static inline u64 attr_get(const struct attr *attr, enum field_id id)
{
	return attr->words[fields[id].word] >> fields[id].shift & field_max(id);
}

void attr_set(struct attr *attr, enum field_id id, u64 value);
/* The fields that apply to an attr cover each of its bits once. */
bool attr_has(const struct attr *attr, enum field_id id);

/* NR_FIELDS if there is none. */
enum field_id field_by_name(const char *name);
/* The smallest attr.size that holds the field. */
u32 field_since_size(enum field_id id);
bool field_is_reserved(enum field_id id);

static inline bool type_is_generic_hardware(u64 type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

/* The type of the PMU that a generic event's config names; 0 for none, and for other events. */
static inline u32 config_pmu_type(u64 type, u64 config)
{
	if (!type_is_generic_hardware(type))
		return 0;
	return config >> GENERIC_CONFIG_BITS;
}

/* The config without the PMU that it may name. */
static inline u64 config_without_pmu(u64 type, u64 config)
{
	if (!type_is_generic_hardware(type))
		return config;
	return config & ~CONFIG_PMU_BITS;
}

#endif /* ATTR_ATTR_H */
