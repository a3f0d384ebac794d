/* SPDX-License-Identifier: GPL-2.0 */
/* Arms and disarms the kprobes, and checks that they work. */
#ifndef PERFATTR_PROBES_H
#define PERFATTR_PROBES_H

#include <linux/types.h>

/* The counts only grow while the probes are armed: compare two readings. */
struct probe_health {
	u64 misses;
	u32 times_switched_off;
	bool working;
};

/* The probes are armed from the first get to the last put. Both may sleep. */
int probes_get(void);
void probes_put(void);
/* Call it between a get and a put, with no lock held that the handlers take. */
struct probe_health probes_check(void);

#endif /* PERFATTR_PROBES_H */
