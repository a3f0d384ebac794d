/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands that read a capture as a whole have in common. */
#ifndef CMD_LOADING_H
#define CMD_LOADING_H

#include "cmd/options.h"
#include "topology/feature_tests.h"

extern const struct cmd_option feature_tests_options[];

/* Sets @feature_tests from --probes, and leaves it as it is if the option was not given. */
int feature_tests_from_options(enum feature_test_policy *feature_tests);
/* Fails if records were lost or the capture was cut short. */
int load_whole(struct capture *capture, const char *path);

#endif /* CMD_LOADING_H */
