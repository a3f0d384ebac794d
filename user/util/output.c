// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/folder.h"
#include "util/output.h"
#include "util/path.h"
#include "util/signals.h"
#include "util/text.h"

#define PRIVATE_MODE 0600

struct owner {
	uid_t uid;
	gid_t gid;
};

static bool read_id(const char *variable, u32 *id)
{
	const char *text = getenv(variable);
	u64 number;

	if (!text || !text_to_u64(text, &number) || number >= UINT32_MAX)
		return false;
	*id = number;
	return true;
}

static bool find_sudo_user(struct owner *user)
{
	return !geteuid() && read_id("SUDO_UID", &user->uid) && read_id("SUDO_GID", &user->gid) &&
	       user->uid;
}

/* Failure is no error: FAT and some network file systems have no owners to change. */
static bool give_to_sudo_user(int fd)
{
	struct owner user;

	return find_sudo_user(&user) && !fchown(fd, user.uid, user.gid);
}

static bool is_same_file(const struct stat *file, int fd)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* The descriptor that @path stands for, or -1. Opening it anew would lose its offset and O_APPEND. */
static int find_descriptor(const char *path)
{
	const char *number = skip_prefix(path, "/dev/fd/");
	struct stat file;
	u64 fd;

	if (streq(path, "-") || streq(path, "/dev/stdout"))
		return STDOUT_FILENO;
	if (!number)
		number = skip_prefix(path, "/proc/self/fd/");
	if (number && text_to_u64(number, &fd) && fd <= INT_MAX)
		return (int)fd;
	if (streq(path, "/dev/stderr"))
		return STDERR_FILENO;
	/* "-o /dev/null" does not mean the standard output, even if that goes there too. */
	if (stat(path, &file) || S_ISCHR(file.st_mode))
		return -1;
	if (is_same_file(&file, STDOUT_FILENO))
		return STDOUT_FILENO;
	if (is_same_file(&file, STDERR_FILENO))
		return STDERR_FILENO;
	return -1;
}

/* rename() would put a file in place of a link or a device, and fails on a bind mount. */
static bool can_replace(const char *path)
{
	struct stat file;

	return !lstat(path, &file) && S_ISREG(file.st_mode) && !is_mount_point(AT_FDCWD, path);
}

static int open_replacement(struct output *output, const char *path)
{
	char *folder __free = path_folder(path);

	output->temporary = xasprintf("%s/.perfattr.XXXXXX", folder);
	output->was_created = true;
	return mkostemp(output->temporary, O_CLOEXEC);
}

static int open_in_place(struct output *output, const char *path)
{
	const mode_t mode = output->flags & OUTPUT_PRIVATE ? PRIVATE_MODE : DEFFILEMODE;
	struct stat file;
	const bool exists = !stat(path, &file);

	output->was_created = !exists;
	output->is_stream = exists && !S_ISREG(file.st_mode);
	return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
}

int output_open(struct output *output, const char *path, unsigned int flags)
{
	const int inherited = find_descriptor(path);

	*output = (struct output){ .flags = flags };
	if (inherited >= 0) {
		output->is_stream = true;
		output->is_stdout = inherited == STDOUT_FILENO;
		output->fd = fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	} else if (flags & OUTPUT_REPLACE && can_replace(path)) {
		output->fd = open_replacement(output, path);
	} else {
		output->fd = open_in_place(output, path);
	}
	if (output->fd < 0) {
		set_error("cannot write %s: %m", path);
		free(output->temporary);
		return -1;
	}
	output->path = path;
	return 0;
}

static int fail_write(const struct output *output)
{
	return fail("cannot write %s: %m", output->path);
}

/* Another user's file stays theirs. So does the target of a link, which anyone may have made. */
static bool may_give_away(const struct output *output)
{
	struct stat file;

	if (output->was_created)
		return true;
	return !lstat(output->path, &file) && is_same_file(&file, output->fd) && !file.st_uid &&
	       file.st_nlink == 1;
}

int output_begin(struct output *output)
{
	bool is_given;

	if (output->is_stream)
		return 0;
	is_given = may_give_away(output) && give_to_sudo_user(output->fd);
	if (is_given || output->flags & OUTPUT_PRIVATE)
		fchmod(output->fd, PRIVATE_MODE);
	if (ftruncate(output->fd, 0) || lseek(output->fd, 0, SEEK_SET))
		return fail_write(output);
	if (output->temporary && !output->has_begun && rename(output->temporary, output->path))
		return fail_write(output);
	output->has_begun = true;
	return 0;
}

int output_write(struct output *output, const void *bytes, size_t len)
{
	if (write_interruptibly(output->fd, bytes, len))
		return fail_write(output);
	return 0;
}

static void remove_new_file(const struct output *output)
{
	/* Behind a link that led nowhere, the new file is not at the path itself. */
	char *path __free = realpath(output->temporary ?: output->path, NULL);

	if (path)
		unlink(path);
}

int output_close(struct output *output)
{
	int result = 0;

	if (!output->path)
		return 0;
	if (output->was_created && !output->has_begun)
		remove_new_file(output);
	if (close(output->fd))
		result = fail_write(output);
	free(output->temporary);
	*output = (struct output){};
	return result;
}

int output_make_folder(const char *path)
{
	char *parent __free = path_folder(path);
	DIR *folder __cleanup(closedir_at) = NULL;
	struct stat file;

	if (!stat(path, &file) && S_ISDIR(file.st_mode))
		return 0;
	if (strlen(parent) < strlen(path) && output_make_folder(parent))
		return -1;
	if (mkdir(path, ACCESSPERMS)) {
		/* Another run may have made it meanwhile. */
		if (errno == EEXIST && !stat(path, &file) && S_ISDIR(file.st_mode))
			return 0;
		return fail("cannot make the folder %s: %m", path);
	}
	folder = folder_open(AT_FDCWD, path);
	if (folder)
		give_to_sudo_user(dirfd(folder));
	return 0;
}
