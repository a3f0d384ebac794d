// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>

#include "util/alloc.h"
#include "util/path.h"

char *path_folder(const char *path)
{
	char *copy __free = xstrdup(path);

	return xstrdup(dirname(copy));
}

char *path_beside_program(const char *name)
{
	char *program __free = realpath("/proc/self/exe", NULL);
	char *folder __free = path_folder(program ?: "/");

	return xasprintf("%s/%s", folder, name);
}
