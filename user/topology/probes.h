/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the events that a program measures with from those that only test for a feature. */
#ifndef TOPOLOGY_PROBES_H
#define TOPOLOGY_PROBES_H

#include "capture/capture.h"

/* Whose feature probes to set aside. */
enum probe_policy {
	PROBES_KEEP,
	PROBES_DROP,
	PROBES_DROP_PERFS, /* only those of perf's own processes */
	NR_PROBE_POLICIES,
};

/* By enum probe_policy, as specs and options write them; NULL ends the list. */
extern const char *const probe_policy_names[NR_PROBE_POLICIES + 1];

/*
 * Sets is_probe on the accepted calls that only test for a feature. An event is real instead if:
 *
 *  - it or another event of its group was mapped, enabled after the open, or kept until exit;
 *  - it was open while its process opened or closed such an event;
 *  - its process used no event in that way, and it was open at that process's last call; or
 *  - its group was refused a member, so that the program had to give the group up.
 */
void mark_probes(struct capture *capture);

/* Whether the caller is the perf tool. */
bool call_is_by_perf(const struct call *call);
/* Whether it is an accepted probe that the policy sets aside. mark_probes() must have run. */
bool call_is_dropped(const struct call *call, enum probe_policy policy);
size_t count_dropped_calls(const struct capture *capture, enum probe_policy policy);
/* Whether it is a refused probe of perf's, which no spec need cover and which diff ignores. */
bool refusal_is_ignored(const struct call *call, enum probe_policy policy);

#endif /* TOPOLOGY_PROBES_H */
