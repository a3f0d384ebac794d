// SPDX-License-Identifier: GPL-2.0
/* The file "holders": what it lists, and that no program can make its walk long or endless. */
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "common.h"

#define TIMEOUT 300
#define MAX_FILES 32768
#define NR_COPIES 20000
#define NR_GENERATIONS 200
#define NR_EVENTS 500
#define NR_THREADS 8
#define SIGNAL_DELAY_US 5000

FIXTURE(holders)
{
	struct reader reader;
};

FIXTURE_SETUP(holders)
{
	const struct rlimit files = { MAX_FILES, MAX_FILES };

	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));
	ASSERT_TRUE(reader_open(&self->reader, "holders"));
}

FIXTURE_TEARDOWN(holders)
{
	reader_close(&self->reader);
}

static u64 id_of(int fd)
{
	u64 id = 0;

	ioctl(fd, PERF_EVENT_IOC_ID, &id);
	return id;
}

/* How often the process @pid is listed with a descriptor of the event. */
static size_t times_listed(const struct capture *capture, pid_t pid, u64 id)
{
	size_t count = 0;

	vec_for_each(call, &capture->calls)
		count += (*call)->raw.id == id && (*call)->raw.caller.pid == (u32)pid &&
			 !call_has_flag(*call, PERFATTR_CALL_NO_DESCRIPTOR);
	return count;
}

/* Returns the youngest. All of them end when the caller does. */
static pid_t start_descendants(int nr_generations)
{
	pid_t youngest = -1;
	int ends[2];

	if (pipe(ends))
		return -1;
	if (!fork()) {
		do {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
		} while (--nr_generations && !fork());
		youngest = getpid();
		if (nr_generations || write(ends[1], &youngest, sizeof(youngest)) > 0)
			pause();
		_exit(0);
	}
	return read(ends[0], &youngest, sizeof(youngest)) > 0 ? youngest : -1;
}

TEST_F_TIMEOUT(holders, copies_of_a_descriptor_are_listed_once, TIMEOUT)
{
	struct perf_event_attr attr = dummy_attr();
	const pid_t target = start_descendants(NR_GENERATIONS);
	const int fd = sys_open(&attr, target, -1, -1, 0);
	const struct call *holder;

	ASSERT_LE(0, fd);
	for (int i = 0; i < NR_COPIES; i++)
		ASSERT_LE(0, dup(fd));
	EXPECT_EQ(1, times_listed(drain(&self->reader), getpid(), id_of(fd)));
	holder = capture_call_by_id(&self->reader.capture, id_of(fd));
	ASSERT_NE(NULL, holder);
	EXPECT_EQ(fd, holder->raw.result);
	EXPECT_EQ(PERFATTR_TARGET_CHILD, holder->raw.target);
}

TEST_F_TIMEOUT(holders, every_event_of_a_large_sparse_table, TIMEOUT)
{
	u64 ids[NR_EVENTS];

	/* The gaps grow from none to more than the module looks at in one step. */
	for (int i = 0; i < NR_EVENTS; i++) {
		const int fd = open_dummy(-1);

		ids[i] = id_of(fd);
		ASSERT_LE(0, fcntl(fd, F_DUPFD, i * i % (MAX_FILES - NR_EVENTS)));
		close(fd);
	}
	drain(&self->reader);
	for (int i = 0; i < NR_EVENTS; i++)
		ASSERT_EQ(1, times_listed(&self->reader.capture, getpid(), ids[i]));
}

static void ignore_signal(int number __maybe_unused)
{
}

TEST_F_TIMEOUT(holders, signal_interrupts_the_walk, TIMEOUT)
{
	const struct itimerval once = { .it_value.tv_usec = SIGNAL_DELAY_US };
	struct itimerval left;
	const int fd = open_dummy(-1);
	char bytes[4096];
	ssize_t got = 0;

	for (int i = 0; i < NR_COPIES; i++)
		ASSERT_LE(0, dup(fd));
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore_signal }, NULL);
	for (off_t offset = 0; got >= 0; offset = got ? offset + got : 0) {
		/* Not an interval: a slow kernel would do nothing but deliver signals. */
		getitimer(ITIMER_REAL, &left);
		if (!timerisset(&left.it_value))
			setitimer(ITIMER_REAL, &once, NULL);
		got = pread(self->reader.stream.fd, bytes, sizeof(bytes), offset);
	}
	EXPECT_EQ(EINTR, errno);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	EXPECT_EQ(1, times_listed(drain(&self->reader), getpid(), id_of(fd)));
}

static void *wait_for_ever(void *unused __maybe_unused)
{
	pause();
	return NULL;
}

static bool is_zombie(pid_t pid)
{
	char *path __free = xasprintf("/proc/%d/stat", pid);
	char *status __free = text_read_file(path, 4096, NULL);

	return status && strstr(status, ") Z ");
}

TEST_F_TIMEOUT(holders, threads_that_outlive_their_leader_are_listed_once, TIMEOUT)
{
	const u64 id = id_of(open_dummy(-1));
	const pid_t child = fork();
	pthread_t thread;

	if (!child) {
		for (int i = 0; i < NR_THREADS; i++)
			pthread_create(&thread, NULL, wait_for_ever, NULL);
		syscall(SYS_exit, 0);
	}
	while (!is_zombie(child))
		usleep(1000);
	EXPECT_EQ(1, times_listed(drain(&self->reader), child, id));
	kill(child, SIGKILL);
}

/* Some kernels leave such a member pointing to its leader, which is freed here. */
TEST_F_TIMEOUT(holders, member_removed_on_exec_has_no_leader, TIMEOUT)
{
	struct perf_event_attr attr = dummy_attr();
	const struct perfattr_release *release;
	const struct call *holder;
	int go[2], leader, member;
	struct reader tree;
	pid_t child;
	char byte;

	ASSERT_TRUE(reader_open(&tree, "tree"));
	ASSERT_EQ(0, pipe(go));
	child = fork();
	if (!child)
		_exit(read(go[0], &byte, 1) != 1 || execlp("true", "true", NULL));
	leader = sys_open(&attr, child, -1, -1, 0);
	attr.remove_on_exec = 1;
	member = sys_open(&attr, child, -1, leader, 0);
	ASSERT_LE(0, member);
	ASSERT_EQ(1, write(go[1], "", 1));
	ASSERT_EQ(0, finish(child));
	close(leader);

	holder = capture_call_by_id(drain(&self->reader), id_of(member));
	ASSERT_NE(NULL, holder);
	EXPECT_EQ(0, holder->raw.group_id);
	close(member);
	release = last_call(&tree)->release;
	EXPECT_TRUE(release && !release->header.flags);
}

MODULE_TEST_MAIN
