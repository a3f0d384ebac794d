// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "live/child.h"
#include "util/error.h"
#include "util/text.h"

#define STAT_FILE_MAX 4096
#define STATUS_FILE_MAX (1 << 20)

static struct {
	bool saved;
	sigset_t mask;
	sighandler_t on_child;
} original;

int signals_hold(void)
{
	static const int held[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	struct sigaction action;
	sigset_t watched, blocked;
	int fd;

	if (!original.saved) {
		sigprocmask(SIG_BLOCK, NULL, &original.mask);
		original.on_child = signal(SIGCHLD, SIG_DFL);
		original.saved = true;
	}
	sigemptyset(&watched);
	for (size_t i = 0; i < ARRAY_SIZE(held); i++)
		sigaddset(&watched, held[i]);
	/* Under nohup(1), a hang-up is not to end anything. */
	if (!sigaction(SIGHUP, NULL, &action) && action.sa_handler == SIG_IGN)
		sigdelset(&watched, SIGHUP);

	/* With these two blocked, the write that would raise them fails, and can be reported. */
	blocked = watched;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	fd = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
	return fd < 0 ? fail("cannot watch for signals: %m") : fd;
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

static int redirect(int output_fd)
{
	const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	if (setsid() < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(output_fd, STDOUT_FILENO) < 0 ||
	    dup2(output_fd, STDERR_FILENO) < 0)
		return fail("cannot redirect the command's output: %m");
	return 0;
}

static int become(const struct passwd *user)
{
	if (initgroups(user->pw_name, user->pw_gid) || setgid(user->pw_gid) || setuid(user->pw_uid))
		return fail("cannot become user %s: %m", user->pw_name);
	setenv("HOME", user->pw_dir, 1);
	setenv("USER", user->pw_name, 1);
	setenv("LOGNAME", user->pw_name, 1);
	return 0;
}

/* Returns only if it fails. */
static int execute(const struct child *child)
{
	if (child->folder && chdir(child->folder))
		return fail("cannot enter %s: %m", child->folder);
	if ((child->output_fd && redirect(child->output_fd)) ||
	    (child->user && become(child->user)))
		return -1;
	if (original.saved) {
		signal(SIGCHLD, original.on_child);
		sigprocmask(SIG_SETMASK, &original.mask, NULL);
	}
	execvp(child->argv[0], child->argv);
	return fail("cannot run %s: %m", child->argv[0]);
}

pid_t child_start(const struct child *child)
{
	char why[512] = {};
	int channel[2];
	pid_t pid;

	if (pipe2(channel, O_CLOEXEC))
		return fail("cannot start the command: %m");
	pid = fork();
	if (!pid && child->function) {
		close(channel[1]);
		_exit(child->function(child->argument));
	}
	if (!pid) {
		execute(child);
		dprintf(channel[1], "%s", last_error());
		_exit(STATUS_ERROR);
	}
	if (pid < 0)
		set_error("cannot start the command: %m");
	close(channel[1]);
	if (TEMP_FAILURE_RETRY(read(channel[0], why, sizeof(why) - 1)) > 0) {
		waitpid(pid, NULL, 0);
		pid = fail("%s", why);
	}
	close(channel[0]);
	return pid;
}

pid_t child_reap(int *status, bool *had_seccomp)
{
	char *path __free = NULL, *text __free = NULL;
	siginfo_t info = {};

	if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT))
		return -1;
	if (!info.si_pid)
		return 0;
	path = xasprintf("/proc/%d/status", info.si_pid);
	text = text_read_file(path, STATUS_FILE_MAX, NULL);
	*had_seccomp = text && strstr(text, "\nSeccomp:\t2");
	return waitpid(info.si_pid, status, 0);
}

static void kill_children(void)
{
	glob_t stats;

	if (glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &stats))
		return;
	for (size_t i = 0; i < stats.gl_pathc; i++) {
		FILE *file __fclose = fopen(stats.gl_pathv[i], "re");
		char stat[STAT_FILE_MAX] = {};
		/* "pid (comm) state ppid", and comm may hold anything. */
		const char *rest =
			file && fread(stat, 1, sizeof(stat) - 1, file) ? strrchr(stat, ')') : NULL;

		if (rest && strtol(rest + strlen(") S"), NULL, 10) == getpid())
			kill((pid_t)strtol(stat, NULL, 10), SIGKILL);
	}
	globfree(&stats);
}

void child_kill_all(void)
{
	pid_t reaped;

	/* Each generation becomes ours when the one before it has died. */
	while ((reaped = waitpid(-1, NULL, WNOHANG)) >= 0) {
		if (reaped)
			continue;
		kill_children();
		waitpid(-1, NULL, 0);
	}
}
