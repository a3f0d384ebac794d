/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that Linux gives a CPU, for resolving its names without that machine's sysfs. */
#ifndef EVENTS_DEFAULT_PMUS_H
#define EVENTS_DEFAULT_PMUS_H

#include "events/catalog.h"

/* Types from this one up stand for those that the kernel chooses at boot. */
#define FIRST_PLACEHOLDER_TYPE 0xffff

/* Adds them to @machine. That must be the machine of @catalog, and must have a CPU id. */
enum lookup add_default_pmus(struct machine *machine, struct catalog *catalog);

#endif /* EVENTS_DEFAULT_PMUS_H */
