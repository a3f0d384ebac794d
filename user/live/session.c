// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "capture/stream.h"
#include "live/module.h"
#include "live/id_lookup.h"
#include "live/session.h"
#include "util/clock.h"
#include "util/error.h"

/* While records keep coming, we read at this interval, so that no caller has to wake us. */
#define BATCH_MS 20
/* A read makes the module check its kprobes, so even an idle session reads now and then. */
#define IDLE_MS 1000
/* Bytes read in a row, before we check for signals and the time limit. */
#define DRAIN_QUOTA (4 << 20)
#define PIPE_CAPACITY 65536

struct live {
	struct session *session;
	struct stream stream;
	struct id_lookup ids;
	int signal_fd;
	pid_t command; /* 0 once it has been reaped */
	u64 deadline;
	u64 end_time; /* 0 until it is over */
	bool caught_up; /* with what happened before @end_time */
	bool warned_of_orphans;
	bool kill_failed;
};

/* Passes records on, after the names of any new tracepoints and cgroups that they use. */
static int take_records(void *context, const void *records, size_t len)
{
	struct live *live = context;
	struct session *session = live->session;
	record_buffer facts = {};
	u64 last_time = 0;

	for_each_record(record, records, len) {
		last_time = record->time;
		if (record->kind == PERFATTR_CALL) {
			session->nr_calls++;
			id_lookup_add_facts(&live->ids, (const void *)record, &facts);
		} else if (record->kind == PERFATTR_LOST) {
			losses_add(&session->losses, (const void *)record);
		} else if (record->kind == PERFATTR_HELLO &&
			   module_check_abi((const void *)record)) {
			vec_free(&facts);
			return -1;
		}
	}
	live->caught_up = live->end_time && last_time > live->end_time;
	if (record_flush(&facts, session->sink, session->context))
		return -1;
	return session->sink(session->context, records, len);
}

/* Returns the number of bytes read. */
static ssize_t drain(struct live *live)
{
	ssize_t total = 0, got = 0;

	while (total < DRAIN_QUOTA && (got = stream_pump(&live->stream, take_records, live)) > 0)
		total += got;
	if (got < 0)
		return -1;
	return total;
}

static int send_snapshot_and_command(const struct session *session, u64 time)
{
	record_buffer records = {};
	int error = 0;

	for (const struct fact *fact = session->machine->facts; fact; fact = fact->next)
		error |= record_append_text(&records, PERFATTR_FACT, time, fact->name, fact->value);
	for (size_t i = 0; session->child && session->child->argv && session->child->argv[i]; i++)
		error |= record_append_text(&records, PERFATTR_ARGUMENT, time,
					    session->child->argv[i], NULL);
	if (!error)
		return record_flush(&records, session->sink, session->context);
	vec_free(&records);
	return -1;
}

static void finish(struct live *live, bool kill_tree)
{
	if (live->session->signal)
		signals_set_stopping();
	if (kill_tree && live->session->child && child_kill_all())
		live->kill_failed = true;
	live->end_time = now_ns();
}

static void reap(struct live *live)
{
	struct record_end *end = &live->session->end;
	bool had_seccomp;
	int status;
	pid_t pid;

	while ((pid = child_reap(&status, &had_seccomp)) > 0) {
		if (had_seccomp)
			end->header.flags |= END_SECCOMP;
		if (pid != live->command)
			continue;
		live->command = 0;
		end->wait_status = status;
		end->header.flags |= END_HAS_STATUS;
	}
	if (pid < 0 || (!live->command && live->session->signal))
		finish(live, false);
}

static void take_signal(struct live *live, const struct signalfd_siginfo *info)
{
	struct session *session = live->session;
	const int number = (int)info->ssi_signo;
	const bool stops = signal_asks_to_stop(number);

	if (number == SIGCHLD) {
		if (session->child)
			reap(live);
		return;
	}
	if (stops)
		session->signal = number;
	if (live->command && session->passes_signals) {
		/* A terminal sends Ctrl-C to the command itself. */
		if (info->ssi_code != SI_KERNEL || number == SIGHUP)
			kill(live->command, number);
	} else if (stops) {
		finish(live, !session->passes_signals);
	}
}

static void warn_of_orphans(struct live *live)
{
	if (live->command || !live->session->child || !live->session->passes_signals ||
	    live->warned_of_orphans || !isatty(STDERR_FILENO))
		return;
	fputs("perfattr: the command has left processes running; Ctrl-C ends the capture\n",
	      stderr);
	live->warned_of_orphans = true;
}

