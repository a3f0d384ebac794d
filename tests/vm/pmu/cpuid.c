// SPDX-License-Identifier: GPL-2.0
#include "cpuid.h"

#define LEAF_FEATURES 0x1
#define FEATURES_ECX_DTES64 BIT(2)
#define FEATURES_ECX_PDCM BIT(15)
#define FEATURES_EDX_DS BIT(21)

#define LEAF_MORE_FEATURES 0x7
#define MORE_FEATURES_0_EDX_HYBRID BIT(15)
#define MORE_FEATURES_0_EDX_ARCH_LBR BIT(19)
#define MORE_FEATURES_1_EAX_PERFMON_EXT BIT(8)

#define LEAF_PERFMON 0xa
#define PERFMON_EDX_NO_ANY_THREAD BIT(15)
#define NR_EVENTS_BEFORE_SLOTS 7

#define LEAF_HYBRID 0x1a

#define LEAF_LBR 0x1c
#define LBR_DEPTH_STEP 8
#define LBR_EBX_ALL_FILTERS 0x7 /* by ring, by kind of branch, and call stacks */
#define LBR_ECX_ALL_DETAILS 0x7 /* mispredictions, cycles, and the kind of branch */

#define LEAF_PERFMON_EXT 0x23
#define PERFMON_EXT_EAX_HAS_COUNTER_SUBLEAF 0x3
#define PERFMON_EXT_EBX_UMASK2_AND_EQ 0x3

#define LEAF_AMD_FEATURES 0x80000001
#define AMD_FEATURES_ECX_IBS BIT(10)
#define AMD_FEATURES_ECX_PERFCTR_CORE BIT(23)

#define LEAF_AMD_POWER 0x80000007
#define AMD_POWER_EDX_RAPL BIT(14)

#define LEAF_AMD_IBS 0x8000001b

#define LEAF_AMD_PERFMON 0x80000022
#define AMD_PERFMON_EAX_V2 BIT(0)
#define AMD_PERFMON_EAX_LBR_AND_FREEZE (BIT(1) | BIT(2))

struct answer {
	uint32_t eax;
	uint32_t ebx;
	uint32_t ecx;
	uint32_t edx;
};

/* A hybrid processor reports what its smaller cores have too. */
static struct answer intel_perfmon(const struct profile *profile)
{
	const struct core_type *first = &profile->core_types[0];
	const struct core_type *last = &profile->core_types[profile_is_hybrid(profile)];
	const uint32_t fixed_mask = first->fixed_mask & last->fixed_mask;
	const uint32_t nr_events = NR_EVENTS_BEFORE_SLOTS + !!last->slots_per_cycle;
	struct answer answer = {
		.eax = profile->version | last->nr_general << 8 | profile->width << 16 |
		       nr_events << 24,
		.edx = __builtin_popcount(fixed_mask) | profile->width << 5,
	};

	if (profile->version >= 5) {
		answer.ecx = fixed_mask;
		answer.edx |= PERFMON_EDX_NO_ANY_THREAD;
	}
	return answer;
}

static struct answer intel_more_features(const struct profile *profile, uint32_t subleaf)
{
	const bool has_perfmon_ext = profile->version >= 6;
	struct answer answer = {};

	if (subleaf == 1 && has_perfmon_ext)
		answer.eax = MORE_FEATURES_1_EAX_PERFMON_EXT;
	if (subleaf)
		return answer;
	answer.eax = has_perfmon_ext; /* the last subleaf */
	if (profile_is_hybrid(profile))
		answer.edx |= MORE_FEATURES_0_EDX_HYBRID;
	if (profile->lbr_depth)
		answer.edx |= MORE_FEATURES_0_EDX_ARCH_LBR;
	return answer;
}

static struct answer intel_perfmon_ext(const struct cpu *cpu, uint32_t subleaf)
{
	if (cpu->profile->version < 6 || subleaf > 1)
		return (struct answer){};
	if (subleaf == 1)
		return (struct answer){ .eax = LOW_BITS(cpu->type->nr_general),
					.ebx = cpu->type->fixed_mask };
	return (struct answer){ .eax = PERFMON_EXT_EAX_HAS_COUNTER_SUBLEAF,
				.ebx = PERFMON_EXT_EBX_UMASK2_AND_EQ };
}

static struct answer intel_answer(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
	const struct profile *profile = cpu->profile;

	switch (leaf) {
	case LEAF_FEATURES:
		return (struct answer){ .ecx = FEATURES_ECX_DTES64 | FEATURES_ECX_PDCM,
					.edx = FEATURES_EDX_DS };
	case LEAF_MORE_FEATURES:
		return intel_more_features(profile, subleaf);
	case LEAF_PERFMON:
		return intel_perfmon(profile);
	case LEAF_HYBRID:
		return (struct answer){ .eax = cpu->type->hybrid_id };
	case LEAF_LBR:
		if (!profile->lbr_depth)
			break;
		return (struct answer){ .eax = LOW_BITS(profile->lbr_depth / LBR_DEPTH_STEP),
					.ebx = LBR_EBX_ALL_FILTERS,
					.ecx = LBR_ECX_ALL_DETAILS | profile->lbr_counter_mask
									     << 16 };
	case LEAF_PERFMON_EXT:
		return intel_perfmon_ext(cpu, subleaf);
	}
	return (struct answer){};
}

static struct answer amd_answer(const struct cpu *cpu, uint32_t leaf)
{
	const struct profile *profile = cpu->profile;
	struct answer answer = {};

	switch (leaf) {
	case LEAF_AMD_FEATURES:
		answer.ecx = AMD_FEATURES_ECX_PERFCTR_CORE;
		if (profile->ibs_capabilities)
			answer.ecx |= AMD_FEATURES_ECX_IBS;
		break;
	case LEAF_AMD_POWER:
		if (profile->energy)
			answer.edx = AMD_POWER_EDX_RAPL;
		break;
	case LEAF_AMD_IBS:
		answer.eax = profile->ibs_capabilities;
		break;
	case LEAF_AMD_PERFMON:
		if (profile->version < 2)
			break;
		answer.eax = AMD_PERFMON_EAX_V2;
		if (profile->lbr_depth)
			answer.eax |= AMD_PERFMON_EAX_LBR_AND_FREEZE;
		answer.ebx = cpu->type->nr_general | profile->lbr_depth << 4;
		break;
	}
	return answer;
}

static void set_bits(struct cpu *cpu, enum cpu_register which, uint32_t bits)
{
	if (bits)
		cpu_write_register(cpu, which, cpu_read_register(cpu, which) | bits);
}

/* QEMU's emulator leaves the leaves about the PMU empty, so it is enough to set bits. */
void cpuid_amend(struct cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
	struct answer answer;

	if (cpu->profile->vendor == VENDOR_INTEL)
		answer = intel_answer(cpu, leaf, subleaf);
	else
		answer = amd_answer(cpu, leaf);
	set_bits(cpu, RAX, answer.eax);
	set_bits(cpu, RBX, answer.ebx);
	set_bits(cpu, RCX, answer.ecx);
	set_bits(cpu, RDX, answer.edx);
}
