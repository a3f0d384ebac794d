/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails returns -1 or NULL, and leaves a message that names the cause and, where
 * there is one, the remedy. The subcommand prints it.
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include "util/base.h"

/* The arguments may include last_error(), to add context; %m works. */
void set_error(const char *format, ...) __printf(1, 2);
const char *last_error(void);
/* Prints the message to standard error, escaped. Returns STATUS_ERROR. */
enum status report_error(void);

#define fail(...) (set_error(__VA_ARGS__), -1)
#define fail_null(...) (set_error(__VA_ARGS__), NULL)
/* For subcommands: prints the message at once, and returns the exit status. */
#define fail_now(...) (set_error(__VA_ARGS__), report_error())

#endif /* UTIL_ERROR_H */
