/* SPDX-License-Identifier: GPL-2.0 */
/* An expected event. */
#ifndef SPEC_SECTION_H
#define SPEC_SECTION_H

#include "spec/constraint.h"

#define NO_LIMIT UINT64_MAX

enum place {
	PLACE_ANY, /* its group is not compared */
	PLACE_ROOT, /* alone, or a leader */
	PLACE_MEMBER,
};

/* A key's text, where that is a name and not a value to compare. */
struct label {
	const char *text; /* NULL if it was not */
	struct origin origin;
};

struct section {
	const char *name;
	const char *variant; /* the PMU or event that this copy of it is for; or NULL */
	struct origin origin;
	u32 number; /* its index in the spec */
	VEC(const struct constraint *) constraints; /* its base's among them */
	bool optional;
	bool if_present;
	bool has_repeat;
	bool ignores_event; /* under --ignore; it is looked up only for "sample_period = auto" */
	/* How many events it stands for; for a member, in each group. */
	u64 min_events;
	u64 max_events;

	struct label unless_metric; /* the section is dropped where the event data have this */
	struct label fd;
	struct label group_fd;
	struct label group;

	enum place place;
	struct section *leader;
	VEC(struct section *) members;
};

/* Starts @section as a copy of @base, which may be NULL, then applies its own keys. */
int section_parse(struct section *section, const struct ini_section *text,
		  const struct section *base, struct arena *arena);
void section_free(struct section *section);

/* Adds a constraint, in place of those that it overrides. */
void section_constrain(struct section *section, const struct constraint *constraint);
/* NULL if the section does not have the key. */
const struct constraint *section_find(const struct section *section, const char *key);
/* The same, and NULL too if the key is '*'. */
const struct constraint *section_needs(const struct section *section, const char *key);
/* Whether it has only keys that perf's attr.py knows. */
bool section_is_plain(const struct section *section);
/* Resolves group and group_fd, and settles how many events each section stands for. */
int sections_link(struct section *sections, size_t nr);

#endif /* SPEC_SECTION_H */
