// SPDX-License-Identifier: GPL-2.0
#include "attr/attr.h"

const struct field fields[NR_FIELDS] = {
#define FIELD(name, offset, bit, width, format, names, condition) \
	{ #name, (offset) / 8,	  (offset) % 8 * 8 + (bit),       \
	  width, FORMAT_##format, APPLIES_##condition,            \
	  names },
#include "attr/table.h"
#undef FIELD
};

void attr_set(struct attr *attr, enum field_id id, u64 value)
{
	u64 *word = &attr->words[fields[id].word];

	*word = (*word & ~field_mask(id)) | (value << fields[id].shift & field_mask(id));
}

static bool is_breakpoint(const struct attr *attr)
{
	return attr_get(attr, FIELD_type) == PERF_TYPE_BREAKPOINT;
}

static bool is_kprobe_by_address(const struct attr *attr)
{
	return attr->probe == PROBE_KPROBE && !attr_get(attr, FIELD_kprobe_func);
}

bool attr_has(const struct attr *attr, enum field_id id)
{
	switch (fields[id].condition) {
	case APPLIES_ALWAYS:
		return true;
	case APPLIES_NEVER:
		break;
	case APPLIES_IF_FREQ:
		return attr_get(attr, FIELD_freq);
	case APPLIES_UNLESS_FREQ:
		return !attr_get(attr, FIELD_freq);
	case APPLIES_IF_WATERMARK:
		return attr_get(attr, FIELD_watermark);
	case APPLIES_UNLESS_WATERMARK:
		return !attr_get(attr, FIELD_watermark);
	case APPLIES_IF_PLAIN:
		return attr->probe == PROBE_NONE && !is_breakpoint(attr);
	case APPLIES_IF_BREAKPOINT:
		return attr->probe == PROBE_NONE && is_breakpoint(attr);
	case APPLIES_IF_KPROBE:
		return attr->probe == PROBE_KPROBE;
	case APPLIES_IF_UPROBE:
		return attr->probe == PROBE_UPROBE;
	case APPLIES_IF_KPROBE_ADDRESS:
		return is_kprobe_by_address(attr);
	case APPLIES_IF_PROBE_NAME:
		return attr->probe != PROBE_NONE && !is_kprobe_by_address(attr);
	}
	return false;
}

enum field_id field_by_name(const char *name)
{
	enum field_id id = 0;

	while (id < NR_FIELDS && !streq(fields[id].name, name))
		id++;
	return id;
}

u32 field_since_size(enum field_id id)
{
	const struct named_value *size = size_names.rows;

	while (size[1].name && size->value / sizeof(u64) <= fields[id].word)
		size++;
	return size->value;
}

bool field_is_reserved(enum field_id id)
{
	return *fields[id].name == '_';
}
