/* SPDX-License-Identifier: GPL-2.0 */
/* Where probe handlers put a record together, and how they read the caller's memory into it. */
#ifndef PERFATTR_SCRATCH_H
#define PERFATTR_SCRATCH_H

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "abi.h"

#define KERNEL_ATTR_WORDS (sizeof(struct perf_event_attr) / sizeof(u64))
#define SCRATCH_SIZE                                \
	(sizeof(struct perfattr_call) + PAGE_SIZE + \
	 KERNEL_ATTR_WORDS * sizeof(struct perfattr_rewrite) + PATH_MAX)
static_assert(SCRATCH_SIZE <= PERFATTR_RECORD_MAX);

/* Handlers run with preemption off, and never inside one another. */
DECLARE_PER_CPU(void *, scratch_area);

static inline void *scratch(void)
{
	return __this_cpu_read(scratch_area);
}

/* Returns how many bytes were copied, which copy_from_user_nofault() does not tell. */
static inline size_t copy_present(void *to, const void __user *from, size_t len)
{
	size_t left = len;

	pagefault_disable();
	if (access_ok(from, len)) {
		barrier_nospec();
		left = raw_copy_from_user(to, from, len);
	}
	pagefault_enable();
	return len - left;
}

/*
 * When a range runs into a second page that cannot be read, copying it whole may lose readable
 * bytes: access_ok() refuses all of a range that leaves user space, and arm64 copies in blocks.
 * This is rare, and out of line so that the compiler still inlines the usual case.
 */
static noinline __maybe_unused size_t retry_first_page(void *to, const void __user *from,
						       size_t len, size_t copied)
{
	const size_t in_first_page = PAGE_SIZE - offset_in_page(from);

	if (copied >= in_first_page || len <= in_first_page)
		return copied;
	return copy_present(to, from, in_first_page);
}

/* Copies as much of @len bytes, at most PAGE_SIZE, as can be read without a page fault. */
static inline size_t peek_user(void *to, const void __user *from, size_t len)
{
	const size_t copied = copy_present(to, from, len);

	if (likely(copied == len))
		return len;
	return retry_first_page(to, from, len, copied);
}

/* Pads the string to PERFATTR_RECORD_ALIGN, which divides @room, and returns its length. */
static inline size_t peek_user_string(char *to, const char __user *from, size_t room)
{
	const size_t len = strnlen(to, peek_user(to, from, room));

	memset(to + len, 0, ALIGN(len, PERFATTR_RECORD_ALIGN) - len);
	return len;
}

#endif /* PERFATTR_SCRATCH_H */
