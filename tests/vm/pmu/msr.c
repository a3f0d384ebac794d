// SPDX-License-Identifier: GPL-2.0
#include "counters.h"
#include "msr.h"

#define PMC_FIXED BIT(30)
#define PMC_METRICS BIT(29)

/*
 * Made-up shares of the slots, a byte each. From the lowest: retiring, bad speculation, front end
 * and back end, which add up to 0xff; and then one part of each of those.
 */
#define TOPDOWN_METRICS 0x202020203f404040ULL

/* The firmware has given IBS the first entry of the extended vector table. */
#define IBS_CONTROL_OFFSET_VALID BIT(8)

enum msr_kind {
	MSR_COUNTER,
	MSR_COUNTER_32, /* a write takes the low half, and extends its sign */
	MSR_FIXED_COUNTER,
	MSR_EVENT_SELECT,
	MSR_FIXED_CONTROL,
	MSR_GLOBAL_CONTROL,
	MSR_GLOBAL_STATUS,
	MSR_GLOBAL_STATUS_CLEAR,
	MSR_CAPABILITIES,
	MSR_METRICS,
	MSR_IBS_CONTROL,
	MSR_STORED, /* reads back what was written, and has no effect */
};

/* A register; or one for each counter, @stride numbers apart. */
struct msr_row {
	uint32_t number;
	enum msr_kind kind;
	uint8_t stride;
	uint8_t since_version;
};

/* clang-format off */
/* The stored ones come first, because their row is their place in cpu->stored. */
static const struct msr_row intel_msrs[] = {
	{ 0x1a6, MSR_STORED, 0, 0 }, /* OFFCORE_RSP_0 */
	{ 0x1a7, MSR_STORED, 0, 0 }, /* OFFCORE_RSP_1 */
	{ 0x1c8, MSR_STORED, 0, 0 }, /* LBR_SELECT */
	{ 0x1d9, MSR_STORED, 0, 0 }, /* DEBUGCTL */
	{ 0x3f1, MSR_STORED, 0, 0 }, /* PEBS_ENABLE */
	{ 0x3f2, MSR_STORED, 0, 5 }, /* PEBS_DATA_CFG */
	{ 0x3f6, MSR_STORED, 0, 4 }, /* PEBS_LD_LAT_THRESHOLD */
	{ 0x3f7, MSR_STORED, 0, 4 }, /* PEBS_FRONTEND */
	{ 0x600, MSR_STORED, 0, 0 }, /* DS_AREA */
	{ 0x14ce, MSR_STORED, 0, 5 }, /* LBR_CTL */
	{ 0x14cf, MSR_STORED, 0, 5 }, /* LBR_DEPTH */
	{ 0xc1, MSR_COUNTER_32, 1, 0 },
	{ 0x186, MSR_EVENT_SELECT, 1, 0 },
	{ 0x309, MSR_FIXED_COUNTER, 1, 0 },
	{ 0x329, MSR_METRICS, 0, 5 },
	{ 0x345, MSR_CAPABILITIES, 0, 0 },
	{ 0x38d, MSR_FIXED_CONTROL, 0, 0 },
	{ 0x38e, MSR_GLOBAL_STATUS, 0, 0 },
	{ 0x38f, MSR_GLOBAL_CONTROL, 0, 0 },
	{ 0x390, MSR_GLOBAL_STATUS_CLEAR, 0, 0 },
	{ 0x4c1, MSR_COUNTER, 1, 4 },
	{ 0x1900, MSR_COUNTER, 4, 6 },
	{ 0x1901, MSR_EVENT_SELECT, 4, 6 },
	{ 0x1980, MSR_FIXED_COUNTER, 4, 6 },
	{}
};

static const struct msr_row amd_msrs[] = {
	{ 0x1d9, MSR_STORED, 0, 0 }, /* DEBUGCTL */
	{ 0xc000010e, MSR_STORED, 0, 2 }, /* LBR_SELECT */
	{ 0xc000010f, MSR_STORED, 0, 2 }, /* DBG_EXTN_CFG */
	{ 0xc0011030, MSR_STORED, 0, 0 }, /* IBS_FETCH_CTL */
	{ 0xc0011033, MSR_STORED, 0, 0 }, /* IBS_OP_CTL */
	{ 0xc0000300, MSR_GLOBAL_STATUS, 0, 2 },
	{ 0xc0000301, MSR_GLOBAL_CONTROL, 0, 2 },
	{ 0xc0000302, MSR_GLOBAL_STATUS_CLEAR, 0, 2 },
	{ 0xc0010200, MSR_EVENT_SELECT, 2, 0 },
	{ 0xc0010201, MSR_COUNTER, 2, 0 },
	{ 0xc001103a, MSR_IBS_CONTROL, 0, 0 },
	{}
};
/* clang-format on */

