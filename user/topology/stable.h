/* SPDX-License-Identifier: GPL-2.0 */
/* Which parts of a call are the same in every run of a program. gen, check and diff share this. */
#ifndef TOPOLOGY_STABLE_H
#define TOPOLOGY_STABLE_H

#include "capture/call.h"

/*
 * Executables that are not position-independent lie below this address. The kernel randomises the
 * stack, the mappings, other executables and its own image, and they all lie above it.
 */
#define FIRST_RANDOM_ADDRESS UINT64_C(0x40000000)

/* Whether the field holds an address that the next run is likely to have elsewhere. */
bool address_is_random(const struct call *call, enum field_id id);

/* @hw_config without the bits that the driver changes whenever it schedules the call's event. */
u64 stable_hw_config(const struct call *call, u64 hw_config);

/* Whether the kernel's copy of a field differs from what was sent, routine changes aside. */
bool field_is_rewritten(const struct call *call, enum field_id id);

/* Accepted, but closed before the module saw its PMU, its hw_config and the kernel's attr. */
static inline bool event_was_unseen(const struct call *call)
{
	return !call_refused(call) && !call->raw.id;
}

#endif /* TOPOLOGY_STABLE_H */
