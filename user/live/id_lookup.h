/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up, while they still exist, the tracepoints and cgroups that calls name by number. */
#ifndef LIVE_ID_LOOKUP_H
#define LIVE_ID_LOOKUP_H

#include "capture/format.h"
#include "util/arena.h"
#include "util/map.h"

/* Start it as all zeros. */
struct id_lookup {
	struct map cgroups_seen;
	struct map tracepoints_seen;
	struct map tracepoint_names; /* by id: those that a search has passed */
	struct map tracepoints_read; /* by the hash of the name */
	struct arena arena;
	u64 last_cgroup;
};

/* Appends a fact for each name that @call is the first to need. */
void id_lookup_add_facts(struct id_lookup *ids, const struct perfattr_call *call,
			 record_buffer *facts);
void id_lookup_free(struct id_lookup *ids);

#endif /* LIVE_ID_LOOKUP_H */
