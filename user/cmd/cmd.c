// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <limits.h>

#include "cmd/cmd.h"

#define MAX_OPTIONS 32
#define HELP_COLUMN 26

static bool wants_help;

static const struct cmd_option help_option = { "help", 'h', NULL, "show this help",
					       .flag = &wants_help };

/* The options of all of a subcommand's tables, also in the forms that getopt_long() wants. */
struct parser {
	const struct cmd_option *options[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 1];
	char letters[MAX_OPTIONS * (sizeof("x:") - 1) + sizeof("+:")];
	int nr;
};

static void add_letter(struct parser *parser, char letter)
{
	parser->letters[strlen(parser->letters)] = letter;
}

static void parser_add(struct parser *parser, const struct cmd_option *option)
{
	struct option *entry = &parser->longs[parser->nr];

	/* An option without a letter gets a value that no letter has. */
	*entry = (struct option){ .name = option->name, .val = UCHAR_MAX + 1 + parser->nr };
	if (!option->flag)
		entry->has_arg = required_argument;
	if (option->letter) {
		entry->val = (u8)option->letter;
		add_letter(parser, option->letter);
		if (!option->flag)
			add_letter(parser, ':');
	}
	parser->options[parser->nr++] = option;
}

static void parser_init(struct parser *parser, const struct cmd *cmd)
{
	/* '+' stops at the first operand, and ':' tells a missing value from an unknown option. */
	if (cmd->takes_command)
		add_letter(parser, '+');
	add_letter(parser, ':');
	for (size_t i = 0; i < ARRAY_SIZE(cmd->options) && cmd->options[i]; i++)
		for (const struct cmd_option *option = cmd->options[i]; option->name; option++)
			parser_add(parser, option);
	parser_add(parser, &help_option);
}

static void parser_store(const struct parser *parser, int value)
{
	for (int i = 0; i < parser->nr; i++) {
		const struct cmd_option *option = parser->options[i];

		if (parser->longs[i].val != value)
			continue;
		if (option->flag)
			*option->flag = true;
		else if (option->text)
			*option->text = optarg;
		else if (option->list)
			vec_push(option->list, xstrdup(optarg));
	}
}

static void print_help(const struct cmd *cmd, const struct parser *parser)
{
	printf("Usage: perfattr %s [OPTION...] %s\n\n%s.\n\nOptions:\n", cmd->name, cmd->usage,
	       cmd->summary);
	for (int i = 0; i < parser->nr; i++) {
		const struct cmd_option *option = parser->options[i];
		int width;

		if (option->letter)
			width = printf("  -%c, ", option->letter);
		else
			width = printf("      ");
		width += printf("--%s %s", option->name, option->argument ?: "");
		printf("%*s%s\n", MAX(HELP_COLUMN - width, 1), "", option->help);
	}
	printf("\nExample:\n  %s\n", cmd->example);
}

int cmd_dispatch(const struct cmd *cmd, int argc, char **argv)
{
	struct parser parser = {};
	int value;

	parser_init(&parser, cmd);
	while ((value = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1) {
		if (value == ':')
			return fail_now("%s needs a value", argv[optind - 1]);
		if (value == '?')
			return fail_now("unknown option %s; see 'perfattr %s --help'",
					argv[optind - 1], cmd->name);
		parser_store(&parser, value);
	}
	if (wants_help) {
		print_help(cmd, &parser);
		return STATUS_PASS;
	}

	argc -= optind;
	if (argc < cmd->min_operands || (cmd->max_operands >= 0 && argc > cmd->max_operands))
		return fail_now("usage: perfattr %s [OPTION...] %s", cmd->name, cmd->usage);
	return (int)cmd->run(argc, argv + optind);
}
