/* SPDX-License-Identifier: GPL-2.0 */
/* A subcommand describes itself once; parsing, help and completion all read that description. */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "util/alloc.h"
#include "util/error.h"

/* Exactly one of @flag, @text and @list says where the option goes. */
struct cmd_option {
	const char *name;
	char letter;
	const char *argument; /* what help calls it */
	const char *help;
	bool *flag;
	const char **text;
	strvec *list; /* for an option that may repeat */
};

#define CMD_MAX_OPTION_TABLES 5

struct cmd {
	const char *name;
	const char *usage; /* what follows the name and the options */
	const char *summary;
	const char *example;
	/* Each table ends with an empty row. Several subcommands may share one. */
	const struct cmd_option *options[CMD_MAX_OPTION_TABLES];
	int min_operands;
	int max_operands; /* -1 for any number */
	bool takes_command; /* options end at the first operand */
	/* Gets the operands alone, ended by NULL. Returns the exit status. */
	enum status (*run)(int argc, char **argv);
};

/* Parses the options in @argv, whose first word is the subcommand's name, and runs it. */
int cmd_dispatch(const struct cmd *cmd, int argc, char **argv);

#endif /* CMD_CMD_H */
