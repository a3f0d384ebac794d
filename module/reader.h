/* SPDX-License-Identifier: GPL-2.0 */
/* The files "all" and "tree": a ring and a scope for each reader. */
#ifndef PERFATTR_READER_H
#define PERFATTR_READER_H

#include <linux/fs.h>

#include "abi.h"

extern const struct file_operations all_fops, tree_fops;

/* Whether the current task may open any of the module's files: 0, or an error. */
int reader_may_open(void);

/*
 * Each gives a record to the readers in whose scope it is, with its time and their view of pids
 * filled in. They never wait for a reader. They need rcu_read_lock(), and preemption off.
 */
void publish_call(struct perfattr_call *call, struct task_struct *target);
void publish_operation(struct perfattr_operation *operation);
void publish_release(struct perfattr_release *release);

#endif /* PERFATTR_READER_H */
