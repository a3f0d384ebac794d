/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU model's events and metrics, as the pmu-events JSON gives them. */
#ifndef EVENTS_MODEL_H
#define EVENTS_MODEL_H

#include "machine/machine.h"
#include "util/arena.h"

/* Which PMUs an entry is for. All are NULL for the core PMUs. */
struct owner {
	const char *unit;
	const char *compat; /* what the PMU's identifier must match */
	const char *cpuid; /* of the kind of core that has it, unless that is CPU 0's kind */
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

#define for_each_namesake(event, model, wanted)                           \
	for (const struct model_event *event = model_find(model, wanted); \
	     event && event < (model)->events.at + (model)->events.nr &&  \
	     !strcasecmp(event->name, wanted);                            \
	     event++)

#endif /* EVENTS_MODEL_H */
