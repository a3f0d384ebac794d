/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands that read a capture as a whole have in common. */
#ifndef CMD_LOADING_H
#define CMD_LOADING_H

#include "cmd/options.h"
#include "topology/probes.h"

extern const struct cmd_option probes_options[];

/* Sets @probes from --probes, and leaves it as it is if the option was not given. */
int probes_from_options(enum probe_policy *probes);
/* Fails if records were lost or the capture was cut short. */
int load_whole(struct capture *capture, const char *path);

#endif /* CMD_LOADING_H */
