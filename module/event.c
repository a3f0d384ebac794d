// SPDX-License-Identifier: GPL-2.0
#include <linux/magic.h>

#include "compat.h"
#include "event.h"

/* The kernel does not export perf_fops, so it is taken from the first event file that is seen. */
static const struct file_operations *event_fops;

struct perf_event *event_of_file(const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;

	if (file->f_op == READ_ONCE(event_fops))
		return file->private_data;
	/* Anyone can give a file that name, but not on this file system. O_PATH opens no event. */
	if (file->f_mode & FMODE_PATH || dentry->d_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp(dentry->d_name.name, "[perf_event]"))
		return NULL;
	WRITE_ONCE(event_fops, file->f_op);
	return file->private_data;
}

/*
 * The PMUs whose drivers keep a register value in hw.config, by the start of their names. It is in
 * a union, so for any other PMU it may be a kernel address, which must not be given out.
 */
static const struct {
	char prefix[8];
	u8 len; /* with the NUL, for a whole name */
	bool uses_config_base;
} programmed_pmus[] = {
	{ "cpu", 4 },	 { "cpu_", 4 },	  { "uncore_", 7 },	 { "power", 6 },
	{ "amd_l3", 7 }, { "amd_df", 7 }, { "armv8_", 6, true }, { "armv9_", 6, true },
};

static void describe_programming(struct perfattr_call *call, const struct perf_event *event,
				 const struct pmu *pmu)
{
	char start[sizeof(programmed_pmus[0].prefix)];
	const char *name;

	if (!read_pmu_member(&name, pmu, name))
		return;
	/* A byte at a time, so as not to read past a short name. */
	for (size_t i = 0; i < sizeof(start); i++)
		if ((i && !start[i - 1]) || copy_from_kernel_nofault(&start[i], name + i, 1))
			start[i] = '\0';

	for (size_t i = 0; i < ARRAY_SIZE(programmed_pmus); i++) {
		if (memcmp(start, programmed_pmus[i].prefix, programmed_pmus[i].len))
			continue;
		call->header.flags |= PERFATTR_CALL_HW_CONFIG;
		if (programmed_pmus[i].uses_config_base)
			call->hw_config = event->hw.config_base;
		else
			call->hw_config = event->hw.config;
	}
}

void event_describe(struct perfattr_call *call, struct perf_event *event)
{
	const struct pmu *pmu = READ_ONCE(event->pmu);
	int type;

	call->id = event->id;
	if (!read_pmu_member(&type, pmu, type))
		return;
	if (!is_software_event(event))
		describe_programming(call, event, pmu);

	/* If the event was revoked meanwhile, what was read may have come from freed memory. */
	if (READ_ONCE(event->pmu) == pmu) {
		call->pmu_type = type;
	} else {
		call->header.flags &= ~PERFATTR_CALL_HW_CONFIG;
		call->hw_config = 0;
	}
}

u8 event_state(struct perf_event *event)
{
	const enum perf_event_state state = READ_ONCE(event->state);
	const enum perf_event_state leader = READ_ONCE(event_leader(event)->state);
	u8 flags = 0;

	if (min(state, leader) >= PERF_EVENT_STATE_INACTIVE)
		flags |= PERFATTR_STATE_ENABLED;
	if (state == PERF_EVENT_STATE_ACTIVE)
		flags |= PERFATTR_STATE_ACTIVE;
	if (state == PERF_EVENT_STATE_ERROR)
		flags |= PERFATTR_STATE_ERROR;
	if (event->attr.enable_on_exec)
		flags |= PERFATTR_STATE_AWAITS_EXEC;
	if (!list_empty(&event->child_list))
		flags |= PERFATTR_STATE_CHILDREN;
	return flags;
}
