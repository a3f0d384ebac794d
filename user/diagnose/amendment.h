/* SPDX-License-Identifier: GPL-2.0 */
/* A change to a call that may get it accepted. */
#ifndef DIAGNOSE_AMENDMENT_H
#define DIAGNOSE_AMENDMENT_H

#include "capture/call.h"

#define MAX_CHANGES 6

/* All zeros changes nothing. */
struct amendment {
	struct change {
		enum field_id field; /* of the attr, or pid, cpu or flags */
		u64 value;
	} changes[MAX_CHANGES];
	u8 nr_changes;
	bool leaves_group;
};

/* "set precise_ip = 0 and open it outside the group" */
void amendment_print(FILE *out, const struct amendment *amendment, const struct call *call);

#endif /* DIAGNOSE_AMENDMENT_H */
