// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "diagnose/cause.h"
#include "diff/portable.h"
#include "driver/review.h"
#include "report/prose.h"
#include "util/error.h"
#include "util/text.h"

struct review {
	FILE *out;
	const struct replay *replay;
	struct view *old;
	struct view *new;
	const struct call **again; /* by an old call's index; NULL if it was left out */
	size_t nr_differences;
	size_t nr_left_out;
};

static bool setting_differs(const struct review *review, const char *name, const struct call *old,
			    s64 at_call)
{
	s64 before = at_call, now;

	if (!call_has_flag(old, PERFATTR_CALL_LIMITS) &&
	    !machine_number(&review->old->capture->machine, &before, "sysctl/%s", name))
		return true;
	return !machine_number(&review->new->capture->machine, &now, "sysctl/%s", name) ||
	       before != now;
}

/* Whether one of the two was refused over a sysctl that is not the same on both machines. */
static bool is_up_to_sysctl(const struct review *review, const struct call *old,
			    const struct call *new)
{
	const struct sighting both[] = { { review->old, old }, { review->new, new } };

	for (size_t i = 0; i < ARRAY_SIZE(both) && call_errno(old) != call_errno(new); i++) {
		struct cause cause;

		if (!call_refused(both[i].call))
			continue;
		find_cause(both[i].view->capture, both[i].call, &cause);
		if ((skip_prefix(cause.rule, "paranoid") &&
		     setting_differs(review, "perf_event_paranoid", old, old->raw.paranoid)) ||
		    (streq(cause.rule, "sample-rate") &&
		     setting_differs(review, "perf_event_max_sample_rate", old,
				     old->raw.max_sample_rate)) ||
		    (streq(cause.rule, "stack-depth") &&
		     setting_differs(review, "perf_event_max_stack", old, old->raw.max_stack)))
			return true;
	}
	return false;
}

static enum obstacle obstacle_of(const struct review *review, const struct call *old)
{
	const struct call *new = review->again[old->index];

	if (!new)
		return review->replay->fates[old->index].obstacle;
	if (call_errno(new) == EMFILE || call_errno(new) == ENOMEM)
		return OBSTACLE_NO_STAND_IN;
	return is_up_to_sysctl(review, old, new) ? OBSTACLE_OTHER_SYSCTL : OBSTACLE_NONE;
}

/* Any workload has cycles and instructions, and takes time. Other events may well stay at 0. */
static bool must_count(const struct call *call)
{
	const u64 type = call_get(call, FIELD_type);

	return (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_SOFTWARE) &&
	       (u32)call_get(call, FIELD_config) <= 1 && !call_get(call, FIELD_exclude_user) &&
	       !call_get(call, FIELD_exclude_host);
}

/* NULL if it ran as it should, or did no better when it was recorded. */
static const char *running_fault(const struct review *review, const struct call *old,
				 const struct call *new)
{
	const struct perfattr_release *before = old->release, *now = new->release;

	if (!review->replay->fates[old->index].was_run || !now)
		return NULL;
	if (!now->time_running)
		return "accepted, and never scheduled";
	if (now->count || !must_count(old) || (before && before->time_running && !before->count))
		return NULL;
	return "scheduled, and never counted";
}

static bool answer_differs(const struct review *review, const struct call *old,
			   const struct call *new)
{
	if (!old->raw.id || !new->raw.id)
		return call_errno(old) != call_errno(new);
	return make_portable((struct sighting){ review->old, old }).answer !=
	       make_portable((struct sighting){ review->new, new }).answer;
}

static void print_heading(const struct review *review, const char *verb, const struct event *event,
			  size_t nr, size_t nr_all)
{
	fputs(verb, review->out);
	if (nr < nr_all)
		fprintf(review->out, " in %zu of %zu calls", nr, nr_all);
	fputs(": ", review->out);
	describe_event(review->out, review->old, event);
	fputc('\n', review->out);
}

