// SPDX-License-Identifier: GPL-2.0
/*
 * Whole groups are paired first, then the members within each pair of groups, and last whatever is
 * left, which has moved from one group to another. So a member is never excused by an equal member
 * of some other group.
 */
#include "diff/align.h"
#include "diff/normalize.h"
#include "topology/layout.h"

#define SAME(trait) (1U << TRAIT_##trait)
#define SAME_REQUEST (SAME(NAME) | SAME(REST))
#define SAME_GROUP (SAME_REQUEST | SAME(ERRNO) | SAME(MEMBER_REQUESTS) | SAME(PARENT))
#define SAME_ANSWERS (SAME(ANSWER) | SAME(MEMBER_ANSWERS))
/* Not a trait: pair_keeps_layout() must hold. */
#define KEEPS_LAYOUT (1U << NR_TRAITS)

/* How many events that differ only in their layout are tried as the partner of one. */
#define MAX_LAYOUTS_TRIED 256

/* Each pass pairs the events that are still unpaired and have these traits in common. */
static const unsigned int passes_in_place[] = {
	SAME_GROUP | SAME_ANSWERS | KEEPS_LAYOUT | SAME(LAYOUT),
	SAME_GROUP | SAME_ANSWERS | KEEPS_LAYOUT,
	SAME_GROUP | KEEPS_LAYOUT | SAME(LAYOUT),
	SAME_GROUP | KEEPS_LAYOUT,
	SAME_GROUP,
	SAME(PARENT) | SAME_REQUEST | SAME(MEMBER_NAMES),
	SAME(PARENT) | SAME(NAME) | SAME(MEMBER_NAMES),
	SAME(PARENT) | SAME_REQUEST,
	SAME(PARENT) | SAME(NAME),
};

static const unsigned int last_passes[] = {
	SAME_REQUEST,
	SAME(NAME),
	SAME(PARENT) | SAME(REST),
};

/* Values of TRAIT_PARENT. Each pair of groups, and each unpaired group, gets a further one. */
enum parent {
	PARENT_NONE,
	PARENT_UNKNOWN,
	FIRST_GROUP_PARENT,
};

/* The old nodes that have one key, in the order of their calls. */
struct queue {
	struct node *first;
};

bool pair_keeps_layout(const struct alignment *alignment, const struct event *old,
		       const struct event *new)
{
	if (event_follows_leader(old) && event_follows_leader(new))
		return true;
	return layout_is_kept(alignment->old.view->capture, old, alignment->new.view->capture, new);
}

static bool is_ignored(const struct side *side, const struct event *event)
{
	return refusal_is_ignored(event_call(event), side->topology.feature_tests) ||
	       (side->ignores_offline_cpus && event_met_offline_cpu(event));
}

static struct node make_node(const struct side *side, const struct event *event, u64 parent)
{
	const struct call *call = event_call(event);
	const struct normalized_call normalized =
		normalize_call((struct viewed_call){ side->view, call });
	struct node node = { .event = event };

	node.traits[TRAIT_NAME] = normalized.name;
	node.traits[TRAIT_REST] = normalized.rest;
	node.traits[TRAIT_ERRNO] = call_errno(call);
	node.traits[TRAIT_ANSWER] = normalized.answer;
	node.traits[TRAIT_PARENT] = parent;
	if (!event_follows_leader(event))
		node.traits[TRAIT_LAYOUT] = layout_hash(event);
	return node;
}

static u64 key_of(const struct node *node, unsigned int traits)
{
	u64 kept[NR_TRAITS] = {};

	for (size_t i = 0; i < NR_TRAITS; i++)
		if (traits & 1U << i)
			kept[i] = node->traits[i];
	return hash_bytes(kept, sizeof(kept), 0);
}

/* Sums, so that the order of the members does not matter. */
static void add_member_traits(struct node *leader, const struct node *member)
{
	const unsigned int request = SAME_REQUEST | SAME(ERRNO);
	const u64 repeats = member->event->repeats;

	leader->traits[TRAIT_MEMBER_NAMES] += repeats * member->traits[TRAIT_NAME];
	leader->traits[TRAIT_MEMBER_REQUESTS] += repeats * key_of(member, request);
	leader->traits[TRAIT_MEMBER_ANSWERS] += repeats * key_of(member, request | SAME(ANSWER));
	leader->traits[TRAIT_LAYOUT] += repeats * key_of(member, request | SAME(LAYOUT));
}

static void add_node(struct alignment *alignment, struct side *side, struct node node, u64 repeats)
{
	struct node *kept = arena_alloc(&alignment->arena, sizeof(*kept));

	*kept = node;
	kept->unpaired = repeats;
	vec_push(&side->nodes, kept);
}

