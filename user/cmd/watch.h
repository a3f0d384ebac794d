/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands that watch a command or the whole system have in common. */
#ifndef CMD_WATCH_H
#define CMD_WATCH_H

#include "capture/filter.h"
#include "cmd/cmd.h"
#include "live/session.h"

#define WATCH_USAGE "(-a [--duration S] | -- COMMAND...)"

extern const struct cmd_option watch_options[];

/* Captures the command @argv, or the whole system. The caller has set the sink of @session. */
int watch(struct session *session, const struct filter *filter, char **argv);
/* Reports lost records; else gives the command's exit status, or dies of the same signal. */
int watch_status(const struct session *session);

#endif /* CMD_WATCH_H */
