// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

#include "limits.h"

static const int *paranoid, *max_sample_rate, *max_stack;

/*
 * The kernel exports neither these variables nor kallsyms_lookup_name(), and a handler may not read
 * /proc/sys. But register_kprobe() stores the address of a symbol before it refuses one that is not
 * code. The kprobe is disabled, so nothing would be patched even if it were accepted.
 */
static const int *find_variable(const char *name)
{
	struct kprobe probe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };

	if (register_kprobe(&probe))
		return (const int *)probe.addr;
	unregister_kprobe(&probe);
	return NULL;
}

void limits_init(void)
{
	paranoid = find_variable("sysctl_perf_event_paranoid");
	max_sample_rate = find_variable("sysctl_perf_event_sample_rate");
	max_stack = find_variable("sysctl_perf_event_max_stack");
}

void limits_describe(struct perfattr_call *call)
{
	if (!paranoid || !max_sample_rate || !max_stack)
		return;
	call->header.flags |= PERFATTR_CALL_LIMITS;
	call->paranoid = clamp_t(int, READ_ONCE(*paranoid), S8_MIN, S8_MAX);
	call->max_sample_rate = READ_ONCE(*max_sample_rate);
	call->max_stack = READ_ONCE(*max_stack);
}
