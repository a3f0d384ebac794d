// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <mntent.h>
#include <sys/mount.h>

#include "live/mount.h"
#include "util/alloc.h"

char *mount_find(const char *type)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *path = NULL;

	if (!mounts)
		return NULL;
	while (!path && (mount = getmntent(mounts)))
		if (streq(mount->mnt_type, type))
			path = xstrdup(mount->mnt_dir);
	endmntent(mounts);
	return path;
}

int mount_privately(const char *type)
{
	const int context __close = fsopen(type, FSOPEN_CLOEXEC);

	if (context < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -1;
	return fsmount(context, FSMOUNT_CLOEXEC, 0);
}

int mount_open(const char *type)
{
	char *path __free = mount_find(type);

	if (!path)
		return mount_privately(type);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}
