/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine-wide lock that keeps one run's sysctls away from the specs of another. A run holds it
 * shared, and exclusively for a spec with sysctls. It is a flock() on a file of the module: debugfs
 * is the same in every container, and only root can open the file.
 */
#ifndef RUNNER_LOCK_H
#define RUNNER_LOCK_H

#include "util/base.h"

struct run_lock {
	int fd;
	int held; /* LOCK_SH, LOCK_EX or 0 */
	/* This run is the command of another run's spec, and would wait for that run for ever. */
	bool is_nested;
};

/* @module_fd stays the caller's. The lock ends when it and its forked copies are closed. */
struct run_lock run_lock_init(int module_fd);
/*
 * Changes the lock to @mode, without blocking. Returns 1 if it has, and 0 if another run is in the
 * way; then nothing is held, so two runs that both want it exclusively cannot block each other.
 */
int run_lock_try(struct run_lock *lock, int mode);

#endif /* RUNNER_LOCK_H */
