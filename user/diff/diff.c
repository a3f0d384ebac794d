// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "diff/diff.h"
#include "diff/portable.h"
#include "util/text.h"

/* What two events can have in common. */
enum trait {
	TRAIT_NAME,
	TRAIT_REST,
	TRAIT_ANSWER,
	TRAIT_LEADER, /* its name; for a root, nothing */
	TRAIT_COMPANY, /* the names of all in the group */
	TRAIT_GROUP, /* everything about all in the group */
	NR_TRAITS,
};

#define HAS(trait) (1U << TRAIT_##trait)

/* Each pass pairs those that are left and share these traits, so the most alike go first. */
static const unsigned int passes[] = {
	HAS(NAME) | HAS(REST) | HAS(ANSWER) | HAS(LEADER) | HAS(GROUP),
	HAS(NAME) | HAS(REST) | HAS(ANSWER) | HAS(LEADER) | HAS(COMPANY),
	HAS(NAME) | HAS(REST) | HAS(LEADER) | HAS(COMPANY),
	HAS(NAME) | HAS(REST) | HAS(LEADER),
	HAS(NAME) | HAS(LEADER),
	HAS(NAME) | HAS(REST),
	HAS(NAME),
	HAS(REST) | HAS(LEADER),
};

struct node {
	const struct event *event;
	u64 traits[NR_TRAITS];
	u64 unpaired; /* of its repeats */
	struct node *next; /* with the same key, in this pass */
	struct node *first_unpaired; /* in the one that the map holds */
};

struct side {
	struct view *view;
	struct topology topology;
	VEC(struct node) nodes;
};

struct pair {
	const struct node *old;
	const struct node *new;
};

typedef VEC(struct pair) pair_vec;

static bool add_node(struct side *side, const struct event *event, u64 leader_name)
{
	const struct call *call = event_call(event);
	struct portable portable;

	/* Which CPUs are offline is the machine's business, like how many there are. */
	if (call_has_flag(call, PERFATTR_CALL_CPU_OFFLINE))
		return false;
	portable = make_portable((struct sighting){ side->view, call });
	vec_push(&side->nodes, (struct node){
				       .event = event,
				       .traits = { portable.name, portable.rest, portable.answer,
						   leader_name + event_is_stray(event) },
				       .unpaired = event->nr_all_calls / event->nr_calls,
			       });
	return true;
}

static void add_group(struct side *side, const struct event *root)
{
	const size_t first = side->nodes.nr;
	u64 company = 0, group = 0;

	if (!add_node(side, root, 0))
		return;
	vec_for_each(member, &root->members)
		add_node(side, member, side->nodes.at[first].traits[TRAIT_NAME]);
	for (size_t i = first; i < side->nodes.nr; i++) {
		const struct node *node = &side->nodes.at[i];
		const u64 weight = i == first ? 1 : node->event->repeats;

		company += i == first ? 0 : weight * node->traits[TRAIT_NAME];
		group += weight * hash_bytes(node->traits, sizeof(node->traits), 0);
	}
	for (size_t i = first; i < side->nodes.nr; i++) {
		side->nodes.at[i].traits[TRAIT_COMPANY] = company;
		side->nodes.at[i].traits[TRAIT_GROUP] = group;
	}
}

static void side_init(struct side *side, struct view *view, bool drop_probes)
{
	*side = (struct side){ .view = view };
	topology_build(&side->topology, &view->capture->calls, drop_probes);
	vec_for_each(root, &side->topology.roots)
		add_group(side, root);
}

static void side_free(struct side *side)
{
	topology_free(&side->topology);
	vec_free(&side->nodes);
}

static u64 key_of(const struct node *node, unsigned int traits)
{
	u64 kept[NR_TRAITS];

	for (size_t i = 0; i < NR_TRAITS; i++)
		kept[i] = traits & 1U << i ? node->traits[i] : 0;
	return hash_bytes(kept, sizeof(kept), 0);
}

/* Two runs of one program mostly start alike, and those events need no index. */
static void pair_start(struct side *old, struct side *new, pair_vec *pairs)
{
	for (size_t i = 0; i < MIN(old->nodes.nr, new->nodes.nr); i++) {
		struct node *a = &old->nodes.at[i], *b = &new->nodes.at[i];

		if (a->unpaired != b->unpaired ||
		    memcmp(a->traits, b->traits, sizeof(a->traits)) != 0)
			return;
		a->unpaired = 0;
		b->unpaired = 0;
		vec_push(pairs, (struct pair){ a, b });
	}
}

static bool has_unpaired(const struct side *side)
{
	vec_for_each(node, &side->nodes)
		if (node->unpaired)
			return true;
	return false;
}

