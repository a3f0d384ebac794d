// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "util/error.h"
#include "verdict/result.h"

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
	free(result->signature);
	*result = (struct result){};
}

/* The file holds the struct, and then each text whose pointer is not NULL, with its NUL. */
int result_send(const struct result *result, FILE *file)
{
	const char *const texts[] = { result->reason, result->details, result->signature };

	fwrite(result, sizeof(*result), 1, file);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i])
			fwrite(texts[i], strlen(texts[i]) + 1, 1, file);
	if (fflush(file) || ferror(file))
		return fail("cannot hand over a result: %m");
	return 0;
}

int result_receive(struct result *result, FILE *file)
{
	char **const texts[] = { &result->reason, &result->details, &result->signature };
	bool is_whole;

	rewind(file);
	is_whole = fread(result, sizeof(*result), 1, file);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		const bool was_sent = *texts[i];
		size_t room = 0;

		*texts[i] = NULL;
		if (is_whole && was_sent)
			is_whole = getdelim(texts[i], &room, '\0', file) > 0 && !feof(file);
	}
	if (is_whole)
		return 0;
	result_free(result);
	return fail("the process that ran this spec ended without a result");
}
