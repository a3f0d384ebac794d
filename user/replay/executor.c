// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/capability.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "replay/executor.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CONFIG_WORD 1
#define CONFIG1_WORD 7
#define BUFFER_PAGES 2
#define WANTED_FILES (1 << 20)
#define ALL_CAPABILITIES UINT64_MAX
/* FSCONFIG_CMD_CREATE. Its header clashes with those of some C libraries. */
#define CREATE_SUPERBLOCK 6

const char *const step_failure_texts[NR_STEP_FAILURES] = {
	[STEP_NO_PMU] = "its PMU is not here",
	[STEP_TYPE_IN_USE] = "no PMU had its type in the recording, and one has it here",
	[STEP_NO_TRACEPOINT] = "its tracepoint is not here",
	[STEP_NO_CGROUP] = "its cgroup is not here",
	[STEP_NO_LEADER] = "its leader is not open",
	[STEP_NO_TASK] = "no task of its target's user can be started",
	[STEP_NO_CREDENTIALS] = "its caller's user or capabilities cannot be taken on",
};

/* The root of a filesystem: where it is mounted, or else in a mount that nobody else sees. */
static int open_filesystem(const char *type)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	int root = -1, context;

	while (mounts && root < 0 && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, type))
			root = open(entry->mnt_dir, O_PATH | O_DIRECTORY);
	if (mounts)
		endmntent(mounts);
	if (root >= 0)
		return root;

	context = (int)syscall(SYS_fsopen, type, 0);
	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, CREATE_SUPERBLOCK, NULL, NULL, 0))
		root = (int)syscall(SYS_fsmount, context, 0, 0);
	close(context);
	return root;
}

static int open_within(const char *filesystem, const char *path)
{
	const int root = open_filesystem(filesystem);
	int fd;

	if (root < 0)
		return -1;
	fd = openat(root, path, O_RDONLY);
	close(root);
	return fd;
}

/* Closes @fd. Returns -1 if that is no descriptor, or its file is empty. */
static int64_t read_number(int fd)
{
	char text[32] = "";
	ssize_t len;

	if (fd < 0)
		return -1;
	len = read(fd, text, sizeof(text) - 1);
	close(fd);
	return len > 0 ? strtoll(text, NULL, 10) : -1;
}

static int64_t type_if_unused(int64_t type)
{
	glob_t files = {};

	glob(PMU_FOLDER "/*/type", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		if (read_number(open(files.gl_pathv[i], O_RDONLY)) == type)
			type = -1;
	globfree(&files);
	return type;
}

static int64_t find_value(const struct name_lookup *lookup)
{
	char path[PATH_MAX];

	switch (lookup->kind) {
	case FIND_PMU_TYPE:
		snprintf(path, sizeof(path), PMU_FOLDER "/%s/type", lookup->name);
		return read_number(open(path, O_RDONLY));
	case FIND_UNUSED_TYPE:
		return type_if_unused(strtoll(lookup->name, NULL, 10));
	case FIND_TRACEPOINT_ID:
		snprintf(path, sizeof(path), "events/%s/id", lookup->name);
		return read_number(open_within("tracefs", path));
	case FIND_CGROUP:
		snprintf(path, sizeof(path), "./%s/", lookup->name);
		return open_within("cgroup2", path);
	}
	return -1;
}

static enum step_failure do_lookups(const struct step *step)
{
	static const enum step_failure failures[] = {
		[FIND_PMU_TYPE] = STEP_NO_PMU,
		[FIND_UNUSED_TYPE] = STEP_TYPE_IN_USE,
		[FIND_TRACEPOINT_ID] = STEP_NO_TRACEPOINT,
		[FIND_CGROUP] = STEP_NO_CGROUP,
	};
	struct name_lookup *const all[] = { step->type, step->config, step->config_upper_half,
					    step->cgroup };

	for (size_t i = 0; i < sizeof(all) / sizeof(all[0]); i++) {
		struct name_lookup *lookup = all[i];

		if (!lookup)
			continue;
		if (!lookup->is_done)
			lookup->value = find_value(lookup);
		lookup->is_done = true;
		if (lookup->value < 0)
			return failures[lookup->kind];
	}
	return STEP_MADE;
}

/* Sets the effective capabilities, and with @for_good the permitted ones too. */
static int set_capabilities(uint64_t wanted, bool for_good)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		return -1;
	for (size_t i = 0; i < _LINUX_CAPABILITY_U32S_3; i++) {
		sets[i].effective = wanted >> (32 * i);
		if (wanted == ALL_CAPABILITIES)
			sets[i].effective = sets[i].permitted;
		if (for_good)
			sets[i].permitted = sets[i].effective;
	}
	return (int)syscall(SYS_capset, &header, sets);
}