/* Keeps the end of the command's output, with spaces for NULs. */
static void keep_output(struct session *session)
{
	char text[SESSION_OUTPUT_KEPT + PIPE_CAPACITY];
	size_t len = strlen(session->output), kept;
	ssize_t got;

	if (!session->output_fd)
		return;
	got = read(session->output_fd, text + len, PIPE_CAPACITY);
	if (got <= 0)
		return;
	memcpy(text, session->output, len);
	for (const size_t end = len + got; len < end; len++)
		if (!text[len])
			text[len] = ' ';
	kept = MIN(len, SESSION_OUTPUT_KEPT);
	memcpy(session->output, text + len - kept, kept);
	session->output[kept] = '\0';
}

static void wait_for_input(struct live *live, bool is_busy)
{
	enum {
		SIGNALS,
		RECORDS,
		OUTPUT
	};
	struct pollfd watched[] = {
		[SIGNALS] = { .fd = live->signal_fd, .events = POLLIN },
		[RECORDS] = { .fd = live->stream.fd, .events = POLLIN },
		[OUTPUT] = { .fd = live->session->output_fd ?: -1, .events = POLLIN },
	};
	const u64 left_ms = (live->deadline - MIN(live->deadline, now_ns())) / NSEC_PER_MSEC + 1;
	struct signalfd_siginfo info;
	u64 timeout_ms = IDLE_MS;

	if (is_busy) {
		/* The module raises POLLPRI only when its ring is filling up. */
		watched[RECORDS].events = POLLPRI;
		timeout_ms = BATCH_MS;
	}
	if (!poll(watched, ARRAY_SIZE(watched), (int)MIN(left_ms, timeout_ms)) && !is_busy)
		warn_of_orphans(live);
	while (watched[SIGNALS].revents && read(live->signal_fd, &info, sizeof(info)) > 0)
		take_signal(live, &info);
	if (watched[OUTPUT].revents || live->end_time)
		keep_output(live->session);

	if (!live->end_time && now_ns() >= live->deadline) {
		if (live->session->child)
			live->session->end.header.flags |= END_TIMED_OUT;
		finish(live, true);
	}
}

static int follow(struct live *live)
{
	struct session *session = live->session;
	ssize_t got = 0;

	while (!live->end_time) {
		wait_for_input(live, got);
		if (live->kill_failed)
			return -1;
		got = drain(live);
		if (got < 0)
			return -1;
	}
	/* A busy system's ring may never be empty. */
	do {
		got = drain(live);
	} while (got > 0 && !live->caught_up);
	if (got < 0)
		return -1;

	session->end.header.size = sizeof(session->end);
	session->end.header.fixed_size = sizeof(session->end);
	session->end.header.kind = PERFATTR_END;
	session->end.header.time = now_ns();
	return session->sink(session->context, &session->end, sizeof(session->end));
}

/* After the capture has failed: kills a spec's command, but waits for the user's own. */
static void abandon(struct live *live)
{
	stream_close(&live->stream);
	live->stream.fd = -1;
	if (!live->session->passes_signals)
		finish(live, true);
	while (live->command && !live->end_time)
		wait_for_input(live, false);
}

static int run_armed(struct live *live)
{
	struct session *session = live->session;
	const u64 start = now_ns();

	live->deadline = UINT64_MAX;
	if (session->time_limit_ns)
		live->deadline = start + session->time_limit_ns;
	if (session->child) {
		live->command = child_start(session->child);
		if (live->command < 0)
			return -1;
	}
	if (!send_snapshot_and_command(session, start) && !follow(live))
		return 0;
	abandon(live);
	return -1;
}

int session_run(struct session *session)
{
	const int signal_fd __close = signals_hold();
	struct live live = { .session = session, .signal_fd = signal_fd };
	int fd, result;

	if (signal_fd < 0)
		return -1;
	/* Orphans become our children, and so stay in the tree that the module follows. */
	if (session->child && prctl(PR_SET_CHILD_SUBREAPER, 1))
		return fail("cannot become a subreaper: %m");
	fd = module_open(session->child ? "tree" : "all");
	if (fd < 0)
		return -1;

	stream_open(&live.stream, fd, 0);
	result = run_armed(&live);
	stream_close(&live.stream);
	id_lookup_free(&live.ids);
	return result;
}
