// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "package.h"

#define MSR_NR_CACHE_BOXES 0x396
#define UNCORE_ENABLE BIT(22)
#define UNCORE_EVENTS_PER_MICROSECOND 1000

struct uncore_counter {
	uint32_t control_msr;
	uint32_t count_msr;
	uint8_t width;
	/* Under uncore_lock. */
	uint64_t control;
	uint64_t count;
	int64_t updated_at;
};

static const struct profile *profile;
static int64_t started_at;
static GArray *uncore_counters;
static GMutex uncore_lock;

static void add_uncore_counters(const struct uncore_type *type)
{
	for (unsigned int box = 0; box < type->nr_boxes; box++) {
		for (unsigned int i = 0; i < type->nr_counters; i++) {
			const uint32_t offset = box * type->box_stride + i;
			const struct uncore_counter counter = {
				.control_msr = type->first_control + offset,
				.count_msr = type->first_counter + offset,
				.width = type->width,
			};

			g_array_append_val(uncore_counters, counter);
		}
	}
}

void package_init(const struct profile *chosen)
{
	profile = chosen;
	started_at = g_get_monotonic_time();
	uncore_counters = g_array_new(false, false, sizeof(struct uncore_counter));
	for (const struct uncore_type *type = profile->uncore; type && type->nr_boxes; type++)
		add_uncore_counters(type);
}

static bool read_timed(const struct timed_msr *table, uint32_t number, uint64_t *value)
{
	for (const struct timed_msr *msr = table; msr && msr->number; msr++) {
		if (msr->number != number)
			continue;
		*value = msr->start + (g_get_monotonic_time() - started_at) * msr->per_microsecond;
		*value &= LOW_BITS(msr->width);
		return true;
	}
	return false;
}

static void advance(struct uncore_counter *counter)
{
	const int64_t now = g_get_monotonic_time();

	if (counter->control & UNCORE_ENABLE)
		counter->count += (now - counter->updated_at) * UNCORE_EVENTS_PER_MICROSECOND;
	counter->count &= LOW_BITS(counter->width);
	counter->updated_at = now;
}

static bool access_uncore(uint32_t number, uint64_t *value, bool is_write)
{
	for (unsigned int i = 0; i < uncore_counters->len; i++) {
		struct uncore_counter *counter =
			&g_array_index(uncore_counters, struct uncore_counter, i);
		uint64_t *contents;

		if (number == counter->control_msr)
			contents = &counter->control;
		else if (number == counter->count_msr)
			contents = &counter->count;
		else
			continue;

		g_mutex_lock(&uncore_lock);
		advance(counter);
		if (is_write)
			*contents = *value;
		else
			*value = *contents;
		g_mutex_unlock(&uncore_lock);
		return true;
	}
	return false;
}

bool package_read_msr(uint32_t number, uint64_t *value)
{
	if (number == MSR_NR_CACHE_BOXES && profile->uncore) {
		*value = profile->uncore->nr_boxes;
		return true;
	}
	return read_timed(profile->energy, number, value) ||
	       read_timed(profile->residencies, number, value) ||
	       access_uncore(number, value, false);
}

bool package_write_msr(uint32_t number, uint64_t value)
{
	return access_uncore(number, &value, true);
}
