/* SPDX-License-Identifier: GPL-2.0 */
/* Opens debugfs, tracefs and the like, whether or not they are mounted. */
#ifndef LIVE_MOUNT_H
#define LIVE_MOUNT_H

/* Where a file system of this type is mounted, or NULL. The caller frees it. */
char *mount_find(const char *type);
/* Makes a mount that nobody else sees, and returns a descriptor of its root. */
int mount_privately(const char *type);
/* A descriptor of its root, wherever it is mounted. If it is not, mounts it privately. */
int mount_open(const char *type);

#endif /* LIVE_MOUNT_H */
