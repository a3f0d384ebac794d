// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "attr/value.h"
#include "diff/portable.h"
#include "util/text.h"

/* Numbers that a machine hands out at boot become hashes of their names; addresses become 1. */
static void strip(const struct capture *capture, const struct attr *from, struct attr *to)
{
	const u64 type = attr_get(from, FIELD_type), config = attr_get(from, FIELD_config);
	const bool is_generic = type_is_generic_hardware(type);
	const u64 dynamic = is_generic ? config >> GENERIC_CONFIG_BITS : type;
	const struct pmu *pmu =
		dynamic >= PERF_TYPE_MAX ? machine_pmu_by_type(&capture->machine, dynamic) : NULL;
	const char *tracepoint =
		type == PERF_TYPE_TRACEPOINT ?
			machine_fact(&capture->machine, "tracepoint/%" PRIu64, config) :
			NULL;
	static const enum field_id addresses[] = { FIELD_bp_addr, FIELD_kprobe_func,
						   FIELD_uprobe_path, FIELD_kprobe_addr,
						   FIELD_sig_data };

	*to = *from;
	if (pmu && is_generic)
		attr_set(to, FIELD_config,
			 (u32)config | hash_text(pmu->name, 0) << GENERIC_CONFIG_BITS);
	else if (pmu)
		attr_set(to, FIELD_type, hash_text(pmu->name, 0));
	if (tracepoint)
		attr_set(to, FIELD_config, hash_text(tracepoint, 0));
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		if (attr_has(from, addresses[i]) && attr_get(from, addresses[i]))
			attr_set(to, addresses[i], 1);
}

/* Whether the kernel changed the field in a way that says something about the driver. */
static bool is_rewritten(const struct call *call, enum field_id id)
{
	const u64 sent = call_get(call, id), held = attr_get(call->kernel_attr, id);

	/* The core routes by type, strips the PMU from config, and fills in the stack depth. */
	if (id == FIELD_sample_max_stack || (id == FIELD_type && sent == PERF_TYPE_SOFTWARE))
		return false;
	if (id == FIELD_config && type_is_generic_hardware(call_get(call, FIELD_type)))
		return (u32)sent != (u32)held;
	return sent != held && attr_has(call->attr, id);
}

static u64 hash_rewrites(struct sighting sighting, u64 hash)
{
	const struct call *call = sighting.call;
	struct attr held;

	if (!call->attr || call->attr == call->kernel_attr)
		return hash;
	strip(sighting.view->capture, call->kernel_attr, &held);
	for (size_t word = 0; word < ATTR_WORDS; word++) {
		if (call->attr->words[word] == call->kernel_attr->words[word])
			continue;
		for_each_field(id)
			if (fields[id].word == word && is_rewritten(call, id))
				hash = hash_bytes(&(u64){ attr_get(&held, id) }, sizeof(u64),
						  hash + id);
	}
	return hash;
}

static const char *target_path(struct sighting sighting)
{
	const struct perfattr_call *raw = &sighting.call->raw;

	return raw->target == PERFATTR_TARGET_CGROUP ?
		       capture_cgroup_path(sighting.view->capture, raw->target_id) :
		       NULL;
}

struct portable make_portable(struct sighting sighting)
{
	const struct capture *capture = sighting.view->capture;
	const struct call *call = sighting.call;
	const u64 arguments[] = { call->raw.flags, call->raw.target, call->raw.cpu == -1 };
	const u64 answer[] = { call_errno(call), call->raw.hw_config };
	struct portable portable = {};
	struct attr attr = {};

	if (call->attr)
		strip(capture, call->attr, &attr);
	portable.name =
		hash_text(attr.probe_name, hash_bytes(&attr.words[fields[FIELD_config].word],
						      sizeof(u64), attr_get(&attr, FIELD_type)));
	attr_set(&attr, FIELD_type, 0);
	attr_set(&attr, FIELD_config, 0);
	portable.rest = hash_bytes(attr.words, sizeof(attr.words),
				   hash_bytes(arguments, sizeof(arguments), !call->attr));
	if (attr.tail_len)
		portable.rest = hash_bytes(attr.tail, attr.tail_len, portable.rest);
	portable.rest = hash_text(target_path(sighting), portable.rest);
	portable.answer = hash_rewrites(sighting, hash_text(capture_pmu_name(capture, call),
							    hash_bytes(answer, sizeof(answer), 0)));
	return portable;
}

