/* SPDX-License-Identifier: GPL-2.0 */
/* Starts a command, and ends its process tree. */
#ifndef LIVE_CHILD_H
#define LIVE_CHILD_H

#include <pwd.h>

#include "util/signals.h"

struct child {
	char *const *argv; /* looked up in PATH */
	/* In place of @argv: a forked child calls this, and exits with its result. */
	int (*function)(void *argument);
	void *argument;
	const char *folder; /* to run in; NULL for the current one */
	const struct passwd *user; /* to run as; NULL for the current one */
	/* If not 0, it writes both outputs here, reads nothing, and has a session of its own. */
	int output_fd;
};

/* Fails if the command could not be started. */
pid_t child_start(const struct child *child);
/* Like waitpid() for any child, without blocking. Also says whether it had a seccomp filter. */
pid_t child_reap(int *status, bool *had_seccomp);
/* Kills and reaps every descendant. We must be their subreaper, so that none can escape. */
int child_kill_all(void);

#endif /* LIVE_CHILD_H */
