/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a capture's calls again. */
#ifndef REPLAY_PERFORM_H
#define REPLAY_PERFORM_H

#include "replay/request.h"

struct fate {
	u8 obstacle; /* enum obstacle */
	bool was_run; /* its group was switched on while a workload ran */
};

struct replay {
	const struct capture *capture;
	const struct machine *here;
	bool reaches_out;
	bool enables;
	struct fate *fates; /* by a call's index, in memory that is shared with the parent */
};

/* For a struct child. It makes no call but the capture's, and those in their order. */
int replay_perform(void *replay);

#endif /* REPLAY_PERFORM_H */
