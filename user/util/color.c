// SPDX-License-Identifier: GPL-2.0
#include "util/alloc.h"
#include "util/color.h"

static bool enabled;

void color_choose_fd(int fd)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	enabled = isatty(fd) && !(no_color && *no_color) && !(terminal && streq(terminal, "dumb"));
}

void color_choose(FILE *out)
{
	color_choose_fd(fileno(out));
}

const char *color(enum color which)
{
	static const char *const sequences[] = {
		[COLOR_RESET] = "\033[m", [COLOR_BOLD] = "\033[1m",   [COLOR_DIM] = "\033[2m",
		[COLOR_RED] = "\033[31m", [COLOR_GREEN] = "\033[32m", [COLOR_YELLOW] = "\033[33m",
	};

	return enabled ? sequences[which] : "";
}
