// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "diff/align.h"
#include "diff/diff.h"
#include "diff/normalize.h"
#include "topology/layout.h"
#include "util/text.h"

#define MAX_MEMBERS_NAMED 3

/* The CPUs that an event is open on, for any of its targets. */
struct cpus_used {
	struct cpulist list;
	bool is_all; /* they are those of its PMU */
};

static void find_cpus_used(struct cpus_used *used, const struct side *side,
			   const struct event *event)
{
	struct cpulist all;

	event_cpus(event, &used->list);
	used->is_all = event_pmu_cpus(side->view->capture, event, &all) &&
		       !memcmp(&used->list, &all, sizeof(all));
}

static void print_cpus(FILE *out, const struct event *event, const struct cpus_used *used)
{
	describe_cpus(out, event);
	if (used->is_all)
		fputs(" (all)", out);
}

static bool print_cpu_change(FILE *out, const struct alignment *alignment, const struct event *old,
			     const struct event *new)
{
	struct cpus_used before, after;

	find_cpus_used(&before, &alignment->old, old);
	find_cpus_used(&after, &alignment->new, new);
	if (before.is_all == after.is_all &&
	    (before.is_all || !memcmp(&before.list, &after.list, sizeof(before.list))))
		return false;
	fputs("  cpu: ", out);
	print_cpus(out, old, &before);
	fputs(" -> ", out);
	print_cpus(out, new, &after);
	fputc('\n', out);
	return true;
}

static bool targets_differ_in_cpus(const struct side *side, const struct event *event)
{
	const enum layout_kind kind = layout_kind(side->view->capture, event);

	return kind == LAYOUT_TARGET_PER_CPU || kind == LAYOUT_IRREGULAR;
}

static void print_layout_change(FILE *out, const struct alignment *alignment,
				const struct event *old, const struct event *new)
{
	bool is_explained = print_cpu_change(out, alignment, old, new);

	if (old->nr_targets != new->nr_targets) {
		fprintf(out, "  targets: %u -> %u\n", old->nr_targets, new->nr_targets);
		is_explained = true;
	}
	if (is_explained && !targets_differ_in_cpus(&alignment->old, old) &&
	    !targets_differ_in_cpus(&alignment->new, new))
		return;
	fputs("  CPUs of each target: ", out);
	describe_layout(out, old);
	fputs(" -> ", out);
	describe_layout(out, new);
	fputc('\n', out);
}

static void print_place(FILE *out, struct view *view, const struct event *event)
{
	const char *separator = " (";

	if (event->leader)
		fprintf(out, "member of %s", view_name(view, event_call(event->leader)));
	else if (event->members.nr)
		fprintf(out, "leader of %zu", event_nr_members(event));
	else if (event_is_stray(event))
		fputs("in an unknown group", out);
	else
		fputs("alone", out);
	if (!event->members.nr || event_nr_members(event) > MAX_MEMBERS_NAMED)
		return;
	vec_for_each(member, &event->members) {
		for (u32 i = 0; i < member->repeats; i++) {
			fprintf(out, "%s%s", separator, view_name(view, event_call(member)));
			separator = ", ";
		}
	}
	fputc(')', out);
}

static void print_group_change(FILE *out, const struct alignment *alignment,
			       const struct event *old, const struct event *new)
{
	fputs("  group: ", out);
	print_place(out, alignment->old.view, old);
	fputs(" -> ", out);
	print_place(out, alignment->new.view, new);
	if (old->leader && new->leader)
		fputs(", another group", out);
	fputc('\n', out);
}

static bool trait_differs(const struct pair *pair, enum trait trait)
{
	return pair->old->traits[trait] != pair->new->traits[trait];
}

static bool group_differs(const struct pair *pair)
{
	return trait_differs(pair, TRAIT_PARENT) || trait_differs(pair, TRAIT_MEMBER_NAMES);
}

static bool pair_differs(const struct alignment *alignment, const struct pair *pair)
{
	const struct event *old = pair->old->event, *new = pair->new->event;

	if (trait_differs(pair, TRAIT_NAME) || trait_differs(pair, TRAIT_REST) ||
	    group_differs(pair) || !pair_keeps_layout(alignment, old, new))
		return true;
	return trait_differs(pair, TRAIT_ANSWER) &&
	       answers_differ((struct viewed_call){ alignment->old.view, event_call(old) },
			      (struct viewed_call){ alignment->new.view, event_call(new) });
}

static void print_pair(FILE *out, const struct alignment *alignment, const struct pair *pair)
{
	const struct event *old = pair->old->event, *new = pair->new->event;
	const struct viewed_call before = { alignment->old.view, event_call(old) };
	const struct viewed_call after = { alignment->new.view, event_call(new) };

	fputs("changed: ", out);
	describe_event(out, before.view, old);
	fputc('\n', out);
	print_request_changes(out, before, after);
	if (!pair_keeps_layout(alignment, old, new))
		print_layout_change(out, alignment, old, new);
	if (group_differs(pair))
		print_group_change(out, alignment, old, new);
	print_answer_changes(out, before, after);
}

static void print_unpaired(FILE *out, struct view *view, const struct node *node, const char *verb)
{
	fputs(verb, out);
	if (node->unpaired > 1 || node->event->repeats > 1)
		fprintf(out, " (%" PRIu64 " of them)", node->unpaired);
	fputs(": ", out);
	describe_event(out, view, node->event);
	fputc('\n', out);
	put_wrapped(out, "  ", view_fields(view, event_call(node->event)));
}

static const struct event *root_of(const struct event *event)
{
	return event->leader ? event->leader : event;
}

/* Groups in the order of their first calls, and each leader before its members. */
static int compare_events(const struct event *a, const struct event *b)
{
	if (root_of(a) != root_of(b))
		return COMPARE(root_of(a)->number, root_of(b)->number);
	return COMPARE(a->number, b->number);
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	if (a->old->event != b->old->event)
		return compare_events(a->old->event, b->old->event);
	return compare_events(a->new->event, b->new->event);
}

static int compare_nodes(const void *a, const void *b)
{
	return compare_events((*(struct node *const *)a)->event, (*(struct node *const *)b)->event);
}

static size_t print_all_changed(FILE *out, const struct alignment *alignment)
{
	VEC(struct pair) changed = {};
	size_t nr;

	vec_for_each(pair, &alignment->pairs)
		if (pair_differs(alignment, pair))
			vec_push(&changed, *pair);
	vec_sort(&changed, compare_pairs);
	vec_for_each(pair, &changed)
		print_pair(out, alignment, pair);
	nr = changed.nr;
	vec_free(&changed);
	return nr;
}

static size_t print_all_unpaired(FILE *out, const struct side *side, const char *verb)
{
	VEC(struct node *) unpaired = {};
	size_t nr;

	vec_for_each(node, &side->nodes)
		if ((*node)->unpaired)
			vec_push(&unpaired, *node);
	vec_sort(&unpaired, compare_nodes);
	vec_for_each(node, &unpaired)
		print_unpaired(out, side->view, *node, verb);
	nr = unpaired.nr;
	vec_free(&unpaired);
	return nr;
}

size_t print_diff(FILE *out, struct view *old, struct view *new,
		  enum feature_test_policy feature_tests)
{
	struct alignment alignment __cleanup(alignment_free);
	size_t nr;

	align(&alignment, old, new, feature_tests);
	nr = print_all_changed(out, &alignment);
	nr += print_all_unpaired(out, &alignment.old, "vanished");
	nr += print_all_unpaired(out, &alignment.new, "appeared");
	return nr;
}
