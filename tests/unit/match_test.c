// SPDX-License-Identifier: GPL-2.0
/* The matcher against one that tries every assignment, on small random specs and captures. */
#include <kselftest_harness.h>

#include "../lib/synthetic.h"

#define NR_SEEDS 8000
/* The harness allows 30 seconds, which a busy machine with sanitizers can exceed. */
#define TIMEOUT 600
#define MAX_EVENTS 6
#define MAX_SECTIONS 5
#define NR_KINDS 3
#define NOWHERE (-1)
#define ANYWHERE (-2)

struct puzzle {
	int nr_events;
	int kind[MAX_EVENTS];
	int leader[MAX_EVENTS]; /* or NOWHERE */
	int thread[MAX_EVENTS]; /* 0 or 1; a member has its leader's */

	int nr_sections;
	unsigned int kinds[MAX_SECTIONS]; /* a bit for each that it takes */
	int group[MAX_SECTIONS]; /* a section, NOWHERE or ANYWHERE */
	int min[MAX_SECTIONS];
	int max[MAX_SECTIONS];
	bool allows_unexpected;
};

static void make_puzzle(struct puzzle *puzzle, u64 *seed)
{
	*puzzle = (struct puzzle){ .nr_events = 1 + (int)random_below(seed, MAX_EVENTS),
				   .nr_sections = 1 + (int)random_below(seed, MAX_SECTIONS),
				   .allows_unexpected = !random_below(seed, 4) };
	for (int i = 0; i < puzzle->nr_events; i++) {
		const int leader = (int)random_below(seed, i + 1);

		puzzle->kind[i] = (int)random_below(seed, NR_KINDS);
		puzzle->leader[i] =
			leader < i && puzzle->leader[leader] == NOWHERE ? leader : NOWHERE;
		puzzle->thread[i] = (int)random_below(seed, 2);
		if (puzzle->leader[i] != NOWHERE)
			puzzle->thread[i] = puzzle->thread[leader];
	}
	for (int i = 0; i < puzzle->nr_sections; i++) {
		const int group = (int)random_below(seed, i + 2) - 2;

		puzzle->kinds[i] = 1 + random_below(seed, (1 << NR_KINDS) - 1);
		puzzle->group[i] = group >= 0 && puzzle->group[group] >= 0 ? ANYWHERE : group;
		puzzle->min[i] = (int)random_below(seed, 7) / 3;
		puzzle->max[i] = random_below(seed, 2) ?
					 MAX_EVENTS :
					 MAX(puzzle->min[i], 1) + (int)random_below(seed, 2);
		if (puzzle->group[i] < 0)
			continue;
		/* By the rules, a leader is in no group, and is required if a member is. */
		puzzle->group[group] = NOWHERE;
		puzzle->min[group] = MAX(puzzle->min[group], !!puzzle->min[i]);
	}
}

static bool groups_agree(const struct puzzle *puzzle, int a, int b)
{
	int surplus[NR_KINDS] = {};

	for (int i = 0; i < puzzle->nr_events; i++)
		surplus[puzzle->kind[i]] += (puzzle->leader[i] == a) - (puzzle->leader[i] == b);
	return puzzle->kind[a] == puzzle->kind[b] &&
	       !memcmp(surplus, (int[NR_KINDS]){}, sizeof(surplus));
}

/* Leaves out each group of thread 1 that agrees with a group of thread 0 not yet used for that. */
static struct puzzle fold_threads(const struct puzzle *raw)
{
	bool is_used[MAX_EVENTS] = {}, is_folded[MAX_EVENTS] = {};
	struct puzzle folded = *raw;
	int index[MAX_EVENTS] = {};

	for (int i = 0; i < raw->nr_events; i++) {
		for (int j = 0; j < raw->nr_events && !is_folded[i]; j++) {
			is_folded[i] = raw->leader[i] == NOWHERE && raw->leader[j] == NOWHERE &&
				       raw->thread[i] && !raw->thread[j] && !is_used[j] &&
				       groups_agree(raw, i, j);
			is_used[j] |= is_folded[i];
		}
	}
	folded.nr_events = 0;
	for (int i = 0; i < raw->nr_events; i++) {
		const int leader = raw->leader[i];

		if (is_folded[leader == NOWHERE ? i : leader])
			continue;
		index[i] = folded.nr_events++;
		folded.kind[index[i]] = raw->kind[i];
		folded.leader[index[i]] = leader == NOWHERE ? NOWHERE : index[leader];
	}
	return folded;
}

static bool may_take(const struct puzzle *puzzle, const int *choice, int event)
{
	const int section = choice[event], leader = puzzle->leader[event];

	if (section == NOWHERE)
		return puzzle->allows_unexpected;
	if (!(puzzle->kinds[section] & 1U << puzzle->kind[event]))
		return false;
	if (puzzle->group[section] == ANYWHERE)
		return true;
	return puzzle->group[section] == NOWHERE ?
		       leader == NOWHERE :
		       leader != NOWHERE && choice[leader] == puzzle->group[section];
}

