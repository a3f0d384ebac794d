// SPDX-License-Identifier: GPL-2.0
/* gen, check and diff on random captures. */
#include <errno.h>
#include <kselftest_harness.h>

#include "../lib/synthetic.h"
#include "diff/diff.h"
#include "report/generate.h"
#include "topology/stable.h"

#define NR_SEEDS 600
/* The harness allows 30 seconds, which a busy machine with sanitizers can exceed. */
#define TIMEOUT 600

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

	generate_spec(out, &view, FEATURE_TESTS_KEEP);
	fclose(out);
	return text;
}

static size_t count_changes(struct capture *old, struct capture *new)
{
	struct view old_view __cleanup(view_free) = view_of(old),
			     new_view __cleanup(view_free) = view_of(new);
	FILE *nowhere __fclose = fopen("/dev/null", "we");

	return print_diff(nowhere, &old_view, &new_view, FEATURE_TESTS_KEEP);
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

TEST_F_TIMEOUT(runs, same_program_passes_on_a_larger_machine, TIMEOUT)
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

TEST_F_TIMEOUT(runs, any_flipped_bit_fails_and_differs, TIMEOUT)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		u64 state = seed;
		enum field_id id;
		struct attr *attr;

		run_first(self, seed);
		attr = &self->calls.at[random_below(&state, self->calls.nr)].attr;
		do {
			id = random_below(&state, NR_ATTR_FIELDS);
		} while (!attr_has(attr, id) || (fields[id].format == FORMAT_ADDRESS &&
						 attr_get(attr, id) >= FIRST_RANDOM_ADDRESS));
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

/*
 * A program as a list of the groups that it opens. There are few kinds of event, of thread and of
 * CPU, so that groups often resemble each other.
 */
#define NR_PROGRAM_SEEDS 3000
#define MAX_GROUPS 12
#define MAX_GROUP_SIZE 3
#define NR_KINDS 3
#define NR_THREADS 3
#define NR_CPUS 2

struct opened_group {
	int thread;
	int cpu; /* or -1 */
	int size; /* 0 if it is not opened after all */
	int kinds[MAX_GROUP_SIZE];
	bool last_is_refused;
};

struct program {
	int nr_groups;
	struct opened_group groups[MAX_GROUPS];
};

static void make_program(struct program *program, u64 *seed, bool with_refusals)
{
	*program = (struct program){};
	for (u64 loop = 1 + random_below(seed, 2); loop; loop--) {
		const int nr_threads = 1 + (int)random_below(seed, NR_THREADS);
		const int first_cpu = (int)random_below(seed, NR_CPUS + 1) - 1;
		const int last_cpu = first_cpu == 0 ? NR_CPUS - 1 : first_cpu;
		struct opened_group group = { .size = 1 + (int)random_below(seed, MAX_GROUP_SIZE) };

		for (int i = 0; i < MAX_GROUP_SIZE; i++)
			group.kinds[i] = (int)random_below(seed, NR_KINDS);
		group.last_is_refused = with_refusals && !random_below(seed, 3);
		for (group.thread = 0; group.thread < nr_threads; group.thread++)
			for (group.cpu = first_cpu; group.cpu <= last_cpu; group.cpu++)
				program->groups[program->nr_groups++] = group;
	}
}

/* Some of these leave the program as it was, or undo each other. */
static void change_program(struct program *program, u64 *seed, bool with_refusals)
{
	struct opened_group *group = &program->groups[random_below(seed, program->nr_groups)];
	struct opened_group *other = &program->groups[random_below(seed, program->nr_groups)];
	const struct opened_group before = *group;

	switch (random_below(seed, 7)) {
	case 0:
		group->thread = (int)random_below(seed, NR_THREADS);
		break;
	case 1:
		group->cpu = (int)random_below(seed, NR_CPUS + 1) - 1;
		break;
	case 2:
		group->size = (int)random_below(seed, MAX_GROUP_SIZE + 1);
		break;
	case 3:
		group->kinds[random_below(seed, MAX_GROUP_SIZE)] =
			(int)random_below(seed, NR_KINDS);
		break;
	case 4:
		group->kinds[1] = other->kinds[1];
		other->kinds[1] = before.kinds[1];
		break;
	case 5:
		group->kinds[1] = before.kinds[2];
		group->kinds[2] = before.kinds[1];
		break;
	default:
		group->last_is_refused = with_refusals && !before.last_is_refused;
	}
}

/* The order of the groups and the ids of the threads differ from run to run. */
static void record_program(struct capture *capture, const struct program *program, int nr_cpus,
			   u64 *seed)
{
	const u64 first_group = random_below(seed, MAX_GROUPS);
	const u64 first_thread = random_below(seed, NR_THREADS);
	made_calls calls = {};

	for (int i = 0; i < program->nr_groups; i++) {
		const struct opened_group *group =
			&program->groups[(first_group + i) % program->nr_groups];
		const int leader = (int)calls.nr;

		for (int j = 0; j < group->size; j++) {
			struct made_call call = {
				.attr.words = { PERF_TYPE_SOFTWARE, group->kinds[j] / 2 },
				.cpu = group->cpu,
				.thread = 1000 + (first_thread + group->thread) % NR_THREADS,
				.leader = j ? leader : -1,
			};

			attr_set(&call.attr, FIELD_exclude_kernel, group->kinds[j] % 2);
			if (group->last_is_refused && j == group->size - 1)
				call.error = EINVAL;
			vec_push(&calls, call);
		}
	}
	/* A spec with no section would check nothing. */
	vec_push(&calls,
		 (struct made_call){ .attr.words = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
				     .cpu = -1,
				     .leader = -1 });
	make_capture(capture, &calls, nr_cpus);
	vec_free(&calls);
}

static bool groups_agree(const struct opened_group *a, const struct opened_group *b)
{
	int surplus[NR_KINDS] = {};

	if (a->size != b->size || a->kinds[0] != b->kinds[0])
		return false;
	for (int i = 1; i < a->size; i++) {
		surplus[a->kinds[i]]++;
		surplus[b->kinds[i]]--;
	}
	return !memcmp(surplus, (int[NR_KINDS]){}, sizeof(surplus));
}

/* How many threads open @model at least @times on exactly the CPUs in @mask. Bit 0 is CPU -1. */
static int count_threads(const struct program *program, const struct opened_group *model, int times,
			 unsigned int mask)
{
	int opened[NR_THREADS][NR_CPUS + 1] = {}, nr = 0;

	for (int i = 0; i < program->nr_groups; i++)
		opened[program->groups[i].thread][program->groups[i].cpu + 1] +=
			groups_agree(&program->groups[i], model);
	for (int thread = 0; thread < NR_THREADS; thread++) {
		unsigned int own = 0;

		for (int cpu = 0; cpu <= NR_CPUS; cpu++)
			own |= (unsigned int)(opened[thread][cpu] >= times) << cpu;
		nr += own == mask;
	}
	return nr;
}

/* The oracle: whether @b opens each group of @a as often, on as many threads and the same CPUs. */
static bool opens_the_same(const struct program *a, const struct program *b)
{
	for (const struct opened_group *group = a->groups; group < a->groups + a->nr_groups;
	     group++)
		for (int times = 1; group->size && times <= MAX_GROUPS; times++)
			for (unsigned int mask = 1; mask < 2U << NR_CPUS; mask++)
				if (count_threads(a, group, times, mask) !=
				    count_threads(b, group, times, mask))
					return false;
	return true;
}

/* Makes two programs that are close, and checks the second against the spec of the first. */
static void run_two(FIXTURE_DATA(runs) * self, struct program programs[2], u64 seed,
		    bool is_unrestricted)
{
	int nr_cpus[] = { NR_CPUS, NR_CPUS };

	forget(self);
	make_program(&programs[0], &seed, is_unrestricted);
	for (u64 nr = random_below(&seed, 3); nr; nr--)
		change_program(&programs[0], &seed, is_unrestricted);
	programs[1] = programs[0];
	for (u64 nr = random_below(&seed, 3); nr; nr--)
		change_program(&programs[1], &seed, is_unrestricted);
	for (size_t i = 0; is_unrestricted && i < ARRAY_SIZE(nr_cpus); i++)
		nr_cpus[i] = 1 + (int)random_below(&seed, NR_CPUS + 1);

	record_program(&self->first, &programs[0], nr_cpus[0], &seed);
	record_program(&self->second, &programs[1], nr_cpus[1], &seed);
	self->spec = generate(&self->first);
	judge_text(self->spec, &self->second, &self->result);
}

TEST_F_TIMEOUT(runs, check_and_diff_agree_with_the_raw_calls, TIMEOUT)
{
	int nr_same = 0;

	for (u64 seed = 0; seed < NR_PROGRAM_SEEDS; seed++) {
		struct program programs[2];
		bool is_same;

		run_two(self, programs, seed << 32, false);
		is_same = opens_the_same(&programs[0], &programs[1]) &&
			  opens_the_same(&programs[1], &programs[0]);
		nr_same += is_same;
		ASSERT_EQ(is_same ? OUTCOME_PASS : OUTCOME_FAIL, self->result.outcome)
		{
			TH_LOG("seed %d: %s\n%s", (int)seed, self->result.reason, self->spec);
		}
		ASSERT_EQ(is_same, !count_changes(&self->first, &self->second))
		{
			TH_LOG("seed %d: %s\n%s", (int)seed, self->result.details, self->spec);
		}
	}
	EXPECT_LT(NR_PROGRAM_SEEDS / 5, nr_same);
	EXPECT_LT(NR_PROGRAM_SEEDS / 5, NR_PROGRAM_SEEDS - nr_same);
}

/* Here calls may be refused, and the two machines may differ in size. */
TEST_F_TIMEOUT(runs, check_fails_exactly_when_diff_finds_a_difference, TIMEOUT)
{
	int nr_passes = 0;

	for (u64 seed = 0; seed < NR_PROGRAM_SEEDS; seed++) {
		struct program programs[2];

		run_two(self, programs, seed << 32, true);
		nr_passes += self->result.outcome == OUTCOME_PASS;
		ASSERT_EQ(count_changes(&self->first, &self->second) ? OUTCOME_FAIL : OUTCOME_PASS,
			  self->result.outcome)
		{
			TH_LOG("seed %d: %s\n%s", (int)seed, self->result.details, self->spec);
		}
	}
	EXPECT_LT(NR_PROGRAM_SEEDS / 5, nr_passes);
	EXPECT_LT(NR_PROGRAM_SEEDS / 5, NR_PROGRAM_SEEDS - nr_passes);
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
