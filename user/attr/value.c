// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "attr/value.h"
#include "util/error.h"
#include "util/text.h"

/* Meant to stay inside the kernel, but some drivers return it. */
#define ENOTSUPP 524

/* Where a config's names come from: a cache event has one from each of three tables. */
static const struct config_part {
	const struct name_table *names;
	u32 type;
	u8 shift;
	u64 max;
} config_parts[] = {
	{ &hardware_names, PERF_TYPE_HARDWARE, 0, UINT32_MAX },
	{ &software_names, PERF_TYPE_SOFTWARE, 0, UINT64_MAX },
	{ &cache_names, PERF_TYPE_HW_CACHE, 0, UINT8_MAX },
	{ &cache_op_names, PERF_TYPE_HW_CACHE, 8, UINT8_MAX },
	{ &cache_result_names, PERF_TYPE_HW_CACHE, 16, UINT8_MAX },
};

const char *errno_name(unsigned int error)
{
	static char number[sizeof("4294967295")];
	const char *name = strerrorname_np((int)error);

	if (error == ENOTSUPP)
		return "ENOTSUPP";
	if (name)
		return name;
	snprintf(number, sizeof(number), "%u", error);
	return number;
}

static void print_hex(FILE *out, const char *separator, u64 value)
{
	fprintf(out, "%s%#" PRIx64, separator, value);
}

/* Each bit's name, with @first before the first and @next before the others. */
static void print_bits(FILE *out, const struct name_table *names, u64 value, const char *first,
		       const char *next)
{
	for (const struct named_value *row = names->rows; row->name && value; row++) {
		if (!row->value || (value & row->value) != row->value)
			continue;
		fputs(first, out);
		fputs(row->name, out);
		value &= ~row->value;
		first = next;
	}
	if (value)
		print_hex(out, first, value);
}

static void print_config(FILE *out, u64 value, u64 type)
{
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(config_parts); i++) {
		const struct config_part *part = &config_parts[i];
		const char *name;

		if (part->type != type)
			continue;
		name = name_of_value(part->names, value >> part->shift & part->max);
		if (!name)
			continue;
		fputs(separator, out);
		fputs(name, out);
		value &= ~(part->max << part->shift);
		separator = "+";
	}
	if (value || !*separator)
		print_hex(out, separator, value);
}

void value_print(FILE *out, enum field_id id, u64 value, u64 type)
{
	const struct field *field = &fields[id];

	switch (field->format) {
	case FORMAT_ENUM:
		if (name_of_value(field->names, value))
			fputs(name_of_value(field->names, value), out);
		else
			fprintf(out, "%" PRIu64, value);
		break;
	case FORMAT_DECIMAL:
		fprintf(out, "%" PRIu64, value);
		break;
	case FORMAT_SIGNED:
		fprintf(out, "%d", (s32)value);
		break;
	case FORMAT_HEX:
	case FORMAT_ADDRESS:
		print_hex(out, "", value);
		break;
	case FORMAT_BITS:
		if (value)
			print_bits(out, field->names, value, "", "+");
		else
			fputc('0', out);
		break;
	case FORMAT_CONFIG:
		print_config(out, value, type);
		break;
	case FORMAT_ERRNO:
		fputs(errno_name(value), out);
		break;
	}
}

void value_print_change(FILE *out, enum field_id id, u64 from, u64 to)
{
	const u64 added = to & ~from, removed = from & ~to;

	print_bits(out, fields[id].names, added, "+", " +");
	if (added && removed)
		fputc(' ', out);
	print_bits(out, fields[id].names, removed, "-", " -");
}

char *value_of_tail(const struct attr *attr)
{
	char *text = xcalloc(2 * (size_t)attr->tail_len + 1, 1);

	for (size_t i = 0; i < attr->tail_len; i++)
		sprintf(text + 2 * i, "%02x", attr->tail[i]);
	return text;
}

static void offer_names(struct near_names *near, const struct name_table *names)
{
	for (const struct named_value *row = names->rows; row->name; row++)
		near_names_offer(near, row->name);
}

static int parse_errno(struct near_names *near, u64 *value)
{
	const char *name = near->wanted;

	if (!strcasecmp(name, "ENOTSUP"))
		name = "EOPNOTSUPP";
	for (*value = 1; *value <= ENOTSUPP; ++*value) {
		const char *known = errno_name(*value);

		if (!strcasecmp(known, name))
			return 0;
		if (*known == 'E')
			near_names_offer(near, known);
	}
	return -1;
}

static int parse_config_name(struct near_names *near, u64 *value, u64 *type)
{
	for (size_t i = 0; i < ARRAY_SIZE(config_parts); i++) {
		if (value_of_name(config_parts[i].names, near->wanted, value)) {
			*value <<= config_parts[i].shift;
			*type = config_parts[i].type;
			return 0;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(config_parts); i++)
		offer_names(near, config_parts[i].names);
	return -1;
}

static int parse_name(enum field_id id, const char *name, u64 *value, u64 *type)
{
	const struct field *field = &fields[id];
	struct near_names near = { .wanted = name };

	if (field->format == FORMAT_ERRNO && !parse_errno(&near, value))
		return 0;
	if (field->format == FORMAT_CONFIG && !parse_config_name(&near, value, type))
		return 0;
	if (field->names) {
		if (value_of_name(field->names, name, value))
			return 0;
		offer_names(&near, field->names);
	}
	if (near.best[0])
		return fail("%s has no value '%s'; the nearest is %s", field->name, name,
			    near.best[0]);
	return fail("%s takes a decimal or 0x number, not '%s'", field->name, name);
}

static u64 largest_magnitude(enum field_id id, bool negative)
{
	if (fields[id].format == FORMAT_ERRNO)
		return MAX_ERRNO;
	if (fields[id].format == FORMAT_SIGNED)
		return field_max(id) / 2 + negative;
	return field_max(id);
}

static int parse_term(enum field_id id, const char *text, u64 *value, u64 *type)
{
	const bool negative = fields[id].format == FORMAT_SIGNED && *text == '-';

	if (!*text)
		return fail("a value of %s is missing", fields[id].name);
	if (!text_to_u64(text + negative, value))
		return parse_name(id, text, value, type);
	if (*value > largest_magnitude(id, negative))
		return fail("%s does not fit in %s", text, fields[id].name);
	if (negative)
		*value = -*value & field_max(id);
	return 0;
}

int value_parse(enum field_id id, const char *text, u64 *value, u64 *type)
{
	const enum field_format format = fields[id].format;
	const bool sums = format == FORMAT_BITS || format == FORMAT_CONFIG || format == FORMAT_HEX;
	strvec terms __cleanup(strvec_free) = {};

	text_split(&terms, text, sums ? "+" : "");
	*value = 0;
	*type = ANY_TYPE;
	vec_for_each(term, &terms) {
		u64 bits, term_type = ANY_TYPE;

		if (parse_term(id, *term, &bits, &term_type))
			return -1;
		if (term_type != ANY_TYPE && *type != ANY_TYPE &&
		    (term_type != *type || term_type != PERF_TYPE_HW_CACHE))
			return fail("'%s' adds up two events; alternatives are joined by '|'",
				    text);
		if (term_type != ANY_TYPE)
			*type = term_type;
		*value |= bits;
	}
	return 0;
}
