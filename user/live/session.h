/* SPDX-License-Identifier: GPL-2.0 */
/* One live capture, from arming the module to the last record. */
#ifndef LIVE_SESSION_H
#define LIVE_SESSION_H

#include "capture/capture.h"
#include "live/child.h"

#define SESSION_OUTPUT_KEPT 2048

struct session {
	/* Whose process tree to capture, until all of it has ended. NULL for the whole system. */
	const struct child *child;
	const struct machine *machine;
	u64 time_limit_ns; /* 0 for none; when it is up, the process tree is killed */
	bool passes_signals; /* on to the command; otherwise they kill its process tree */
	int output_fd; /* if not 0, a pipe that the command writes to */
	record_sink_fn *sink; /* gets the snapshot, the command, the records and the end */
	void *context;

	/* Results. */
	struct record_end end;
	struct losses losses;
	u64 nr_calls;
	char output[SESSION_OUTPUT_KEPT + 1]; /* the end of what came through @output_fd */
	int signal; /* the last that asked us to stop, or 0 */
};

/*
 * Loads the module if it must, and leaves it to the caller to call module_release(). The calling
 * process must have no other children. Lost records are no failure here: see @losses.
 */
int session_run(struct session *session);

#endif /* LIVE_SESSION_H */