/* A register that has been found. */
struct msr {
	enum msr_kind kind;
	unsigned int index; /* of the counter, or in cpu->stored */
};

static bool find_counter(const struct cpu *cpu, const struct msr_row *row, uint32_t number,
			 unsigned int *index)
{
	const uint32_t distance = number - row->number;

	if (distance % row->stride || distance / row->stride >= MAX_GENERAL_COUNTERS)
		return false;
	*index = distance / row->stride;
	if (row->kind == MSR_FIXED_COUNTER)
		*index += FIRST_FIXED_COUNTER;
	return cpu_has_counter(cpu, *index);
}

static bool find_msr(const struct cpu *cpu, uint32_t number, struct msr *msr)
{
	const struct msr_row *table = cpu->profile->vendor == VENDOR_INTEL ? intel_msrs : amd_msrs;

	for (const struct msr_row *row = table; row->number; row++) {
		if (cpu->profile->version < row->since_version)
			continue;
		*msr = (struct msr){ row->kind, row - table };
		if (row->stride && find_counter(cpu, row, number, &msr->index))
			return true;
		if (!row->stride && row->number == number) {
			g_assert(row->kind != MSR_STORED || msr->index < MAX_STORED_MSRS);
			return true;
		}
	}
	return false;
}

static uint64_t read_found(const struct cpu *cpu, struct msr msr)
{
	switch (msr.kind) {
	case MSR_COUNTER:
	case MSR_COUNTER_32:
	case MSR_FIXED_COUNTER:
		return cpu->counts[msr.index];
	case MSR_EVENT_SELECT:
		return cpu->event_selects[msr.index];
	case MSR_FIXED_CONTROL:
		return cpu->fixed_control;
	case MSR_GLOBAL_CONTROL:
		return cpu->global_control;
	case MSR_GLOBAL_STATUS:
		return cpu->global_status;
	case MSR_CAPABILITIES:
		return cpu->type->capabilities;
	case MSR_METRICS:
		return TOPDOWN_METRICS;
	case MSR_IBS_CONTROL:
		return IBS_CONTROL_OFFSET_VALID;
	case MSR_STORED:
		return cpu->stored[msr.index];
	case MSR_GLOBAL_STATUS_CLEAR:
		break;
	}
	return 0;
}

static void write_found(struct cpu *cpu, struct msr msr, uint64_t value)
{
	const uint64_t counter_mask = LOW_BITS(cpu->profile->width);

	switch (msr.kind) {
	case MSR_COUNTER:
	case MSR_FIXED_COUNTER:
		cpu->counts[msr.index] = value & counter_mask;
		break;
	case MSR_COUNTER_32:
		cpu->counts[msr.index] = (int64_t)(int32_t)value & counter_mask;
		break;
	case MSR_EVENT_SELECT:
		cpu->event_selects[msr.index] = value;
		break;
	case MSR_FIXED_CONTROL:
		cpu->fixed_control = value;
		break;
	case MSR_GLOBAL_CONTROL:
		cpu->global_control = value;
		break;
	case MSR_GLOBAL_STATUS_CLEAR:
		cpu->global_status &= ~value;
		break;
	case MSR_STORED:
		cpu->stored[msr.index] = value;
		break;
	case MSR_GLOBAL_STATUS:
	case MSR_CAPABILITIES:
	case MSR_METRICS:
	case MSR_IBS_CONTROL:
		break;
	}
}

static uint64_t read_up_to_date(struct cpu *cpu, struct msr msr)
{
	counters_advance(cpu);
	counters_rearm(cpu);
	return read_found(cpu, msr);
}

bool msr_read(struct cpu *cpu, uint32_t number, uint64_t *value)
{
	struct msr msr;

	if (!find_msr(cpu, number, &msr))
		return false;
	*value = read_up_to_date(cpu, msr);
	return true;
}

bool msr_write(struct cpu *cpu, uint32_t number, uint64_t value)
{
	struct msr msr;

	if (!find_msr(cpu, number, &msr))
		return false;
	counters_advance(cpu);
	write_found(cpu, msr, value);
	counters_rearm(cpu);
	return true;
}

bool msr_read_pmc(struct cpu *cpu, uint32_t selector, uint64_t *value)
{
	struct msr msr = { MSR_COUNTER, selector };

	if (selector & PMC_FIXED)
		msr.index = FIRST_FIXED_COUNTER + (selector & ~PMC_FIXED);
	if (selector == PMC_METRICS && cpu->type->slots_per_cycle)
		msr.kind = MSR_METRICS;
	else if (!cpu_has_counter(cpu, msr.index))
		return false;
	*value = read_up_to_date(cpu, msr);
	return true;
}
