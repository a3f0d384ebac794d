// SPDX-License-Identifier: GPL-2.0
/* loops ROUNDS: runs 8 instructions for each round, 6 in one function and 2 in another. */
#include <stdlib.h>

#if defined(__x86_64__)
#define TWO_INSTRUCTIONS "1: dec %0; jnz 1b"
#else
#define TWO_INSTRUCTIONS "1: subs %0, %0, 1; b.ne 1b"
#endif

static __attribute__((noinline)) void three_quarters(long rounds)
{
	rounds *= 3;
	asm volatile(TWO_INSTRUCTIONS : "+r"(rounds) : : "cc");
}

static __attribute__((noinline)) void one_quarter(long rounds)
{
	asm volatile(TWO_INSTRUCTIONS : "+r"(rounds) : : "cc");
}

int main(int argc, char **argv)
{
	const long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

	if (rounds <= 0)
		return 2;
	three_quarters(rounds);
	one_quarter(rounds);
	return 0;
}