/* The saved ids and the permitted capabilities stay, so that we can change back. */
static int become_caller(const struct executor *executor, const struct step *step)
{
	const struct user user = step->caller;

	if (user.uid != executor->own.uid &&
	    (setresgid(user.gid, user.gid, -1) || setresuid(user.uid, user.uid, -1)))
		return -1;
	return set_capabilities(step->capabilities, false);
}

static void become_self(const struct executor *executor)
{
	const struct user own = executor->own;

	if ((getuid() != own.uid && setresuid(own.uid, own.uid, -1)) ||
	    (getgid() != own.gid && setresgid(own.gid, own.gid, -1)) ||
	    set_capabilities(ALL_CAPABILITIES, false)) {
		perror("cannot change back to our own credentials");
		abort();
	}
}

static _Noreturn void be_idle_task(const struct executor *executor, int socket, struct user user)
{
	char byte = 0;

	/* A copy of an event's descriptor would keep the event open. */
	if (dup2(socket, STDIN_FILENO) < 0 || syscall(SYS_close_range, STDIN_FILENO + 1, ~0U, 0))
		_exit(1);
	signal(SIGTRAP, SIG_IGN);
	if (user.uid != executor->own.uid &&
	    (setresgid(user.gid, user.gid, user.gid) || setresuid(user.uid, user.uid, user.uid)))
		_exit(1);
	/* Only such a task may be traced by its own user. */
	if (set_capabilities(0, true) || prctl(PR_SET_DUMPABLE, 1))
		_exit(1);
	if (write(STDIN_FILENO, &byte, 1) != 1)
		_exit(1);

	if (executor->serve)
		executor->serve(STDIN_FILENO);
	else
		TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1));
	_exit(0);
}

static void start_task(const struct executor *executor, struct idle_task *task, struct user user)
{
	int ends[2];
	char byte;
	pid_t pid;

	task->pid = -1;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return;
	pid = fork();
	if (!pid)
		be_idle_task(executor, ends[1], user);
	close(ends[1]);

	if (TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) == 1) {
		*task = (struct idle_task){ pid, ends[0] };
		return;
	}
	close(ends[0]);
	if (pid > 0)
		waitpid(pid, NULL, 0);
}

static pid_t pid_argument(const struct executor *executor, const struct step *step)
{
	switch (step->pid_kind) {
	case PID_OF_IDLE_TASK:
		return executor->tasks[step->pid].pid;
	case PID_CGROUP_FD:
		return (pid_t)step->cgroup->value;
	case PID_PLAIN_FD:
		return executor->plain_fd;
	case PID_AS_GIVEN:
		break;
	}
	return step->pid;
}

static int group_argument(const struct executor *executor, const struct step *step)
{
	switch (step->group_kind) {
	case GROUP_EVENT:
		return executor->events[step->group].fd;
	case GROUP_PLAIN_FD:
		return executor->plain_fd;
	case GROUP_CLOSED_FD:
		return INT_MAX;
	case GROUP_NONE:
		break;
	}
	return -1;
}

static size_t buffer_size(void)
{
	return (size_t)BUFFER_PAGES * getpagesize();
}

/* If the kernel refuses the buffer, it also refuses the call that needs it, and that is reported. */
static void map_buffer(struct opened_event *event)
{
	if (event->buffer)
		return;
	event->buffer = mmap(NULL, buffer_size(), PROT_READ | PROT_WRITE, MAP_SHARED, event->fd, 0);
	if (event->buffer == MAP_FAILED)
		event->buffer = NULL;
}

