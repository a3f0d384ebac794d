// SPDX-License-Identifier: GPL-2.0
/* A model's tables as the files under /sys/bus/event_source/devices. */
#include <linux/slab.h>

#include "simpmu.h"

#define MAX_FILES 24

enum {
	GROUP_FORMAT,
	GROUP_EVENTS,
	GROUP_CAPS,
	GROUP_TOP,
	NR_GROUPS
};

struct folder {
	struct attribute_group group;
	struct attribute *list[MAX_FILES + 1];
	struct perf_pmu_events_attr files[MAX_FILES];
	unsigned int nr;
};

struct folders {
	const struct attribute_group *list[NR_GROUPS + 1]; /* first, so that it frees the whole */
	struct folder at[NR_GROUPS];
	char max_precise[4];
	char cpus[32];
};

static void add_file(struct folder *folder, const char *name, const char *text)
{
	struct perf_pmu_events_attr *file = &folder->files[folder->nr];

	if (WARN_ON_ONCE(folder->nr == MAX_FILES))
		return;
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = perf_event_sysfs_show;
	file->event_str = text;
	folder->list[folder->nr++] = &file->attr.attr;
}

static void add_tables(struct folder *folder, const struct sysfs_file *const *tables)
{
	for (int i = 0; i < MAX_TABLES && tables[i]; i++)
		for (const struct sysfs_file *file = tables[i]; file->name; file++)
			add_file(folder, file->name, file->text);
}

int simpmu_make_groups(struct simpmu *simpmu)
{
	static const char *const names[NR_GROUPS] = { "format", "events", "caps", NULL };
	struct folders *folders = kzalloc(sizeof(*folders), GFP_KERNEL);
	const struct model *model = simpmu->model;
	int nr_groups = 0;

	if (!folders)
		return -ENOMEM;
	snprintf(folders->max_precise, sizeof(folders->max_precise), "%u", model->max_precise);
	snprintf(folders->cpus, sizeof(folders->cpus), "%*pbl", cpumask_pr_args(&simpmu->cpus));

	add_tables(&folders->at[GROUP_FORMAT], model->formats);
	add_tables(&folders->at[GROUP_EVENTS], model->events);
	if (model->coverage == COVERS_PACKAGE)
		add_file(&folders->at[GROUP_TOP], "cpumask", folders->cpus);
	else
		add_file(&folders->at[GROUP_CAPS], "max_precise", folders->max_precise);
	if (model->coverage == COVERS_FIRST_HALF || model->coverage == COVERS_SECOND_HALF)
		add_file(&folders->at[GROUP_TOP], "cpus", folders->cpus);

	for (int i = 0; i < NR_GROUPS; i++) {
		folders->at[i].group.name = names[i];
		folders->at[i].group.attrs = folders->at[i].list;
		if (folders->at[i].nr)
			folders->list[nr_groups++] = &folders->at[i].group;
	}
	simpmu->pmu.attr_groups = (typeof(simpmu->pmu.attr_groups))folders->list;
	return 0;
}

void simpmu_free_groups(struct simpmu *simpmu)
{
	kfree(simpmu->pmu.attr_groups);
}
