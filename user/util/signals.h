/* SPDX-License-Identifier: GPL-2.0 */
/*
 * While perfattr has something to clean up, it blocks the signals that would end it and reads them
 * from a descriptor.
 */
#ifndef UTIL_SIGNALS_H
#define UTIL_SIGNALS_H

#include <signal.h>
#include <stdio.h>

#include "util/base.h"

/* Blocks them, and SIGCHLD. Returns a signalfd for them. */
int signals_hold(void);
/* For a child, before exec: brings back the mask and SIGCHLD's action from before the first hold. */
void signals_restore(void);
/* Whether a held signal asks us to stop. The others are SIGCHLD, SIGUSR1 and SIGUSR2. */
bool signal_asks_to_stop(int signal);
/* Records that such a signal has been read from the descriptor, and that we are acting on it. */
void signals_set_stopping(void);
/* Ends this process by @signal, if that is fatal, and leaves no core. */
void signals_die(int signal);

/*
 * Writes all @len bytes. A held signal cannot interrupt write(), so once we have been asked to stop,
 * this fails with EINTR if the reader takes nothing for two seconds. It leaves only errno.
 */
int write_interruptibly(int fd, const void *bytes, size_t len);
/* A stream that writes so. It has no fileno(), and closing it leaves @fd open. */
FILE *interruptible_stream(int fd);
/* Makes stdout and stderr such streams. */
void make_stdio_interruptible(void);

#endif /* UTIL_SIGNALS_H */
