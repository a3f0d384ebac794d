/* SPDX-License-Identifier: GPL-2.0 */
/* Compares one section with one event, leaving their groups aside. */
#ifndef MATCH_COMPARE_H
#define MATCH_COMPARE_H

#include "spec/spec.h"
#include "topology/topology.h"

/* The ways in which perf's specs are checked less strictly where there are several core PMUs. */
enum relaxation {
	RELAX_PMU_BITS = 1 << 0,
	RELAX_SAMPLE_ID = 1 << 1,
	RELAX_READ_GROUP = 1 << 2,
	RELAX_DUMMY = 1 << 3,
	RELAX_OTHER_PMUS = 1 << 4,
	RELAX_GROUPING = 1 << 5,
	RELAX_ALL = (1 << 6) - 1,
};

struct rules {
	const struct capture *capture;
	unsigned int relaxations;
	/* Set when a comparison needed a fact that the capture lacks. */
	const char *missing_fact;
};

/* The bits of a field that are not compared, whatever the event. */
u64 loose_bits(const struct rules *rules, const struct section *section, enum field_id id);
/* The caller's attr or the kernel's copy, whichever the constraint is about; may be NULL. */
const struct attr *compared_attr(const struct constraint *constraint, const struct call *call);
/* The value that a constraint on a field is compared with. */
u64 compared_value(const struct constraint *constraint, const struct call *call);
/* Sets the bits of the attr that the section has a key for, even if its value is '*'. */
void named_bits(const struct section *section, u64 words[ATTR_WORDS]);

/* The call's value for the key config_pmu; NULL unless it is generic and its PMU is known. */
const char *config_pmu_name(const struct capture *capture, const struct call *call);

/* Whether it is about hw_config or the kernel's attr, which only an accepted call has. */
bool constraint_is_about_answer(const struct constraint *constraint);
bool constraint_holds(struct rules *rules, const struct section *section,
		      const struct constraint *constraint, const struct event *event);
/* How many keys do not hold. A refused event is compared as if it had been accepted. */
unsigned int count_differences(struct rules *rules, const struct section *section,
			       const struct event *event);
/* Every key holds, and the event was accepted unless the section has an errno. */
bool section_matches(struct rules *rules, const struct section *section, const struct event *event);

#endif /* MATCH_COMPARE_H */
