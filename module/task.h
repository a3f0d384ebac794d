/* SPDX-License-Identifier: GPL-2.0 */
/* Fills in what records say of tasks. Every function needs rcu_read_lock(). */
#ifndef PERFATTR_TASK_H
#define PERFATTR_TASK_H

#include <linux/sched.h>

#include "abi.h"

enum kinship {
	KIN_NONE,
	KIN_SELF,
	KIN_DESCENDANT,
	KIN_TOO_FAR, /* a chain of processes too long to walk with preemption off */
};

/* How @task is related to the process @ancestor. */
enum kinship task_kinship(struct task_struct *task, const struct pid *ancestor);

/* These two leave out the ids that depend on the reader's pid namespace. */
void task_describe_caller(struct perfattr_call *call, struct task_struct *caller);
void task_describe_target(struct perfattr_call *call, struct task_struct *caller,
			  struct task_struct *target);
/* Fills in those ids, as @namespace sees them. @target may be NULL. */
void task_translate(struct perfattr_call *call, struct task_struct *caller,
		    struct task_struct *target, struct pid_namespace *namespace);

#endif /* PERFATTR_TASK_H */