static bool is_within_bounds(const struct puzzle *puzzle, const int *choice, int section,
			     int leader)
{
	int load = 0;

	for (int i = 0; i < puzzle->nr_events; i++)
		load += choice[i] == section && (leader == NOWHERE || puzzle->leader[i] == leader);
	return load >= puzzle->min[section] && load <= puzzle->max[section];
}

static bool has_solution(const struct puzzle *puzzle, int *choice, int event)
{
	if (event < puzzle->nr_events) {
		for (choice[event] = NOWHERE; choice[event] < puzzle->nr_sections; choice[event]++)
			if (may_take(puzzle, choice, event) &&
			    has_solution(puzzle, choice, event + 1))
				return true;
		return false;
	}
	for (int section = 0; section < puzzle->nr_sections; section++) {
		if (puzzle->group[section] < 0 &&
		    !is_within_bounds(puzzle, choice, section, NOWHERE))
			return false;
		for (int i = 0; i < puzzle->nr_events && puzzle->group[section] >= 0; i++)
			if (choice[i] == puzzle->group[section] &&
			    !is_within_bounds(puzzle, choice, section, i))
				return false;
	}
	/* Matching nothing is no pass. */
	for (int i = 0; i < puzzle->nr_events; i++)
		if (choice[i] != NOWHERE)
			return true;
	return false;
}

static void shuffle(int *order, int nr, u64 *seed)
{
	for (int i = 0; i < nr; i++) {
		const int other = (int)random_below(seed, i + 1);

		order[i] = i;
		order[i] = order[other];
		order[other] = i;
	}
}

static char *write_spec(const struct puzzle *puzzle, u64 *seed)
{
	int order[MAX_SECTIONS];
	char *text;
	FILE *out = text_stream(&text);

	shuffle(order, puzzle->nr_sections, seed);
	fprintf(out, "[config]\nunexpected = %s\n", puzzle->allows_unexpected ? "allow" : "fail");
	for (const int *i = order; i < order + puzzle->nr_sections; i++) {
		fprintf(out, "[event%d]\nconfig = 99", *i);
		for (int kind = 0; kind < NR_KINDS; kind++)
			if (puzzle->kinds[*i] & 1U << kind)
				fprintf(out, "|%d", kind);
		fprintf(out,
			puzzle->max[*i] == MAX_EVENTS ? "\nrepeat = %d..\n" : "\nrepeat = %d..%d\n",
			puzzle->min[*i], puzzle->max[*i]);
		if (puzzle->group[*i] != ANYWHERE)
			fprintf(out,
				puzzle->group[*i] == NOWHERE ? "group = none\n" :
							       "group = event%d\n",
				puzzle->group[*i]);
	}
	fclose(out);
	return text;
}

/* Each event on each CPU, in a random order in which leaders still come first. */
static void write_capture(struct capture *capture, const struct puzzle *puzzle, u64 *seed)
{
	const int nr_cpus = 1 + (int)random_below(seed, 3);
	made_calls calls = {};

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int order[MAX_EVENTS], index[MAX_EVENTS] = {};

		shuffle(order, puzzle->nr_events, seed);
		for (int i = 0; i < 2 * puzzle->nr_events; i++) {
			const int event = order[i % puzzle->nr_events],
				  leader = puzzle->leader[event];

			if ((leader != NOWHERE) != (i >= puzzle->nr_events))
				continue;
			index[event] = (int)calls.nr;
			vec_push(&calls,
				 (struct made_call){
					 .attr.words = { PERF_TYPE_SOFTWARE, puzzle->kind[event] },
					 .cpu = cpu,
					 .thread = 1000 + puzzle->thread[event],
					 .leader = leader == NOWHERE ? -1 : index[leader] });
		}
	}
	make_capture(capture, &calls, nr_cpus);
	vec_free(&calls);
}

FIXTURE(matcher){};

FIXTURE_SETUP(matcher)
{
}

FIXTURE_TEARDOWN(matcher)
{
}

TEST_F_TIMEOUT(matcher, agrees_with_brute_force_in_any_order, TIMEOUT)
{
	struct result result __cleanup(result_free) = {};
	int nr_passes = 0;

	for (u64 start = 0; start < NR_SEEDS; start++) {
		u64 seed = start << 32;
		int choice[MAX_EVENTS];
		struct puzzle puzzle, folded;
		bool expected;

		make_puzzle(&puzzle, &seed);
		folded = fold_threads(&puzzle);
		expected = has_solution(&folded, choice, 0);
		nr_passes += expected;
		for (int order = 0; order < 2; order++) {
			char *spec __free = write_spec(&puzzle, &seed);
			struct capture capture __cleanup(capture_free);

			write_capture(&capture, &puzzle, &seed);
			judge_text(spec, &capture, &result);
			ASSERT_EQ(expected ? OUTCOME_PASS : OUTCOME_FAIL, result.outcome)
			{
				TH_LOG("seed %d: %s\n%s", (int)start, result.reason, spec);
			}
			/* Every failure is explained. */
			ASSERT_EQ(NULL, strstr(result.reason, "do not meet"));
		}
	}
	EXPECT_LT(NR_SEEDS / 20, nr_passes);
	EXPECT_GT(NR_SEEDS / 2, nr_passes);
}

TEST_HARNESS_MAIN
