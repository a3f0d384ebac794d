// SPDX-License-Identifier: GPL-2.0
#include "runner/sysctl.h"
#include "util/error.h"
#include "util/text.h"

#define VALUE_MAX 65536

static char *path_of(const char *setting)
{
	char *path = xasprintf("/proc/sys/%.*s", (int)strcspn(setting, "="), setting);

	for (char *dot = path; (dot = strchr(dot, '.'));)
		*dot = '/';
	return path;
}

static int write_setting(const char *setting)
{
	char *path __free = path_of(setting);

	return text_write_file(path, strchr(setting, '=') + 1);
}

int sysctls_set(const strvec *settings, strvec *saved)
{
	vec_for_each(setting, settings) {
		char *path __free = path_of(*setting),
			   *old __free = text_read_file(path, VALUE_MAX, NULL);

		if (!old || write_setting(*setting))
			return fail("cannot set %s: %s", *setting, last_error());
		vec_push(saved, xasprintf("%.*s=%s", (int)strcspn(*setting, "="), *setting, old));
	}
	return 0;
}

int sysctls_restore(strvec *saved)
{
	int result = 0;

	for (size_t i = saved->nr; i--;)
		if (write_setting(saved->at[i]))
			result = fail("cannot put back %s: %s", text_trim(saved->at[i]),
				      last_error());
	strvec_free(saved);
	return result;
}
