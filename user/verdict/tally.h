/* SPDX-License-Identifier: GPL-2.0 */
/* What a match comes to: how many sections were matched, and what became of the others. */
#ifndef VERDICT_TALLY_H
#define VERDICT_TALLY_H

#include "match/match.h"

struct tally {
	size_t nr_matched;
	/* By section: for an unmatched one, a refused event that would have matched; else NULL. */
	const struct event **refusals;
	size_t nr_refused; /* sections that have such an event */
	const struct section *first_refused;
	bool has_forbidden_refusal; /* under "refused = fail" */
	bool has_refused_member; /* its leader was accepted, and is the one that the spec wants */
};

/* Its memory is the match's. */
struct tally take_tally(struct match *match);

/* Nothing that the spec wants was accepted, but a refused call would have matched. */
static inline bool tally_is_only_refusals(const struct tally *tally)
{
	return !tally->nr_matched && tally->nr_refused && !tally->has_forbidden_refusal &&
	       !tally->has_refused_member;
}

/*
 * Whether an event is left over that differs from every section in more than its count, and that no
 * refusal accounts for. It may add relaxations to @match, so call it last.
 */
bool has_contradicting_event(struct match *match, const struct tally *tally);

#endif /* VERDICT_TALLY_H */
