// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

static void find_registers(struct cpu *cpu)
{
	static const char *const names[NR_REGISTERS] = { "rax", "rcx", "rdx", "rbx", "rsp",
							 "rbp", "rsi", "rdi", "rip", "cr4" };
	GArray *all = qemu_plugin_get_registers();

	for (unsigned int i = 0; i < all->len; i++) {
		const qemu_plugin_reg_descriptor *found =
			&g_array_index(all, qemu_plugin_reg_descriptor, i);

		for (unsigned int which = 0; which < NR_REGISTERS; which++)
			if (g_str_equal(found->name, names[which]))
				cpu->registers[which] = found->handle;
	}
	g_array_unref(all);
}

void cpu_init(struct cpu *cpu, const struct profile *profile, unsigned int index,
	      unsigned int nr_cpus)
{
	const bool is_second_type = profile_is_hybrid(profile) && index >= (nr_cpus + 1) / 2;

	cpu->profile = profile;
	cpu->type = &profile->core_types[is_second_type];
	cpu->index = index;
	cpu->buffer = g_byte_array_new();
	/* After a reset, and for good where there is no such register. */
	cpu->global_control = LOW_BITS(cpu->type->nr_general);
	find_registers(cpu);
}

uint64_t cpu_read_register(struct cpu *cpu, enum cpu_register which)
{
	uint64_t value = 0;

	g_byte_array_set_size(cpu->buffer, 0);
	if (!qemu_plugin_read_register(cpu->registers[which], cpu->buffer))
		g_error("cannot read register %d", which);
	memcpy(&value, cpu->buffer->data, MIN(cpu->buffer->len, sizeof(value)));
	return GUINT64_FROM_LE(value);
}

void cpu_write_register(struct cpu *cpu, enum cpu_register which, uint64_t value)
{
	const uint64_t bytes = GUINT64_TO_LE(value);

	g_byte_array_set_size(cpu->buffer, sizeof(bytes));
	memcpy(cpu->buffer->data, &bytes, sizeof(bytes));
	if (!qemu_plugin_write_register(cpu->registers[which], cpu->buffer))
		g_error("cannot write register %d", which);
}
