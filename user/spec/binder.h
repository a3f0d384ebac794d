/* SPDX-License-Identifier: GPL-2.0 */
/* The state of spec_bind(), and the ways in which it edits a section. */
#ifndef SPEC_BINDER_H
#define SPEC_BINDER_H

#include "spec/bind.h"

#define NO_LEADER SIZE_MAX

struct binder {
	const struct binding *binding;
	const struct machine *machine;
	struct arena *arena;
	strvec *unknown_names;
	section_vec sections; /* the bound copies */
	VEC(size_t) leaders; /* the index of each copy's leader, or NO_LEADER */
	struct map named_events;
};

/* An event that a bound section names. Sections are known by their lines. */
struct named_event {
	struct encoding encoding;
	u32 first_line;
	u32 metric_line; /* of the first section whose metric requires it; 0 if there is none */
};

/* Adds a constraint, and returns its @nr choices to be filled in. */
struct choice *binder_constrain_choices(struct binder *binder, struct section *section,
					const char *key, const char *text, struct origin origin,
					size_t nr);
struct choice *binder_constrain(struct binder *binder, struct section *section, const char *key,
				const char *text, struct origin origin);
/* Makes a key '*'. */
void binder_unconstrain(struct binder *binder, struct section *section,
			const struct constraint *old);
void binder_set_encodings(struct binder *binder, struct section *section, const char *text,
			  const struct constraint *source, const struct encoding *encodings,
			  size_t nr);
/* Replaces "sample_period = auto" with the period of the section's event. */
int binder_resolve_period(struct binder *binder, struct section *section);
/* The copy has no members. */
struct section section_copy(const struct section *model);
struct section *binder_add_copy(struct binder *binder, const struct section *model, size_t leader);
bool section_says_pmu(const struct section *section, const char *word);
bool section_allows_pmu(const struct section *section, const struct pmu *pmu);
/* Puts the key's file and line before the error message, and returns @result. */
enum lookup lookup_failed_at(enum lookup result, const struct constraint *constraint);
/* Whether if_present lets the section go without @name. If so, the name is listed in the verdict. */
bool binder_drop_if_absent(struct binder *binder, const struct section *section, const char *name,
			   enum lookup result);
const char *binder_variant_on_pmu(struct binder *binder, const char *variant,
				  const struct pmu *pmu);
/* Notes that @section names the event. */
struct named_event *binder_name_event(struct binder *binder, const struct section *section,
				      const struct encoding *encoding);
/* The same for several. Returns whether an earlier section has named one of them. */
bool binder_name_events(struct binder *binder, const struct section *section,
			const encoding_vec *encodings);

/* bind_metric.c: adds a copy of @model for each event that its metrics need. */
enum lookup bind_metric(struct binder *binder, const struct section *model, size_t leader);

#endif /* SPEC_BINDER_H */
