// SPDX-License-Identifier: GPL-2.0
#include "apic.h"
#include "counters.h"

/* A general counter's event select */
#define SELECT_EVENT 0xff00000ffffULL /* the event and its unit masks, on either vendor */
#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ENABLE BIT(22)
/* AMD only. With just this one of the two bits, it counts only in nested guests. */
#define SELECT_GUEST BIT(40)
#define SELECT_HOST BIT(41)

/* A fixed counter's field in their common control register */
#define FIXED_FIELD_BITS 4
#define FIXED_KERNEL BIT(0)
#define FIXED_USER BIT(1)
#define FIXED_INTERRUPT BIT(3)

enum fixed_counter {
	FIXED_INSTRUCTIONS,
	FIXED_CYCLES,
	FIXED_REFERENCE_CYCLES,
	FIXED_SLOTS,
};

#define EVENT_INSTRUCTIONS 0xc0
#define EVENT_INTEL_PRECISE_INSTRUCTIONS 0x1c0
#define EVENT_INTEL_CYCLES 0x3c
#define EVENT_INTEL_REFERENCE_CYCLES 0x13c
#define EVENT_INTEL_SLOTS 0x1a4
#define EVENT_AMD_CYCLES 0x76

/* A rate is the events in this many instructions. An instruction takes one cycle. */
#define RATE_UNIT 16
#define RATE_EACH_INSTRUCTION RATE_UNIT
#define RATE_MADE_UP 1

/* How many instructions to wait before a masked interrupt is tried again. */
#define RETRY_DELAY 200

/* What one counter has been told to do. */
struct setting {
	unsigned int rate;
	bool counts_in[NR_RINGS];
	bool interrupts;
};

static struct qemu_plugin_scoreboard *tallies;

void counters_init(void)
{
	tallies = qemu_plugin_scoreboard_new(NR_RINGS * sizeof(uint64_t));
}

qemu_plugin_u64 counters_tally(enum ring ring)
{
	return (qemu_plugin_u64){ tallies, ring * sizeof(uint64_t) };
}

static unsigned int slots_rate(const struct cpu *cpu)
{
	return cpu->type->slots_per_cycle * RATE_EACH_INSTRUCTION;
}

static unsigned int intel_event_rate(const struct cpu *cpu, uint64_t event)
{
	switch (event) {
	case EVENT_INSTRUCTIONS:
	case EVENT_INTEL_PRECISE_INSTRUCTIONS:
	case EVENT_INTEL_CYCLES:
	case EVENT_INTEL_REFERENCE_CYCLES:
		return RATE_EACH_INSTRUCTION;
	case EVENT_INTEL_SLOTS:
		return MAX(slots_rate(cpu), RATE_MADE_UP);
	default:
		return RATE_MADE_UP;
	}
}

static unsigned int amd_event_rate(uint64_t select)
{
	const uint64_t event = select & SELECT_EVENT & ~(SELECT_GUEST | SELECT_HOST);

	if (select & SELECT_GUEST && !(select & SELECT_HOST))
		return 0;
	if (event == EVENT_INSTRUCTIONS || event == EVENT_AMD_CYCLES)
		return RATE_EACH_INSTRUCTION;
	return RATE_MADE_UP;
}

static struct setting general_setting(const struct cpu *cpu, unsigned int index)
{
	const uint64_t select = cpu->event_selects[index];
	struct setting setting = { .counts_in[RING_KERNEL] = select & SELECT_KERNEL,
				   .counts_in[RING_USER] = select & SELECT_USER,
				   .interrupts = select & SELECT_INTERRUPT };

	if (!(select & SELECT_ENABLE))
		return (struct setting){};
	if (cpu->profile->vendor == VENDOR_INTEL)
		setting.rate = intel_event_rate(cpu, select & SELECT_EVENT);
	else
		setting.rate = amd_event_rate(select);
	return setting;
}

