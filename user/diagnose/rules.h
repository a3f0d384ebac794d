/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's checks, as tables. Together they are in the order that the kernel makes them.
 * A new rule is a function and a row in one of the *_rules.c files.
 */
#ifndef DIAGNOSE_RULES_H
#define DIAGNOSE_RULES_H

#include <errno.h>
#include <inttypes.h>

#include "diagnose/cause.h"

/* A refused call, and the machine as it stood. */
struct refusal {
	const struct capture *capture;
	const struct machine *machine;
	const struct call *call;
	const struct call *leader; /* NULL if it named none, or the capture lacks it */
	const struct pmu *pmu; /* that it asked for; NULL if there is none such */
	bool has_limits;
	s64 paranoid;
	s64 max_sample_rate;
	s64 max_stack;
	struct cause *cause;
};

struct rule {
	const char *name;
	int error;
	enum certainty certainty;
	/* Whether the call breaks it. If so, it has filled in the cause. */
	bool (*is_broken)(const struct refusal *refusal);
};

/* Each ends with an empty row. */
extern const struct rule attr_rules[], access_rules[], pmu_rules[], group_rules[];

static inline u64 sent(const struct refusal *refusal, enum field_id id)
{
	return call_get(refusal->call, id);
}

static inline bool samples(const struct refusal *refusal, u64 bits)
{
	return (sent(refusal, FIELD_sample_type) & bits) == bits;
}

static inline bool targets_task(const struct call *call)
{
	return call->raw.pid != -1 && !(call->raw.flags & PERF_FLAG_PID_CGROUP);
}

/* In the initial user namespace, which is where the kernel looks. */
static inline bool has_any_cap(const struct call *call, u8 caps)
{
	return call->raw.caps & caps && !call_has_flag(call, PERFATTR_CALL_USER_NS);
}

static inline bool is_privileged(const struct call *call)
{
	return has_any_cap(call, PERFATTR_CAP_PERFMON | PERFATTR_CAP_SYS_ADMIN);
}

bool is_x86(const struct refusal *refusal);
/* These add to the fix. The first two add nothing if the call already has that value. */
void fix_field(const struct refusal *refusal, enum field_id id, u64 value);
void fix_bits_off(const struct refusal *refusal, enum field_id id, u64 bits);
void fix_cpu(const struct refusal *refusal);
/* Sets the cause's text. Returns true, so that a rule can end with it. */
bool because(const struct refusal *refusal, const char *format, ...) __printf(2, 3);

#endif /* DIAGNOSE_RULES_H */
