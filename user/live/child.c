// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/seccomp.h>
#include <sys/wait.h>

#include "live/child.h"
#include "live/mount.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/text.h"

#define MESSAGE_MAX 512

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
	signals_restore();
	execvp(child->argv[0], child->argv);
	return fail("cannot run %s: %m", child->argv[0]);
}

pid_t child_start(const struct child *child)
{
	char why[MESSAGE_MAX] = {};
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

/* The value of a line of PROCESS/status in @proc; NULL if there is none. The caller frees it. */
static char *read_status(int proc, const char *process, const char *key)
{
	char *path __free = xasprintf("%s/status", process), *line __free = NULL;
	const int fd = openat(proc, path, O_RDONLY | O_CLOEXEC);
	FILE *file __fclose = NULL;
	size_t room = 0;

	if (fd < 0)
		return NULL;
	file = must(fdopen(fd, "r"));
	while (getline(&line, &room, file) > 0)
		if (skip_prefix(line, key))
			return xstrdup(text_trim(line + strlen(key)));
	return NULL;
}

/* A procfs with the pids of our namespace. After "unshare --pid", /proc has those of the outer one. */
static int open_own_proc(void)
{
	const int proc = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	char *pid __free = read_status(proc, "self", "Pid:");
	/* One pid for each namespace, from that of the mount down to ours. */
	char *nested_pids __free = read_status(proc, "self", "NSpid:");

	if (pid && (!nested_pids || streq(pid, nested_pids)))
		return proc;
	close_at(&proc);
	return mount_privately("proc");
}

static bool has_seccomp_filter(pid_t pid)
{
	const int proc __close = open_own_proc();
	char *process __free = xasprintf("%d", pid);
	char *text __free = read_status(proc, process, "Seccomp:");
	u64 mode;

	return text && text_to_u64(text, &mode) && mode == SECCOMP_MODE_FILTER;
}

pid_t child_reap(int *status, bool *had_seccomp)
{
	siginfo_t info = {};

	if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT))
		return -1;
	if (!info.si_pid)
		return 0;
	*had_seccomp = has_seccomp_filter(info.si_pid);
	return waitpid(info.si_pid, status, 0);
}

static bool is_child(pid_t pid)
{
	siginfo_t info;

	return !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT);
}

static int kill_children(int proc)
{
	DIR *processes __cleanup(closedir_at) = folder_open(proc, ".");
	const struct dirent *entry;
	bool found = false;
	u64 pid;

	if (!processes)
		return fail("cannot kill the command, because /proc cannot be read: %m");
	while ((entry = readdir(processes))) {
		if (!text_to_u64(entry->d_name, &pid) || !is_child((pid_t)pid))
			continue;
		if (kill((pid_t)pid, SIGKILL))
			return fail("cannot kill the command's process %s: %m", entry->d_name);
		found = true;
	}
	if (!found)
		return fail("cannot kill the command, because /proc hides its processes");
	return 0;
}

int child_kill_all(void)
{
	const int proc __close = open_own_proc();
	pid_t reaped;

	/* When a process dies, its children become ours. */
	while ((reaped = waitpid(-1, NULL, WNOHANG)) >= 0) {
		if (reaped)
			continue;
		if (kill_children(proc))
			return -1;
		waitpid(-1, NULL, 0);
	}
	return 0;
}
