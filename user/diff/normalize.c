// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "attr/value.h"
#include "diff/normalize.h"
#include "topology/stable.h"
#include "util/text.h"

static const enum field_id address_fields[] = {
	FIELD_bp_addr, FIELD_kprobe_func, FIELD_uprobe_path, FIELD_kprobe_addr, FIELD_sig_data,
};

/* PMU types and tracepoint ids are handed out at boot, so hashes of their names replace them. */
static void replace_numbers_by_names(const struct machine *machine, struct attr *attr)
{
	const u64 type = attr_get(attr, FIELD_type), config = attr_get(attr, FIELD_config);
	const struct pmu *pmu;
	const char *tracepoint;

	if (config_pmu_type(type, config)) {
		pmu = machine_pmu_by_type(machine, config_pmu_type(type, config));
		if (pmu)
			attr_set(attr, FIELD_config,
				 config_without_pmu(type, config) | hash_text(pmu->name, 0)
									    << GENERIC_CONFIG_BITS);
	} else if (type >= PERF_TYPE_MAX) {
		pmu = machine_pmu_by_type(machine, type);
		if (pmu)
			attr_set(attr, FIELD_type, hash_text(pmu->name, 0));
	} else if (type == PERF_TYPE_TRACEPOINT) {
		tracepoint = machine_fact(machine, "tracepoint/%" PRIu64, config);
		if (tracepoint)
			attr_set(attr, FIELD_config, hash_text(tracepoint, 0));
	}
}

/* @attr is the call's own, or the kernel's copy. */
static struct attr normalize(struct viewed_call viewed, const struct attr *attr)
{
	struct attr normal = *attr;

	replace_numbers_by_names(&viewed.view->capture->machine, &normal);
	for (size_t i = 0; i < ARRAY_SIZE(address_fields); i++)
		if (address_is_random(viewed.call, address_fields[i]))
			attr_set(&normal, address_fields[i], FIRST_RANDOM_ADDRESS);
	return normal;
}

static u64 hash_rewrites(struct viewed_call viewed, u64 hash)
{
	const struct call *call = viewed.call;
	struct attr held;

	if (!call->attr || call->attr == call->kernel_attr)
		return hash;
	held = normalize(viewed, call->kernel_attr);
	for (size_t word = 0; word < ATTR_WORDS; word++) {
		if (call->attr->words[word] == call->kernel_attr->words[word])
			continue;
		for_each_field(id)
			if (fields[id].word == word && field_is_rewritten(call, id))
				hash = hash_bytes(&(u64){ attr_get(&held, id) }, sizeof(u64),
						  hash + id);
	}
	return hash;
}

/* Empty unless the target is a cgroup whose path is known. */
static const char *cgroup_path(struct viewed_call viewed)
{
	const struct perfattr_call *raw = &viewed.call->raw;
	const char *path = NULL;

	if (raw->target == PERFATTR_TARGET_CGROUP)
		path = capture_cgroup_path(viewed.view->capture, raw->target_id);
	return path ? path : "";
}

static const char *pmu_name(struct viewed_call viewed)
{
	const char *name = capture_pmu_name(viewed.view->capture, viewed.call);

	return name ? name : "unknown";
}

/* The main core PMU is "cpu" on one machine and "cpu_core" on another, and that is no change. */
static u64 hash_pmu(struct viewed_call viewed)
{
	const struct pmu *main_core = machine_main_pmu(&viewed.view->capture->machine);

	if (main_core && main_core->type == viewed.call->raw.pmu_type)
		return 0;
	return hash_text(pmu_name(viewed), 0);
}

static u64 hw_config_of(const struct call *call)
{
	return stable_hw_config(call, call->raw.hw_config);
}

struct normalized_call normalize_call(struct viewed_call viewed)
{
	const struct call *call = viewed.call;
	const u64 arguments[] = { call->raw.flags, call->raw.target, !call->attr };
	const u64 answer[] = { call_errno(call), hw_config_of(call), hash_pmu(viewed) };
	struct normalized_call normalized = {};
	struct attr attr = {};
	u64 config;

	if (call->attr)
		attr = normalize(viewed, call->attr);
	config = attr_get(&attr, FIELD_config);
	normalized.name = hash_bytes(&config, sizeof(config), attr_get(&attr, FIELD_type));
	normalized.name = hash_text(attr.probe_name, normalized.name);

	attr_set(&attr, FIELD_type, 0);
	attr_set(&attr, FIELD_config, 0);
	normalized.rest = hash_bytes(arguments, sizeof(arguments), 0);
	normalized.rest = hash_bytes(attr.words, sizeof(attr.words), normalized.rest);
	if (attr.tail_len)
		normalized.rest = hash_bytes(attr.tail, attr.tail_len, normalized.rest);
	normalized.rest = hash_text(cgroup_path(viewed), normalized.rest);

