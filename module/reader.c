// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "id_set.h"
#include "hello.h"
#include "probes.h"
#include "reader.h"
#include "ring.h"
#include "task.h"

#define MIN_RING_KIB ((u32)(2 * PERFATTR_RECORD_MAX / SZ_1K))
#define MAX_RING_KIB (SZ_1G / SZ_1K)
/* A tree's set of events has a slot for this many bytes of its ring. */
#define RING_BYTES_PER_SLOT 64
#define NOBODY_WAITS U32_MAX

static unsigned int ring_kib = SZ_8M / SZ_1K;
module_param(ring_kib, uint, 0644);
MODULE_PARM_DESC(ring_kib, "size of each new reader's ring, 256 to 1048576 KiB");

static unsigned int max_readers = 32;
module_param(max_readers, uint, 0644);
MODULE_PARM_DESC(max_readers, "how many readers there can be at once");

struct reader {
	/* The scope is fixed at open, so whoever is given the descriptor cannot widen it. */
	struct pid *opener;
	bool tree_only;

	raw_spinlock_t lock; /* never taken in an interrupt; protects the ring's head and these: */
	struct id_set tree_events;
	struct perfattr_lost lost; /* not yet reported to the reader */
	bool has_lost;
	u32 wake_level; /* waiters are woken when the ring holds this many bytes */

	struct mutex read_lock; /* protects the ring's tail and these: */
	struct probe_health health; /* at the last read */

	struct ring ring;
	struct irq_work wake; /* on RT, a handler may not call wake_up() */
	wait_queue_head_t waiters;
	struct list_head node;
};

static DEFINE_MUTEX(readers_lock); /* to change the list; RCU to walk it */
static LIST_HEAD(readers);
static atomic_t nr_readers;

static void put_losses(struct reader *reader, u64 time)
{
	struct perfattr_lost *lost = &reader->lost;

	lost->header.size = sizeof(*lost);
	lost->header.kind = PERFATTR_LOST;
	lost->header.fixed_size = sizeof(*lost);
	lost->header.time = time;
	if (!ring_put(&reader->ring, lost, sizeof(*lost)))
		return;
	*lost = (struct perfattr_lost){};
	reader->has_lost = false;
}

static void count_loss(struct reader *reader, u64 *counter)
{
	++*counter;
	reader->has_lost = true;
}

/* Earlier losses are reported first, so the reader sees where in the stream they happened. */
static bool put_record(struct reader *reader, struct perfattr_header *record, u64 *losses)
{
	lockdep_assert_held(&reader->lock);

	record->time = ktime_get_mono_fast_ns();
	if (unlikely(reader->ring.size - ring_used(&reader->ring) <
		     record->size + sizeof(reader->lost))) {
		count_loss(reader, losses);
		return false;
	}
	if (unlikely(reader->has_lost))
		put_losses(reader, record->time);
	ring_put(&reader->ring, record, record->size);
	if (unlikely(ring_used(&reader->ring) >= reader->wake_level)) {
		reader->wake_level = NOBODY_WAITS;
		irq_work_queue(&reader->wake);
	}
	return true;
}

/* Returns false if the call's event could not be added to the set that a tree follows. */
static bool put_call(struct reader *reader, struct perfattr_call *call)
{
	if (put_record(reader, &call->header, &reader->lost.calls) && reader->tree_only && call->id)
		return id_set_add(&reader->tree_events, call->id);
	return true;
}

void publish_call(struct perfattr_call *call, struct task_struct *target)
{
	struct reader *reader;

	list_for_each_entry_rcu(reader, &readers, node) {
		enum kinship kinship = KIN_SELF;

		if (reader->tree_only)
			kinship = task_kinship(current, reader->opener);
		if (kinship == KIN_NONE)
			continue;
		task_translate(call, current, target, ns_of_pid(reader->opener));

		raw_spin_lock(&reader->lock);
		if (kinship == KIN_TOO_FAR || !put_call(reader, call))
			count_loss(reader, &reader->lost.others);
		raw_spin_unlock(&reader->lock);
	}
}

void publish_operation(struct perfattr_operation *operation)
{
	struct reader *reader;

	list_for_each_entry_rcu(reader, &readers, node) {
		operation->pid = pid_nr_ns(task_tgid(current), ns_of_pid(reader->opener));
		raw_spin_lock(&reader->lock);
		if (!reader->tree_only || id_set_has(&reader->tree_events, operation->id))
			put_record(reader, &operation->header, &reader->lost.others);
		raw_spin_unlock(&reader->lock);
	}
}

void publish_release(struct perfattr_release *release)
{
	struct reader *reader;

	list_for_each_entry_rcu(reader, &readers, node) {
		raw_spin_lock(&reader->lock);
		if (!reader->tree_only || id_set_remove(&reader->tree_events, release->id))
			put_record(reader, &release->header, &reader->lost.others);
		raw_spin_unlock(&reader->lock);
	}
}

