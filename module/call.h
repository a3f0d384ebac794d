/* SPDX-License-Identifier: GPL-2.0 */
/* The handlers of the probes on perf_event_open(). */
#ifndef PERFATTR_CALL_H
#define PERFATTR_CALL_H

#include <linux/kprobes.h>

/* More than any struct perf_event_attr so far. The rest of a longer one is read at the return. */
#define ENTRY_ATTR_WORDS 32

/*
 * Passed from the entry handler to the return handler. It holds no reference, because the return
 * handler does not run if the probe is removed during the call.
 */
struct call_entry {
	const void __user *user_attr;
	u64 flags;
	u64 group_id;
	u64 previous_id; /* of the last event that this thread had opened */
	s32 pid;
	s32 cpu;
	s32 group_fd;
	u16 record_flags;
	u16 attr_len;
	u64 attr[ENTRY_ATTR_WORDS];
};

int call_enter(struct kretprobe_instance *instance, struct pt_regs *regs);
int call_return(struct kretprobe_instance *instance, struct pt_regs *regs);

#endif /* PERFATTR_CALL_H */