static void print_field_change(FILE *out, enum field_id id, struct sighting old,
			       struct sighting new)
{
	fprintf(out, "  %s: ", fields[id].name);
	if (fields[id].format == FORMAT_BITS) {
		value_print_change(out, id, call_get(old.call, id), call_get(new.call, id));
	} else {
		describe_value(out, old.view, old.call->attr, id);
		fputs(" -> ", out);
		describe_value(out, new.view, new.call->attr, id);
	}
	fputc('\n', out);
}

static void print_attr_changes(FILE *out, struct sighting old, struct sighting new)
{
	struct attr before, after;

	strip(old.view->capture, old.call->attr, &before);
	strip(new.view->capture, new.call->attr, &after);
	for_each_field(id)
		if (attr_get(&before, id) != attr_get(&after, id) && attr_has(new.call->attr, id))
			print_field_change(out, id, old, new);
	if (before.tail_len != after.tail_len ||
	    (before.tail_len && memcmp(before.tail, after.tail, before.tail_len) != 0))
		fputs("  tail: other bytes beyond the known fields\n", out);
}

void print_request_changes(FILE *out, struct sighting old, struct sighting new)
{
	if (make_portable(old).name != make_portable(new).name ||
	    !old.call->attr != !new.call->attr) {
		fprintf(out, "  event: %s", view_name(old.view, old.call));
		fprintf(out, " -> %s\n", view_name(new.view, new.call));
	}
	if (old.call->attr && new.call->attr)
		print_attr_changes(out, old, new);
	if (old.call->raw.flags != new.call->raw.flags)
		print_field_change(out, FIELD_flags, old, new);
	if (old.call->raw.target != new.call->raw.target ||
	    !streq(target_path(old) ?: "", target_path(new) ?: "")) {
		fputs("  target: ", out);
		describe_target(out, old.view, old.call);
		fputs(" -> ", out);
		describe_target(out, new.view, new.call);
		fputc('\n', out);
	}
}

static void print_rewrite_changes(FILE *out, struct sighting old, struct sighting new)
{
	struct attr before, after;

	strip(old.view->capture, old.call->kernel_attr, &before);
	strip(new.view->capture, new.call->kernel_attr, &after);
	for_each_field(id) {
		if ((!is_rewritten(old.call, id) && !is_rewritten(new.call, id)) ||
		    attr_get(&before, id) == attr_get(&after, id))
			continue;
		fprintf(out, "  kernel_%s: ", fields[id].name);
		describe_value(out, old.view, old.call->kernel_attr, id);
		fputs(" -> ", out);
		describe_value(out, new.view, new.call->kernel_attr, id);
		fputc('\n', out);
	}
}

void print_answer_changes(FILE *out, struct sighting old, struct sighting new)
{
	const char *old_pmu = capture_pmu_name(old.view->capture, old.call),
		   *new_pmu = capture_pmu_name(new.view->capture, new.call);
	const u64 before = old.call->raw.hw_config, after = new.call->raw.hw_config;

	if (call_errno(old.call) != call_errno(new.call)) {
		fprintf(out, "  errno: %s",
			call_refused(old.call) ? errno_name(call_errno(old.call)) : "accepted");
		fprintf(out, " -> %s\n",
			call_refused(new.call) ? errno_name(call_errno(new.call)) : "accepted");
	}
	/* An event that was closed at once shows nothing more. */
	if (!old.call->raw.id || !new.call->raw.id)
		return;
	if (!streq(old_pmu ?: "", new_pmu ?: "")) {
		fputs("  pmu: ", out);
		put_foreign(out, old_pmu ?: "unknown");
		fputs(" -> ", out);
		put_foreign(out, new_pmu ?: "unknown");
		fputc('\n', out);
	}
	if (before != after)
		fprintf(out,
			"  hw_config: %#" PRIx64 " -> %#" PRIx64 " (bits %#" PRIx64 " differ)\n",
			before, after, before ^ after);
	if (old.call->attr && new.call->attr &&
	    (old.call->attr != old.call->kernel_attr || new.call->attr != new.call->kernel_attr))
		print_rewrite_changes(out, old, new);
}
