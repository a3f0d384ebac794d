// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "capture/losses.h"
#include "util/error.h"
#include "util/text.h"

static u64 add_saturated(u64 a, u64 b)
{
	return a + MIN(b, UINT64_MAX - a);
}

void losses_add(struct losses *losses, const struct perfattr_lost *record)
{
	losses->calls = add_saturated(losses->calls, record->calls);
	losses->others = add_saturated(losses->others, record->others);
	losses->probe_misses = add_saturated(losses->probe_misses, record->probe_misses);
	losses->disarmed |= record->header.flags & PERFATTR_LOST_DISARMED;
}

int losses_check(const struct losses *losses)
{
	char *misses __free = NULL;

	if (losses->disarmed)
		return fail("kprobes or ftrace were switched off, so calls went unseen; set "
			    "kprobes/enabled in debugfs and kernel.ftrace_enabled to 1");
	if (losses->probe_misses)
		misses = xasprintf("the kernel skipped at least %" PRIu64 " probe hit%s; try again "
				   "with fewer threads in the call at once",
				   losses->probe_misses, plural(losses->probe_misses));
	if (losses->calls || losses->others)
		return fail("lost %" PRIu64 " call%s and %" PRIu64 " other record%s because the "
			    "reader fell behind; raise the module's ring_kib parameter%s%s",
			    losses->calls, plural(losses->calls), losses->others,
			    plural(losses->others), misses ? "; also, " : "", misses ?: "");
	if (misses)
		return fail("%s", misses);
	return 0;
}
