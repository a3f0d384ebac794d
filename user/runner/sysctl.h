/* SPDX-License-Identifier: GPL-2.0 */
/* A spec's sysctls, set and put back. Both lists hold NAME=VALUE. */
#ifndef RUNNER_SYSCTL_H
#define RUNNER_SYSCTL_H

#include "util/alloc.h"

/* Adds to @saved what it has changed, even if it then fails. */
int sysctls_set(const strvec *settings, strvec *saved);
/* Empties @saved. */
int sysctls_restore(strvec *saved);

#endif /* RUNNER_SYSCTL_H */
