/* SPDX-License-Identifier: GPL-2.0 */
/* perf's names for the kernel's own events: cycles, task-clock, L1-dcache-loads. */
#ifndef EVENTS_GENERIC_H
#define EVENTS_GENERIC_H

#include "util/text.h"

struct generic_event {
	const char *name;
	const char *alias; /* its name in sysfs, or a short one; or NULL */
	u32 type;
	u64 config;
};

/* Both give NULL if there is none. Names are in any case. */
const struct generic_event *generic_by_name(const char *name);
const struct generic_event *generic_by_config(u64 type, u64 config);
void generic_offer_names(struct near_names *near);

#endif /* EVENTS_GENERIC_H */
