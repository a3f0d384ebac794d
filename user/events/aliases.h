/* SPDX-License-Identifier: GPL-2.0 */
/* The terms that an event's name stands for on a PMU, which perf calls an alias. */
#ifndef EVENTS_ALIASES_H
#define EVENTS_ALIASES_H

#include "events/catalog.h"
#include "events/generic.h"

/* Each gives NULL if the PMU has no such event. */
const char *sysfs_terms(const struct machine *machine, const struct pmu *pmu, const char *name);
/* From sysfs, or else from the JSON if that has been loaded. */
const char *named_terms(const struct catalog *catalog, const struct pmu *pmu, const char *name);
/* From sysfs, where a generic hardware event has x86's name for it or Arm's. */
const char *generic_terms(const struct machine *machine, const struct pmu *pmu,
			  const struct generic_event *event);

bool is_on_some_pmu(const struct catalog *catalog, const char *name);
/* Leaves a message that says why no PMU has the event, and returns which reason that is. */
enum lookup fail_unknown_event(struct catalog *catalog, const char *name);

#endif /* EVENTS_ALIASES_H */