static void add_roots(struct alignment *alignment, struct side *side)
{
	vec_for_each(root, &side->topology.roots) {
		struct node node;

		if (is_ignored(side, root))
			continue;
		node = make_node(side, root, event_is_stray(root) ? PARENT_UNKNOWN : PARENT_NONE);
		vec_for_each(event, &root->members) {
			const struct node member = make_node(side, event, PARENT_NONE);

			if (!is_ignored(side, event))
				add_member_traits(&node, &member);
		}
		add_node(alignment, side, node, root->repeats);
	}
}

static void add_members(struct alignment *alignment, struct side *side, const struct node *leader,
			u64 repeats, u64 parent)
{
	vec_for_each(member, &leader->event->members)
		if (!is_ignored(side, member))
			add_node(alignment, side, make_node(side, member, parent),
				 repeats * member->repeats);
}

static void add_all_members(struct alignment *alignment)
{
	struct side *const sides[] = { &alignment->old, &alignment->new };
	const size_t nr_roots[] = { alignment->old.nodes.nr, alignment->new.nodes.nr };
	u64 parent = FIRST_GROUP_PARENT;

	vec_for_each(pair, &alignment->pairs) {
		add_members(alignment, &alignment->old, pair->old, pair->repeats, parent);
		add_members(alignment, &alignment->new, pair->new, pair->repeats, parent);
		parent++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		for (size_t j = 0; j < nr_roots[i]; j++) {
			const struct node *root = sides[i]->nodes.at[j];

			if (root->unpaired)
				add_members(alignment, sides[i], root, root->unpaired, parent++);
		}
	}
}

static void pair_up(struct alignment *alignment, struct node *old, struct node *new)
{
	const u64 repeats = MIN(old->unpaired, new->unpaired);

	old->unpaired -= repeats;
	new->unpaired -= repeats;
	vec_push(&alignment->pairs, (struct pair){ old, new, repeats });
}

static void find_partners(struct alignment *alignment, struct queue *queue, struct node *new,
			  unsigned int traits)
{
	struct node **link = &queue->first;
	size_t nr_tried = 0;

	while (*link && new->unpaired && nr_tried < MAX_LAYOUTS_TRIED) {
		struct node *old = *link;

		if (traits & KEEPS_LAYOUT &&
		    !pair_keeps_layout(alignment, old->event, new->event)) {
			link = &old->next;
			nr_tried++;
			continue;
		}
		pair_up(alignment, old, new);
		if (!old->unpaired)
			*link = old->next;
	}
}

static void pair_by(struct alignment *alignment, unsigned int traits)
{
	struct arena arena __cleanup(arena_free) = {};
	struct map queues __cleanup(map_free) = {};

	for (size_t i = alignment->old.nodes.nr; i--;) {
		struct node *old = alignment->old.nodes.at[i];
		struct queue *queue;

		if (!old->unpaired)
			continue;
		queue = map_get(&queues, key_of(old, traits), &arena, sizeof(*queue));
		old->next = queue->first;
		queue->first = old;
	}
	vec_for_each(new, &alignment->new.nodes) {
		struct queue *queue = NULL;

		if ((*new)->unpaired)
			queue = map_find(&queues, key_of(*new, traits), NULL, NULL);
		if (queue)
			find_partners(alignment, queue, *new, traits);
	}
}

static bool has_unpaired(const struct side *side)
{
	vec_for_each(node, &side->nodes)
		if ((*node)->unpaired)
			return true;
	return false;
}

static void run_passes(struct alignment *alignment, const unsigned int *passes, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (!has_unpaired(&alignment->old) || !has_unpaired(&alignment->new))
			return;
		pair_by(alignment, passes[i]);
	}
}

void align(struct alignment *alignment, struct view *old, struct view *new,
	   enum feature_test_policy feature_tests)
{
	*alignment = (struct alignment){ .old.view = old, .new.view = new };
	topology_build(&alignment->old.topology, &old->capture->calls, feature_tests);
	topology_build(&alignment->new.topology, &new->capture->calls, feature_tests);
	alignment->old.ignores_offline_cpus =
		may_meet_offline_cpu(old->capture, &alignment->old.topology);
	alignment->new.ignores_offline_cpus = alignment->old.ignores_offline_cpus;

	add_roots(alignment, &alignment->old);
	add_roots(alignment, &alignment->new);
	run_passes(alignment, passes_in_place, ARRAY_SIZE(passes_in_place));
	add_all_members(alignment);
	run_passes(alignment, passes_in_place, ARRAY_SIZE(passes_in_place));
	run_passes(alignment, last_passes, ARRAY_SIZE(last_passes));
}

static void side_free(struct side *side)
{
	topology_free(&side->topology);
	vec_free(&side->nodes);
}

void alignment_free(struct alignment *alignment)
{
	side_free(&alignment->old);
	side_free(&alignment->new);
	vec_free(&alignment->pairs);
	arena_free(&alignment->arena);
}
