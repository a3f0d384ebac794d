// SPDX-License-Identifier: GPL-2.0
/* Copies every perf_event_open() to the readers of <debugfs>/perfattr/. See abi.h. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "holders.h"
#include "limits.h"
#include "reader.h"
#include "scratch.h"

static bool transient;
module_param(transient, bool, 0444);
MODULE_PARM_DESC(transient, "perfattr loaded the module, and may unload it");

DEFINE_PER_CPU(void *, scratch_area);
static struct dentry *folder;

static void free_scratch(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		kvfree(per_cpu(scratch_area, cpu));
}

static int alloc_scratch(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(scratch_area, cpu) =
			kvzalloc_node(SCRATCH_SIZE, GFP_KERNEL, cpu_to_node(cpu));
		if (!per_cpu(scratch_area, cpu))
			return -ENOMEM;
	}
	return 0;
}

static int __init perfattr_init(void)
{
	int error = alloc_scratch();

	if (error)
		goto err_scratch;
	limits_init();

	/* The module is useless without its files, so here a debugfs error is fatal. */
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	error = PTR_ERR_OR_ZERO(folder);
	if (error)
		goto err_scratch;
	debugfs_create_file("all", 0400, folder, NULL, &all_fops);
	debugfs_create_file("tree", 0400, folder, NULL, &tree_fops);
	debugfs_create_file("holders", 0400, folder, NULL, &holders_fops);
	return 0;

err_scratch:
	free_scratch();
	return error;
}

static void __exit perfattr_exit(void)
{
	debugfs_remove(folder);
	free_scratch();
}

module_init(perfattr_init);
module_exit(perfattr_exit);
MODULE_DESCRIPTION("Capture of perf_event_open() calls");
MODULE_LICENSE("GPL");
