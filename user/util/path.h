/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UTIL_PATH_H
#define UTIL_PATH_H

/* The folder that holds @path: "." for a bare name. */
char *path_folder(const char *path);
/* @name in the folder of the running executable. */
char *path_beside_program(const char *name);

#endif /* UTIL_PATH_H */
