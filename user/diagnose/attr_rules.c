// SPDX-License-Identifier: GPL-2.0
/* What the kernel checks while it copies the attr: perf_copy_attr(). */
#include "diagnose/rules.h"

#define KNOWN_FLAGS UINT64_C(0xf)
#define MAX_USER_STACK 65528
/* DS, ES, FS and GS, and the gap before the XMM registers. */
#define X86_BAD_REGISTERS UINT64_C(0xff00f000)

static bool unknown_flags(const struct refusal *refusal)
{
	const u64 unknown = sent(refusal, FIELD_flags) & ~KNOWN_FLAGS;

	fix_bits_off(refusal, FIELD_flags, unknown);
	return unknown && because(refusal, "flags has the unknown bits %#" PRIx64, unknown);
}

static bool unreadable(const struct refusal *refusal)
{
	refusal->cause->advice = "pass a valid pointer, with attr.size bytes behind it";
	return (!refusal->call->attr ||
		call_has_flag(refusal->call, PERFATTR_CALL_ATTR_TRUNCATED)) &&
	       because(refusal, "the attr is not all in readable memory");
}

static bool bad_size(const struct refusal *refusal)
{
	const u64 size = sent(refusal, FIELD_size);
	s64 page_size;

	if (!machine_number(refusal->machine, &page_size, "page_size") || !size ||
	    (size >= PERF_ATTR_SIZE_VER0 && size <= (u64)page_size))
		return false;
	fix_field(refusal, FIELD_size, refusal->capture->known_size ?: PERF_ATTR_SIZE_VER0);
	return because(refusal, "size is %" PRIu64 ", and must be from 64 to %" PRId64, size,
		       page_size);
}

static bool newer_fields(const struct refusal *refusal)
{
	const struct attr *attr = refusal->call->attr;
	const u32 known = refusal->capture->known_size;
	const char *name = NULL;

	if (!attr)
		return false;
	if (attr->tail_len)
		name = "a byte beyond all known fields";
	for_each_field(id)
		if (fields[id].word >= known / sizeof(u64) && attr_get(attr, id))
			name = fields[id].name;
	fix_field(refusal, FIELD_size, known);
	return known && name &&
	       because(refusal, "%s is set, but this kernel's attr ends at %u bytes", name, known);
}

static bool unknown_bits(const struct refusal *refusal)
{
	const struct capture *capture = refusal->capture;

	for_each_field(id) {
		const u64 unknown = sent(refusal, id) & ~attr_get(&capture->known_bits, id);

		if (!unknown || fields[id].word >= capture->known_size / sizeof(u64) ||
		    fields[id].condition != APPLIES_ALWAYS ||
		    (id == FIELD_branch_sample_type && !samples(refusal, PERF_SAMPLE_BRANCH_STACK)))
			continue;
		fix_bits_off(refusal, id, unknown);
		if (fields[id].width == 1)
			return because(refusal, "this kernel does not know %s", fields[id].name);
		return because(refusal, "this kernel does not know the bits %#" PRIx64 " of %s",
			       unknown, fields[id].name);
	}
	return false;
}

static bool no_branch_type(const struct refusal *refusal)
{
	if (!samples(refusal, PERF_SAMPLE_BRANCH_STACK) ||
	    sent(refusal, FIELD_branch_sample_type) & ~PERF_SAMPLE_BRANCH_PLM_ALL)
		return false;
	if (refusal->pmu && refusal->pmu->is_core)
		fix_field(refusal, FIELD_branch_sample_type,
			  sent(refusal, FIELD_branch_sample_type) | PERF_SAMPLE_BRANCH_ANY);
	else
		fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_BRANCH_STACK);
	return because(refusal, "BRANCH_STACK needs a kind of branch in branch_sample_type");
}

static bool bad_registers(const struct refusal *refusal, u64 bit, enum field_id id)
{
	const u64 mask = sent(refusal, id);
	u64 bad = 0;

	if (is_x86(refusal))
		bad = mask & X86_BAD_REGISTERS;
	if (!samples(refusal, bit) || (mask && !bad) ||
	    sent(refusal, FIELD_sample_simd_regs_enabled))
		return false;
	if (mask == bad)
		fix_bits_off(refusal, FIELD_sample_type, bit);
	else
		fix_bits_off(refusal, id, bad);
	if (bad)
		return because(refusal, "%s has the bits %#" PRIx64 ", which cannot be sampled",
			       fields[id].name, bad);
	return because(refusal, "registers are to be sampled, but %s names none", fields[id].name);
}

static bool registers(const struct refusal *refusal)
{
	return bad_registers(refusal, PERF_SAMPLE_REGS_USER, FIELD_sample_regs_user) ||
	       bad_registers(refusal, PERF_SAMPLE_REGS_INTR, FIELD_sample_regs_intr);
}

static bool user_stack(const struct refusal *refusal)
{
	const u64 size = sent(refusal, FIELD_sample_stack_user);
	const u64 good = MIN(size, MAX_USER_STACK) / sizeof(u64) * sizeof(u64);

	fix_field(refusal, FIELD_sample_stack_user, good);
	return samples(refusal, PERF_SAMPLE_STACK_USER) && size != good &&
	       because(refusal,
		       "sample_stack_user is %" PRIu64 ", and must be a multiple of 8 up to %d",
		       size, MAX_USER_STACK);
}

static bool two_weights(const struct refusal *refusal)
{
	fix_bits_off(refusal, FIELD_sample_type, PERF_SAMPLE_WEIGHT);
	return samples(refusal, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT) &&
	       because(refusal, "WEIGHT and WEIGHT_STRUCT exclude each other");
}

static bool inherit_thread(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_inherit_thread, 0);
	return sent(refusal, FIELD_inherit_thread) && !sent(refusal, FIELD_inherit) &&
	       because(refusal, "inherit_thread needs inherit");
}

static bool exec_conflict(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_enable_on_exec, 0);
	return sent(refusal, FIELD_remove_on_exec) && sent(refusal, FIELD_enable_on_exec) &&
	       because(refusal, "remove_on_exec and enable_on_exec exclude each other");
}

static bool sigtrap_on_exec(const struct refusal *refusal)
{
	fix_field(refusal, FIELD_sigtrap, 0);
	refusal->cause->advice = "set remove_on_exec";
	return sent(refusal, FIELD_sigtrap) && !sent(refusal, FIELD_remove_on_exec) &&
	       because(refusal, "sigtrap needs remove_on_exec");
}

const struct rule attr_rules[] = {
	{ "unknown-flags", EINVAL, CAUSE_CERTAIN, unknown_flags },
	{ "unreadable", EFAULT, CAUSE_CERTAIN, unreadable },
	{ "size", E2BIG, CAUSE_CERTAIN, bad_size },
	{ "newer-fields", E2BIG, CAUSE_CERTAIN, newer_fields },
	{ "unknown-bits", EINVAL, CAUSE_CERTAIN, unknown_bits },
	{ "branch-type", EINVAL, CAUSE_CERTAIN, no_branch_type },
	{ "registers", EINVAL, CAUSE_CERTAIN, registers },
	{ "user-stack", EINVAL, CAUSE_CERTAIN, user_stack },
	{ "two-weights", EINVAL, CAUSE_CERTAIN, two_weights },
	{ "inherit-thread", EINVAL, CAUSE_CERTAIN, inherit_thread },
	{ "exec-conflict", EINVAL, CAUSE_CERTAIN, exec_conflict },
	{ "sigtrap-exec", EINVAL, CAUSE_CERTAIN, sigtrap_on_exec },
	{},
};
