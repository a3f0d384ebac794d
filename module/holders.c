// SPDX-License-Identifier: GPL-2.0
/*
 * Any user decides how many tasks, descriptors and events there are. So the walk takes short steps,
 * holds no spinlock from one to the next, and can be interrupted after each. It buffers the records
 * of one task at a time.
 */
#include <linux/cgroup.h>
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>
#include <linux/xarray.h>

#include "event.h"
#include "hello.h"
#include "holders.h"
#include "reader.h"
#include "task.h"

#define SLOTS_PER_LOCK 256U

struct walk {
	struct seq_file *out;
	struct pid_namespace *namespace;
	struct task_struct *task;
	struct xarray seen; /* the ids of the events behind the descriptors so far */
};

static void describe_cgroup(struct perfattr_call *holder, const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	struct cgroup *cgroup;

	if (!event->cgrp)
		return;
	cgroup = event->cgrp->css.cgroup;
	holder->target = PERFATTR_TARGET_CGROUP;
	holder->target_id = cgroup_id(cgroup);
	if (cgroup->root->hierarchy_id)
		holder->target_id |= PERFATTR_CGROUP_V1;
#endif
}

static void put_holder(const struct walk *walk, struct perf_event *event, int fd, u64 flags)
{
	struct task_struct *target = NULL;
	const struct perf_event *leader;
	struct perfattr_call holder = {
		.header = PERFATTR_HEADER(PERFATTR_HOLDER, struct perfattr_call),
		.pid = -1,
		.cpu = event->cpu,
		.group_fd = -1,
		.result = fd,
		.pmu_type = PERFATTR_NO_PMU,
		.attr_len = sizeof(event->attr),
		.target = PERFATTR_TARGET_ALL,
	};

	holder.header.size += holder.attr_len;
	holder.header.time = ktime_get_ns();
	holder.header.flags = flags;
	rcu_read_lock();
	leader = event_leader(event);
	if (leader != event) {
		holder.group_fd = 0;
		holder.group_id = leader->id;
	}
	event_describe(&holder, event);
	holder.state = event_state(event);
	describe_cgroup(&holder, event);
	if (event->attach_state & PERF_ATTACH_TASK)
		target = event->hw.target;
	/* The pids of a task that has been reaped are gone. */
	if (target && !pid_alive(target)) {
		holder.target = PERFATTR_TARGET_NONE;
		target = NULL;
	}
	if (pid_alive(walk->task)) {
		task_describe_caller(&holder, walk->task);
		if (target)
			task_describe_target(&holder, walk->task, target);
		task_translate(&holder, walk->task, target, walk->namespace);
		if (target)
			holder.pid = holder.target_id;
		seq_write(walk->out, &holder, sizeof(holder));
		seq_write(walk->out, &event->attr, sizeof(event->attr));
	}
	rcu_read_unlock();
}

/* Called between any two steps of the walk. Returns an error if the walk is to stop. */
static int pause_walk(const struct walk *walk)
{
	cond_resched();
	if (signal_pending(current))
		return -ERESTARTSYS;
	if (seq_has_overflowed(walk->out))
		return -EOVERFLOW;
	return 0;
}

/*
 * Looks for an event in at most SLOTS_PER_LOCK descriptors from *@fd on. Returns its file with a
 * reference, or NULL, with *@fd at the last one that was looked at; or -ENOENT at the table's end.
 */
static struct file *get_event_file(struct files_struct *files, unsigned int *fd)
{
	struct file *found = ERR_PTR(-ENOENT);
	unsigned int end;

	spin_lock(&files->file_lock);
	end = min(*fd + SLOTS_PER_LOCK, files_fdtable(files)->max_fds);
	for (unsigned int slot = *fd; slot < end; slot++) {
		struct file *file = files_lookup_fd_locked(files, slot);

		*fd = slot;
		found = NULL;
		if (file && event_of_file(file)) {
			found = get_file(file);
			break;
		}
	}
	spin_unlock(&files->file_lock);
	return found;
}

static int put_unless_seen(struct walk *walk, struct perf_event *event, int fd)
{
	const int error = xa_insert(&walk->seen, event->id, xa_mk_value(0), GFP_KERNEL_ACCOUNT);

	if (error == -EBUSY)
		return 0;
	if (!error)
		put_holder(walk, event, fd, 0);
	return error;
}

