/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the names in a spec into what they mean on one machine. */
#ifndef SPEC_BIND_H
#define SPEC_BIND_H

#include "capture/capture.h"
#include "events/catalog.h"
#include "spec/spec.h"

struct binding {
	struct catalog *catalog;
	const char *tested_pmu; /* what "pmu = tested" means; NULL if there is none */
	bool core_wide; /* see struct metric_query */
	const struct capture *capture; /* likewise */
};

/*
 * A section becomes one for each event of its metric, and one for each PMU that it is meant for.
 * With if_present, it goes where the event is absent. A spec is bound only once.
 */
enum lookup spec_bind(struct spec *spec, const struct binding *binding);

#endif /* SPEC_BIND_H */
