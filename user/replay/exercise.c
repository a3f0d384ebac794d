// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include "replay/exercise.h"
#include "events/encoding.h"
#include "util/error.h"
#include "util/text.h"

/* No PMU has as many counters. */
#define MAX_MEMBERS 256
#define CONFIGS_TRIED 256
#define FOREIGN_TYPE 0x7fffff00
/* The specs know the calls that count by this; those that look for a usable event lack it. */
#define MARK PERF_FORMAT_ID

struct subject {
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

static bool takes(struct subject *subject, const struct encoding *encoding)
{
	int fd __close;

	subject->attr = plain_attr(subject->pmu->type, 0);
	for (size_t i = 0; i < NR_CONFIGS; i++)
		attr_set(&subject->attr, config_fields[i], encoding->configs[i]);
	fd = open_event(&subject->attr, -1, subject->cpu, -1);
	attr_set(&subject->attr, FIELD_read_format, MARK);
	return fd >= 0;
}

/* One that it lists, or else one with a small config. */
static bool find_event(struct subject *subject)
{
	char *folder __free = xasprintf("pmu/%s/events/", subject->pmu->name);
	struct cpulist cpus;

	if (!machine_cpus(subject->machine, subject->pmu, &cpus))
		return false;
	subject->cpu = cpulist_next(&cpus, -1);
	for (const struct fact *fact = subject->machine->facts; fact; fact = fact->hh.next) {
		struct encoding encoding = { .pmu = subject->pmu };

		if (skip_prefix(fact->name, folder) && strchr(fact->value, '=') &&
		    !encoding_add_terms(&encoding, subject->machine, fact->value) &&
		    takes(subject, &encoding))
			return true;
	}
	for (u64 config = 1; config <= CONFIGS_TRIED; config++)
		if (takes(subject, &(struct encoding){ .configs[0] = config % CONFIGS_TRIED }))
			return true;
	return false;
}

/* Each gives the reason if it does not apply, else NULL. The descriptors close at exit. */

static const char *open_with(const struct subject *subject, enum field_id id, u64 value)
{
	struct attr attr = subject->attr;

	attr_set(&attr, id, value);
	open_event(&attr, -1, subject->cpu, -1);
	return NULL;
}

static const char *own_event(const struct subject *subject)
{
	return open_with(subject, FIELD_read_format, MARK);
}

static const char *foreign_type(const struct subject *subject)
{
	return open_with(subject, FIELD_type, FOREIGN_TYPE);
}

/* Drivers leave a disabled member out of their sums, so these are enabled. */
static const char *overfill(const struct subject *subject, const struct attr *leader)
{
	struct attr member = subject->attr;
	int leader_fd;

	if (!pmu_has_counters(subject->pmu))
		return "it has no counters to run out of";
	leader_fd = open_event(leader, -1, subject->cpu, -1);
	attr_set(&member, FIELD_disabled, 0);
	for (int i = 0; leader_fd >= 0 && i < MAX_MEMBERS; i++)
		if (open_event(&member, -1, subject->cpu, leader_fd) < 0)
			break;
	return NULL;
}

static const char *large_group(const struct subject *subject)
{
	return overfill(subject, &subject->attr);
}

static const char *software_leader(const struct subject *subject)
{
	struct attr leader = plain_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr_set(&leader, FIELD_read_format, MARK);
	return overfill(subject, &leader);
}

static const char *mixed_group(const struct subject *subject)
{
	const struct machine *machine = subject->machine;

	vec_for_each(pmu, &machine->pmus) {
		struct subject other = { .machine = machine, .pmu = pmu };
		const bool both_core = pmu->is_core && subject->pmu->is_core;
		/* Two core PMUs have no CPU in common, but can measure the same task. */
		const pid_t pid = both_core ? 0 : -1;
		const int cpu = both_core ? -1 : subject->cpu;

		if (pmu == subject->pmu || !pmu_has_counters(pmu) ||
		    !pmu_has_counters(subject->pmu) || !find_event(&other) ||
		    (!both_core && other.cpu != cpu))
			continue;
		open_event(&subject->attr, pid, cpu, open_event(&other.attr, pid, cpu, -1));
		return NULL;
	}
	return "there is no second hardware PMU to mix it with";
}

/* A core PMU samples, but only so precisely. */
static const char *sampling(const struct subject *subject)
{
	struct subject sampler = *subject;
	s64 most;

	attr_set(&sampler.attr, FIELD_sample_period, 1000000);
	if (subject->pmu->is_uncore)
		return own_event(&sampler);
	if (machine_number(subject->machine, &most, "pmu/%s/caps/max_precise",
			   subject->pmu->name) &&
	    (u64)most < field_max(FIELD_precise_ip))
		return open_with(&sampler, FIELD_precise_ip, most + 1);
	return "it is not known to lack any kind of sampling";
}

static const char *exclusion(const struct subject *subject)
{
	return subject->pmu->is_uncore ? open_with(subject, FIELD_exclude_user, 1) :
					 "it can tell user from kernel";
}

enum status exercise(const struct machine *machine, const struct pmu *pmu, const char *name)
{
	static const struct {
		const char *name;
		const char *(*run)(const struct subject *subject);
	} cases[] = {
		{ "own-event", own_event },	{ "foreign-type", foreign_type },
		{ "large-group", large_group }, { "software-leader", software_leader },
		{ "mixed-group", mixed_group }, { "sampling", sampling },
		{ "exclusion", exclusion },
	};
	struct subject subject = { .machine = machine, .pmu = pmu };
	struct near_names near = { .wanted = name };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *reason;

		near_names_offer(&near, cases[i].name);
		if (!streq(cases[i].name, name))
			continue;
		if (!find_event(&subject))
			return fail_now(
				"the PMU %s takes none of the events that it lists, nor a config below %d; is this root?",
				pmu->name, CONFIGS_TRIED);
		reason = cases[i].run(&subject);
		if (reason)
			printf("not for the PMU %s: %s\n", pmu->name, reason);
		return reason ? STATUS_SKIP : STATUS_PASS;
	}
	return fail_now("unknown case '%s'; the nearest is '%s'", name, near.best[0]);
}
