/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folds calls into events, and events into groups.
 *
 * Calls that differ only in their CPU or target thread are one event. A repeat on the same CPU and
 * thread is another. The result does not depend on the order of the calls, but for its own order.
 */
#ifndef TOPOLOGY_TOPOLOGY_H
#define TOPOLOGY_TOPOLOGY_H

#include "capture/capture.h"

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
	u32 number; /* below topology->nr_events, and its own */
	const struct event *leader;
	struct event_list members; /* they have none of their own */
};

struct topology {
	/* The leaders and the lone events; also strays, which name a leader that is not here. */
	struct event_list roots;
	u32 nr_events;
	struct arena arena;
};

/* Folds calls, with or without those that mark_probes() has marked. A leader brings its members. */
void topology_build(struct topology *topology, const call_vec *calls, bool drop_probes);
void topology_free(struct topology *topology);

/* A call that stands for the event in all but its CPU, its thread and its caller. */
static inline const struct call *event_call(const struct event *event)
{
	return event->calls[0];
}

static inline bool event_is_stray(const struct event *event)
{
	return !event->leader && call_is_grouped(event_call(event));
}

/* Leaves out "any CPU", and numbers that no CPU can have. */
void event_cpus(const struct event *event, struct cpulist *cpus);
/* Whether it is on each CPU that the machine has for it, and on no other. */
bool event_has_each_cpu(const struct event *event, const struct capture *capture);

#endif /* TOPOLOGY_TOPOLOGY_H */
