// SPDX-License-Identifier: GPL-2.0
/* Who may read, whose calls a reader gets, and when the probes are there. */
#include <sched.h>
#include <sys/prctl.h>

#include "common.h"

#define FTRACE_SWITCH "/proc/sys/kernel/ftrace_enabled"

static char *in_debugfs(const char *file)
{
	return xasprintf("/proc/self/fd/%d/%s", mount_open("debugfs"), file);
}

static bool is_armed(void)
{
	return strstr(text_read_file(in_debugfs("kprobes/list"), 1 << 20, NULL),
		      "sys_perf_event_open");
}

static size_t count_calls(struct reader *reader, const char *comm)
{
	size_t count = 0;

	vec_for_each(call, &drain(reader)->calls)
		count += streq((*call)->raw.caller.comm, comm);
	return count;
}

static _Noreturn void call_as(const char *comm)
{
	prctl(PR_SET_NAME, comm);
	_exit(open_dummy(-1) < 0);
}

TEST(armed_only_while_read)
{
	struct reader reader;

	for (int i = 0; i < 3; i++) {
		EXPECT_FALSE(is_armed());
		ASSERT_TRUE(reader_open(&reader, "tree"));
		EXPECT_TRUE(is_armed());
		close(open_dummy(-1));
		EXPECT_EQ(1, drain(&reader)->calls.nr);
		reader_close(&reader);
	}
	EXPECT_FALSE(is_armed());
}

TEST(tree_has_its_daemons_and_no_stranger)
{
	struct reader all, tree;
	int go[2];
	pid_t owner;
	char byte;

	ASSERT_TRUE(reader_open(&all, "all"));
	ASSERT_EQ(0, pipe(go));
	owner = fork();
	if (!owner) {
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		reader_open(&tree, "tree");
		if (!fork()) {
			if (fork() || setsid() < 0)
				_exit(0);
			usleep(100000);
			call_as("daemon");
		}
		while (wait(NULL) > 0)
			;
		_exit(read(go[0], &byte, 1) != 1 || count_calls(&tree, "daemon") != 1 ||
		      tree.capture.calls.nr != 1 || !last_call(&tree)->release);
	}
	while (!count_calls(&all, "daemon"))
		usleep(10000);
	prctl(PR_SET_NAME, "stranger");
	open_dummy(-1);
	ASSERT_EQ(1, write(go[1], "", 1));
	EXPECT_EQ(0, finish(owner));
	EXPECT_EQ(1, count_calls(&all, "stranger"));
}

TEST(caller_in_a_pid_namespace_has_both_pids)
{
	struct reader reader;
	pid_t child;

	ASSERT_TRUE(reader_open(&reader, "tree"));
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	child = fork();
	if (!child)
		call_as("inside");
	ASSERT_EQ(0, finish(child));
	EXPECT_EQ(child, (pid_t)last_call(&reader)->raw.caller.pid);
	EXPECT_EQ(1, last_call(&reader)->raw.caller.own_pid);
}

static int count_readable(int folder)
{
	static const char *const files[] = { "all", "tree", "holders" };
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		count += openat(folder, files[i], O_RDONLY) >= 0;
	return count;
}

TEST(only_root_reads)
{
	const int folder = open(in_debugfs("perfattr"), O_PATH);
	pid_t child;

	child = fork();
	if (!child)
		_exit(count_readable(folder));
	EXPECT_EQ(3, finish(child));

	child = fork();
	if (!child)
		_exit(setuid(NOBODY) ? -1 : count_readable(folder));
	EXPECT_EQ(0, finish(child));

	/* It still owns the files, and has every capability that its namespace can give. */
	child = fork();
	if (!child)
		_exit(unshare(CLONE_NEWUSER) ? -1 : count_readable(folder));
	EXPECT_EQ(0, finish(child));
}

TEST(readers_are_capped)
{
	char *old __free = text_read_file(PARAMETER("max_readers"), 100, NULL);
	struct reader readers[3];

	ASSERT_EQ(0, text_write_file(PARAMETER("max_readers"), "2"));
	EXPECT_TRUE(reader_open(&readers[0], "all"));
	EXPECT_TRUE(reader_open(&readers[1], "tree"));
	EXPECT_FALSE(reader_open(&readers[2], "all"));
	EXPECT_NE(NULL, strstr(last_error(), "max_readers"));
	reader_close(&readers[0]);
	EXPECT_TRUE(reader_open(&readers[2], "all"));
	text_write_file(PARAMETER("max_readers"), old);
}

TEST(holders_has_what_was_open_before)
{
	const int fd = open_dummy(-1);
	struct reader reader;
	size_t count = 0;

	ASSERT_TRUE(reader_open(&reader, "holders"));
	EXPECT_FALSE(is_armed());
	vec_for_each(call, &drain(&reader)->calls)
		count += (*call)->raw.caller.pid == (u32)getpid() && (*call)->raw.result == fd &&
			 call_get(*call, FIELD_config) == PERF_COUNT_SW_DUMMY;
	EXPECT_EQ(1, count);
}

TEST(kprobes_off_for_a_moment)
{
	struct reader reader;

	ASSERT_TRUE(reader_open(&reader, "tree"));
	EXPECT_EQ(0, text_write_file(in_debugfs("kprobes/enabled"), "1"));
	EXPECT_FALSE(drain(&reader)->losses.disarmed);
	EXPECT_EQ(0, text_write_file(in_debugfs("kprobes/enabled"), "0"));
	EXPECT_EQ(0, text_write_file(in_debugfs("kprobes/enabled"), "1"));
	EXPECT_TRUE(drain(&reader)->losses.disarmed);
}

TEST(kprobes_off_beforehand)
{
	struct reader reader;

	ASSERT_EQ(0, text_write_file(in_debugfs("kprobes/enabled"), "0"));
	EXPECT_TRUE(reader_open(&reader, "tree"));
	EXPECT_TRUE(drain(&reader)->losses.disarmed);
	EXPECT_EQ(0, text_write_file(in_debugfs("kprobes/enabled"), "1"));
}

/* Some kernels refuse the switch, and some have kprobes that do without ftrace. */
TEST(ftrace_off_is_harmless_or_told)
{
	struct reader reader;

	ASSERT_TRUE(reader_open(&reader, "tree"));
	text_write_file(FTRACE_SWITCH, "0");
	open_dummy(-1);
	text_write_file(FTRACE_SWITCH, "1");
	drain(&reader);
	EXPECT_EQ(!reader.capture.calls.nr, reader.capture.losses.disarmed);
}

MODULE_TEST_MAIN
