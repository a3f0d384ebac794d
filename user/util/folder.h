/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and removing folders. */
#ifndef UTIL_FOLDER_H
#define UTIL_FOLDER_H

#include <dirent.h>

#include "util/base.h"

/* @name is relative to @parent, as for openat(), and is no symbolic link. Leaves only errno. */
DIR *folder_open(int parent, const char *name);
/* Removes what it can of a file or a whole folder. Follows no link, and enters no mount. */
void remove_tree(int parent, const char *name);
bool is_mount_point(int parent, const char *name);

static inline void closedir_at(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

#endif /* UTIL_FOLDER_H */
