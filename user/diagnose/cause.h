/* SPDX-License-Identifier: GPL-2.0 */
/* Why the kernel refused a call, from the capture alone. */
#ifndef DIAGNOSE_CAUSE_H
#define DIAGNOSE_CAUSE_H

#include "capture/capture.h"
#include "diagnose/amendment.h"

enum certainty {
	CAUSE_UNKNOWN,
	CAUSE_LIKELY,
	CAUSE_CERTAIN, /* the call breaks the rule, and the errno is that rule's */
};

/* The limits that can refuse a call. */
enum sysctl {
	SYSCTL_NONE,
	SYSCTL_PARANOID,
	SYSCTL_MAX_SAMPLE_RATE,
	SYSCTL_MAX_STACK,
};

struct cause {
	const char *rule;
	enum certainty certainty;
	char text[256]; /* not yet escaped */
	struct amendment fix;
	const char *advice; /* another fix, which is no change to the call; or NULL */
	enum sysctl sysctl; /* the one whose value refused the call, if any */
};

void find_cause(const struct capture *capture, const struct call *call, struct cause *cause);
/* For a failed mmap or ioctl on the call's event. */
void find_operation_cause(const struct capture *capture, const struct call *call,
			  const struct perfattr_operation *operation, struct cause *cause);

/* False if the capture does not say. */
bool sysctl_at_call(const struct capture *capture, const struct call *call, enum sysctl sysctl,
		    s64 *value);

#endif /* DIAGNOSE_CAUSE_H */
