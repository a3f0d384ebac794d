// SPDX-License-Identifier: GPL-2.0
/* Why an mmap() or an ioctl() on an open event failed. */
#include "diagnose/rules.h"

static void find_mmap_cause(const struct refusal *refusal,
			    const struct perfattr_operation *operation)
{
	struct cause *cause = refusal->cause;
	s64 page_size = 0, limit;
	u64 pages = 0;

	machine_number(refusal->machine, &page_size, "page_size");
	if (page_size > 0)
		pages = operation->argument / page_size - 1;
	if (operation->result == -EPERM && !has_any_cap(refusal->call, PERFATTR_CAP_IPC_LOCK) &&
	    machine_number(refusal->machine, &limit, "sysctl/perf_event_mlock_kb")) {
		*cause = (struct cause){ "mmap-limit", CAUSE_LIKELY,
					 .advice = "map fewer pages, or raise either limit" };
		because(refusal,
			"%" PRIu64
			" KiB is more than the caller may lock: kernel.perf_event_mlock_kb "
			"(%" PRId64 ") for each CPU, plus RLIMIT_MEMLOCK",
			(u64)operation->argument / KIB, limit);
	} else if (operation->result == -EINVAL && refusal->call->raw.cpu == -1 &&
		   sent(refusal, FIELD_inherit)) {
		*cause = (struct cause){ "mmap-inherit", CAUSE_CERTAIN,
					 .advice = "open it once for each CPU" };
		because(refusal, "an event that is inherited on any CPU cannot be mapped");
	} else if (operation->result == -EINVAL && pages & (pages - 1)) {
		*cause = (struct cause){ "mmap-size", CAUSE_LIKELY, .advice = "map 1 + 2^n pages" };
		because(refusal,
			"the buffer has %" PRIu64 " pages after its first, which is no power of 2",
			pages);
	}
}

void find_operation_cause(const struct capture *capture, const struct call *call,
			  const struct perfattr_operation *operation, struct cause *cause)
{
	const struct refusal refusal = { capture, &capture->machine, call, .cause = cause };

	*cause = (struct cause){};
	if (operation->request == PERFATTR_REQUEST_MMAP) {
		find_mmap_cause(&refusal, operation);
	} else if (operation->request == PERF_EVENT_IOC_SET_FILTER &&
		   operation->result == -EINVAL) {
		*cause = (struct cause){
			"filter", CAUSE_LIKELY,
			.advice = "check it against the event's format file in tracefs"
		};
		because(&refusal,
			"the filter does not parse, or names a field that the event lacks");
	}
}
