// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/mm.h>

#include "event.h"
#include "lifetime.h"
#include "reader.h"
#include "scratch.h"

#define SKIP_RETURN_HANDLER 1

static struct perf_event *event_argument(struct pt_regs *regs, unsigned int nr)
{
	return ((struct file *)regs_get_kernel_argument(regs, nr))->private_data;
}

int mmap_enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct vm_area_struct *area = (void *)regs_get_kernel_argument(regs, 1);

	*(struct operation_entry *)instance->data = (struct operation_entry){
		.id = event_argument(regs, 0)->id,
		.argument = area->vm_end - area->vm_start,
		.request = PERFATTR_REQUEST_MMAP,
	};
	return 0;
}

static void note_ioctl(struct operation_entry *entry, struct pt_regs *regs, u32 request)
{
	const struct perf_event *event = event_argument(regs, 0);

	/* Request 0 always fails, and would be taken for an mmap. */
	if (request == PERFATTR_REQUEST_MMAP)
		request = U32_MAX;
	*entry = (struct operation_entry){
		.id = event->id,
		.argument = regs_get_kernel_argument(regs, 2),
		.request = request,
		.first_start = READ_ONCE(event->state) == PERF_EVENT_STATE_OFF &&
			       !READ_ONCE(event->total_time_enabled),
	};
}

int ioctl_enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* compat_ioctl_enter() has seen it. It gets here too, unless this was inlined there. */
	if (in_compat_syscall())
		return SKIP_RETURN_HANDLER;
	note_ioctl((void *)instance->data, regs, regs_get_kernel_argument(regs, 1));
	return 0;
}

/* Four requests have the size of a pointer in their number. Records have the 64-bit numbers. */
static u32 native_request(u32 request)
{
	const u32 widened = (request & ~IOCSIZE_MASK) | sizeof(void *) << IOCSIZE_SHIFT;

	if (_IOC_SIZE(request) != sizeof(u32))
		return request;
	switch (widened) {
	case PERF_EVENT_IOC_SET_FILTER:
	case PERF_EVENT_IOC_ID:
	case PERF_EVENT_IOC_QUERY_BPF:
	case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
		return widened;
	default:
		return request;
	}
}

int compat_ioctl_enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	note_ioctl((void *)instance->data, regs, native_request(regs_get_kernel_argument(regs, 1)));
	return 0;
}

static bool changes_measurement(const struct operation_entry *entry)
{
	switch (entry->request) {
	case PERFATTR_REQUEST_MMAP:
	case PERF_EVENT_IOC_PERIOD:
	case PERF_EVENT_IOC_SET_FILTER:
	case PERF_EVENT_IOC_SET_OUTPUT:
	case PERF_EVENT_IOC_SET_BPF:
	case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
		return true;
	case PERF_EVENT_IOC_ENABLE:
	case PERF_EVENT_IOC_REFRESH:
		return entry->first_start;
	default:
		return false;
	}
}

int operation_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct operation_entry *entry = (void *)instance->data;
	const void __user *pointer = (const void __user *)entry->argument;
	struct perfattr_operation *operation = scratch();
	const s32 result = regs_return_value(regs);

	if (result >= 0 && !changes_measurement(entry))
		return 0;
	*operation = (struct perfattr_operation){
		.header = PERFATTR_HEADER(PERFATTR_OPERATION, struct perfattr_operation),
		.id = entry->id,
		.request = entry->request,
		.result = result,
	};
	if (entry->request == PERF_EVENT_IOC_PERIOD)
		peek_user(&operation->argument, pointer, sizeof(operation->argument));
	else if (entry->request == PERF_EVENT_IOC_SET_FILTER)
		operation->text_len = peek_user_string((char *)(operation + 1), pointer, PATH_MAX);
	else if (!_IOC_SIZE(entry->request) || entry->request == PERF_EVENT_IOC_SET_BPF)
		operation->argument = entry->argument;
	operation->header.size += ALIGN(operation->text_len, PERFATTR_RECORD_ALIGN);

	rcu_read_lock();
	publish_operation(operation);
	rcu_read_unlock();
	return 0;
}

/* This runs in whoever drops the last reference, which may be a kworker. */
int release_enter(struct kprobe *probe, struct pt_regs *regs)
{
	struct perf_event *event = event_argument(regs, 1);
	struct perfattr_release release = {
		.header = PERFATTR_HEADER(PERFATTR_RELEASE, struct perfattr_release),
		.id = event->id,
		.count = local64_read(&event->count) + atomic64_read(&event->child_count),
		.time_enabled =
			event->total_time_enabled + atomic64_read(&event->child_total_time_enabled),
		.time_running =
			event->total_time_running + atomic64_read(&event->child_total_time_running),
	};

	rcu_read_lock();
	release.header.flags = event_state(event);
	if (current->flags & PF_EXITING)
		release.header.flags |= PERFATTR_STATE_AT_EXIT;
	publish_release(&release);
	rcu_read_unlock();
	return 0;
}
