/* SPDX-License-Identifier: GPL-2.0 */
/* Every event name of one machine: generic, from sysfs and from the JSON. */
#ifndef EVENTS_CATALOG_H
#define EVENTS_CATALOG_H

#include "events/encoding.h"
#include "events/model.h"
#include "util/map.h"

/* The result of looking a name up. All but the first leave an error message. */
enum lookup {
	LOOKUP_FOUND = 0,
	LOOKUP_BROKEN = -1, /* bad syntax, or bad data */
	LOOKUP_UNKNOWN = -2, /* this CPU has no such name */
	LOOKUP_NO_PMU = -3, /* the PMU that would have it is not there, or not in the data */
	LOOKUP_NO_DATA = -4, /* there is no JSON for this CPU, so the name may or may not exist */
};

/* Set @machine, and zero the rest. Nothing is loaded before a name needs it. */
struct catalog {
	const struct machine *machine;

	bool tried_loading;
	enum lookup load_result;
	char *load_error;
	bool is_unknown_cpu; /* the data are there, but have no model for CPU 0 */
	char *model_name;
	struct model model;

	/* See reverse.c. */
	struct map names;
	struct map named_types;
};

/* A pmu-events/arch folder that the user has named, or NULL. */
extern const char *pmu_events_option;

enum lookup catalog_load(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/*
 * Appends an encoding for each PMU that has the event, which is written as for perf: NAME,
 * NAME:MODIFIERS, rHEX, PMU/TERMS/MODIFIERS or NAME/TERMS/MODIFIERS.
 */
enum lookup catalog_resolve(struct catalog *catalog, const char *text, encoding_vec *found);

/* Appends what sysfs gives for each generic hardware event, which newer perfs send in its place. */
void catalog_add_raw_forms(const struct catalog *catalog, encoding_vec *found);

struct event_name {
	const char *name;
	const struct event_name *next;
};

/* Every name of a PMU's raw event, those of sysfs first; NULL if it has none. Never fails. */
const struct event_name *catalog_names(struct catalog *catalog, const struct attr *attr);

#endif /* EVENTS_CATALOG_H */
