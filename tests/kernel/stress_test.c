// SPDX-License-Identifier: GPL-2.0
/* Under load and faults, the calls received and those counted as dropped are the calls made. */
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "common.h"

#define TIMEOUT 1500
#define NR_READERS 8
#define NR_THREADS 1000
#define THREAD_STACK 262144
#define CPU_1_SWITCH "/sys/devices/system/cpu/cpu1/online"

struct tally {
	struct stream stream;
	struct losses losses;
	u64 nr_calls;
};

static int count_records(void *context, const void *records, size_t len)
{
	struct tally *tally = context;

	for_each_record(record, records, len) {
		tally->nr_calls += record->kind == PERFATTR_CALL;
		if (record->kind == PERFATTR_LOST)
			losses_add(&tally->losses, (const void *)record);
	}
	return 0;
}

static void tally_open(struct tally *tally)
{
	*tally = (struct tally){};
	stream_open(&tally->stream, module_open("tree"), 0);
}

static u64 accounted(struct tally *tally)
{
	stream_drain(&tally->stream, count_records, tally);
	return tally->nr_calls + tally->losses.calls;
}

/* Reads until the process has ended. */
static u64 follow(struct tally *tally, pid_t pid)
{
	while (!waitpid(pid, NULL, WNOHANG)) {
		poll(&(struct pollfd){ .fd = tally->stream.fd, .events = POLLPRI }, 1, 50);
		accounted(tally);
	}
	return accounted(tally);
}

static const char *system_version(void)
{
	static struct utsname system;

	uname(&system);
	return system.version;
}

static pid_t start_caller(u64 nr_calls)
{
	/* On RT, closing an event takes an RCU grace period, so there most calls are refused. */
	const u64 accepted_every = strstr(system_version(), "PREEMPT_RT") ? 500 : 1;
	const pid_t pid = fork();

	if (pid)
		return pid;
	open_dummy(-1);
	while (--nr_calls)
		close(open_dummy(nr_calls % accepted_every ? INT32_MAX : -1));
	_exit(0);
}

static void stop(pid_t pid)
{
	kill(pid, SIGKILL);
	finish(pid);
}

FIXTURE(stress)
{
	struct tally tally;
};

FIXTURE_SETUP(stress)
{
	const struct rlimit files = { 4096, 4096 };

	setrlimit(RLIMIT_NOFILE, &files);
	tally_open(&self->tally);
	ASSERT_LE(0, self->tally.stream.fd);
}

FIXTURE_TEARDOWN(stress)
{
	stream_close(&self->tally.stream);
}

TEST_F_TIMEOUT(stress, live_reader_loses_nothing, TIMEOUT)
{
	/* Even the usual number overfills the ring. */
	const u64 nr_calls = run_length("PERFATTR_TEST_CALLS", 40000);

	follow(&self->tally, start_caller(nr_calls));
	EXPECT_EQ(nr_calls, self->tally.nr_calls);
	EXPECT_EQ(0, losses_check(&self->tally.losses));
}

TEST_F_TIMEOUT(stress, stopped_reader_is_told_how_many, TIMEOUT)
{
	char *old __free = text_read_file(PARAMETER("ring_kib"), 100, NULL);
	struct tally small;

	text_write_file(PARAMETER("ring_kib"), "256");
	tally_open(&small);
	text_write_file(PARAMETER("ring_kib"), old);
	for (u64 round = 1; round <= 2; round++) {
		ASSERT_EQ(0, finish(start_caller(3000)));
		EXPECT_EQ(round * 3000, accounted(&small));
	}
	EXPECT_LT(0, small.losses.calls);
	EXPECT_EQ(6000, accounted(&self->tally));
	EXPECT_EQ(0, self->tally.losses.calls);
}

TEST_F_TIMEOUT(stress, eight_readers, TIMEOUT)
{
	struct tally tallies[NR_READERS];
	pid_t other;

	for (int i = 0; i < NR_READERS; i++)
		tally_open(&tallies[i]);
	other = start_caller(1000);
	follow(&tallies[0], start_caller(1000));
	follow(&tallies[1], other);
	for (int i = 0; i < NR_READERS; i++) {
		EXPECT_EQ(2000, accounted(&tallies[i]));
		EXPECT_EQ(2000, tallies[i].nr_calls);
	}
}

/* A page whose reader sleeps in the kernel until it is filled. */
struct trap {
	int fd;
	void *page;
};

static bool trap_set(struct trap *trap)
{
	struct uffdio_register area = { .range.len = getpagesize(),
					.mode = UFFDIO_REGISTER_MODE_MISSING };

	trap->fd = (int)syscall(SYS_userfaultfd, 0);
	trap->page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	area.range.start = (uintptr_t)trap->page;
	return !ioctl(trap->fd, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }) &&
	       !ioctl(trap->fd, UFFDIO_REGISTER, &area);
}

static void *call_with(void *attr)
{
	sys_open(attr, 0, -1, -1, 0);
	return NULL;
}

/* Returns once all of them are inside the call. */
static bool trap_threads(const struct trap *trap, pthread_t *threads, int nr)
{
	struct uffd_msg message;
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, THREAD_STACK);
	for (int i = 0; i < nr; i++)
		if (pthread_create(&threads[i], &small, call_with, trap->page) ||
		    read(trap->fd, &message, sizeof(message)) <= 0)
			return false;
	return true;
}

