// SPDX-License-Identifier: GPL-2.0
/*
 * Simulated PMUs for virtual machines. The module cannot be unloaded: the perf core keeps pointers
 * to a PMU, in task contexts and in timers, after its last event is gone.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>

#include "simpmu.h"

static char *profile = "icelake";
module_param(profile, charp, 0444);
MODULE_PARM_DESC(profile, "icelake, skylake, bonnell, zen or hybrid");

static const char *const bug_names[] = {
	[PLANTED_NONE] = "none",
	[PLANTED_SOFTWARE_LEADER] = "software-leader",
	[PLANTED_WRONG_MAPPING] = "wrong-mapping",
	[PLANTED_DROPS_CONFIG_BIT] = "drops-config-bit",
	[PLANTED_REFUSES_EXCLUDE_GUEST] = "refuses-exclude-guest",
	[PLANTED_NEEDS_EXCLUDE_GUEST] = "needs-exclude-guest",
	[PLANTED_REFUSES_CYCLES] = "refuses-cycles",
	[PLANTED_CLAIMS_FOREIGN] = "claims-foreign",
	[PLANTED_BUSY] = "busy",
	[PLANTED_ADD_FAILS] = "add-fails",
	[PLANTED_NEVER_COUNTS] = "never-counts",
};

enum bug planted_bug;

static int set_bug(const char *name, const struct kernel_param *parameter)
{
	const int bug = sysfs_match_string(bug_names, name);

	if (bug < 0)
		return bug;
	WRITE_ONCE(planted_bug, bug);
	return 0;
}

static int get_bug(char *text, const struct kernel_param *parameter)
{
	return sysfs_emit(text, "%s\n", bug_names[READ_ONCE(planted_bug)]);
}

static const struct kernel_param_ops bug_ops = { .set = set_bug, .get = get_bug };
module_param_cb(bug, &bug_ops, NULL, 0644);
MODULE_PARM_DESC(bug, "a driver bug to plant");

static struct simpmu simpmus[MAX_PMUS];

static bool covers(const struct pmu *pmu, int cpu)
{
	return to_simpmu(pmu)->model->coverage == COVERS_PACKAGE ||
	       cpumask_test_cpu(cpu, &to_simpmu(pmu)->cpus);
}

static PMU_FILTER_SIGNATURE(simpmu_filter)
{
	return PMU_FILTER_ANSWER(covers);
}

static bool __init nobody_takes(u32 type)
{
	struct perf_event_attr attr = { .type = type, .size = sizeof(attr), .disabled = 1 };
	struct perf_event *event = perf_event_create_kernel_counter(
		&attr, cpumask_first(cpu_online_mask), NULL, NULL, NULL);

	if (!IS_ERR(event))
		perf_event_release_kernel(event);
	return event == ERR_PTR(-ENOENT);
}

static void __init choose_cpus(struct simpmu *simpmu)
{
	const unsigned int half = DIV_ROUND_UP(nr_cpu_ids, 2);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const bool covered[] = {
			[COVERS_ALL_CPUS] = true,
			[COVERS_FIRST_HALF] = cpu < half,
			[COVERS_SECOND_HALF] = cpu >= half,
			[COVERS_PACKAGE] = !cpu,
		};

		if (covered[simpmu->model->coverage])
			cpumask_set_cpu(cpu, &simpmu->cpus);
	}
}

static int __init prepare(struct simpmu *simpmu, const struct model *model)
{
	simpmu->model = model;
	simpmu->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_hw_context,
		.capabilities = PMU_CAP_SHARES_CONTEXT,
		.event_init = simpmu_event_init,
		.add = simpmu_add,
		.del = simpmu_del,
		.start = simpmu_start,
		.stop = simpmu_stop,
		.read = simpmu_read,
		.PMU_FILTER_MEMBER = simpmu_filter,
	};
	if (model->coverage == COVERS_PACKAGE) {
		simpmu->pmu.task_ctx_nr = perf_invalid_context;
		simpmu->pmu.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT;
	} else if (model->coverage != COVERS_ALL_CPUS) {
		simpmu->pmu.capabilities |= PERF_PMU_CAP_EXTENDED_HW_TYPE;
	}

	choose_cpus(simpmu);
	if (cpumask_empty(&simpmu->cpus)) {
		pr_err("the %s profile needs two CPUs\n", profile);
		return -ENODEV;
	}
	simpmu->taken = alloc_percpu(struct counters);
	return simpmu->taken ? simpmu_make_groups(simpmu) : -ENOMEM;
}

static int __init register_all(const struct profile *chosen)
{
	int nr = 0, nr_registered = 0, error = 0;

	for (; !error && nr < MAX_PMUS && chosen->models[nr]; nr++)
		error = prepare(&simpmus[nr], chosen->models[nr]);
	while (!error && nr_registered < nr) {
		struct simpmu *simpmu = &simpmus[nr_registered];

		error = perf_pmu_register(&simpmu->pmu, simpmu->model->name,
					  nr_registered ? -1 : PERF_TYPE_RAW);
		nr_registered += !error;
	}
	if (!error && simpmus[0].pmu.type == PERF_TYPE_RAW)
		return 0;

	while (nr_registered--)
		perf_pmu_unregister(&simpmus[nr_registered].pmu);
	while (nr--) {
		simpmu_free_groups(&simpmus[nr]);
		free_percpu(simpmus[nr].taken);
	}
	return error ?: -EEXIST;
}

static int __init simpmu_init(void)
{
	const struct profile *chosen = profiles;

	while (chosen->name && strcmp(chosen->name, profile))
		chosen++;
	if (!chosen->name) {
		pr_err("there is no profile '%s'\n", profile);
		return -EINVAL;
	}
	if (!nobody_takes(PERF_TYPE_HARDWARE) || !nobody_takes(PERF_TYPE_RAW)) {
		pr_err("this machine has a PMU, and a simulated one would take its events\n");
		return -EEXIST;
	}
	return register_all(chosen);
}

module_init(simpmu_init);
MODULE_DESCRIPTION("Simulated PMUs, with synthetic counts, for virtual machines");
MODULE_LICENSE("GPL");
