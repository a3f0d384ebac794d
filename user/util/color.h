/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UTIL_COLOR_H
#define UTIL_COLOR_H

#include <stdio.h>

enum color {
	COLOR_RESET,
	COLOR_BOLD,
	COLOR_DIM,
	COLOR_RED,
	COLOR_GREEN,
	COLOR_YELLOW,
};

/* Switches colour on if @out is a terminal, and NO_COLOR does not forbid it. */
void color_choose(FILE *out);
void color_choose_fd(int fd);
/* The escape sequence, or "" while colour is off. */
const char *color(enum color which);

#endif /* UTIL_COLOR_H */
