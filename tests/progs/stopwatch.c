// SPDX-License-Identifier: GPL-2.0
/*
 * stopwatch PAIRS: opens and closes an event that many times, and writes to /tmp/stopwatch when it
 * started, the median time of a pair, the time of them all, and the median time of a getppid().
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MAX_PAIRS 100000
#define OTHER_CALLS 101
/* Fixed work, long enough for any reader to catch up, so that the total has all of its share. */
#define TAIL_ROUNDS 120000000

static int64_t samples[MAX_PAIRS];

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static long long median(long nr)
{
	qsort(samples, nr, sizeof(*samples), compare);
	return samples[nr / 2];
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = PERF_ATTR_SIZE_VER7,
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1 };
	const long nr = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	const long long started = now();
	FILE *out = fopen("/tmp/stopwatch", "w");
	long long total;

	if (nr < 1 || nr > MAX_PAIRS || !out)
		return 2;
	/* With one event open throughout, the kernel has no hooks to switch off and on. */
	syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	usleep(300000);
	total = -now();
	for (long i = 0; i < nr; i++) {
		samples[i] = -now();
		close((int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
		samples[i] += now();
	}
	for (volatile long i = 0; i < TAIL_ROUNDS; i++)
		;
	total += now();
	fprintf(out, "%lld %lld %lld ", started, median(nr), total);

	for (int i = 0; i < OTHER_CALLS; i++) {
		samples[i] = -now();
		getppid();
		samples[i] += now();
	}
	fprintf(out, "%lld\n", median(OTHER_CALLS));
	return fclose(out);
}
