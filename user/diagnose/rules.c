// SPDX-License-Identifier: GPL-2.0
#include "diagnose/rules.h"

bool is_x86(const struct refusal *refusal)
{
	const char *arch = machine_fact(refusal->machine, "arch");

	return arch && streq(arch, "x86_64");
}

void fix_field(const struct refusal *refusal, enum field_id id, u64 value)
{
	struct amendment *fix = &refusal->cause->fix;

	if (value != sent(refusal, id) && fix->nr_changes < MAX_CHANGES)
		fix->changes[fix->nr_changes++] = (struct change){ id, value };
}

void fix_bits_off(const struct refusal *refusal, enum field_id id, u64 bits)
{
	fix_field(refusal, id, sent(refusal, id) & ~bits);
}

void fix_cpu(const struct refusal *refusal)
{
	struct cpulist cpus;

	if (!machine_cpus(refusal->machine, refusal->pmu, &cpus))
		return;
	for_each_cpu(cpu, &cpus) {
		if (cpu != refusal->call->raw.cpu) {
			fix_field(refusal, FIELD_cpu, cpu);
			return;
		}
	}
}

bool because(const struct refusal *refusal, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(refusal->cause->text, sizeof(refusal->cause->text), format, args);
	va_end(args);
	return true;
}
