// SPDX-License-Identifier: GPL-2.0
#include "attr/value.h"
#include "replay/plan.h"
#include "replay/why.h"
#include "report/messages.h"
#include "util/error.h"
#include "util/text.h"

#define MAX_TRIALS 3000 /* for one call */
#define MAX_CALLS 100
#define TRIAL_PERIOD 1000000

/* One change that might get the call accepted. */
struct candidate {
	struct amendment amendment;
	bool simplifies; /* it takes something away, so it combines with all others that do */
};

struct search {
	struct plan *plan;
	struct executor *executor;
	const struct call *call;
	VEC(struct candidate) candidates;
	unsigned int nr_trials;
	bool skipped_intrusive;
};

static void apply_change(struct request *request, struct attr *attr, const struct change *change)
{
	const enum field_id id = change->field;

	if (id == FIELD_cpu) {
		request->cpu = (s32)change->value;
	} else if (id == FIELD_pid) {
		request->target = change->value ? PERFATTR_TARGET_ALL : PERFATTR_TARGET_SELF;
	} else if (id == FIELD_flags) {
		request->flags = change->value;
	} else if (fields[id].format == FORMAT_BITS) {
		/* As a difference, so that two changes can each take a bit from the same field. */
		const u64 flipped = call_get(request->call, id) ^ change->value;

		attr_set(attr, id, attr_get(attr, id) ^ flipped);
	} else {
		attr_set(attr, id, change->value);
	}
}

/* Returns NULL if the call was made, and else why not. */
static const char *open_request(struct search *search, const struct request *request)
{
	struct step step;
	const enum obstacle obstacle = plan_open(search->plan, request, &step);

	if (obstacle)
		return obstacle_texts[obstacle];
	return step_failure_texts[executor_open(search->executor, &step)];
}

static void close_call(struct search *search, const struct call *call)
{
	executor_close(search->executor, call->index);
	plan_close(search->plan, call);
}

/* Entries of @chosen may be NULL. */
static bool is_accepted_with(struct search *search, const struct candidate *const *chosen,
			     size_t nr)
{
	struct request request = request_of(search->call);
	struct attr attr = *search->call->attr;
	const char *reason;
	bool is_accepted;

	request.attr = &attr;
	for (size_t i = 0; i < nr; i++) {
		if (!chosen[i])
			continue;
		for (size_t j = 0; j < chosen[i]->amendment.nr_changes; j++)
			apply_change(&request, &attr, &chosen[i]->amendment.changes[j]);
		request.leaves_group |= chosen[i]->amendment.leaves_group;
	}

	reason = open_request(search, &request);
	is_accepted = search->executor->events[search->call->index].is_open;
	close_call(search, search->call);
	if (!reason)
		search->nr_trials++;
	if (reason == obstacle_texts[OBSTACLE_INTRUSIVE])
		search->skipped_intrusive = true;
	return is_accepted;
}

static void add_candidate(struct search *search, enum field_id id, u64 value, bool simplifies)
{
	const struct amendment amendment = { .changes[0] = { id, value }, .nr_changes = 1 };

	vec_push(&search->candidates, (struct candidate){ amendment, simplifies });
}

/* One for each bit that can be taken away. */
static void add_bit_candidates(struct search *search, enum field_id id, bool simplifies)
{
	const u64 value = call_get(search->call, id);

	for (u64 rest = value; rest; rest &= rest - 1)
		add_candidate(search, id, value & ~(rest & -rest), simplifies);
}

static void add_field_candidates(struct search *search, enum field_id id)
{
	const u64 value = call_get(search->call, id);

	if (id == FIELD_precise_ip) {
		for (u64 level = value; level--;)
			add_candidate(search, id, level, !level);
	} else if (fields[id].format == FORMAT_BITS) {
		add_bit_candidates(search, id, true);
	} else if (value) {
		add_candidate(search, id, 0, true);
	} else if (skip_prefix(fields[id].name, "exclude_") || id == FIELD_disabled ||
		   id == FIELD_inherit) {
		add_candidate(search, id, 1, false);
	}
}

