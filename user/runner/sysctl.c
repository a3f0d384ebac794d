// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "runner/sysctl.h"
#include "util/error.h"
#include "util/text.h"

#define VALUE_MAX 65536
#define JOURNAL_MAX (16 << 20)
/* For each change: the path, the old value and the new one, each ended by a NUL. */
#define JOURNAL "/run/perfattr.sysctls"
/* Without "perf" in it, so that killing perfattr by name spares the guard. */
#define GUARD_NAME "sysctl-guard"

static char *path_of(const char *setting)
{
	char *path = xasprintf("/proc/sys/%.*s", (int)strcspn(setting, "="), setting);

	for (char *dot = path; (dot = strchr(dot, '.'));)
		*dot = '/';
	return path;
}

static bool has_value(const char *path, const char *value)
{
	char *now __free = text_read_file(path, VALUE_MAX, NULL);
	char *wanted __free = xstrdup(value);

	return now && streq(text_trim(now), text_trim(wanted));
}

/* Leaves out what has its old value already: some sysctls refuse even that. */
static int put_back(const struct sysctl_change *change)
{
	if (has_value(change->path, change->old_value) ||
	    !text_write_file(change->path, change->old_value))
		return 0;
	return fail("cannot put back the value %s: %s", text_trim(change->old_value), last_error());
}

static int put_back_all(const struct sysctl_changes *changes)
{
	int result = 0;

	for (size_t i = changes->list.nr; i--;)
		if (put_back(&changes->list.at[i]))
			result = -1;
	if (changes->has_journal)
		unlink(JOURNAL);
	return result;
}

/* A machine without a writable /run still has the guard, so failure is no error. */
static void write_journal(const struct sysctl_changes *changes)
{
	char temporary[] = JOURNAL ".XXXXXX";
	int fd;

	if (!changes->has_journal)
		return;
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return;
	vec_for_each(change, &changes->list)
		dprintf(fd, "%s%c%s%c%s%c", change->path, 0, change->old_value, 0,
			change->new_value, 0);
	close(fd);
	rename(temporary, JOURNAL);
}

/* It shares the runner's lock, so no other run starts a spec before the values are back. */
static _Noreturn void guard(const struct sysctl_changes *changes, pid_t runner)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, GUARD_NAME);
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	while (getppid() == runner)
		sigwaitinfo(&all, NULL);
	if (put_back_all(changes))
		_exit(report_error());
	_exit(STATUS_PASS);
}

static int start_guard(struct sysctl_changes *changes)
{
	const pid_t runner = getpid(), pid = fork();

	if (pid < 0)
		return fail("cannot start a process: %m");
	if (!pid)
		guard(changes, runner);
	/* A SIGKILL to our process group must not reach it. */
	setpgid(pid, pid);
	changes->guard = pid;
	return 0;
}

int sysctls_set(struct sysctl_changes *changes, const strvec *settings, bool with_journal)
{
	vec_for_each(setting, settings) {
		char *path __free = path_of(*setting);
		char *old_value = text_read_file(path, VALUE_MAX, NULL);

		if (!old_value)
			return fail("cannot set %s: %s", *setting, last_error());
		vec_push(&changes->list,
			 (struct sysctl_change){ xstrdup(path), old_value,
						 xstrdup(strchr(*setting, '=') + 1) });
	}
	changes->has_journal = with_journal;
	write_journal(changes);
	if (start_guard(changes))
		return -1;

	for (size_t i = 0; i < settings->nr; i++) {
		struct sysctl_change *change = &changes->list.at[i];
		char *as_shown;

		if (text_write_file(change->path, change->new_value))
			return fail("cannot set %s: %s", settings->at[i], last_error());
		/* The journal needs the value as the kernel prints it: 16 for 0x10. */
		as_shown = text_read_file(change->path, VALUE_MAX, NULL);
		if (as_shown) {
			free(change->new_value);
			change->new_value = as_shown;
		}
	}
	write_journal(changes);
	return 0;
}

int sysctls_restore(struct sysctl_changes *changes)
{
	const int result = put_back_all(changes);

	if (changes->guard) {
		kill(changes->guard, SIGKILL);
		waitpid(changes->guard, NULL, 0);
	}
	vec_for_each(change, &changes->list) {
		free(change->path);
		free(change->old_value);
		free(change->new_value);
	}
	vec_free(&changes->list);
	*changes = (struct sysctl_changes){};
	return result;
}

static char *take_text(char **at, const char *end)
{
	char *text = *at;

	if (text >= end)
		return NULL;
	*at += strlen(text) + 1;
	return text;
}

int sysctls_recover(void)
{
	struct sysctl_changes changes = { .has_journal = true };
	size_t len;
	char *journal __free = text_read_file(JOURNAL, JOURNAL_MAX, &len);

	if (!journal)
		return 0;
	for (char *at = journal;;) {
		const char *path = take_text(&at, journal + len);
		const char *old_value = take_text(&at, journal + len);
		const char *new_value = take_text(&at, journal + len);

		if (!new_value)
			break;
		/* Any other value is somebody's later choice. */
		if (has_value(path, new_value))
			vec_push(&changes.list,
				 (struct sysctl_change){ xstrdup(path), xstrdup(old_value), NULL });
	}
	if (sysctls_restore(&changes))
		return fail("an earlier run was killed while it had a sysctl set: %s",
			    last_error());
	return 0;
}
