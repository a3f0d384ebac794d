// SPDX-License-Identifier: GPL-2.0
#include "util/alloc.h"
#include "util/color.h"

static bool enabled;

void color_choose(FILE *out)
{
	enabled = isatty(fileno(out)) && !*(getenv("NO_COLOR") ?: "") &&
		  !streq(getenv("TERM") ?: "", "dumb");
}

const char *color(enum color which)
{
	static const char *const sequences[] = {
		[COLOR_RESET] = "\033[m", [COLOR_BOLD] = "\033[1m",   [COLOR_DIM] = "\033[2m",
		[COLOR_RED] = "\033[31m", [COLOR_GREEN] = "\033[32m", [COLOR_YELLOW] = "\033[33m",
	};

	return enabled ? sequences[which] : "";
}
