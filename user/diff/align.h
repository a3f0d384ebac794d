/* SPDX-License-Identifier: GPL-2.0 */
/* Pairs the events of one capture with those of another, the most alike first. */
#ifndef DIFF_ALIGN_H
#define DIFF_ALIGN_H

#include "report/describe.h"

/* Hashes of what two events can have in common. */
enum trait {
	TRAIT_NAME, /* as in struct portable */
	TRAIT_REST,
	TRAIT_ERRNO,
	TRAIT_ANSWER,
	TRAIT_LAYOUT, /* for a leader, those of its refused members too */
	TRAIT_PARENT, /* equal for two members if their leaders are a pair, and for two roots */
	TRAIT_MEMBER_NAMES,
	TRAIT_MEMBER_REQUESTS, /* with their errnos */
	TRAIT_MEMBER_ANSWERS,
	NR_TRAITS,
};

/* Some of an event's repeats. */
struct node {
	const struct event *event;
	u64 traits[NR_TRAITS];
	u64 unpaired; /* how many of the repeats have no partner */
	struct node *next; /* with the same key, in the current pass */
};

struct side {
	struct view *view;
	struct topology topology;
	bool ignores_offline_cpus;
	VEC(struct node *) nodes;
};

struct pair {
	const struct node *old;
	const struct node *new;
	u64 repeats;
};

struct alignment {
	struct side old;
	struct side new;
	VEC(struct pair) pairs;
	struct arena arena;
};

void align(struct alignment *alignment, struct view *old, struct view *new,
	   enum feature_test_policy feature_tests);
void alignment_free(struct alignment *alignment);
/* Whether the new event is on the CPUs and targets that the old one leads us to expect. */
bool pair_keeps_layout(const struct alignment *alignment, const struct event *old,
		       const struct event *new);

#endif /* DIFF_ALIGN_H */
