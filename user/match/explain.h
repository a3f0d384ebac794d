/* SPDX-License-Identifier: GPL-2.0 */
/* Explains a failed match, by pairing each unmet section with the nearest event left over. */
#ifndef MATCH_EXPLAIN_H
#define MATCH_EXPLAIN_H

#include "match/match.h"

enum finding_kind {
	FINDING_DIFFERS, /* the event seems meant for the section, and some keys do not hold */
	FINDING_REFUSED,
	FINDING_WRONG_GROUP,
	FINDING_TOO_FEW, /* the events that match are needed elsewhere, or do not repeat enough */
	FINDING_MISSING, /* the event, if any, is just the nearest */
	FINDING_TOO_MANY,
	FINDING_UNEXPECTED, /* the section, if any, is just the nearest */
};

struct finding {
	enum finding_kind kind;
	const struct section *section;
	const struct event *event;
	const struct event *group; /* for a missing member, the leader that lacks it; else NULL */
};

struct findings {
	VEC(struct finding) list;
	size_t nr_more; /* further unmet sections and unexpected events, which are only counted */
};

void explain(struct match *match, struct findings *findings);

#endif /* MATCH_EXPLAIN_H */