static struct setting fixed_setting(const struct cpu *cpu, enum fixed_counter number)
{
	const uint64_t field = cpu->fixed_control >> (number * FIXED_FIELD_BITS);
	struct setting setting = { .rate = RATE_MADE_UP,
				   .counts_in[RING_KERNEL] = field & FIXED_KERNEL,
				   .counts_in[RING_USER] = field & FIXED_USER,
				   .interrupts = field & FIXED_INTERRUPT };

	if (number <= FIXED_REFERENCE_CYCLES)
		setting.rate = RATE_EACH_INSTRUCTION;
	else if (number == FIXED_SLOTS)
		setting.rate = slots_rate(cpu);
	return setting;
}

static struct setting counter_setting(const struct cpu *cpu, unsigned int index)
{
	if (!(cpu->global_control & BIT(index)) || !cpu_has_counter(cpu, index))
		return (struct setting){};
	if (index < FIRST_FIXED_COUNTER)
		return general_setting(cpu, index);
	return fixed_setting(cpu, index - FIRST_FIXED_COUNTER);
}

static void add_to_counter(struct cpu *cpu, unsigned int index, const uint64_t before[NR_RINGS])
{
	const struct setting setting = counter_setting(cpu, index);
	uint64_t count = cpu->counts[index];

	/* The totals are scaled, and not their difference, so that no fraction is lost. */
	for (unsigned int ring = 0; ring < NR_RINGS; ring++)
		if (setting.counts_in[ring])
			count += cpu->instructions[ring] * setting.rate / RATE_UNIT -
				 before[ring] * setting.rate / RATE_UNIT;
	cpu->counts[index] = count & LOW_BITS(cpu->profile->width);
	if (count == cpu->counts[index])
		return;
	cpu->global_status |= BIT(index);
	if (setting.interrupts)
		cpu->pending_interrupts |= BIT(index);
}

void counters_advance(struct cpu *cpu)
{
	uint64_t before[NR_RINGS];

	for (unsigned int ring = 0; ring < NR_RINGS; ring++) {
		const uint64_t tally = qemu_plugin_u64_get(counters_tally(ring), cpu->index);

		before[ring] = cpu->instructions[ring];
		cpu->instructions[ring] += tally - cpu->tally_start[ring];
		cpu->tally_start[ring] = tally;
	}
	for (unsigned int index = 0; index < NR_COUNTER_INDEXES; index++)
		add_to_counter(cpu, index, before);
}

/* Lowers each ring's @budget of instructions so that the counter cannot overflow unseen. */
static void limit_budgets(const struct cpu *cpu, unsigned int index, uint64_t budgets[NR_RINGS])
{
	const struct setting setting = counter_setting(cpu, index);
	const unsigned int nr_rings = setting.counts_in[RING_KERNEL] + setting.counts_in[RING_USER];
	uint64_t share;

	if (!setting.interrupts || !setting.rate || !nr_rings)
		return;
	share = (BIT(cpu->profile->width) - cpu->counts[index]) * RATE_UNIT / setting.rate /
		nr_rings;
	for (unsigned int ring = 0; ring < NR_RINGS; ring++)
		if (setting.counts_in[ring])
			budgets[ring] = MIN(budgets[ring], MAX(share, 1));
}

void counters_rearm(struct cpu *cpu)
{
	uint64_t budgets[NR_RINGS] = { TALLY_LIMIT, TALLY_LIMIT };

	/* An overflow that the driver has already acknowledged needs no interrupt. */
	cpu->pending_interrupts &= cpu->global_status;
	if (cpu->pending_interrupts && apic_signal_overflow(cpu))
		cpu->pending_interrupts = 0;

	for (unsigned int index = 0; index < NR_COUNTER_INDEXES; index++)
		limit_budgets(cpu, index, budgets);
	for (unsigned int ring = 0; ring < NR_RINGS; ring++) {
		if (cpu->pending_interrupts)
			budgets[ring] = MIN(budgets[ring], RETRY_DELAY);
		cpu->tally_start[ring] = TALLY_LIMIT - budgets[ring];
		qemu_plugin_u64_set(counters_tally(ring), cpu->index, cpu->tally_start[ring]);
	}
}
