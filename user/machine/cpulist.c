// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "machine/cpulist.h"

void cpulist_add(struct cpulist *list, s64 cpu)
{
	if (cpu >= 0 && cpu < CPULIST_MAX)
		list->bits[cpu / CPUS_PER_WORD] |= BIT_ULL(cpu % CPUS_PER_WORD);
}

bool cpulist_has(const struct cpulist *list, s64 cpu)
{
	return cpu >= 0 && cpu < CPULIST_MAX &&
	       list->bits[cpu / CPUS_PER_WORD] & BIT_ULL(cpu % CPUS_PER_WORD);
}

unsigned int cpulist_count(const struct cpulist *list)
{
	unsigned int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(list->bits); i++)
		count += __builtin_popcountll(list->bits[i]);
	return count;
}

int cpulist_next(const struct cpulist *list, int after)
{
	for (int cpu = after + 1; cpu < CPULIST_MAX; cpu = ALIGN(cpu + 1, CPUS_PER_WORD)) {
		const u64 rest = list->bits[cpu / CPUS_PER_WORD] >> cpu % CPUS_PER_WORD;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

bool cpulist_parse(struct cpulist *list, const char *text)
{
	*list = (struct cpulist){};
	while (text && isdigit((u8)*text)) {
		char *end;
		unsigned long first = strtoul(text, &end, 10), last = first;

		if (*end == '-' && isdigit((u8)end[1]))
			last = strtoul(end + 1, &end, 10);
		if (first > last || last >= CPULIST_MAX)
			return false;
		while (first <= last)
			cpulist_add(list, (s64)first++);
		text = end + (*end == ',');
	}
	return text && !*text;
}

void cpulist_print(FILE *out, const struct cpulist *list)
{
	const char *separator = "";

	for_each_cpu(cpu, list) {
		const int first = cpu;

		while (cpulist_has(list, cpu + 1))
			cpu++;
		fprintf(out, "%s%d", separator, first);
		if (cpu > first)
			fprintf(out, "-%d", cpu);
		separator = ",";
	}
}
