// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <strings.h>

#include "util/spelling.h"

/* Only this much of a name is compared. */
#define NEAR_NAME_MAX 128

size_t edit_distance(const char *a, const char *b)
{
	const size_t columns = strnlen(b, NEAR_NAME_MAX), rows = strnlen(a, NEAR_NAME_MAX);
	size_t row[NEAR_NAME_MAX + 1];

	for (size_t j = 0; j <= columns; j++)
		row[j] = j;
	for (size_t i = 0; i < rows; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= columns; j++) {
			const size_t replace =
				diagonal + (tolower((u8)a[i]) != tolower((u8)b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[columns];
}

void near_names_offer(struct near_names *near, const char *name)
{
	size_t distance = edit_distance(near->wanted, name);

	for (size_t i = 0; i < ARRAY_SIZE(near->best) && name; i++) {
		const size_t old_distance = near->distance[i];
		const char *old = near->best[i];

		if (old && !strcasecmp(old, name))
			return;
		if (old && old_distance <= distance)
			continue;
		near->best[i] = name;
		near->distance[i] = distance;
		name = old;
		distance = old_distance;
	}
}
