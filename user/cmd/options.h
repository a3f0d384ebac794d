/* SPDX-License-Identifier: GPL-2.0 */
/* Options that several subcommands share. */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include "cmd/cmd.h"
#include "verdict/judge.h"

/* --pmu-events, for whatever names events. */
extern const struct cmd_option naming_options[];

/* For run and check. */
extern const struct cmd_option judging_options[];
extern struct judge_options judging;

/* --probes, for whatever reads a capture as a whole. */
extern const struct cmd_option probes_options[];
/* Loads a capture and marks its probes. Says whether to drop them: by default, those of perf. */
int load_capture(struct capture *capture, const char *path, bool *drop_probes);

#endif /* CMD_OPTIONS_H */