static int visit_descriptors(struct walk *walk)
{
	struct task_struct *task = walk->task;
	int error = 0;

	for (unsigned int fd = 0; !error; fd++) {
		struct file *file = ERR_PTR(-ENOENT);

		task_lock(task);
		if (task->files)
			file = get_event_file(task->files, &fd);
		task_unlock(task);
		if (IS_ERR(file))
			break;
		if (file) {
			error = put_unless_seen(walk, file->private_data, fd);
			fput(file);
		}
		if (!error)
			error = pause_walk(walk);
	}
	return error;
}

/* xa_destroy() would free them all in one go, with interrupts off. */
static void forget_seen(struct walk *walk)
{
	unsigned long id;
	void *entry;

	xa_for_each(&walk->seen, id, entry) {
		xa_erase(&walk->seen, id);
		cond_resched();
	}
}

/* A mapping or a BPF link can keep an event after its last descriptor is closed. */
static int visit_opened_events(const struct walk *walk)
{
	struct task_struct *task = walk->task;
	struct perf_event *event;
	int error = 0;

	if (mutex_lock_interruptible(&task->perf_event_mutex))
		return -ERESTARTSYS;
	list_for_each_entry(event, &task->perf_event_list, owner_entry) {
		put_holder(walk, event, 0, PERFATTR_CALL_NO_DESCRIPTOR);
		error = pause_walk(walk);
		if (error)
			break;
	}
	mutex_unlock(&task->perf_event_mutex);
	return error;
}

/*
 * Threads share a table of descriptors, which is walked for the leader. A leader that has exited
 * has none; then it is walked for the last thread.
 */
static bool walks_descriptors(struct task_struct *task)
{
	const struct files_struct *files = READ_ONCE(task->files);
	bool walks;

	if (thread_group_leader(task))
		return true;
	rcu_read_lock();
	walks = pid_alive(task) && files != READ_ONCE(task->group_leader->files) &&
		files != READ_ONCE(next_thread(task)->files);
	rcu_read_unlock();
	return walks;
}

static int visit_task(struct walk *walk)
{
	int error = 0;

	if (walks_descriptors(walk->task)) {
		xa_init(&walk->seen);
		error = visit_descriptors(walk);
		forget_seen(walk);
	}
	if (error)
		return error;
	return visit_opened_events(walk);
}

/* Position 0 is the hello. Any other is the id of a thread, in the opener's pid namespace. */
static void *holders_start(struct seq_file *out, loff_t *position)
{
	struct pid_namespace *namespace = ns_of_pid(out->private);
	struct pid *pid;

	if (!*position)
		return SEQ_START_TOKEN;
	rcu_read_lock();
	pid = find_ge_pid(min_t(loff_t, *position, PID_MAX_LIMIT), namespace);
	if (pid)
		*position = pid_nr_ns(pid, namespace);
	rcu_read_unlock();
	return pid ? position : NULL;
}

static void *holders_next(struct seq_file *out, void *item, loff_t *position)
{
	++*position;
	return holders_start(out, position);
}

static void holders_stop(struct seq_file *out, void *item)
{
}

static struct task_struct *get_task_by_id(pid_t id, struct pid_namespace *namespace)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(id, namespace), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

static int holders_show(struct seq_file *out, void *item)
{
	struct walk walk = { .out = out, .namespace = ns_of_pid(out->private) };
	struct hello hello;
	int error;

	if (item == SEQ_START_TOKEN) {
		hello_init(&hello, 0);
		seq_write(out, &hello, sizeof(hello));
		return 0;
	}
	error = pause_walk(&walk);
	if (error)
		return error;
	walk.task = get_task_by_id(*(loff_t *)item, walk.namespace);
	if (!walk.task)
		return 0;
	error = visit_task(&walk);
	put_task_struct(walk.task);
	/* seq_file sees the overflow itself, and shows this task again with twice the room. */
	if (error == -EOVERFLOW)
		return 0;
	return error;
}

static const struct seq_operations holders_operations = {
	.start = holders_start,
	.next = holders_next,
	.stop = holders_stop,
	.show = holders_show,
};

static int holders_open(struct inode *inode, struct file *file)
{
	struct seq_file *out;
	int error = reader_may_open();

	if (error)
		return error;
	error = seq_open(file, &holders_operations);
	if (error)
		return error;
	out = file->private_data;
	out->private = get_pid(task_tgid(current));
	return 0;
}

static int holders_release(struct inode *inode, struct file *file)
{
	put_pid(((struct seq_file *)file->private_data)->private);
	return seq_release(inode, file);
}

const struct file_operations holders_fops = {
	.owner = THIS_MODULE,
	.open = holders_open,
	.release = holders_release,
	.read = seq_read,
};