TEST_F_TIMEOUT(stress, thousand_threads_inside_the_call, TIMEOUT)
{
	struct perf_event_attr *attr = aligned_alloc(getpagesize(), getpagesize());
	static pthread_t threads[NR_THREADS];
	struct trap trap;

	if (!trap_set(&trap))
		SKIP(return, "needs userfaultfd");
	ASSERT_TRUE(trap_threads(&trap, threads, NR_THREADS));
	EXPECT_EQ(0, accounted(&self->tally));
	*attr = dummy_attr();
	ASSERT_EQ(0, ioctl(trap.fd, UFFDIO_COPY,
			   &(struct uffdio_copy){ .dst = (uintptr_t)trap.page,
						  .src = (uintptr_t)attr,
						  .len = getpagesize() }));
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(NR_THREADS, accounted(&self->tally));
	EXPECT_EQ(0, losses_check(&self->tally.losses));
	free(attr);
}

TEST_F_TIMEOUT(stress, callers_killed_inside_the_call, TIMEOUT)
{
	pthread_t threads[20];
	struct trap trap;
	pid_t subject;

	if (!trap_set(&trap))
		SKIP(return, "needs userfaultfd");
	subject = fork();
	if (!subject) {
		if (trap_set(&trap) && trap_threads(&trap, threads, ARRAY_SIZE(threads)))
			raise(SIGKILL);
		_exit(0);
	}
	EXPECT_EQ(-1, finish(subject));
	EXPECT_EQ(ARRAY_SIZE(threads), accounted(&self->tally));
}

struct race {
	int fd; /* the one that each call gets, unless the other thread is in the way */
	int decoy;
	int file; /* behind the page */
	void *page;
	bool is_over;
};

static void *disturb(void *context)
{
	struct race *race = context;

	while (!__atomic_load_n(&race->is_over, __ATOMIC_RELAXED)) {
		close(race->fd);
		dup2(race->decoy, race->fd);
		munmap(race->page, getpagesize());
		close(race->fd);
		if (mmap(race->page, getpagesize(), PROT_READ, MAP_SHARED | MAP_FIXED, race->file,
			 0) == MAP_FAILED)
			abort();
	}
	return NULL;
}

TEST_F_TIMEOUT(stress, close_dup2_and_munmap_race_the_call, TIMEOUT)
{
	const size_t nr_calls = run_length("PERFATTR_TEST_RACES", 4000);
	const struct perf_event_attr attr = dummy_attr();
	struct race race = { .decoy = open_dummy(-1) };
	struct reader reader;
	pthread_t thread;

	ASSERT_TRUE(reader_open(&reader, "tree"));
	race.file = memfd_create("attr", 0);
	race.fd = dup(race.file);
	ASSERT_LT(0, write(race.file, &attr, sizeof(attr)));
	/* Far from where the kernel puts other mappings, which MAP_FIXED would destroy. */
	race.page = mmap((void *)(1UL << 36), getpagesize(), PROT_READ, MAP_SHARED, race.file, 0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, disturb, &race));
	for (size_t i = 0; i < nr_calls; i++)
		close(sys_open(i % 2 ? race.page : (void *)&attr, 0, -1, i % 3 ? -1 : race.fd, 0));
	__atomic_store_n(&race.is_over, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);

	EXPECT_EQ(nr_calls, drain(&reader)->calls.nr);
	/* An id is that of the call's own event, or it is not given at all. */
	vec_for_each(call, &reader.capture.calls)
		if ((*call)->raw.id)
			ASSERT_EQ(*call, capture_call_by_id(&reader.capture, (*call)->raw.id));
}

TEST_F_TIMEOUT(stress, readers_killed_at_any_moment, TIMEOUT)
{
	const pid_t caller = start_caller(UINT64_MAX);

	stream_close(&self->tally.stream);
	for (u64 i = 0; i < run_length("PERFATTR_TEST_KILLS", 8); i++) {
		const pid_t reader = fork();
		char bytes[4096];

		if (!reader)
			for (const int fd = module_open("all");; fcntl(fd, F_SETFL, 0))
				if (read(fd, bytes, sizeof(bytes)) < 0 && errno != EAGAIN)
					_exit(1);
		usleep(i * 37000 % 300000);
		kill(reader, SIGKILL);
		EXPECT_EQ(-1, finish(reader));
	}
	stop(caller);
	tally_open(&self->tally);
	EXPECT_EQ(10, follow(&self->tally, start_caller(10)));
}

TEST_F_TIMEOUT(stress, rmmod_fails_while_there_is_a_reader, TIMEOUT)
{
	const pid_t caller = start_caller(2000);

	EXPECT_EQ(-1, syscall(SYS_delete_module, "perfattr", O_NONBLOCK));
	EXPECT_EQ(2000, follow(&self->tally, caller));
}

TEST_F_TIMEOUT(stress, cpu_goes_offline, TIMEOUT)
{
	pid_t caller;

	if (access(CPU_1_SWITCH, W_OK))
		SKIP(return, "needs a second CPU that can go offline");
	caller = start_caller(5000);
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(0, text_write_file(CPU_1_SWITCH, "0"));
		EXPECT_EQ(0, text_write_file(CPU_1_SWITCH, "1"));
	}
	EXPECT_EQ(5000, follow(&self->tally, caller));
}

/* Each cycle loads the module if it is ours to unload, arms it, sees a call, and undoes it all. */
TEST_F_TIMEOUT(stress, cycles_of_loading_and_arming, TIMEOUT)
{
	for (u64 i = 0; i < run_length("PERFATTR_TEST_CYCLES", 10); i++) {
		stream_close(&self->tally.stream);
		module_release();
		tally_open(&self->tally);
		sys_open(NULL, 0, -1, -1, 0);
		ASSERT_EQ(1, accounted(&self->tally));
	}
}

MODULE_TEST_MAIN
