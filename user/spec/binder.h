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
	struct map metric_events; /* those that a metric requires; see bind_metric.c */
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

/* bind_metric.c: adds a copy of @model for each event that its metrics need. */
enum lookup bind_metric(struct binder *binder, const struct section *model, size_t leader);
/* Sets @is_dropped if the metric of the section's unless_metric exists. */
enum lookup bind_unless_metric(struct binder *binder, const struct section *section,
			       bool *is_dropped);

#endif /* SPEC_BINDER_H */
