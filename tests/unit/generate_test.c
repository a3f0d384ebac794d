// SPDX-License-Identifier: GPL-2.0
/* gen, check and diff on random captures. */
#include <errno.h>
#include <kselftest_harness.h>

#include "../lib/synthetic.h"
#include "diff/diff.h"
#include "report/generate.h"

#define NR_SEEDS 600

static void randomise(struct attr *attr, u64 *seed)
{
	static const u32 types[] = { 0, 1, 3, 4, 5, 9, 77 };

	*attr = (struct attr){ .tail = (const u8 *)"\0\1\2",
			       .tail_len = random_below(seed, 20) ? 0 : 3 };
	for_each_field(id)
		if (!random_below(seed, 12))
			attr_set(attr, id, next_random(seed) >> random_below(seed, 64));
	attr_set(attr, FIELD_type, types[random_below(seed, ARRAY_SIZE(types))]);
	attr_set(attr, FIELD_config,
		 random_below(seed, 4) ? random_below(seed, 12) : next_random(seed));
}

/* The same program for the same seed, whatever the size of the machine. */
static void run_program(made_calls *calls, u64 seed, int nr_cpus, u32 first_thread)
{
	for (u64 group = 1 + random_below(&seed, 4); group; group--) {
		const u64 spread = random_below(&seed, 3), nr_threads = random_below(&seed, 3),
			  size = 1 + random_below(&seed, 3);
		const u64 nr_places = (spread == 2 ? nr_cpus : 1) * MAX(nr_threads, 1),
			  repeats = 1 + !random_below(&seed, 4);
		const u64 group_seed = next_random(&seed);

		for (u64 place = 0; place < nr_places * repeats; place++) {
			const int leader = (int)calls->nr;
			u64 own = group_seed;

			for (u64 i = 0; i < size; i++) {
				struct made_call call = {
					.cpu = spread == 2 ? (s32)(place % nr_cpus) :
							     (s32)spread - 1,
					.thread = nr_threads ? first_thread + place % nr_places /
										      (nr_places /
										       nr_threads) :
							       0,
					.flags = random_below(&own, 2) * PERF_FLAG_FD_CLOEXEC,
					.error = i + 1 == size && !random_below(&own, 4) ? EINVAL :
											   0,
					.leader = i ? leader : -1,
				};

				randomise(&call.attr, &own);
				vec_push(calls, call);
			}
		}
	}
}

static char *generate(struct capture *capture)
{
	struct view view __cleanup(view_free) = view_of(capture);
	char *text;
	FILE *out = text_stream(&text);

	generate_spec(out, &view, false);
	fclose(out);
	return text;
}

static size_t count_changes(struct capture *old, struct capture *new)
{
	struct view old_view __cleanup(view_free) = view_of(old),
			     new_view __cleanup(view_free) = view_of(new);
	FILE *nowhere __fclose = fopen("/dev/null", "we");

	return print_diff(nowhere, &old_view, &new_view, false);
}

FIXTURE(runs)
{
	struct capture first;
	struct capture second;
	struct result result;
	made_calls calls;
	char *spec;
};

FIXTURE_SETUP(runs)
{
}

static void forget(FIXTURE_DATA(runs) * self)
{
	capture_free(&self->first);
	capture_free(&self->second);
	result_free(&self->result);
	vec_free(&self->calls);
	free(self->spec);
	self->spec = NULL;
}

FIXTURE_TEARDOWN(runs)
{
	forget(self);
}

static void run_first(FIXTURE_DATA(runs) * self, u64 seed)
{
	forget(self);
	run_program(&self->calls, seed << 32, 2, 1000);
	make_capture(&self->first, &self->calls, 2);
	self->spec = generate(&self->first);
}

TEST_F(runs, same_program_passes_on_a_larger_machine)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		run_first(self, seed);
		judge_text(self->spec, &self->first, &self->result);
		ASSERT_EQ(OUTCOME_PASS, self->result.outcome)
		{
			TH_LOG("seed %d: %s\n%s\n%s", (int)seed, self->result.reason,
			       self->result.details, self->spec);
		}

		self->calls.nr = 0;
		run_program(&self->calls, seed << 32, 7, 5000);
		make_capture(&self->second, &self->calls, 7);
		judge_text(self->spec, &self->second, &self->result);
		ASSERT_EQ(OUTCOME_PASS, self->result.outcome)
		{
			TH_LOG("seed %d: %s\n%s", (int)seed, self->result.details, self->spec);
		}
		ASSERT_EQ(0, count_changes(&self->first, &self->second));
	}
}

TEST_F(runs, any_flipped_bit_fails_and_differs)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		u64 state = seed;
		enum field_id id;
		struct attr *attr;

		run_first(self, seed);
		attr = &self->calls.at[random_below(&state, self->calls.nr)].attr;
		do {
			id = random_below(&state, NR_ATTR_FIELDS);
		} while (id == FIELD_size || !attr_has(attr, id) ||
			 fields[id].format == FORMAT_ADDRESS);
		attr_set(attr, id,
			 attr_get(attr, id) ^ BIT_ULL(random_below(&state, fields[id].width)));
		make_capture(&self->second, &self->calls, 2);
		judge_text(self->spec, &self->second, &self->result);
		ASSERT_EQ(OUTCOME_FAIL, self->result.outcome)
		{
			TH_LOG("seed %d: %s: %s\n%s", (int)seed, fields[id].name,
			       self->result.reason, self->spec);
		}
		ASSERT_LT(0, count_changes(&self->first, &self->second));
	}
}

TEST(every_value_parses_back)
{
	u64 seed = 0;

	for (int round = 0; round < 200; round++) {
		for_each_field(id) {
			const u64 value = next_random(&seed) >> random_below(&seed, 64) &
					  field_max(id),
				  type = random_below(&seed, 6);
			char *text __free = NULL;
			FILE *out = text_stream(&text);
			u64 parsed, implied;

			value_print(out, id, value, type);
			fclose(out);
			ASSERT_EQ(0, value_parse(id, text, &parsed, &implied));
			ASSERT_EQ(value, parsed);
		}
	}
}

TEST(fields_cover_each_bit_once)
{
	for (int variant = 0; variant < 32; variant++) {
		struct attr attr = { .probe = variant / 8 % 3 };
		u64 covered[ATTR_WORDS] = {};

		attr_set(&attr, FIELD_freq, variant);
		attr_set(&attr, FIELD_watermark, variant >> 1);
		attr_set(&attr, FIELD_type, variant & 4 ? PERF_TYPE_BREAKPOINT : 0);
		for_each_field(id) {
			if (!attr_has(&attr, id))
				continue;
			ASSERT_EQ(0, covered[fields[id].word] & field_mask(id));
			covered[fields[id].word] |= field_mask(id);
		}
		for (size_t i = 0; i < ATTR_WORDS; i++)
			ASSERT_EQ(UINT64_MAX, covered[i]);
	}
}

TEST_HARNESS_MAIN
