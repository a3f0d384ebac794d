/* SPDX-License-Identifier: GPL-2.0 */
/* What a reader has missed. */
#ifndef CAPTURE_LOSSES_H
#define CAPTURE_LOSSES_H

#include "module/abi.h"
#include "util/base.h"

struct losses {
	u64 calls;
	u64 others;
	u64 probe_misses;
	bool disarmed;
};

void losses_add(struct losses *losses, const struct perfattr_lost *record);
/* Fails, naming the cause and the remedy, if there is any loss. */
int losses_check(const struct losses *losses);

#endif /* CAPTURE_LOSSES_H */
