// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/seccomp.h>

#include "task.h"

/* Bounds the walk to an ancestor, which runs with preemption off. */
#define MAX_GENERATIONS 4096

enum kinship task_kinship(struct task_struct *task, const struct pid *ancestor)
{
	for (int generation = 0; generation < MAX_GENERATIONS; generation++) {
		if (task_tgid(task) == ancestor)
			return generation ? KIN_DESCENDANT : KIN_SELF;
		/* The parent of a task that has been reaped may be freed memory. */
		if (is_idle_task(task) || !pid_alive(task))
			return KIN_NONE;
		task = rcu_dereference(task->real_parent);
	}
	return KIN_TOO_FAR;
}

static u32 innermost_nr(const struct pid *pid)
{
	return pid ? pid->numbers[pid->level].nr : 0;
}

static u8 describe_caps(const struct cred *cred)
{
	const kernel_cap_t caps = cred->cap_effective;
	u8 flags = 0;

	if (cap_raised(caps, CAP_SYS_ADMIN))
		flags |= PERFATTR_CAP_SYS_ADMIN;
	if (cap_raised(caps, CAP_PERFMON))
		flags |= PERFATTR_CAP_PERFMON;
	if (cap_raised(caps, CAP_SYS_PTRACE))
		flags |= PERFATTR_CAP_SYS_PTRACE;
	if (cap_raised(caps, CAP_KILL))
		flags |= PERFATTR_CAP_KILL;
	if (cap_raised(caps, CAP_IPC_LOCK))
		flags |= PERFATTR_CAP_IPC_LOCK;
	return flags;
}

void task_describe_caller(struct perfattr_call *call, struct task_struct *caller)
{
	const struct cred *cred = __task_cred(caller);

	call->caller.own_pid = innermost_nr(task_tgid(caller));
	call->caller.own_tid = innermost_nr(task_pid(caller));
	/* A thread that takes over as leader, in an exec, takes over this time too. */
	call->caller_start = caller->group_leader->start_time;
	call->caller.uid = __kuid_val(cred->uid);
	call->caller.gid = __kgid_val(cred->gid);
#ifdef CONFIG_CGROUPS
	call->caller.cgroup = cgroup_id(task_dfl_cgroup(caller));
#endif
	/* The kernel pads it with NULs. get_task_comm() takes a lock that sleeps on RT. */
	memcpy(call->caller.comm, caller->comm, PERFATTR_COMM_LEN);
	call->max_files = min_t(unsigned long, task_rlimit(caller, RLIMIT_NOFILE), U32_MAX);
	call->caps = describe_caps(cred);
	if (cred->user_ns != &init_user_ns)
		call->header.flags |= PERFATTR_CALL_USER_NS;
	if (seccomp_mode(&caller->seccomp))
		call->header.flags |= PERFATTR_CALL_SECCOMP;
}

void task_describe_target(struct perfattr_call *call, struct task_struct *caller,
			  struct task_struct *target)
{
	static const u8 targets[] = {
		[KIN_NONE] = PERFATTR_TARGET_OTHER,
		[KIN_SELF] = PERFATTR_TARGET_SELF,
		[KIN_DESCENDANT] = PERFATTR_TARGET_CHILD,
		[KIN_TOO_FAR] = PERFATTR_TARGET_OTHER,
	};

	call->target = targets[task_kinship(target, task_tgid(caller))];
	call->target_start = target->start_time;
	call->target_uid = __kuid_val(__task_cred(target)->uid);
}

void task_translate(struct perfattr_call *call, struct task_struct *caller,
		    struct task_struct *target, struct pid_namespace *namespace)
{
	call->caller.pid = pid_nr_ns(task_tgid(caller), namespace);
	call->caller.tid = pid_nr_ns(task_pid(caller), namespace);
	if (target == caller)
		call->target_id = call->caller.tid;
	else if (target)
		call->target_id = pid_nr_ns(task_pid(target), namespace);
}
