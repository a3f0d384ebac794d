// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/error.h"
#include "util/escape.h"

#define MESSAGE_MAX 4096

static char message[MESSAGE_MAX];

void set_error(const char *format, ...)
{
	const int saved_errno = errno;
	char text[sizeof(message)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(message, text, strlen(text) + 1);
	errno = saved_errno;
}

const char *last_error(void)
{
	return message;
}

enum status report_error(void)
{
	char *safe __free = text_escape(message, strlen(message));

	fflush(stdout);
	fprintf(stderr, "perfattr: %s\n", safe);
	return STATUS_ERROR;
}