/* A sampling event is tried as a counting one, and the other way round. */
static void add_sampling_candidate(struct search *search)
{
	struct amendment *amendment;

	if (!call_get(search->call, FIELD_sample_period)) {
		add_candidate(search, FIELD_sample_period, TRIAL_PERIOD, false);
		return;
	}
	add_candidate(search, FIELD_sample_period, 0, true);
	amendment = &vec_last(&search->candidates)->amendment;
	if (call_get(search->call, FIELD_freq))
		amendment->changes[amendment->nr_changes++] = (struct change){ FIELD_freq, 0 };
}

/* Those that keep what is measured come first. */
static void list_candidates(struct search *search)
{
	const struct call *call = search->call;
	struct cause cause;

	for_each_field(id)
		if (id > FIELD_sample_freq && attr_has(call->attr, id) &&
		    !name_covers(call->attr, id) && id != FIELD_freq)
			add_field_candidates(search, id);
	if (call->raw.group_fd != -1)
		vec_push(&search->candidates, (struct candidate){ { .leaves_group = true }, true });
	add_sampling_candidate(search);

	find_cause(search->plan->capture, call, &cause);
	if (cause.fix.nr_changes)
		vec_push(&search->candidates, (struct candidate){ cause.fix, false });
	if (call->raw.cpu == -1)
		add_candidate(search, FIELD_cpu, 0, false);
	if (call->raw.pid != -1 && call->raw.target != PERFATTR_TARGET_CGROUP)
		add_candidate(search, FIELD_pid, (u32)-1, false);
	if (call_get(call, FIELD_type) >= PERF_TYPE_RAW && call->attr->probe == PROBE_NONE)
		add_bit_candidates(search, FIELD_config, false);
}

/* Makes every simplification, then undoes each one that the kernel does not need. */
static size_t find_needed_simplifications(struct search *search, const struct candidate **chosen)
{
	size_t nr = 0, kept = 0;

	vec_for_each(candidate, &search->candidates)
		if (candidate->simplifies)
			chosen[nr++] = candidate;
	if (!is_accepted_with(search, chosen, nr))
		return 0;
	for (size_t i = 0; i < nr; i++) {
		const struct candidate *candidate = chosen[i];

		chosen[i] = NULL;
		if (!is_accepted_with(search, chosen, nr))
			chosen[i] = candidate;
	}
	for (size_t i = 0; i < nr; i++)
		if (chosen[i])
			chosen[kept++] = chosen[i];
	return kept;
}

/* Returns how many it has put in @chosen; 0 if nothing helps. */
static size_t find_fewest_changes(struct search *search, const struct candidate **chosen)
{
	vec_for_each(only, &search->candidates) {
		chosen[0] = only;
		if (is_accepted_with(search, chosen, 1))
			return 1;
	}
	vec_for_each(second, &search->candidates) {
		for (const struct candidate *first = search->candidates.at;
		     first < second && search->nr_trials < MAX_TRIALS; first++) {
			chosen[0] = first;
			chosen[1] = second;
			if (is_accepted_with(search, chosen, 2))
				return 2;
		}
	}
	return find_needed_simplifications(search, chosen);
}

/* The events that the call's group had when it was made, the leader first. */
static void list_group(const struct capture *capture, const struct call *call, call_vec *group)
{
	struct call *leader = capture_call_by_id(capture, call->raw.group_id);

	if (!leader)
		return;
	if (leader->leader)
		leader = leader->leader;
	if (leader->index < call->index && call_was_open_at(leader, call))
		vec_push(group, leader);
	for (struct call *member = leader->members; member && member->index < call->index;
	     member = member->next_member)
		if (call_was_open_at(member, call))
			vec_push(group, member);
}

static enum status search_and_print(FILE *out, struct search *search, int error)
{
	const struct candidate **chosen __free = NULL;
	const struct call *call = search->call;
	size_t nr;

