/* SPDX-License-Identifier: GPL-2.0 */
/* The calls of the conformance suite. This only makes them; the specs judge the answers. */
#ifndef REPLAY_EXERCISE_H
#define REPLAY_EXERCISE_H

#include "machine/machine.h"

/* Returns the exit status: STATUS_SKIP, with a message, if the case does not apply to the PMU. */
enum status exercise(const struct machine *machine, const struct pmu *pmu, const char *name);

#endif /* REPLAY_EXERCISE_H */