static void make_call(struct executor *executor, const struct step *step)
{
	/* All zeros between calls, since attr.size may reach beyond the step's words. */
	static uint64_t attr[MAX_ATTR_WORDS];
	struct opened_event *event = &executor->events[step->event];

	if (step->attr)
		memcpy(attr, step->attr, step->nr_attr_words * sizeof(*attr));
	if (step->type)
		memcpy(attr, &(uint32_t){ step->type->value }, sizeof(uint32_t));
	if (step->config)
		attr[CONFIG_WORD] = step->config->value;
	if (step->config_upper_half)
		attr[CONFIG_WORD] = (uint64_t)step->config_upper_half->value << 32 |
				    (uint32_t)attr[CONFIG_WORD];
	if (step->probe_name)
		attr[CONFIG1_WORD] = (uintptr_t)step->probe_name;

	event->fd = (int)syscall(SYS_perf_event_open, step->attr ? attr : NULL,
				 pid_argument(executor, step), step->cpu,
				 group_argument(executor, step), step->flags);
	event->is_open = event->fd >= 0;
	event->error = event->is_open ? 0 : errno;
	memset(attr, 0, step->nr_attr_words * sizeof(*attr));
}

enum step_failure executor_open(struct executor *executor, const struct step *step)
{
	struct opened_event *event = &executor->events[step->event];
	enum step_failure failure = do_lookups(step);

	*event = (struct opened_event){};
	if (failure)
		return failure;
	if (step->group_kind == GROUP_EVENT && !executor->events[step->group].is_open)
		return STEP_NO_LEADER;
	if (step->maps_group)
		map_buffer(&executor->events[step->group]);
	if (step->pid_kind == PID_OF_IDLE_TASK) {
		struct idle_task *task = &executor->tasks[step->pid];

		if (!task->pid)
			start_task(executor, task, step->task_user);
		if (task->pid < 0)
			return STEP_NO_TASK;
		event->task = task;
	}

	if (become_caller(executor, step))
		failure = STEP_NO_CREDENTIALS;
	else
		make_call(executor, step);
	become_self(executor);
	return failure;
}

void executor_close(struct executor *executor, unsigned int event)
{
	struct opened_event *opened = &executor->events[event];

	if (!opened->is_open)
		return;
	if (opened->buffer)
		munmap(opened->buffer, buffer_size());
	close(opened->fd);
	opened->is_open = false;
}

/* One process now holds the events of many. Only root may raise the hard limit. */
static void raise_file_limit(void)
{
	struct rlimit limit = { WANTED_FILES, WANTED_FILES };

	if (setrlimit(RLIMIT_NOFILE, &limit) && !getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int executor_init(struct executor *executor, size_t nr_events)
{
	*executor = (struct executor){
		.events = calloc(nr_events + 1, sizeof(*executor->events)),
		.nr_events = nr_events,
		.tasks = calloc(MAX_IDLE_TASKS, sizeof(*executor->tasks)),
		.own = { getuid(), getgid() },
		.plain_fd = open("/dev/null", O_RDONLY),
	};
	if (!executor->events || !executor->tasks || executor->plain_fd < 0) {
		free(executor->events);
		free(executor->tasks);
		return -1;
	}
	raise_file_limit();
	return 0;
}

void executor_free(struct executor *executor)
{
	for (size_t i = executor->nr_events; i--;)
		executor_close(executor, i);
	for (size_t i = 0; i < MAX_IDLE_TASKS; i++)
		if (executor->tasks[i].pid > 0)
			close(executor->tasks[i].socket);
	for (size_t i = 0; i < MAX_IDLE_TASKS; i++)
		if (executor->tasks[i].pid > 0)
			waitpid(executor->tasks[i].pid, NULL, 0);
	close(executor->plain_fd);
	free(executor->tasks);
	free(executor->events);
}

/* A reproducer's copy ends here. */

/* The text of both files. It is embedded here so that it is rebuilt whenever either changes. */
asm(".pushsection .rodata\n"
    ".globl executor_source\n"
    "executor_source:\n"
    ".incbin \"user/replay/executor.h\"\n"
    ".incbin \"user/replay/executor.c\"\n"
    ".byte 0\n"
    ".popsection\n");
