/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and writing a small file at one go. */
#ifndef UTIL_TEXTFILE_H
#define UTIL_TEXTFILE_H

#include "util/base.h"

/* The file's contents with a NUL added; one over @limit bytes is refused. @len may be NULL. */
char *text_read_file(const char *path, size_t limit, size_t *len);
/* The same for a file that a person may have edited. Drops a byte order mark, and refuses NULs. */
char *text_read_document(const char *path, size_t limit);
/* Writes to a file that exists, with one write(), as sysfs and procfs need. */
int text_write_file(const char *path, const char *text);

#endif /* UTIL_TEXTFILE_H */
