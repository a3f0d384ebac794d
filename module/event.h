/* SPDX-License-Identifier: GPL-2.0 */
/* Fills in what records say of an event. The caller keeps it alive, and holds rcu_read_lock(). */
#ifndef PERFATTR_EVENT_H
#define PERFATTR_EVENT_H

#include <linux/perf_event.h>

#include "abi.h"

/*
 * Returns @event itself if it is in no group, or no longer in one.
 *
 * An event leaves its group when its target execs or exits. Some kernels then leave group_leader
 * as it was, and the leader can be freed at any time. An event that is still attached has a leader
 * that will not be freed before the caller's RCU read section ends.
 */
static inline struct perf_event *event_leader(struct perf_event *event)
{
	if (!(READ_ONCE(event->attach_state) & PERF_ATTACH_GROUP))
		return event;
	return READ_ONCE(event->group_leader);
}

/* NULL for any other kind of file. */
struct perf_event *event_of_file(const struct file *file);
/* The id, the PMU and what the driver programmed. */
void event_describe(struct perfattr_call *call, struct perf_event *event);
/* Returns enum perfattr_state_flag. */
u8 event_state(struct perf_event *event);

#endif /* PERFATTR_EVENT_H */
