/* SPDX-License-Identifier: GPL-2.0 */
/* What event and metric have in common: the machine to resolve for, and how encodings are shown. */
#ifndef CMD_RESOLVING_H
#define CMD_RESOLVING_H

#include "cmd/options.h"

extern const struct cmd_option machine_options[];

/* Fills in @machine, which is that of @catalog, as the options say. */
int choose_machine(struct machine *machine, struct catalog *catalog);
/* "NAME: pmu=cpu type=4 config=0x380 period=200000", with no newline. */
void print_encoding(const char *name, const struct encoding *encoding);

#endif /* CMD_RESOLVING_H */