/* Reports losses at each read, because there may never be another record to put them before. */
static void account_for_losses(struct reader *reader)
{
	const struct probe_health now = probes_check(), before = reader->health;
	const bool disarmed = now.times_switched_off != before.times_switched_off ||
			      (before.working && !now.working);

	reader->health = now;
	raw_spin_lock(&reader->lock);
	if (disarmed)
		reader->lost.header.flags |= PERFATTR_LOST_DISARMED;
	reader->lost.probe_misses += now.misses - before.misses;
	reader->has_lost |= disarmed || now.misses != before.misses;
	if (reader->has_lost)
		put_losses(reader, ktime_get_mono_fast_ns());
	raw_spin_unlock(&reader->lock);
}

/* Returns the bytes in the ring. If they are fewer than @level, asks for a wake-up at that. */
static u32 wake_at(struct reader *reader, u32 level)
{
	u32 used;

	raw_spin_lock(&reader->lock);
	used = ring_used(&reader->ring);
	if (used < level)
		reader->wake_level = min(reader->wake_level, level);
	raw_spin_unlock(&reader->lock);
	return used;
}

static ssize_t reader_read(struct file *file, char __user *to, size_t room, loff_t *position)
{
	struct reader *reader = file->private_data;
	ssize_t got;

	while (room) {
		if (mutex_lock_interruptible(&reader->read_lock))
			return -ERESTARTSYS;
		account_for_losses(reader);
		got = ring_take(&reader->ring, to, room);
		mutex_unlock(&reader->read_lock);
		if (got)
			return got;
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		/* The timeout lets us notice probes that were switched off, which wake nobody. */
		if (wait_event_interruptible_timeout(reader->waiters, wake_at(reader, 1), HZ) < 0)
			return -ERESTARTSYS;
	}
	return 0;
}

static __poll_t reader_poll(struct file *file, poll_table *table)
{
	struct reader *reader = file->private_data;
	const u32 urgent = reader->ring.size / 4;
	const __poll_t readable = EPOLLIN | EPOLLRDNORM;
	u32 used;

	poll_wait(file, &reader->waiters, table);
	if (poll_requested_events(table) & readable)
		used = wake_at(reader, 1);
	else
		used = wake_at(reader, urgent);
	if (used >= urgent)
		return readable | EPOLLPRI;
	return used ? readable : 0;
}

static void wake_waiters(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct reader, wake)->waiters);
}

static void reader_free(struct reader *reader)
{
	id_set_free(&reader->tree_events);
	kvfree(reader->ring.bytes);
	put_pid(reader->opener);
	kfree(reader);
}

static struct reader *reader_alloc(bool tree_only)
{
	const u32 kib = clamp_t(u32, READ_ONCE(ring_kib), MIN_RING_KIB, MAX_RING_KIB);
	struct reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	const u32 size = roundup_pow_of_two(kib) * SZ_1K;
	struct hello hello;

	if (!reader)
		return NULL;
	reader->opener = get_pid(task_tgid(current));
	reader->tree_only = tree_only;
	reader->wake_level = NOBODY_WAITS;
	raw_spin_lock_init(&reader->lock);
	mutex_init(&reader->read_lock);
	init_irq_work(&reader->wake, wake_waiters);
	init_waitqueue_head(&reader->waiters);

	reader->ring.size = size;
	reader->ring.bytes = kvmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!reader->ring.bytes ||
	    (tree_only && id_set_init(&reader->tree_events, ilog2(size / RING_BYTES_PER_SLOT)))) {
		reader_free(reader);
		return NULL;
	}
	hello_init(&hello, size);
	ring_put(&reader->ring, &hello, sizeof(hello));
	return reader;
}

int reader_may_open(void)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return security_locked_down(LOCKDOWN_KPROBES);
}

static int reader_open(struct inode *inode, struct file *file, bool tree_only)
{
	struct reader *reader;
	int error = reader_may_open();

	if (error)
		return error;
	error = -EBUSY;
	if (atomic_inc_return(&nr_readers) > READ_ONCE(max_readers))
		goto err_count;
	error = -ENOMEM;
	reader = reader_alloc(tree_only);
	if (!reader)
		goto err_count;
	error = probes_get();
	if (error)
		goto err_reader;

	reader->health = probes_check();
	if (!reader->health.working) {
		reader->lost.header.flags = PERFATTR_LOST_DISARMED;
		put_losses(reader, ktime_get_mono_fast_ns());
	}
	mutex_lock(&readers_lock);
	list_add_tail_rcu(&reader->node, &readers);
	mutex_unlock(&readers_lock);
	file->private_data = reader;
	return stream_open(inode, file);

err_reader:
	reader_free(reader);
err_count:
	atomic_dec(&nr_readers);
	return error;
}

static int reader_release(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;

	mutex_lock(&readers_lock);
	list_del_rcu(&reader->node);
	mutex_unlock(&readers_lock);
	probes_put();
	synchronize_rcu_expedited();
	irq_work_sync(&reader->wake);
	reader_free(reader);
	atomic_dec(&nr_readers);
	return 0;
}

static int all_open(struct inode *inode, struct file *file)
{
	return reader_open(inode, file, false);
}

static int tree_open(struct inode *inode, struct file *file)
{
	return reader_open(inode, file, true);
}

#define READER_FOPS(opener)                                                      \
	{                                                                        \
		.owner = THIS_MODULE, .open = opener, .release = reader_release, \
		.read = reader_read, .poll = reader_poll,                        \
	}

const struct file_operations all_fops = READER_FOPS(all_open);
const struct file_operations tree_fops = READER_FOPS(tree_open);
