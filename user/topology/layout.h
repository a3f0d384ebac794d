/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event's layout: how many targets it is open on, and on which CPUs for each. Which thread is
 * which is left out, because thread ids change from run to run.
 */
#ifndef TOPOLOGY_LAYOUT_H
#define TOPOLOGY_LAYOUT_H

#include "topology/topology.h"

/* What a program seems to have done, which tells what it would do on another machine. */
enum layout_kind {
	LAYOUT_EACH_CPU, /* each target is on each CPU of the PMU */
	LAYOUT_TARGET_PER_CPU, /* each of several CPUs of the PMU has one target to itself */
	LAYOUT_SAME_CPUS, /* all targets are on the same CPUs, or on "any CPU" */
	LAYOUT_IRREGULAR,
};

/*
 * A layout's hash is the sum of layout_hash_target() over its targets. That in turn takes the sum
 * of layout_hash_cpus() over the target's CPUs, which may be split into ranges in any way.
 */
u64 layout_hash_cpus(s32 first, s32 last);
u64 layout_hash_target(u64 sum_of_cpus);
u64 layout_hash(const struct event *event);
/* The hash of the target whose calls begin at @start in event->calls. */
u64 event_target_hash(const struct event *event, u32 start);

enum layout_kind layout_kind(const struct capture *capture, const struct event *event);
/* The online CPUs of the event's PMU. False, with no CPU, if the capture does not say. */
bool event_pmu_cpus(const struct capture *capture, const struct event *event, struct cpulist *cpus);
u32 event_nr_pmu_cpus(const struct capture *capture, const struct event *event);
/* Whether it has several targets and as many as CPUs, as if the program has a thread for each. */
bool targets_follow_cpus(const struct capture *capture, const struct event *event);
/*
 * Whether it was refused on the first CPU of its PMU and tried on no other, as when a loop over the
 * PMU's CPUs gives up. That CPU is not 0 for the second core PMU, and differs between machines.
 */
bool event_stopped_at_first_cpu(const struct capture *capture, const struct event *event);
/* The kernel accepts a member only on its leader's CPU and target. */
bool event_follows_leader(const struct event *event);

/* Whether @new is laid out as the program that made @old would lay it out on @new's machine. */
bool layout_is_kept(const struct capture *old_capture, const struct event *old,
		    const struct capture *new_capture, const struct event *new);

/* Whether it was refused because its CPU is offline. */
bool event_met_offline_cpu(const struct event *event);
/* Whether the program has a loop over CPUs that may meet an offline one on another machine. */
bool may_meet_offline_cpu(const struct capture *capture, const struct topology *topology);

#endif /* TOPOLOGY_LAYOUT_H */
