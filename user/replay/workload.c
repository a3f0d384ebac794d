// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <sys/socket.h>

#include "machine/cpulist.h"
#include "replay/workload.h"
#include "util/clock.h"

#define WORKLOAD_NS (2 * NSEC_PER_MSEC)
#define STEPS_PER_YIELD 1000
/* A linear congruential generator, whose high bits are the random ones. */
#define LCG_MULTIPLIER 1664525
#define LCG_INCREMENT 1013904223

/* Loads, stores, branches that cannot be predicted, and time in the kernel. */
static void work(void)
{
	static volatile u8 memory[1 << 16];
	const u64 end = now_ns() + WORKLOAD_NS;
	u32 state = 1;

	do {
		for (int i = 0; i < STEPS_PER_YIELD; i++) {
			state = state * LCG_MULTIPLIER + LCG_INCREMENT;
			if (state >> 31)
				memory[(u16)(state >> 15)]++;
		}
		sched_yield();
	} while (now_ns() < end);
}

static int work_on(int cpu)
{
	/* One cpu_set_t is too small for the largest machines. */
	cpu_set_t before[CPULIST_MAX / CPU_SETSIZE], only[CPULIST_MAX / CPU_SETSIZE] = {};

	if (cpu < 0) {
		work();
		return 0;
	}
	CPU_SET_S(cpu, sizeof(only), only);
	if (sched_getaffinity(0, sizeof(before), before) ||
	    sched_setaffinity(0, sizeof(only), only))
		return errno;
	work();
	if (sched_setaffinity(0, sizeof(before), before))
		return errno;
	return 0;
}

static bool send_number(int socket, int number)
{
	return TEMP_FAILURE_RETRY(send(socket, &number, sizeof(number), MSG_NOSIGNAL)) ==
	       sizeof(number);
}

static bool receive_number(int socket, int *number)
{
	return TEMP_FAILURE_RETRY(recv(socket, number, sizeof(*number), MSG_WAITALL)) ==
	       sizeof(*number);
}

void workload_serve(int socket)
{
	int cpu;

	while (receive_number(socket, &cpu) && send_number(socket, work_on(cpu)))
		;
}

int workload_run(const struct idle_task *task, int cpu)
{
	int error;

	if (!task)
		return work_on(cpu);
	if (!send_number(task->socket, cpu) || !receive_number(task->socket, &error))
		return ESRCH;
	return error;
}
