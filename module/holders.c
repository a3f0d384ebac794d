// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/fdtable.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>

#include "event.h"
#include "hello.h"
#include "holders.h"
#include "reader.h"
#include "task.h"

struct walk {
	struct seq_file *out;
	struct pid_namespace *namespace;
	struct task_struct *task;
};

static void describe_cgroup(struct perfattr_call *holder, const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	struct cgroup *cgroup = event->cgrp ? event->cgrp->css.cgroup : NULL;

	if (!cgroup)
		return;
	holder->target = PERFATTR_TARGET_CGROUP;
	holder->target_id =
		cgroup_id(cgroup) | (cgroup->root->hierarchy_id ? PERFATTR_CGROUP_V1 : 0);
#endif
}

static void put_holder(const struct walk *walk, struct perf_event *event, int fd, u16 flags)
{
	struct task_struct *target =
		event->attach_state & PERF_ATTACH_TASK ? event->hw.target : NULL;
	const struct perf_event *leader;
	struct perfattr_call holder = {
		.header = { sizeof(holder) + sizeof(event->attr), PERFATTR_HOLDER, flags,
			    ktime_get_ns() },
		.pid = -1,
		.cpu = event->cpu,
		.group_fd = -1,
		.result = fd,
		.pmu_type = PERFATTR_NO_PMU,
		.attr_len = sizeof(event->attr),
		.target = PERFATTR_TARGET_ALL,
	};

	rcu_read_lock();
	leader = event_leader(event);
	if (leader != event) {
		holder.group_fd = 0;
		holder.group_id = leader->id;
	}
	event_describe(&holder, event);
	holder.state = event_state(event);
	describe_cgroup(&holder, event);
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

static int visit_descriptor(const void *walk, struct file *file, unsigned int fd)
{
	struct perf_event *event = event_of_file(file);

	if (event)
		put_holder(walk, event, fd, 0);
	return 0;
}

static bool shares_leaders_files(struct task_struct *task)
{
	bool shares;

	rcu_read_lock();
	shares = !pid_alive(task) || (!thread_group_leader(task) &&
				      READ_ONCE(task->group_leader->files) == task->files);
	rcu_read_unlock();
	return shares;
}

static void visit_task(struct walk *walk)
{
	struct task_struct *task = walk->task;
	struct perf_event *event;

	task_lock(task);
	if (!shares_leaders_files(task))
		iterate_fd(task->files, 0, visit_descriptor, walk);
	task_unlock(task);

	/* A mapping or a BPF link keeps an event that no descriptor shows. */
	mutex_lock(&task->perf_event_mutex);
	list_for_each_entry(event, &task->perf_event_list, owner_entry)
		put_holder(walk, event, 0, PERFATTR_CALL_NO_DESCRIPTOR);
	mutex_unlock(&task->perf_event_mutex);
}

/* The first task with an id of @nr or more, which is then set to its id. */
static struct task_struct *get_next_task(int *nr, struct pid_namespace *namespace)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	for (; !task && (pid = find_ge_pid(*nr, namespace)); *nr += !task) {
		*nr = pid_nr_ns(pid, namespace);
		task = get_pid_task(pid, PIDTYPE_PID);
	}
	rcu_read_unlock();
	return task;
}

/* seq_file calls it again, with twice the room, until all of it fits. */
static int holders_show(struct seq_file *out, void *unused)
{
	struct walk walk = { .out = out, .namespace = ns_of_pid(out->private) };
	struct hello hello;

	hello_init(&hello, 0);
	seq_write(out, &hello, sizeof(hello));
	for (int nr = 1; !seq_has_overflowed(out); nr++) {
		walk.task = get_next_task(&nr, walk.namespace);
		if (!walk.task)
			break;
		visit_task(&walk);
		put_task_struct(walk.task);
		cond_resched();
	}
	return 0;
}

static int holders_open(struct inode *inode, struct file *file)
{
	struct pid *opener = task_tgid(current);
	const int error = reader_may_open() ?: single_open(file, holders_show, opener);

	if (!error)
		get_pid(opener);
	return error;
}

static int holders_release(struct inode *inode, struct file *file)
{
	put_pid(((struct seq_file *)file->private_data)->private);
	return single_release(inode, file);
}

const struct file_operations holders_fops = {
	.owner = THIS_MODULE,
	.open = holders_open,
	.release = holders_release,
	.read = seq_read,
};
