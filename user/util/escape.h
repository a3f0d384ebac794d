/* SPDX-License-Identifier: GPL-2.0 */
/* Printing "foreign" text, which comes from another program or a file and may hold any bytes. */
#ifndef UTIL_ESCAPE_H
#define UTIL_ESCAPE_H

#include "util/alloc.h"

/*
 * Up to @len bytes of foreign text as one line of printable UTF-8, with any other byte as \xNN.
 * The result is safe on a terminal, and valid in JSON, XML and KTAP.
 */
char *text_escape(const char *text, size_t len);
/* Writes foreign text as text_escape() gives it. */
void put_foreign(FILE *out, const char *text);
/* Writes foreign text as one word of a shell command, on one printable line. */
void put_shell_word(FILE *out, const char *text);

#endif /* UTIL_ESCAPE_H */
