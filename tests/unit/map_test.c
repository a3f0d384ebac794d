// SPDX-License-Identifier: GPL-2.0
/* The hash table, against an array of flags. */
#include <kselftest_harness.h>

#include "util/map.h"

#define NR_KEYS 300
#define NR_STEPS 20000

/* Half of the keys come in runs, as ids do, and the others are far apart. */
static u64 key_of(unsigned int number)
{
	return number % 2 ? number : (u64)number << 40;
}

TEST(finds_exactly_what_was_added_and_not_removed)
{
	struct map map __cleanup(map_free) = {};
	bool present[NR_KEYS] = {};
	unsigned int seed = 1;

	for (unsigned int step = 0; step < NR_STEPS; step++) {
		const unsigned int chosen = rand_r(&seed) % NR_KEYS;
		size_t nr_present = 0;

		if (present[chosen])
			map_remove(&map, key_of(chosen), &present[chosen]);
		else
			map_add(&map, key_of(chosen), &present[chosen]);
		present[chosen] = !present[chosen];

		for (unsigned int i = 0; i < NR_KEYS; i++) {
			ASSERT_EQ(present[i] ? &present[i] : NULL,
				  map_find(&map, key_of(i), NULL, NULL));
			nr_present += present[i];
		}
		ASSERT_EQ(nr_present, map.nr);
	}
}

TEST_HARNESS_MAIN
