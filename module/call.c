// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/moduleparam.h>
#include <asm/syscall.h>

#include "call.h"
#include "event.h"
#include "limits.h"
#include "reader.h"
#include "scratch.h"
#include "task.h"

/*
 * For these two PMUs, config1 points to a string. Their types are chosen at boot, and a refused
 * call has no PMU that could be asked, so user space passes them in.
 */
static unsigned int kprobe_type, uprobe_type;
module_param(kprobe_type, uint, 0644);
MODULE_PARM_DESC(kprobe_type, "type of the kprobe PMU; perfattr sets it");
module_param(uprobe_type, uint, 0644);
MODULE_PARM_DESC(uprobe_type, "type of the uprobe PMU; perfattr sets it");

#define CONFIG1_WORD (offsetof(struct perf_event_attr, config1) / sizeof(u64))

/* An attr's first word is its type, then its size. */
static size_t claimed_size(u64 first_word)
{
	return clamp_t(size_t, upper_32_bits(first_word), PERF_ATTR_SIZE_VER0, PAGE_SIZE);
}

/* peek_user(), with the rest of an incomplete last word set to zero. */
static __always_inline size_t peek_words(u64 *to, const void __user *from, size_t len)
{
	len = peek_user(to, from, len);
	if (len % sizeof(u64))
		to[len / sizeof(u64)] &= BIT_ULL(len % sizeof(u64) * BITS_PER_BYTE) - 1;
	return len;
}

static u64 last_opened_id(void)
{
	const struct list_head *last = READ_ONCE(current->perf_event_list.prev);

	/* Events are freed through RCU, and only this thread adds to the list. */
	if (last == &current->perf_event_list)
		return 0;
	return list_entry(last, struct perf_event, owner_entry)->id;
}

static void note_group(struct call_entry *entry)
{
	struct file *file = fget(entry->group_fd);
	const struct perf_event *event;

	if (!file) {
		entry->record_flags |= PERFATTR_CALL_GROUP_FD_CLOSED;
		return;
	}
	event = event_of_file(file);
	if (event)
		entry->group_id = event->id;
	fput(file);
}

int call_enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct call_entry *entry = (void *)instance->data;
	unsigned long args[6];

	syscall_get_arguments(current, task_pt_regs(current), args);
	entry->record_flags = 0;
	/* The kernel ignores the upper halves. For x32 it does not, but x32 programs clear them. */
	if (in_compat_syscall()) {
		entry->record_flags = PERFATTR_CALL_COMPAT;
		args[0] = lower_32_bits(args[0]);
		args[4] = lower_32_bits(args[4]);
	}
	entry->user_attr = (const void __user *)args[0];
	entry->pid = args[1];
	entry->cpu = args[2];
	entry->group_fd = args[3];
	entry->flags = args[4];
	entry->group_id = 0;
	entry->attr_len = 0;

	if (peek_user(entry->attr, entry->user_attr, sizeof(u64)) == sizeof(u64))
		entry->attr_len =
			peek_words(entry->attr, entry->user_attr,
				   min(claimed_size(entry->attr[0]), sizeof(entry->attr)));
	if (entry->group_fd != -1)
		note_group(entry);
	rcu_read_lock();
	entry->previous_id = last_opened_id();
	rcu_read_unlock();
	return 0;
}

/* The bytes read at the entry replace those read at the return. Returns whether they differed. */
static bool restore_entry_words(u64 *attr, size_t len, const struct call_entry *entry)
{
	const size_t compared = min_t(size_t, len, entry->attr_len) / sizeof(u64);
	u64 differences = 0;

	for (size_t i = 0; i < compared; i++)
		differences |= attr[i] ^ entry->attr[i];
	if (differences || len < entry->attr_len)
		memcpy(attr, entry->attr, ALIGN(entry->attr_len, sizeof(u64)));
	return differences;
}

/*
 * A handler cannot fault a page in, so the entry may have read nothing. The attr is read again
 * here, after the system call has faulted it in.
 */
static void read_attr(struct perfattr_call *call, const struct call_entry *entry)
{
	const bool size_overwritten = call->result == -E2BIG;
	u64 *attr = (u64 *)(call + 1);
	size_t wanted, len;

	if (entry->attr_len >= sizeof(u64)) {
		wanted = claimed_size(entry->attr[0]);
	} else if (peek_user(attr, entry->user_attr, sizeof(u64)) == sizeof(u64)) {
		wanted = claimed_size(attr[0]);
		if (size_overwritten)
			call->header.flags |= PERFATTR_CALL_SIZE_UNKNOWN;
	} else {
		call->header.flags |= PERFATTR_CALL_ATTR_UNREADABLE;
		return;
	}

	len = peek_words(attr, entry->user_attr, wanted);
	if (size_overwritten && entry->attr_len >= sizeof(u64))
		attr[0] = entry->attr[0];
	if (restore_entry_words(attr, len, entry))
		call->header.flags |= PERFATTR_CALL_ATTR_CHANGED;
	if (len > entry->attr_len)
		call->header.flags |= PERFATTR_CALL_ATTR_LATE;
	len = max_t(size_t, len, entry->attr_len);
	if (!len)
		call->header.flags |= PERFATTR_CALL_ATTR_UNREADABLE;
	else if (len < wanted)
		call->header.flags |= PERFATTR_CALL_ATTR_TRUNCATED;

	len = DIV_ROUND_UP(len, sizeof(u64));
	while (len && !attr[len - 1])
		len--;
	call->attr_len = len * sizeof(u64);
}

