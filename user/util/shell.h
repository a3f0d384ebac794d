/* SPDX-License-Identifier: GPL-2.0 */
/* What a shell exits with when its command could not be run, or died of a signal. */
#ifndef UTIL_SHELL_H
#define UTIL_SHELL_H

#include "util/base.h"

#define SHELL_NOT_EXECUTABLE 126
#define SHELL_NOT_FOUND 127
#define SHELL_SIGNAL_BASE 128

static inline bool shell_could_not_run(int status)
{
	return status == SHELL_NOT_EXECUTABLE || status == SHELL_NOT_FOUND;
}

#endif /* UTIL_SHELL_H */
