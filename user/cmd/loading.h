/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands that read a capture as a whole have in common. */
#ifndef CMD_LOADING_H
#define CMD_LOADING_H

#include "cmd/options.h"

extern const struct cmd_option probes_options[];
extern const char *probes_option;

/* Says whether to drop the probes, and if so marks them. By default, those of perf are dropped. */
int load_capture(struct capture *capture, const char *path, bool *drop_probes);
/* The same, and fails unless the capture is whole. With @drop_probes NULL, they are all kept. */
int load_whole(struct capture *capture, const char *path, bool *drop_probes);

#endif /* CMD_LOADING_H */
