// SPDX-License-Identifier: GPL-2.0
/* Which events a simulated PMU takes, and what it programs for them. */
#include "simpmu.h"

/* Cache events get an event code that no model uses, and a unit mask of their own. */
#define RAW_CACHE 0xfe
#define IBS_MAX_PRECISE 2

static s64 map_generic(const struct model *model, u64 config)
{
	if (config >= PERF_COUNT_HW_MAX)
		return -EINVAL;
	if (config == PERF_COUNT_HW_CPU_CYCLES && has_bug(PLANTED_REFUSES_CYCLES))
		return -ENOENT;
	if (config == PERF_COUNT_HW_CACHE_MISSES && has_bug(PLANTED_WRONG_MAPPING))
		config = PERF_COUNT_HW_CACHE_REFERENCES;
	if (!model->generic[config])
		return -ENOENT;
	return model->generic[config];
}

static s64 map_cache(const struct model *model, u64 config)
{
	const u8 cache = config, op = config >> 8, result = config >> 16;

	if (cache >= PERF_COUNT_HW_CACHE_MAX || op >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return -EINVAL;

	/* A space follows each pair. */
	switch (model->caches[cache][op * (PERF_COUNT_HW_CACHE_RESULT_MAX + 1) + result]) {
	case CACHE_COUNTED:
		return RAW_CACHE | (cache << 3 | op << 1 | result) << 8;
	case CACHE_ABSENT:
		return -ENOENT;
	default:
		return -EINVAL;
	}
}

/* The raw event, or a negative errno. */
static s64 map_event(const struct perf_event *event)
{
	const struct model *model = to_simpmu(event->pmu)->model;
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type == PERF_TYPE_HARDWARE && model->generic)
		return map_generic(model, attr->config);
	if (attr->type == PERF_TYPE_HW_CACHE && model->generic)
		return map_cache(model, attr->config);
	/* The core offers a type that it does not know to every PMU. */
	if (attr->type != event->pmu->type && !has_bug(PLANTED_CLAIMS_FOREIGN))
		return -ENOENT;
	if (has_bug(PLANTED_DROPS_CONFIG_BIT))
		return attr->config & model->config_mask & ~SELECT_EDGE;
	return attr->config & model->config_mask;
}

static int check_ibs(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip > IBS_MAX_PRECISE)
		return -EOPNOTSUPP;
	if ((event->hw.config & SELECT_EVENT) !=
	    to_simpmu(event->pmu)->model->generic[PERF_COUNT_HW_CPU_CYCLES])
		return -ENOENT;
	if (has_branch_stack(event))
		return -EOPNOTSUPP;
	if (!is_sampling_event(event) || event_has_any_exclude_flag(event))
		return -EINVAL;
	return 0;
}

static bool has_branch_filter(const struct model *model, const struct perf_event_attr *attr)
{
	const u64 kinds = attr->branch_sample_type & ~PERF_SAMPLE_BRANCH_PLM_ALL;

	if (!model->has_early_lbr)
		return model->has_branch_stack;
	if (attr->precise_ip > 1)
		return kinds == PERF_SAMPLE_BRANCH_ANY;
	return !(kinds & PERF_SAMPLE_BRANCH_CALL_STACK);
}

static int check_features(const struct model *model, struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip && model->has_ibs)
		return check_ibs(event);
	if (attr->precise_ip > model->max_precise ||
	    (has_branch_stack(event) && !has_branch_filter(model, attr)))
		return -EOPNOTSUPP;
	if (attr->precise_ip && !is_sampling_event(event))
		return -EINVAL;
	if (model->coverage == COVERS_PACKAGE)
		return event->cpu < 0 || is_sampling_event(event) ? -EINVAL : 0;
	if (attr->exclude_guest && has_bug(PLANTED_REFUSES_EXCLUDE_GUEST))
		return -EINVAL;
	if (!attr->exclude_guest && has_bug(PLANTED_NEEDS_EXCLUDE_GUEST))
		return -EINVAL;
	return 0;
}

static bool fits(struct counters *counters, const struct pmu *pmu, struct perf_event *member)
{
	if (is_software_event(member))
		return true;
	return member->pmu == pmu && counters_take(counters, member) >= 0;
}

/* A group that could never be on the PMU at once is refused now. */
static int check_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct counters counters = {};

	if (is_topdown(event) && (is_sampling_event(event) || leader->pmu != event->pmu ||
				  (leader->hw.config & SELECT_EVENT) != RAW_SLOTS))
		return -EINVAL;
	if (leader == event || (is_software_event(leader) && has_bug(PLANTED_SOFTWARE_LEADER)))
		return 0;

	if (!fits(&counters, event->pmu, leader))
		return -EINVAL;
	/* Like the x86 and Arm drivers, it leaves out the members that are disabled. */
	for_each_sibling_event(sibling, leader)
		if ((sibling->state > PERF_EVENT_STATE_OFF || sibling->pmu != event->pmu) &&
		    !fits(&counters, event->pmu, sibling))
			return -EINVAL;
	return fits(&counters, event->pmu, event) ? 0 : -EINVAL;
}

int simpmu_event_init(struct perf_event *event)
{
	const struct simpmu *simpmu = to_simpmu(event->pmu);
	const bool is_core = simpmu->model->coverage != COVERS_PACKAGE;
	const s64 raw = map_event(event);
	int error;

	if (raw < 0)
		return raw;
	if (is_core && event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &simpmu->cpus))
		return -ENOENT;

	if (has_bug(PLANTED_BUSY))
		return -EBUSY;

	event->hw.config = raw;
	if (is_core && !event->attr.exclude_user)
		event->hw.config |= SELECT_USER;
	if (is_core && !event->attr.exclude_kernel)
		event->hw.config |= SELECT_KERNEL;
	error = check_features(simpmu->model, event);
	if (error)
		return error;
	return check_group(event);
}
