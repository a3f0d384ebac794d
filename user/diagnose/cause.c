// SPDX-License-Identifier: GPL-2.0
#include "diagnose/rules.h"

#define RACY_FLAGS (PERFATTR_CALL_ATTR_CHANGED | PERFATTR_CALL_SIZE_UNKNOWN)

/* A refused call's record has the values at that time. The snapshot has those at the start. */
bool sysctl_at_call(const struct capture *capture, const struct call *call, enum sysctl sysctl,
		    s64 *value)
{
	const struct {
		const char *name;
		s64 recorded;
	} all[] = {
		[SYSCTL_PARANOID] = { "paranoid", call->raw.paranoid },
		[SYSCTL_MAX_SAMPLE_RATE] = { "max_sample_rate", call->raw.max_sample_rate },
		[SYSCTL_MAX_STACK] = { "max_stack", call->raw.max_stack },
	};

	if (!call_has_flag(call, PERFATTR_CALL_LIMITS))
		return machine_number(&capture->machine, value, "sysctl/perf_event_%s",
				      all[sysctl].name);
	*value = all[sysctl].recorded;
	return true;
}

static void read_limits(struct refusal *refusal)
{
	const struct capture *capture = refusal->capture;
	const struct call *call = refusal->call;

	refusal->has_limits =
		sysctl_at_call(capture, call, SYSCTL_PARANOID, &refusal->paranoid) &&
		sysctl_at_call(capture, call, SYSCTL_MAX_SAMPLE_RATE, &refusal->max_sample_rate) &&
		sysctl_at_call(capture, call, SYSCTL_MAX_STACK, &refusal->max_stack);
}

static bool apply_rules(const struct refusal *refusal, enum certainty certainty)
{
	static const struct rule *const tables[] = { attr_rules, access_rules, pmu_rules,
						     group_rules };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		/* The kernel gets no further than copying an attr that cannot be read. */
		if (tables[i] != attr_rules && !refusal->call->attr)
			break;
		for (const struct rule *rule = tables[i]; rule->name; rule++) {
			if (rule->error != (int)call_errno(refusal->call) ||
			    rule->certainty != certainty)
				continue;
			*refusal->cause =
				(struct cause){ .rule = rule->name, .certainty = certainty };
			if (rule->is_broken(refusal))
				return true;
		}
	}
	return false;
}

void find_cause(const struct capture *capture, const struct call *call, struct cause *cause)
{
	struct refusal refusal = {
		.capture = capture,
		.machine = &capture->machine,
		.call = call,
		.pmu = capture_pmu_asked(capture, call),
		.cause = cause,
	};

	if (call->leader && call->leader->attr)
		refusal.leader = call->leader;
	read_limits(&refusal);
	if (apply_rules(&refusal, CAUSE_CERTAIN) || apply_rules(&refusal, CAUSE_LIKELY)) {
		if (call->raw.header.flags & RACY_FLAGS)
			cause->certainty = CAUSE_LIKELY;
		return;
	}
	*cause = (struct cause){ .rule = "driver",
				 .advice = "'perfattr why' finds by trial what it would take" };
	if (call_errno(call) == EACCES || call_errno(call) == EPERM)
		because(&refusal, "the driver or a security module refused it");
	else
		because(&refusal, "the driver refused it");
}
