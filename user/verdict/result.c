// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <sys/uio.h>

#include "util/error.h"
#include "verdict/result.h"

/* The two texts follow it. */
struct envelope {
	u64 duration_ns;
	u32 outcome;
	u32 is_foreign;
	u64 reason_len;
	u64 details_len;
};

void result_set(struct result *result, enum outcome outcome, const char *format, ...)
{
	char *old = result->reason;
	va_list args;

	va_start(args, format);
	result->reason = xvasprintf(format, args);
	va_end(args);
	free(old);
	result->outcome = outcome;
}

void result_add(struct result *result, const char *format, ...)
{
	char *old __free = result->details, *more __free = NULL;
	va_list args;

	va_start(args, format);
	more = xvasprintf(format, args);
	va_end(args);
	result->details = xasprintf("%s%s", old ?: "", more);
}

void result_free(struct result *result)
{
	free(result->reason);
	free(result->details);
	*result = (struct result){};
}

int result_send(const struct result *result, int fd)
{
	struct envelope envelope = { result->duration_ns, result->outcome, result->is_foreign,
				     strlen(result->reason), strlen(result->details ?: "") };
	const struct iovec parts[] = {
		{ &envelope, sizeof(envelope) },
		{ result->reason, envelope.reason_len },
		{ result->details, envelope.details_len },
	};

	return pwritev(fd, parts, ARRAY_SIZE(parts), 0) < 0 ?
		       fail("cannot hand over a result: %m") :
		       0;
}

static char *receive_text(int fd, size_t len, size_t offset)
{
	char *text = xcalloc(len + 1, 1);

	if (pread(fd, text, len, (off_t)offset) < 0)
		*text = '\0';
	return text;
}

int result_receive(struct result *result, int fd)
{
	struct envelope envelope;

	if (pread(fd, &envelope, sizeof(envelope), 0) != sizeof(envelope))
		return fail("the process that ran this spec ended without a result");
	*result = (struct result){
		.outcome = envelope.outcome,
		.is_foreign = envelope.is_foreign,
		.duration_ns = envelope.duration_ns,
		.reason = receive_text(fd, envelope.reason_len, sizeof(envelope)),
		.details = receive_text(fd, envelope.details_len,
					sizeof(envelope) + envelope.reason_len),
	};
	return 0;
}
