/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sets a spec's sysctls, and puts them back however the runner ends. If it is killed, a guard
 * process does that. If the guard is killed too, the next run does it, from a journal in /run.
 */
#ifndef RUNNER_SYSCTL_H
#define RUNNER_SYSCTL_H

#include "util/alloc.h"

struct sysctl_change {
	char *path;
	char *old_value;
	char *new_value;
};

/* All zeros is no change. */
struct sysctl_changes {
	VEC(struct sysctl_change) list;
	pid_t guard;
	bool has_journal;
};

/*
 * @settings holds NAME=VALUE. Call sysctls_restore() whether this fails or not. Only the holder of
 * the exclusive lock (see runner/lock.h) may ask for a journal.
 */
int sysctls_set(struct sysctl_changes *changes, const strvec *settings, bool with_journal);
int sysctls_restore(struct sysctl_changes *changes);
/* Puts back what a killed run has left. The caller holds the lock, so no live run has a journal. */
int sysctls_recover(void);

#endif /* RUNNER_SYSCTL_H */
