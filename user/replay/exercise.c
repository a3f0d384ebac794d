// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include "replay/exercise.h"
#include "events/encoding.h"
#include "util/error.h"
#include "util/text.h"

/* No PMU has as many counters. */
#define MAX_MEMBERS 256
#define CONFIGS_TRIED 256
#define SAMPLE_PERIOD 1000000
#define FOREIGN_TYPE 0x7fffff00
/* Marks the calls that the specs judge. Those that only search for a usable event lack it. */
#define MARK PERF_FORMAT_ID

struct tested_pmu {
	const struct machine *machine;
	const struct pmu *pmu;
	struct attr attr; /* an event that the PMU takes */
	int cpu;
};

/* Returns the descriptor, or -1. */
static int open_event(const struct attr *attr, pid_t pid, int cpu, int group_fd)
{
	/* The kernel may write to it. */
	struct attr copy = *attr;

	return (int)syscall(SYS_perf_event_open, copy.words, pid, cpu, group_fd, 0);
}

static struct attr plain_attr(u32 type, u64 config)
{
	struct attr attr = {};

	attr_set(&attr, FIELD_type, type);
	attr_set(&attr, FIELD_size, PERF_ATTR_SIZE_VER5);
	attr_set(&attr, FIELD_config, config);
	attr_set(&attr, FIELD_disabled, 1);
	return attr;
}

static bool accepts(struct tested_pmu *tested, const struct encoding *encoding)
{
	int fd __close;

	tested->attr = plain_attr(tested->pmu->type, 0);
	for (size_t i = 0; i < NR_CONFIGS; i++)
		attr_set(&tested->attr, config_fields[i], encoding->configs[i]);
	fd = open_event(&tested->attr, -1, tested->cpu, -1);
	attr_set(&tested->attr, FIELD_read_format, MARK);
	return fd >= 0;
}

/* Finds an event that the PMU accepts: one that sysfs lists, or else one with a small config. */
static bool find_event(struct tested_pmu *tested)
{
	char *folder __free = xasprintf("pmu/%s/events/", tested->pmu->name);
	struct cpulist cpus;

	if (!machine_cpus(tested->machine, tested->pmu, &cpus))
		return false;
	tested->cpu = cpulist_next(&cpus, -1);
	for (const struct fact *fact = tested->machine->facts; fact; fact = fact->next) {
		struct encoding encoding = { .pmu = tested->pmu };

		if (skip_prefix(fact->name, folder) && strchr(fact->value, '=') &&
		    !encoding_add_terms(&encoding, tested->machine, fact->value) &&
		    accepts(tested, &encoding))
			return true;
	}
	/* 0 is tried last, because it is often not a real event. */
	for (u64 config = 1; config <= CONFIGS_TRIED; config++)
		if (accepts(tested, &(struct encoding){ .configs[0] = config % CONFIGS_TRIED }))
			return true;
	return false;
}

/* Each case returns the reason if it does not apply, else NULL. The descriptors close at exit. */

static const char *open_with(const struct tested_pmu *tested, enum field_id id, u64 value)
{
	struct attr attr = tested->attr;

	attr_set(&attr, id, value);
	open_event(&attr, -1, tested->cpu, -1);
	return NULL;
}

static const char *own_event(const struct tested_pmu *tested)
{
	return open_with(tested, FIELD_read_format, MARK);
}

static const char *foreign_type(const struct tested_pmu *tested)
{
	return open_with(tested, FIELD_type, FOREIGN_TYPE);
}

/* Drivers skip disabled members when they check that a group fits, so these are enabled. */
static const char *overfill(const struct tested_pmu *tested, const struct attr *leader)
{
	struct attr member = tested->attr;
	int leader_fd;

	if (!pmu_has_counters(tested->pmu))
		return "it has no counters to run out of";
	leader_fd = open_event(leader, -1, tested->cpu, -1);
	attr_set(&member, FIELD_disabled, 0);
	for (int i = 0; leader_fd >= 0 && i < MAX_MEMBERS; i++)
		if (open_event(&member, -1, tested->cpu, leader_fd) < 0)
			break;
	return NULL;
}

static const char *large_group(const struct tested_pmu *tested)
{
	return overfill(tested, &tested->attr);
}

static const char *software_leader(const struct tested_pmu *tested)
{
	struct attr leader = plain_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr_set(&leader, FIELD_read_format, MARK);
	return overfill(tested, &leader);
}

static const char *mixed_group(const struct tested_pmu *tested)
{
	const struct machine *machine = tested->machine;

	vec_for_each(pmu, &machine->pmus) {
		struct tested_pmu other = { .machine = machine, .pmu = pmu };
		const bool both_core = pmu->is_core && tested->pmu->is_core;
		pid_t pid = -1;
		int cpu = tested->cpu;

		/* Two core PMUs have no CPU in common, but can measure the same task. */
		if (both_core) {
			pid = 0;
			cpu = -1;
		}
		if (pmu == tested->pmu || !pmu_has_counters(pmu) ||
		    !pmu_has_counters(tested->pmu) || !find_event(&other) ||
		    (!both_core && other.cpu != cpu))
			continue;
		open_event(&tested->attr, pid, cpu, open_event(&other.attr, pid, cpu, -1));
		return NULL;
	}
	return "there is no second hardware PMU to mix it with";
}

/* Asks for what the PMU must refuse: any sampling if uncore, else too high a precision. */
static const char *sampling(const struct tested_pmu *tested)
{
	struct tested_pmu sampler = *tested;
	s64 most;

	attr_set(&sampler.attr, FIELD_sample_period, SAMPLE_PERIOD);
	if (tested->pmu->is_uncore)
		return own_event(&sampler);
	if (machine_number(tested->machine, &most, "pmu/%s/caps/max_precise", tested->pmu->name) &&
	    (u64)most < field_max(FIELD_precise_ip))
		return open_with(&sampler, FIELD_precise_ip, most + 1);
	return "it is not known to lack any kind of sampling";
}

static const char *exclusion(const struct tested_pmu *tested)
{
	if (!tested->pmu->is_uncore)
		return "it can tell user from kernel";
	return open_with(tested, FIELD_exclude_user, 1);
}

enum status exercise(const struct machine *machine, const struct pmu *pmu, const char *name)
{
	static const struct {
		const char *name;
		const char *(*run)(const struct tested_pmu *tested);
	} cases[] = {
		{ "own-event", own_event },	{ "foreign-type", foreign_type },
		{ "large-group", large_group }, { "software-leader", software_leader },
		{ "mixed-group", mixed_group }, { "sampling", sampling },
		{ "exclusion", exclusion },
	};
	struct tested_pmu tested = { .machine = machine, .pmu = pmu };
	struct near_names near = { .wanted = name };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *reason;

		near_names_offer(&near, cases[i].name);
		if (!streq(cases[i].name, name))
			continue;
		if (!find_event(&tested))
			return fail_now(
				"the PMU %s takes none of the events that it lists, nor a config below %d; is this root?",
				pmu->name, CONFIGS_TRIED);
		reason = cases[i].run(&tested);
		if (!reason)
			return STATUS_PASS;
		printf("not for the PMU %s: %s\n", pmu->name, reason);
		return STATUS_SKIP;
	}
	return fail_now("unknown case '%s'; the nearest is '%s'", name, near.best[0]);
}
