/* SPDX-License-Identifier: GPL-2.0 */
/* A ring of bytes for one writer and one reader at a time, who need no lock between them. */
#ifndef PERFATTR_RING_H
#define PERFATTR_RING_H

#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/uaccess.h>

struct ring {
	u8 *bytes;
	u32 size; /* a power of 2 */
	u32 head; /* both count bytes, and wrap */
	u32 tail;
};

static inline u32 ring_used(const struct ring *ring)
{
	/* Pairs with the releases in ring_put() and ring_take(). */
	return smp_load_acquire(&ring->head) - smp_load_acquire(&ring->tail);
}

/* Puts in all @len bytes, or none if they do not fit. */
static inline bool ring_put(struct ring *ring, const void *from, u32 len)
{
	const u32 at = ring->head & (ring->size - 1), first = min(len, ring->size - at);

	if (len > ring->size - ring_used(ring))
		return false;
	memcpy(ring->bytes + at, from, first);
	if (unlikely(first < len))
		memcpy(ring->bytes, from + first, len - first);
	/* The bytes are there before the reader sees them. */
	smp_store_release(&ring->head, ring->head + len);
	return true;
}

/* Bytes that could not be copied to user space stay in the ring. */
static inline ssize_t ring_take(struct ring *ring, char __user *to, size_t room)
{
	const u32 len = min_t(size_t, room, ring_used(ring));
	const u32 at = ring->tail & (ring->size - 1), first = min(len, ring->size - at);
	u32 taken = first - copy_to_user(to, ring->bytes + at, first);

	if (taken == first)
		taken = len - copy_to_user(to + first, ring->bytes, len - first);
	/* The bytes are read before the writer reuses them. */
	smp_store_release(&ring->tail, ring->tail + taken);
	if (len && !taken)
		return -EFAULT;
	return taken;
}

#endif /* PERFATTR_RING_H */
