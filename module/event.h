/* SPDX-License-Identifier: GPL-2.0 */
/* Fills in what records say of an event. The caller keeps it alive, and holds rcu_read_lock(). */
#ifndef PERFATTR_EVENT_H
#define PERFATTR_EVENT_H

#include <linux/perf_event.h>

#include "abi.h"

/* NULL for any other kind of file. */
struct perf_event *event_of_file(const struct file *file);
/* Returns @event itself if it is in no group, or no longer in one. */
struct perf_event *event_leader(struct perf_event *event);
/* The id, the PMU and what the driver programmed. */
void event_describe(struct perfattr_call *call, struct perf_event *event);
/* Returns enum perfattr_state_flag. */
u8 event_state(struct perf_event *event);

#endif /* PERFATTR_EVENT_H */
