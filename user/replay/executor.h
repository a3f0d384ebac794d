/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes recorded perf_event_open() calls again, with idle tasks in place of their targets.
 *
 * "perfattr replay" runs this code, and "perfattr replay --c" prints it, so it may use nothing but
 * the C library.
 */
#ifndef REPLAY_EXECUTOR_H
#define REPLAY_EXECUTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define MAX_IDLE_TASKS 4096
/* The kernel refuses an attr that is larger than a page, and pages have at most 64 KiB. */
#define MAX_ATTR_WORDS (65536 / sizeof(uint64_t))

/* A number or a descriptor that has to be found on the machine that makes the calls. */
struct name_lookup {
	enum lookup_kind {
		FIND_PMU_TYPE,
		FIND_UNUSED_TYPE, /* the name is a number, and no PMU may have that type */
		FIND_TRACEPOINT_ID, /* the name is SYSTEM/EVENT */
		FIND_CGROUP, /* the name is a path from the root of the unified hierarchy */
	} kind;
	const char *name;
	unsigned int number; /* its place among all lookups */
	bool is_done;
	int64_t value; /* -1 if it is not here */
};

struct user {
	uid_t uid;
	gid_t gid;
};

/* What is passed as pid. */
enum pid_kind {
	PID_AS_GIVEN,
	PID_OF_IDLE_TASK,
	PID_CGROUP_FD,
	PID_PLAIN_FD, /* a descriptor that is no cgroup's */
};

/* What is passed as group_fd. */
enum group_kind {
	GROUP_NONE,
	GROUP_EVENT,
	GROUP_PLAIN_FD, /* a descriptor that is no event's */
	GROUP_CLOSED_FD,
};

/* One perf_event_open(), or the close() of its event. */
struct step {
	unsigned int event; /* the number of the call */
	bool closes; /* if so, nothing below counts */

	struct user caller;
	uint64_t capabilities; /* a bit for each CAP_ number */

	/* In 64-bit words, so that any kernel's headers will do. NULL is passed as it is. */
	const uint64_t *attr;
	size_t nr_attr_words;
	struct name_lookup *type; /* each of these four, if set, replaces a part of the attr */
	struct name_lookup *config;
	struct name_lookup *config_upper_half;
	const char *probe_name;

	enum pid_kind pid_kind;
	pid_t pid; /* for PID_OF_IDLE_TASK, the task's number, below MAX_IDLE_TASKS */
	struct user task_user;
	struct name_lookup *cgroup;
	int cpu;
	enum group_kind group_kind;
	unsigned int group; /* for GROUP_EVENT, the number of its call */
	bool maps_group; /* output can go only to an event that has a buffer */
	unsigned long flags;
};

/* Why the executor did not make a call. */
enum step_failure {
	STEP_MADE,
	STEP_NO_PMU,
	STEP_TYPE_IN_USE,
	STEP_NO_TRACEPOINT,
	STEP_NO_CGROUP,
	STEP_NO_LEADER,
	STEP_NO_TASK,
	STEP_NO_CREDENTIALS,
	NR_STEP_FAILURES,
};

extern const char *const step_failure_texts[NR_STEP_FAILURES];

struct idle_task {
	pid_t pid; /* 0 until it is needed; -1 if it could not start */
	int socket; /* the task ends when this is closed */
};

struct opened_event {
	bool is_open;
	int fd;
	int error; /* the call's errno, or 0 */
	const struct idle_task *task; /* its target, or NULL */
	void *buffer;
};

struct executor {
	struct opened_event *events; /* by the number of the call */
	size_t nr_events;
	struct idle_task *tasks;
	struct user own;
	int plain_fd;
	/* If set, each idle task runs it, and it returns when the socket is closed. */
	void (*serve)(int socket);
};

/* Returns -1, with errno set, on failure. */
int executor_init(struct executor *executor, size_t nr_events);
/* Unless it fails, it makes exactly one perf_event_open(), and fills in the step's event. */
enum step_failure executor_open(struct executor *executor, const struct step *step);
/* Does nothing if the event is not open. */
void executor_close(struct executor *executor, unsigned int event);
void executor_free(struct executor *executor);

#endif /* REPLAY_EXECUTOR_H */
