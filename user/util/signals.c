// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/signals.h"

/* A blocked write looks for a signal at each tick. */
#define TICK_US 250000
#define STALLED_TICKS_MAX 8

static const int held_signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

static struct {
	bool saved;
	sigset_t mask;
	sighandler_t on_child;
} original;

static sigset_t watched;
static bool is_stopping;

int signals_hold(void)
{
	struct sigaction action;
	sigset_t blocked;
	int fd;

	if (!original.saved) {
		sigprocmask(SIG_BLOCK, NULL, &original.mask);
		original.on_child = signal(SIGCHLD, SIG_DFL);
		original.saved = true;
	}
	sigemptyset(&watched);
	for (size_t i = 0; i < ARRAY_SIZE(held_signals); i++)
		sigaddset(&watched, held_signals[i]);
	/* Under nohup(1), a hang-up must not end anything. */
	if (!sigaction(SIGHUP, NULL, &action) && action.sa_handler == SIG_IGN)
		sigdelset(&watched, SIGHUP);

	/* With these two blocked, the write that would raise them fails, and can be reported. */
	blocked = watched;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	fd = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
	if (fd < 0)
		return fail("cannot watch for signals: %m");
	return fd;
}

void signals_restore(void)
{
	if (!original.saved)
		return;
	signal(SIGCHLD, original.on_child);
	sigprocmask(SIG_SETMASK, &original.mask, NULL);
}

bool signal_asks_to_stop(int number)
{
	return number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2;
}

void signals_set_stopping(void)
{
	is_stopping = true;
}

void signals_die(int number)
{
	sigset_t only;

	fflush(NULL);
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
}

static bool was_asked_to_stop(void)
{
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, &watched);
	for (size_t i = 0; i < ARRAY_SIZE(held_signals); i++)
		if (signal_asks_to_stop(held_signals[i]) && sigismember(&pending, held_signals[i]))
			return true;
	return is_stopping;
}

static void ignore_tick(int number __maybe_unused)
{
}

/* One write(), which returns after a tick at the latest. */
static ssize_t write_for_a_tick(int fd, const void *bytes, size_t len)
{
	const struct itimerval ticks = { { .tv_usec = TICK_US }, { .tv_usec = TICK_US } };
	const struct sigaction interrupt = { .sa_handler = ignore_tick };
	struct sigaction old_action;
	struct itimerval old_timer;
	ssize_t wrote;

	sigaction(SIGALRM, &interrupt, &old_action);
	setitimer(ITIMER_REAL, &ticks, &old_timer);
	wrote = write(fd, bytes, len);
	/* We may have inherited a descriptor with O_NONBLOCK. */
	if (wrote < 0 && errno == EAGAIN && poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1) > 0)
		wrote = 0;
	setitimer(ITIMER_REAL, &old_timer, NULL);
	sigaction(SIGALRM, &old_action, NULL);
	return wrote;
}

int write_interruptibly(int fd, const void *bytes, size_t len)
{
	/* Kept between calls, so that each of our last messages does not wait all over again. */
	static unsigned int nr_stalled_ticks;

	for (size_t done = 0; done < len;) {
		const ssize_t wrote = write_for_a_tick(fd, (const u8 *)bytes + done, len - done);

		if (wrote >= 0) {
			done += wrote;
			nr_stalled_ticks = 0;
		} else if (errno != EINTR ||
			   (was_asked_to_stop() && ++nr_stalled_ticks >= STALLED_TICKS_MAX)) {
			return -1;
		}
	}
	return 0;
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t len)
{
	if (write_interruptibly((int)(intptr_t)cookie, bytes, len))
		return 0;
	return (ssize_t)len;
}

FILE *interruptible_stream(int fd)
{
	return must(fopencookie((void *)(intptr_t)fd, "w",
				(cookie_io_functions_t){ .write = write_stream }));
}

void make_stdio_interruptible(void)
{
	fflush(stdout);
	stdout = interruptible_stream(STDOUT_FILENO);
	stderr = interruptible_stream(STDERR_FILENO);
	setvbuf(stderr, NULL, _IONBF, 0);
}
