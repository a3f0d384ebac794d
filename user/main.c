// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "util/text.h"

#define CMD(name) extern const struct cmd cmd_##name;
#include "cmd/list.h"
#undef CMD

#define CMD(name) &cmd_##name,
static const struct cmd *const cmds[] = {
#include "cmd/list.h"
	NULL,
};

static void print_help(FILE *out)
{
	fputs("Usage: perfattr COMMAND [OPTION...] [ARGUMENT...]\n\n"
	      "Shows what programs ask of perf_event_open(2), and checks it against specs.\n\n"
	      "Commands:\n",
	      out);
	for (const struct cmd *const *cmd = cmds; *cmd; cmd++)
		fprintf(out, "  %-9s%s\n", (*cmd)->name, (*cmd)->summary);
	fputs("\nSee 'perfattr COMMAND --help' for each, and 'perfattr --version'.\n", out);
}

static int dispatch(int argc, char **argv)
{
	struct near_names near = { .wanted = argv[0] };

	if (!argc) {
		print_help(stderr);
		return STATUS_ERROR;
	}
	if (streq(argv[0], "--help") || streq(argv[0], "-h") || streq(argv[0], "help")) {
		print_help(stdout);
		return STATUS_PASS;
	}
	if (streq(argv[0], "--version")) {
		puts("perfattr " PERFATTR_VERSION);
		return STATUS_PASS;
	}
	for (const struct cmd *const *cmd = cmds; *cmd; cmd++) {
		if (streq(argv[0], (*cmd)->name))
			return cmd_dispatch(*cmd, argc, argv);
		near_names_offer(&near, (*cmd)->name);
	}
	return fail_now("unknown command '%s'; the nearest is '%s'", argv[0], near.best[0]);
}

int main(int argc, char **argv)
{
	const int status = dispatch(argc - 1, argv + 1);

	if (fflush(stdout) || ferror(stdout))
		return fail_now("cannot write to standard output: %m");
	return status;
}
