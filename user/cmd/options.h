/* SPDX-License-Identifier: GPL-2.0 */
/* Options that several subcommands share. */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include "capture/filter.h"
#include "cmd/cmd.h"
#include "verdict/judge.h"

/* --pmu-events, for the subcommands that name events. */
extern const struct cmd_option naming_options[];

/* For run and check. */
extern const struct cmd_option judging_options[];
extern struct judge_options judging;

/* For trace, record and show. */
extern const struct cmd_option filter_options[];
int filter_from_options(struct filter *filter);

/* --json. With it, an error is a line of the output too. */
extern const struct cmd_option json_options[];
extern bool as_json;
enum status report_error_to(FILE *out);

/* --all, for replay and why: also make the calls that affect other processes. */
extern const struct cmd_option intrusive_options[];
extern bool allows_intrusive;

#endif /* CMD_OPTIONS_H */
