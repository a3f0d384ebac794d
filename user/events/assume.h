/* SPDX-License-Identifier: GPL-2.0 */
/* The core PMUs that a CPU has under Linux, for resolving names with no sysfs of it at hand. */
#ifndef EVENTS_ASSUME_H
#define EVENTS_ASSUME_H

#include "events/catalog.h"

/* Types from this one up stand for those that the kernel chooses at boot. */
#define ASSUMED_DYNAMIC_TYPE 0xffff

/* Adds them to @machine, which is that of @catalog, and has the CPU's id. */
enum lookup assume_core_pmus(struct machine *machine, struct catalog *catalog);

#endif /* EVENTS_ASSUME_H */