static void add_rewrites(struct perfattr_call *call, const struct perf_event *event)
{
	const u64 *sent = (const u64 *)(call + 1), *held = (const u64 *)&event->attr;
	struct perfattr_rewrite *first = (void *)(call + 1) + call->attr_len, *next = first;
	const size_t nr_sent = min(call->attr_len / sizeof(u64), KERNEL_ATTR_WORDS);
	const u32 sent_type = nr_sent ? lower_32_bits(sent[0]) : 0;
	size_t i;

	/* The kernel always sets its own size, so in the first word only the type is compared. */
	if (lower_32_bits(held[0]) != sent_type)
		*next++ = (struct perfattr_rewrite){ 0, held[0] };
	for (i = 1; i < nr_sent; i++)
		if (held[i] != sent[i])
			*next++ = (struct perfattr_rewrite){ i * sizeof(u64), held[i] };
	for (; i < KERNEL_ATTR_WORDS; i++)
		if (held[i])
			*next++ = (struct perfattr_rewrite){ i * sizeof(u64), held[i] };
	call->nr_rewrites = next - first;
}

/* In an event of the kprobe or the uprobe PMU, config1 points to a function name or a path. */
static void add_function_or_path(struct perfattr_call *call, char *name)
{
	const u64 *attr = (const u64 *)(call + 1);
	const u32 type = lower_32_bits(attr[0]);

	if (call->attr_len > CONFIG1_WORD * sizeof(u64) && type >= PERF_TYPE_MAX &&
	    (type == READ_ONCE(kprobe_type) || type == READ_ONCE(uprobe_type)))
		call->name_len =
			peek_user_string(name, u64_to_user_ptr(attr[CONFIG1_WORD]), PATH_MAX);
}

/* Another thread may have closed the descriptor by now, or put anything in its place. */
static void describe_new_event(struct perfattr_call *call, const struct call_entry *entry,
			       const struct file *file)
{
	struct perf_event *event = file ? event_of_file(file) : NULL;
	const struct perf_event *leader;

	if (!event || event->id <= entry->previous_id ||
	    &event->owner_entry != READ_ONCE(current->perf_event_list.prev)) {
		call->header.flags |= PERFATTR_CALL_EVENT_UNSEEN;
		return;
	}
	event_describe(call, event);
	leader = event_leader(event);
	if (leader != event)
		call->group_id = leader->id;
	if (!(call->header.flags & PERFATTR_CALL_ATTR_UNREADABLE))
		add_rewrites(call, event);
}

static void describe_cgroup(struct perfattr_call *call)
{
	struct file *file = fget(call->pid);
	const struct inode *inode;
	unsigned long magic;

	if (!file)
		return;
	inode = file_inode(file);
	magic = inode->i_sb->s_magic;
	if (S_ISDIR(inode->i_mode) &&
	    (magic == CGROUP2_SUPER_MAGIC || magic == CGROUP_SUPER_MAGIC)) {
		call->target = PERFATTR_TARGET_CGROUP;
		call->target_id = inode->i_ino;
		if (magic == CGROUP_SUPER_MAGIC)
			call->target_id |= PERFATTR_CGROUP_V1;
	}
	fput(file);
}

/* Returns the task, if the target is one. */
static struct task_struct *describe_target(struct perfattr_call *call)
{
	struct task_struct *target = NULL;

	if (call->flags & PERF_FLAG_PID_CGROUP)
		describe_cgroup(call);
	else if (call->pid == -1)
		call->target = PERFATTR_TARGET_ALL;
	else if (!call->pid)
		target = current;
	else
		target = pid_task(find_vpid(call->pid), PIDTYPE_PID);
	if (target)
		task_describe_target(call, current, target);
	return target;
}

static void describe_refusal(struct perfattr_call *call)
{
	const unsigned int cpu = call->cpu;

	if (cpu < nr_cpu_ids && cpu_possible(cpu) && !cpu_online(cpu))
		call->header.flags |= PERFATTR_CALL_CPU_OFFLINE;
	limits_describe(call);
}

int call_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call_entry *entry = (void *)instance->data;
	struct perfattr_call *call = scratch();
	struct file *file = NULL;
	size_t size;

	*call = (struct perfattr_call){
		.header = PERFATTR_HEADER(PERFATTR_CALL, struct perfattr_call),
		.pid = entry->pid,
		.cpu = entry->cpu,
		.group_fd = entry->group_fd,
		.result = regs_return_value(regs),
		.flags = entry->flags,
		.group_id = entry->group_id,
		.pmu_type = PERFATTR_NO_PMU,
	};
	call->header.flags = entry->record_flags;
	read_attr(call, entry);

	rcu_read_lock();
	task_describe_caller(call, current);
	if (call->result < 0) {
		describe_refusal(call);
	} else {
		/* Held until the call is published, so that the release comes after it. */
		file = fget(call->result);
		describe_new_event(call, entry, file);
	}
	size = sizeof(*call) + call->attr_len + call->nr_rewrites * sizeof(struct perfattr_rewrite);
	add_function_or_path(call, (char *)call + size);
	call->header.size = size + ALIGN(call->name_len, PERFATTR_RECORD_ALIGN);
	publish_call(call, describe_target(call));
	rcu_read_unlock();

	if (file)
		fput(file);
	return 0;
}