static void print_change(struct review *review, const struct call *old)
{
	const struct call *new = review->again[old->index];
	const char *fault = running_fault(review, old, new);

	review->nr_differences++;
	put_wrapped(review->out, "    ", view_fields(review->old, old));
	print_answer_changes(review->out, (struct sighting){ review->old, old },
			     (struct sighting){ review->new, new });
	if (call_refused(new) && call_errno(new) != call_errno(old))
		print_refusal(review->out, "  ", review->new, new);
	if (fault)
		fprintf(review->out, "  %s\n", fault);
}

static void review_calls(struct review *review, const struct event *event,
			 const struct call *const *calls, size_t nr)
{
	const struct call *changed = NULL;
	enum obstacle obstacle = OBSTACLE_NONE;
	size_t nr_changed = 0, nr_left_out = 0;

	for (size_t i = 0; i < nr; i++) {
		const struct call *old = calls[i], *new = review->again[old->index];
		const enum obstacle own = obstacle_of(review, old);

		obstacle = obstacle ?: own;
		nr_left_out += own != OBSTACLE_NONE;
		if (!own && (answer_differs(review, old, new) || running_fault(review, old, new)) &&
		    !nr_changed++)
			changed = old;
	}
	if (changed) {
		print_heading(review, "changed", event, nr_changed, nr);
		print_change(review, changed);
	}
	if (obstacle) {
		print_heading(review, "left out", event, nr_left_out, nr);
		fprintf(review->out, "  %s\n", obstacle_texts[obstacle]);
	}
	review->nr_left_out += nr_left_out;
}

static bool is_alike(const struct call *a, const struct call *b)
{
	return a->attr == b->attr && a->raw.flags == b->raw.flags &&
	       a->raw.hw_config == b->raw.hw_config && call_errno(a) == call_errno(b);
}

/* A member event has the calls of its leader's first repeat only. */
static void review_members(struct review *review, const struct event *root)
{
	call_vec later = {};

	vec_for_each(member, &root->members)
		review_calls(review, member, member->calls,
			     (size_t)member->nr_calls * member->repeats);
	for (size_t i = root->nr_calls; i < (size_t)root->nr_calls * root->repeats; i++)
		for (struct call *call = root->calls[i]->members; call; call = call->next_member)
			vec_push(&later, call);
	vec_for_each(call, &later) {
		const struct call *new = review->again[(*call)->index];

		if (obstacle_of(review, *call)) {
			review->nr_left_out++;
			continue;
		}
		if (review->nr_differences ||
		    (!answer_differs(review, *call, new) && !running_fault(review, *call, new)))
			continue;
		vec_for_each(member, &root->members)
			if (!review->nr_differences && is_alike(event_call(member), *call))
				review_calls(review, member, (const struct call *const *)call, 1);
	}
	vec_free(&later);
}

enum status replay_review(FILE *out, const struct replay *replay, struct view *old,
			  struct view *new)
{
	const call_vec *recorded = &old->capture->calls, *made = &new->capture->calls;
	const struct call **again __free = xcalloc(recorded->nr, sizeof(*again));
	struct review review = { out, replay, old, new, again, 0, 0 };
	struct topology topology;
	size_t nr_made = 0;

	for (size_t i = 0; i < recorded->nr; i++)
		if (!replay->fates[i].obstacle && nr_made++ < made->nr)
			again[i] = made->at[nr_made - 1];
	if (nr_made != made->nr)
		return fail_now(
			"the replay made %zu calls, and the kernel saw %zu; is perfattr under seccomp?",
			nr_made, made->nr);

	topology_build(&topology, recorded, false);
	vec_for_each(root, &topology.roots) {
		review_calls(&review, root, root->calls, (size_t)root->nr_calls * root->repeats);
		if (!event_is_stray(root))
			review_members(&review, root);
	}
	topology_free(&topology);
	fprintf(out, "%zu of %zu calls replayed, %zu left out; %zu difference%s\n",
		recorded->nr - review.nr_left_out, recorded->nr, review.nr_left_out,
		review.nr_differences, plural(review.nr_differences));
	if (review.nr_differences)
		return STATUS_FAIL;
	return review.nr_left_out < recorded->nr ? STATUS_PASS : STATUS_SKIP;
}