	normalized.answer = hash_rewrites(viewed, hash_bytes(answer, sizeof(answer), 0));
	return normalized;
}

static void print_field_change(FILE *out, enum field_id id, struct viewed_call old,
			       struct viewed_call new)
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

static void print_attr_changes(FILE *out, struct viewed_call old, struct viewed_call new)
{
	const struct attr before = normalize(old, old.call->attr);
	const struct attr after = normalize(new, new.call->attr);

	for_each_field(id)
		if (attr_get(&before, id) != attr_get(&after, id) && attr_has(new.call->attr, id))
			print_field_change(out, id, old, new);
	if (before.tail_len != after.tail_len ||
	    (before.tail_len && memcmp(before.tail, after.tail, before.tail_len) != 0))
		fputs("  tail: other bytes beyond the known fields\n", out);
}

void print_request_changes(FILE *out, struct viewed_call old, struct viewed_call new)
{
	if (normalize_call(old).name != normalize_call(new).name ||
	    !old.call->attr != !new.call->attr) {
		fprintf(out, "  event: %s", view_name(old.view, old.call));
		fprintf(out, " -> %s\n", view_name(new.view, new.call));
	}
	if (old.call->attr && new.call->attr)
		print_attr_changes(out, old, new);
	if (old.call->raw.flags != new.call->raw.flags)
		print_field_change(out, FIELD_flags, old, new);
	if (old.call->raw.target != new.call->raw.target ||
	    !streq(cgroup_path(old), cgroup_path(new))) {
		fputs("  target: ", out);
		describe_target(out, old.view, old.call);
		fputs(" -> ", out);
		describe_target(out, new.view, new.call);
		fputc('\n', out);
	}
}

static bool both_were_seen(const struct call *old, const struct call *new)
{
	return old->raw.id && new->raw.id;
}

static bool hw_config_differs(const struct call *old, const struct call *new)
{
	return call_has_flag(old, PERFATTR_CALL_HW_CONFIG) &&
	       call_has_flag(new, PERFATTR_CALL_HW_CONFIG) &&
	       hw_config_of(old) != hw_config_of(new);
}

/* The first field from @id on that the kernel rewrote differently; NR_ATTR_FIELDS if none. */
static enum field_id next_rewrite_change(struct viewed_call old, struct viewed_call new,
					 enum field_id id)
{
	struct attr before, after;

	if (!old.call->attr || !new.call->attr ||
	    (old.call->attr == old.call->kernel_attr && new.call->attr == new.call->kernel_attr))
		return NR_ATTR_FIELDS;
	before = normalize(old, old.call->kernel_attr);
	after = normalize(new, new.call->kernel_attr);
	for (; id < NR_ATTR_FIELDS; id++)
		if (attr_get(&before, id) != attr_get(&after, id) &&
		    (field_is_rewritten(old.call, id) || field_is_rewritten(new.call, id)))
			break;
	return id;
}

bool answers_differ(struct viewed_call old, struct viewed_call new)
{
	if (call_errno(old.call) != call_errno(new.call))
		return true;
	if (!both_were_seen(old.call, new.call))
		return false;
	return hash_pmu(old) != hash_pmu(new) || hw_config_differs(old.call, new.call) ||
	       next_rewrite_change(old, new, 0) < NR_ATTR_FIELDS;
}

void print_answer_changes(FILE *out, struct viewed_call old, struct viewed_call new)
{
	if (call_errno(old.call) != call_errno(new.call)) {
		fprintf(out, "  errno: %s", outcome_name(old.call, "accepted"));
		fprintf(out, " -> %s\n", outcome_name(new.call, "accepted"));
	}
	if (!both_were_seen(old.call, new.call))
		return;
	if (hash_pmu(old) != hash_pmu(new)) {
		fputs("  pmu: ", out);
		put_foreign(out, pmu_name(old));
		fputs(" -> ", out);
		put_foreign(out, pmu_name(new));
		fputc('\n', out);
	}
	if (hw_config_differs(old.call, new.call))
		fprintf(out,
			"  hw_config: %#" PRIx64 " -> %#" PRIx64 " (bits %#" PRIx64 " differ)\n",
			(u64)old.call->raw.hw_config, (u64) new.call->raw.hw_config,
			hw_config_of(old.call) ^ hw_config_of(new.call));
	for (enum field_id id = next_rewrite_change(old, new, 0); id < NR_ATTR_FIELDS;
	     id = next_rewrite_change(old, new, id + 1)) {
		fprintf(out, "  kernel_%s: ", fields[id].name);
		describe_value(out, old.view, old.call->kernel_attr, id);
		fputs(" -> ", out);
		describe_value(out, new.view, new.call->kernel_attr, id);
		fputc('\n', out);
	}
}
