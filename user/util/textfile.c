// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/textfile.h"

#define FIRST_READ_SIZE 8192
/* Some editors start a UTF-8 file with it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *text_read_file(const char *path, size_t limit, size_t *len)
{
	const int fd __close = open(path, O_RDONLY | O_CLOEXEC);
	size_t used = 0, room = 0;
	char *text = NULL;
	ssize_t got;

	if (fd < 0)
		return fail_null("%s: %m", path);

	/* Pipes and the files of sysfs do not know their size. */
	do {
		if (used == room) {
			room = MAX(2 * room, FIRST_READ_SIZE);
			text = must(realloc(text, room + 1));
		}
		got = read(fd, text + used, room - used);
		used += MAX(got, 0);
	} while (got > 0 && used <= limit);

	if (got) {
		if (got < 0)
			set_error("%s: %m", path);
		else
			set_error("%s: larger than the limit of %zu bytes", path, limit);
		free(text);
		return NULL;
	}
	text[used] = '\0';
	if (len)
		*len = used;
	return text;
}

char *text_read_document(const char *path, size_t limit)
{
	size_t len;
	char *text = text_read_file(path, limit, &len);
	const char *start;

	if (!text)
		return NULL;
	if (strlen(text) != len) {
		free(text);
		return fail_null("%s: has NUL bytes, so it is binary or UTF-16; save it as UTF-8",
				 path);
	}
	start = skip_prefix(text, BYTE_ORDER_MARK);
	if (start)
		memmove(text, start, strlen(start) + 1);
	return text;
}

int text_write_file(const char *path, const char *text)
{
	const int fd __close = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		return fail("%s: %m", path);
	return 0;
}