static void pair_by(struct side *old, struct side *new, unsigned int traits, pair_vec *pairs)
{
	struct map waiting __cleanup(map_free) = {};

	/* Backwards, so that each list is in the order of the calls. */
	for (size_t i = old->nodes.nr; i--;) {
		struct node *node = &old->nodes.at[i], *head;

		if (!node->unpaired)
			continue;
		head = map_find(&waiting, key_of(node, traits), NULL, NULL);
		if (!head)
			map_add(&waiting, key_of(node, traits), node);
		node->next = head ? head->first_unpaired : NULL;
		(head ?: node)->first_unpaired = node;
	}
	vec_for_each(node, &new->nodes) {
		struct node *head = node->unpaired ?
					    map_find(&waiting, key_of(node, traits), NULL, NULL) :
					    NULL;

		while (head && head->first_unpaired && node->unpaired) {
			struct node *partner = head->first_unpaired;
			const u64 nr = MIN(node->unpaired, partner->unpaired);

			node->unpaired -= nr;
			partner->unpaired -= nr;
			if (!partner->unpaired)
				head->first_unpaired = partner->next;
			vec_push(pairs, (struct pair){ partner, node });
		}
	}
}

static bool cpus_differ(const struct side *old, const struct side *new, const struct pair *pair)
{
	const struct event *a = pair->old->event, *b = pair->new->event;
	struct cpulist before, after;

	if (a->nr_calls == 1 && b->nr_calls == 1 &&
	    event_call(a)->raw.cpu == event_call(b)->raw.cpu)
		return false;
	if (event_has_each_cpu(a, old->view->capture) && event_has_each_cpu(b, new->view->capture))
		return false;
	event_cpus(a, &before);
	event_cpus(b, &after);
	return memcmp(&before, &after, sizeof(before)) != 0;
}

static void print_place(FILE *out, const struct side *side, const struct event *event)
{
	if (event->leader)
		fprintf(out, "member of %s", view_name(side->view, event_call(event->leader)));
	else if (event->members.nr)
		fprintf(out, "leader of %zu", event->members.nr);
	else
		fputs(event_is_stray(event) ? "in an unknown group" : "alone", out);
	if (event->members.nr > 3)
		return;
	vec_for_each(member, &event->members)
		fprintf(out, "%s%s%s", member == event->members.at ? " (" : ", ",
			view_name(side->view, event_call(member)),
			member == vec_last(&event->members) ? ")" : "");
}

static bool print_pair(FILE *out, const struct side *old, const struct side *new,
		       const struct pair *pair)
{
	const struct sighting before = { old->view, event_call(pair->old->event) },
			      after = { new->view, event_call(pair->new->event) };
	const u64 *a = pair->old->traits, *b = pair->new->traits;
	const bool is_root = !pair->new->event->leader;
	const bool moved = a[TRAIT_LEADER] != b[TRAIT_LEADER] ||
			   (is_root && a[TRAIT_COMPANY] != b[TRAIT_COMPANY]);
	const bool other_cpus = cpus_differ(old, new, pair);

	if (!moved && !other_cpus && !memcmp(a, b, TRAIT_LEADER * sizeof(*a)))
		return false;
	fputs("changed: ", out);
	describe_event(out, old->view, pair->old->event);
	fputc('\n', out);
	print_request_changes(out, before, after);
	if (other_cpus) {
		fputs("  cpu: ", out);
		describe_cpus(out, pair->old->event);
		fputs(" -> ", out);
		describe_cpus(out, pair->new->event);
		fputc('\n', out);
	}
	if (moved) {
		fputs("  group: ", out);
		print_place(out, old, pair->old->event);
		fputs(" -> ", out);
		print_place(out, new, pair->new->event);
		fputc('\n', out);
	}
	print_answer_changes(out, before, after);
	return true;
}

static size_t print_unpaired(FILE *out, const struct side *side, const char *verb)
{
	size_t nr = 0;

	vec_for_each(node, &side->nodes) {
		if (!node->unpaired)
			continue;
		nr++;
		fputs(verb, out);
		if (node->unpaired > 1 || node->event->repeats > 1)
			fprintf(out, " (%" PRIu64 " of them)", node->unpaired);
		fputs(": ", out);
		describe_event(out, side->view, node->event);
		fputc('\n', out);
		put_wrapped(out, "  ", view_fields(side->view, event_call(node->event)));
	}
	return nr;
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return COMPARE(a->old, b->old) ?: COMPARE(a->new, b->new);
}

size_t print_diff(FILE *out, struct view *old_view, struct view *new_view, bool drop_probes)
{
	struct side old __cleanup(side_free), new __cleanup(side_free);
	pair_vec pairs = {};
	size_t nr = 0;

	side_init(&old, old_view, drop_probes);
	side_init(&new, new_view, drop_probes);
	pair_start(&old, &new, &pairs);
	for (size_t i = 0; i < ARRAY_SIZE(passes) && has_unpaired(&old) && has_unpaired(&new); i++)
		pair_by(&old, &new, passes[i], &pairs);
	vec_sort(&pairs, compare_pairs);
	vec_for_each(pair, &pairs)
		nr += print_pair(out, &old, &new, pair);
	vec_free(&pairs);
	nr += print_unpaired(out, &old, "vanished");
	return nr + print_unpaired(out, &new, "appeared");
}
