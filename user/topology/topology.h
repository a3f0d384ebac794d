/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folds calls into events, and events into groups.
 *
 * Calls that differ only in their CPU or target thread are one event, provided that their groups
 * have the same accepted members. A second such call on the same CPU and thread is a repeat. The
 * order of the calls decides only the order of the events.
 */
#ifndef TOPOLOGY_TOPOLOGY_H
#define TOPOLOGY_TOPOLOGY_H

#include "topology/feature_tests.h"

struct event;

/* In the order of their first calls. */
struct event_list {
	struct event *at;
	size_t nr;
};

/* Stands for @repeats events that are alike in everything, their members included. */
struct event {
	/* The @nr_calls of the first repeat, by target and then CPU; then those of the next. */
	const struct call **calls;
	u32 nr_calls;
	u32 nr_all_calls; /* in all its repeats, and in all those of its leader */
	u32 repeats; /* for a member: within each repeat of its leader */
	u32 nr_targets;
	u32 first_index; /* of its earliest call */
	u32 number; /* unique, and below topology->nr_events */
	const struct call *typical_call; /* see event_call() */
	const struct event *leader;
	struct event_list members; /* they have none of their own */
};

struct topology {
	/* The leaders and the lone events; also strays, which name a leader that is not here. */
	struct event_list roots;
	u32 nr_events;
	enum feature_test_policy feature_tests;
	struct arena arena;
};

/* Folds the calls that the policy does not drop. A leader brings its members. */
void topology_build(struct topology *topology, const call_vec *calls,
		    enum feature_test_policy feature_tests);
void topology_free(struct topology *topology);
/* Whether it makes a root: it is not dropped, and does not come with a leader. */
bool call_is_root(const struct call *call, enum feature_test_policy feature_tests);

/* A call that stands for the event in all but its CPU, its thread and its caller. */
static inline const struct call *event_call(const struct event *event)
{
	return event->typical_call;
}

static inline bool event_is_stray(const struct event *event)
{
	return !event->leader && call_is_grouped(event_call(event));
}

/* Each repeat of a member counts. */
size_t event_nr_members(const struct event *event);
/* The calls on one target start at @start in event->calls. Returns where they end. */
u32 event_target_end(const struct event *event, u32 start);
/* Leaves out "any CPU", and numbers that no CPU can have. */
void event_cpus(const struct event *event, struct cpulist *cpus);

#endif /* TOPOLOGY_TOPOLOGY_H */
