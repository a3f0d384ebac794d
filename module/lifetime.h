/* SPDX-License-Identifier: GPL-2.0 */
/* The handlers of the probes on an open event's file: mmap, ioctl and release. */
#ifndef PERFATTR_LIFETIME_H
#define PERFATTR_LIFETIME_H

#include <linux/kprobes.h>

struct operation_entry {
	u64 id;
	unsigned long argument;
	u32 request;
	bool first_start; /* the event is off, and has never been on */
};

int mmap_enter(struct kretprobe_instance *instance, struct pt_regs *regs);
int ioctl_enter(struct kretprobe_instance *instance, struct pt_regs *regs);
int compat_ioctl_enter(struct kretprobe_instance *instance, struct pt_regs *regs);
int operation_return(struct kretprobe_instance *instance, struct pt_regs *regs);
int release_enter(struct kprobe *probe, struct pt_regs *regs);

#endif /* PERFATTR_LIFETIME_H */
