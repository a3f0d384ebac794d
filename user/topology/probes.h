/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the events that a program measures with from those that only test for a feature. */
#ifndef TOPOLOGY_PROBES_H
#define TOPOLOGY_PROBES_H

#include "capture/capture.h"

/*
 * Sets is_probe on accepted calls, and returns how many. An event is real if it, or another of its
 * group, was put to use: mapped, or switched on after the open, or kept to the end. So is one that
 * was open while its process opened or closed such an event. A process that used none (it gave up,
 * or only reads) is taken to have meant those that were open at its last call.
 */
size_t mark_probes(struct capture *capture);

#endif /* TOPOLOGY_PROBES_H */
