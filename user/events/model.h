/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU model's events and metrics, as the pmu-events JSON gives them. */
#ifndef EVENTS_MODEL_H
#define EVENTS_MODEL_H

#include "events/pmu_filter.h"
#include "util/arena.h"

struct model_event {
	const char *name; /* in lower case */
	struct pmu_filter filter;
	const char *terms;
};

struct model_metric {
	const char *name;
	struct pmu_filter filter;
	const char *groups; /* with ';' between */
	const char *formula;
	const char *threshold; /* or NULL */
	bool is_common; /* from the list for all CPUs, not from the model's */
};

/* All zeros is an empty one. */
struct model {
	VEC(struct model_event) events; /* sorted by name */
	VEC(struct model_metric) metrics;
	struct arena arena;
};

/* JSON files to load. */
struct model_source {
	const char *arch_folder;
	const char *pattern; /* a glob within @arch_folder */
	const char *cpuid; /* if set, only core events are taken, for the PMUs of this CPU id */
	bool is_common; /* only metrics are taken: the events there are the generic ones */
};

int model_load(struct model *model, const struct model_source *source);
void model_free(struct model *model);

/* The first of the events that have this name, in any case; the others follow it. */
const struct model_event *model_find(const struct model *model, const char *name);

#define for_each_event_named(event, model, wanted)                        \
	for (const struct model_event *event = model_find(model, wanted); \
	     event && event < (model)->events.at + (model)->events.nr &&  \
	     !strcasecmp(event->name, wanted);                            \
	     event++)

#endif /* EVENTS_MODEL_H */
