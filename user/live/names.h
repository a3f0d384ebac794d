/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up, while they still exist, the tracepoints and cgroups that calls name by number. */
#ifndef LIVE_NAMES_H
#define LIVE_NAMES_H

#include "capture/format.h"
#include "util/arena.h"
#include "util/map.h"

/* Start it as all zeros. */
struct namer {
	struct map cgroups_seen;
	struct map tracepoints_seen;
	struct map tracepoint_names; /* by id: those that a search has passed */
	struct map tracepoints_read; /* by the hash of the name */
	struct arena arena;
	u64 last_cgroup;
};

/* Appends a fact for each name that @call is the first to need. */
void namer_note(struct namer *namer, const struct perfattr_call *call, record_buffer *facts);
void namer_free(struct namer *namer);

#endif /* LIVE_NAMES_H */
