// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>

#include "util/alloc.h"
#include "util/folder.h"

DIR *folder_open(int parent, const char *name)
{
	const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return NULL;
	return must(fdopendir(fd));
}

/* st_dev cannot tell: a bind mount keeps it, and on overlayfs it differs from file to folder. */
bool is_mount_point(int parent, const char *name)
{
	struct statx file;

	return !statx(parent, name, AT_SYMLINK_NOFOLLOW, 0, &file) &&
	       file.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

void remove_tree(int parent, const char *name)
{
	DIR *folder __cleanup(closedir_at) = NULL;
	const struct dirent *entry;

	if (!unlinkat(parent, name, 0) || is_mount_point(parent, name))
		return;
	folder = folder_open(parent, name);
	while (folder && (entry = readdir(folder)))
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			remove_tree(dirfd(folder), entry->d_name);
	unlinkat(parent, name, AT_REMOVEDIR);
}
