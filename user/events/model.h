/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU model's events and metrics, as the pmu-events JSON gives them. */
#ifndef EVENTS_MODEL_H
#define EVENTS_MODEL_H

#include "machine/machine.h"
#include "util/arena.h"

/* Which PMUs an entry is for. Both are NULL for the core PMUs. */
struct owner {
	const char *unit;
	const char *compat; /* what the PMU's identifier must match */
};

struct model_event {
	const char *name; /* in lower case */
	struct owner owner;
	const char *terms;
};

struct model_metric {
	const char *name;
	struct owner owner;
	const char *groups; /* with ';' between */
	const char *formula;
	const char *threshold; /* or NULL */
};

/* All zeros is an empty one. */
struct model {
	VEC(struct model_event) events; /* sorted by name */
	VEC(struct model_metric) metrics;
	struct arena arena;
};

/* Adds the entries of the JSON files that match the glob @pattern within @arch_folder. */
int model_load(struct model *model, const char *arch_folder, const char *pattern);
void model_free(struct model *model);

/* The first of the events that have this name, in any case; the others follow it. */
const struct model_event *model_find(const struct model *model, const char *name);

#define for_each_namesake(event, model, wanted)                           \
	for (const struct model_event *event = model_find(model, wanted); \
	     event && event < (model)->events.at + (model)->events.nr &&  \
	     !strcasecmp(event->name, wanted);                            \
	     event++)

#endif /* EVENTS_MODEL_H */
