/* SPDX-License-Identifier: GPL-2.0 */
/* Arms and disarms the kprobes, and watches over them. */
#ifndef PERFATTR_PROBES_H
#define PERFATTR_PROBES_H

#include <linux/types.h>

/* The counts run from the last arming. */
struct probe_health {
	u64 misses;
	u32 times_switched_off;
	bool working;
};

/* They are armed from the first get to the last put. Both may sleep. */
int probes_get(void);
void probes_put(void);
/* For the holder of a reference, outside any lock that the handlers take. */
struct probe_health probes_check(void);

#endif /* PERFATTR_PROBES_H */
