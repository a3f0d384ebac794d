/* SPDX-License-Identifier: GPL-2.0 */
/* What event and metric have in common: the machine to resolve for, and how encodings are shown. */
#ifndef CMD_RESOLVING_H
#define CMD_RESOLVING_H

#include "cmd/options.h"

extern const struct cmd_option machine_options[];

/* Prints each name for the machine that the options choose, and goes on after one that fails. */
enum status resolve_each(char **names, int (*print)(struct catalog *catalog, const char *name));
/* "NAME: pmu=cpu type=4 config=0x380 period=200000", with no newline. */
void print_encoding(const char *name, const struct encoding *encoding);

#endif /* CMD_RESOLVING_H */
