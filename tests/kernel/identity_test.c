// SPDX-License-Identifier: GPL-2.0
/* A process or a thread is told apart from a later one that gets its id. */
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>

#include "common.h"
#include "util/clock.h"

#define AFTER_EXEC "PERFATTR_TEST_AFTER_EXEC"

FIXTURE(identity)
{
	struct reader reader;
};

FIXTURE_SETUP(identity)
{
	ASSERT_TRUE(reader_open(&self->reader, "tree"));
}

FIXTURE_TEARDOWN(identity)
{
	reader_close(&self->reader);
}

/* A fork() whose child has @pid, unless that is 0. */
static pid_t fork_as(pid_t pid)
{
	struct clone_args arguments = { .exit_signal = SIGCHLD };
	const u64 before = now_ns();

	if (pid) {
		arguments.set_tid = (uintptr_t)&pid;
		arguments.set_tid_size = 1;
	}
	/* Some machines' clocks tick only every few milliseconds. */
	while (now_ns() == before)
		;
	return (pid_t)syscall(SYS_clone3, &arguments, sizeof(arguments));
}

TEST_F(identity, reused_pid_is_another_process)
{
	struct call **calls;
	pid_t pid = 0;

	for (int i = 0; i < 2; i++) {
		const u64 before = now_ns();
		const struct call *call;

		pid = fork_as(pid);
		if (!pid)
			_exit(open_dummy(-1) < 0);
		ASSERT_EQ(0, finish(pid));
		call = last_call(&self->reader);
		EXPECT_LE(before, call->raw.caller_start);
		EXPECT_LE(call->raw.caller_start, call->raw.header.time);
	}
	ASSERT_EQ(2, self->reader.capture.calls.nr);
	calls = self->reader.capture.calls.at;
	EXPECT_EQ(calls[0]->raw.caller.pid, calls[1]->raw.caller.pid);
	EXPECT_NE(call_process(calls[0]), call_process(calls[1]));
}

TEST_F(identity, reused_thread_id_is_another_target)
{
	struct perf_event_attr attr = dummy_attr();
	struct call **calls;
	pid_t pid = 0;

	for (int i = 0; i < 2; i++) {
		pid = fork_as(pid);
		if (!pid)
			_exit(pause());
		ASSERT_LT(0, pid);
		EXPECT_LE(0, sys_open(&attr, pid, -1, -1, 0));
		EXPECT_LE(0, sys_open(&attr, pid, 0, -1, 0));
		kill(pid, SIGKILL);
		finish(pid);
	}
	ASSERT_EQ(4, drain(&self->reader)->calls.nr);
	calls = self->reader.capture.calls.at;
	EXPECT_EQ(calls[1]->raw.target_id, calls[2]->raw.target_id);
	EXPECT_EQ(call_target(calls[0]), call_target(calls[1]));
	EXPECT_NE(call_target(calls[1]), call_target(calls[2]));
	EXPECT_EQ(call_process(calls[1]), call_process(calls[2]));
}

/* What this program does when call_and_exec() has started it again. */
__attribute__((constructor)) static void call_after_exec(void)
{
	if (getenv(AFTER_EXEC))
		_exit(open_dummy(-1) < 0);
}

static void *call_and_exec(void *unused __maybe_unused)
{
	open_dummy(-1);
	setenv(AFTER_EXEC, "1", 1);
	execl("/proc/thread-self/exe", "identity_test", NULL);
	return NULL;
}

TEST_F(identity, threads_and_an_exec_are_one_process)
{
	struct call **calls;
	pthread_t thread;
	const pid_t pid = fork();

	if (!pid) {
		open_dummy(-1);
		pthread_create(&thread, NULL, call_and_exec, NULL);
		pause();
	}
	ASSERT_EQ(0, finish(pid));
	ASSERT_EQ(3, drain(&self->reader)->calls.nr);
	calls = self->reader.capture.calls.at;
	EXPECT_NE(call_target(calls[0]), call_target(calls[1]));
	EXPECT_EQ(call_process(calls[0]), call_process(calls[1]));
	EXPECT_EQ(call_process(calls[0]), call_process(calls[2]));
}

MODULE_TEST_MAIN
