// SPDX-License-Identifier: GPL-2.0
/* self_count ROUNDS: prints what RDPMC counts for a loop with two instructions in each round. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <x86intrin.h>

/* The kernel changes the lock whenever it moves or reloads the counter. */
static long long read_count(const volatile struct perf_event_mmap_page *page)
{
	const unsigned int unused_bits = 64 - page->pmc_width;
	unsigned int lock;
	long long count;

	do {
		lock = page->lock;
		count = (long long)(__rdpmc((int)page->index - 1) << unused_bits) >> unused_bits;
		count += page->offset;
	} while (page->lock != lock);
	return count;
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.exclude_kernel = 1 };
	const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	const struct perf_event_mmap_page *page =
		mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	long long before;

	if (page == MAP_FAILED || !page->index || rounds <= 0)
		return 2;
	before = read_count(page);
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
	printf("%lld\n", read_count(page) - before);
	return 0;
}
#else
int main(void)
{
	fputs("self_count is for x86-64 only\n", stderr);
	return 2;
}
#endif
