/* SPDX-License-Identifier: GPL-2.0 */
/* What each process did after a refusal, and which failure was its last. */
#ifndef DIAGNOSE_RETRIES_H
#define DIAGNOSE_RETRIES_H

#include "capture/capture.h"

struct retry {
	const struct call *retry_of;
	const struct call *retried_as;
	bool recovered; /* refused, and the process went on to open or use a real event */
};

struct retries {
	struct retry *by_call; /* by a call's index */
	/* The last failure that no process recovered from: of this call, or of an operation on it. */
	const struct call *last_failure;
	const struct operation *failed_operation;
};

/* The capture's feature tests must have been marked. */
void retries_find(struct retries *retries, const struct capture *capture);
void retries_free(struct retries *retries);

#endif /* DIAGNOSE_RETRIES_H */
