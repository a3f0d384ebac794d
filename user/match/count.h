/* SPDX-License-Identifier: GPL-2.0 */
/* The keys that are about all of an event's calls together: count, targets and layout. */
#ifndef MATCH_COUNT_H
#define MATCH_COUNT_H

#include "spec/constraint.h"
#include "topology/topology.h"

/* Whether the choice speaks of "cpus". */
bool choice_needs_cpus(const struct choice *choice);

/* @cpus is what "cpus" means for the event. It is read only if choice_needs_cpus(). */
bool count_holds(const struct choice *choice, const struct event *event,
		 const struct cpulist *cpus);
bool targets_hold(const struct choice *choice, const struct event *event,
		  const struct cpulist *cpus);
bool layout_holds(const struct choice *choice, const struct event *event,
		  const struct cpulist *cpus);

#endif /* MATCH_COUNT_H */
