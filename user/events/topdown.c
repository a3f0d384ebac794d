// SPDX-License-Identifier: GPL-2.0
#include "events/topdown.h"

/* They have the event code 0, and these umasks. */
#define EVENT_CODE_MASK 0xff
#define UMASK_SHIFT 8
#define TOPDOWN_FIRST_UMASK 0x80
#define TOPDOWN_LAST_UMASK 0x87

bool encoding_is_topdown(const struct machine *machine, const struct encoding *encoding,
			 struct encoding *slots)
{
	const u64 config = encoding->configs[0];
	const char *terms;

	if (!encoding->pmu || encoding->type != PERF_TYPE_RAW || config & EVENT_CODE_MASK ||
	    config >> UMASK_SHIFT < TOPDOWN_FIRST_UMASK ||
	    config >> UMASK_SHIFT > TOPDOWN_LAST_UMASK)
		return false;
	*slots = (struct encoding){ .pmu = encoding->pmu,
				    .type = encoding->type,
				    .is_listed = true };
	terms = machine_fact(machine, "pmu/%s/events/slots", encoding->pmu->name);
	return terms && !encoding_add_terms(slots, machine, terms);
}
