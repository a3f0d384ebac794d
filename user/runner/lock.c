// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>

#include "runner/lock.h"
#include "runner/sysctl.h"
#include "util/error.h"

#define NESTED_VARIABLE "PERFATTR_IN_RUN"

struct run_lock run_lock_init(int module_fd)
{
	const struct run_lock lock = { .fd = module_fd, .is_nested = getenv(NESTED_VARIABLE) };

	setenv(NESTED_VARIABLE, "1", 1);
	return lock;
}

int run_lock_try(struct run_lock *lock, int mode)
{
	if (lock->is_nested || lock->held == mode)
		return 1;
	lock->held = 0;
	flock(lock->fd, LOCK_UN);
	if (flock(lock->fd, mode | LOCK_NB)) {
		if (errno == EWOULDBLOCK)
			return 0;
		return fail("cannot lock the module's file: %m");
	}
	lock->held = mode;
	if (sysctls_recover())
		return -1;
	return 1;
}
