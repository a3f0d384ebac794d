/* SPDX-License-Identifier: GPL-2.0 */
/* Decides whether a capture's events can be assigned to a spec's sections, groups included. */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H

#include "match/assign.h"
#include "match/index.h"
#include "match/twins.h"

/* Set the first three, and zero the rest. */
struct match {
	struct rules rules;
	const struct spec *spec;
	const struct topology *topology;

	/* The best assignment that was found: by a section's number, and by an event's. */
	u64 *load;
	const struct section **covering; /* one of the sections that took it, or NULL */
	bool *left_over; /* it, or a repeat of it, was not taken */

	const section_list **candidates; /* by event: the matching sections that have no leader */
	const struct twin *twins; /* by section */
	VEC(u32) named_core_types; /* the core PMUs that the spec asks for by number */
	u64 nr_candidates; /* in all the lists above */
	bool is_too_large; /* more pairs of a section and an event match than MAX_PAIRS */
	struct index index;
	section_list found;
	struct assignment whole;
	struct assignment group;
	struct arena arena;
};

/* Returns 1 if the spec is met and 0 if not. Fails if it is too ambiguous to tell quickly. */
int match_solve(struct match *match);
void match_free(struct match *match);

/* Whether it is a failure to leave this event to no section. */
bool match_needs_section(const struct match *match, const struct event *event);
/* Whether the section takes an event whatever group that is in. */
bool match_is_free(const struct match *match, const struct section *section);
/* Assigns the members of @root to those of @leader, in match->group. Returns whether they fit. */
bool match_group(struct match *match, const struct section *leader, const struct event *root);

#endif /* MATCH_MATCH_H */
