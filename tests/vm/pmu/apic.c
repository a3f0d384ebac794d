// SPDX-License-Identifier: GPL-2.0
#include "apic.h"

#define APIC_BASE 0xfee00000
#define APIC_ICR 0x300
#define APIC_LVT_COUNTERS 0x340
#define APIC_FIRST_EXTENDED_LVT 0x500
#define APIC_LAST_EXTENDED_LVT 0x530

/* A vector table's entry and the ICR have the vector and the delivery mode in the same bits. */
#define VECTOR_AND_MODE 0x7ff
#define ICR_TO_SELF BIT(18)

static uint32_t apic_read(struct cpu *cpu, unsigned int offset)
{
	uint32_t bytes;

	if (qemu_plugin_read_memory_hwaddr(APIC_BASE + offset, cpu->buffer, sizeof(bytes)))
		g_error("cannot read the local APIC");
	memcpy(&bytes, cpu->buffer->data, sizeof(bytes));
	return GUINT32_FROM_LE(bytes);
}

static void apic_write(struct cpu *cpu, unsigned int offset, uint32_t value)
{
	const uint32_t bytes = GUINT32_TO_LE(value);

	g_byte_array_set_size(cpu->buffer, sizeof(bytes));
	memcpy(cpu->buffer->data, &bytes, sizeof(bytes));
	if (qemu_plugin_write_memory_hwaddr(APIC_BASE + offset, cpu->buffer))
		g_error("cannot write the local APIC");
}

bool apic_signal_overflow(struct cpu *cpu)
{
	const uint32_t entry = apic_read(cpu, APIC_LVT_COUNTERS);

	if (entry & APIC_LVT_MASKED)
		return false;
	/* On Intel each such interrupt masks the entry, and the handler has to unmask it. */
	if (cpu->profile->vendor == VENDOR_INTEL)
		apic_write(cpu, APIC_LVT_COUNTERS, entry | APIC_LVT_MASKED);
	apic_write(cpu, APIC_ICR, ICR_TO_SELF | (entry & VECTOR_AND_MODE));
	return true;
}

bool apic_is_extended_lvt(uint64_t address)
{
	const unsigned int offset = address & LOW_BITS(12);
	uint64_t physical;

	return offset >= APIC_FIRST_EXTENDED_LVT && offset <= APIC_LAST_EXTENDED_LVT &&
	       qemu_plugin_translate_vaddr(address, &physical) && physical == APIC_BASE + offset;
}
