// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "diagnose/cause.h"
#include "diff/portable.h"
#include "replay/compare.h"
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
			  size_t nr)
{
	fputs(verb, review->out);
	if (nr < event->nr_all_calls)
		fprintf(review->out, " in %zu of %u calls", nr, event->nr_all_calls);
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

static void review_event(struct review *review, const struct event *event)
{
	const struct call *changed = NULL;
	enum obstacle obstacle = OBSTACLE_NONE;
	size_t nr_changed = 0, nr_left_out = 0;

	for (size_t i = 0; i < event->nr_all_calls; i++) {
		const struct call *old = event->calls[i], *new = review->again[old->index];
		const enum obstacle own = obstacle_of(review, old);

		obstacle = obstacle ?: own;
		nr_left_out += own != OBSTACLE_NONE;
		if (!own && (answer_differs(review, old, new) || running_fault(review, old, new)) &&
		    !nr_changed++)
			changed = old;
	}
	if (changed) {
		print_heading(review, "changed", event, nr_changed);
		print_change(review, changed);
	}
	if (obstacle) {
		print_heading(review, "left out", event, nr_left_out);
		fprintf(review->out, "  %s\n", obstacle_texts[obstacle]);
	}
	review->nr_left_out += nr_left_out;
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
		review_event(&review, root);
		vec_for_each(member, &root->members)
			review_event(&review, member);
	}
	topology_free(&topology);
	fprintf(out, "%zu of %zu calls replayed, %zu left out; %zu difference%s\n",
		recorded->nr - review.nr_left_out, recorded->nr, review.nr_left_out,
		review.nr_differences, plural(review.nr_differences));
	if (review.nr_differences)
		return STATUS_FAIL;
	return review.nr_left_out < recorded->nr ? STATUS_PASS : STATUS_SKIP;
}
