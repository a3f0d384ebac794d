/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks as records show them. All of it needs rcu_read_lock(). */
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

/* All but the ids that depend on the reader's namespace: for those, task_translate(). */
void task_describe_caller(struct perfattr_call *call, struct task_struct *caller);
void task_describe_target(struct perfattr_call *call, struct task_struct *caller,
			  struct task_struct *target);
/* @target may be NULL. */
void task_translate(struct perfattr_call *call, struct task_struct *caller,
		    struct task_struct *target, struct pid_namespace *namespace);

#endif /* PERFATTR_TASK_H */