	if (!error) {
		fputs("  this kernel accepts it as it is\n", out);
		return STATUS_PASS;
	}
	if ((unsigned int)error != call_errno(call))
		fprintf(out, "  this kernel says %s\n", errno_name(error));
	list_candidates(search);
	chosen = xcalloc(search->candidates.nr, sizeof(*chosen));
	nr = find_fewest_changes(search, chosen);
	for (size_t i = 0; i < nr; i++) {
		fputs(i ? "  and " : "  accepted if you ", out);
		amendment_print(out, &chosen[i]->amendment, call);
		fputc('\n', out);
	}
	if (nr)
		return STATUS_PASS;
	fprintf(out, "  none of %u changes gets it accepted\n", search->nr_trials);
	if (search->skipped_intrusive)
		fputs("  --all would also try it as a CPU-wide breakpoint\n", out);
	return STATUS_FAIL;
}

static void print_not_tried(FILE *out, const char *reason)
{
	const bool needs_root = reason == step_failure_texts[STEP_NO_TASK] ||
				reason == step_failure_texts[STEP_NO_CREDENTIALS];

	fprintf(out, "  not tried: %s%s\n", reason, needs_root && geteuid() ? "; use sudo" : "");
}

static enum status explain_event(FILE *out, struct view *view, struct plan *plan,
				 struct executor *executor, const struct event *event)
{
	const struct call *call = event_call(event);
	struct search search = { .plan = plan, .executor = executor, .call = call };
	const char *reason = obstacle_texts[OBSTACLE_UNCERTAIN_ATTR];
	enum status status = STATUS_SKIP;
	struct request request;
	call_vec group = {};

	describe_event(out, view, event);
	fputc('\n', out);
	put_wrapped(out, "    ", view_fields(view, call));

	list_group(view->capture, call, &group);
	vec_for_each(other, &group) {
		request = request_of(*other);
		open_request(&search, &request);
	}
	request = request_of(call);
	if (call->attr)
		reason = open_request(&search, &request);
	close_call(&search, call);

	if (reason)
		print_not_tried(out, reason);
	else
		status = search_and_print(out, &search, executor->events[call->index].error);
	if (status != STATUS_PASS)
		print_refusal(out, "  ", view, call);

	vec_for_each(other, &group)
		close_call(&search, *other);
	vec_free(&group);
	vec_free(&search.candidates);
	return status;
}

typedef VEC(const struct event *) event_vec;

static void list_refused(const struct topology *topology, event_vec *refused)
{
	vec_for_each(root, &topology->roots) {
		if (call_refused(event_call(root)))
			vec_push(refused, root);
		vec_for_each(member, &root->members)
			if (call_refused(event_call(member)))
				vec_push(refused, member);
	}
}

static enum status explain_all(FILE *out, struct view *view, struct plan *plan,
			       const event_vec *refused)
{
	enum status status = STATUS_SKIP;
	struct executor executor;

	if (executor_init(&executor, view->capture->calls.nr))
		return fail_now("cannot start the trials: %m");
	for (size_t i = 0; i < MIN(refused->nr, MAX_CALLS); i++) {
		const enum status own = explain_event(out, view, plan, &executor, refused->at[i]);

		/* A failure outweighs a pass, and both outweigh a skip. */
		if (status != STATUS_FAIL && own != STATUS_SKIP)
			status = own;
	}
	if (refused->nr > MAX_CALLS)
		fprintf(out, "%zu more refused calls were not tried; the limit is %d\n",
			refused->nr - MAX_CALLS, MAX_CALLS);
	executor_free(&executor);
	return status;
}

enum status find_out_why(FILE *out, struct view *view, const struct machine *here,
			 bool allows_intrusive)
{
	struct topology topology __cleanup(topology_free);
	struct plan plan __cleanup(plan_free);
	enum status status = STATUS_PASS;
	event_vec refused = {};

	topology_build(&topology, &view->capture->calls, FEATURE_TESTS_KEEP);
	plan_init(&plan, view->capture, here, allows_intrusive);
	list_refused(&topology, &refused);
	if (refused.nr)
		status = explain_all(out, view, &plan, &refused);
	else
		fputs("No call was refused.\n", out);
	vec_free(&refused);
	return status;
}
