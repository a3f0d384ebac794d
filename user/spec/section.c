// SPDX-License-Identifier: GPL-2.0
#include "spec/section.h"
#include "util/error.h"
#include "util/map.h"

static int parse_label(struct label *label, const struct ini_key *key, struct arena *arena)
{
	if (!*key->value)
		return fail_at(key->origin, "the value of %s is missing", key->name);
	*label = (struct label){ arena_strdup(arena, key->value), key->origin };
	return 0;
}

static int parse_fd(struct section *section, const struct ini_key *key, struct arena *arena)
{
	return parse_label(&section->fd, key, arena);
}

/* Each of group and group_fd overrides the other from a base file. In one file, both are an error. */
static int parse_leader(struct section *section, const struct ini_key *key, struct arena *arena)
{
	struct label *own = &section->group_fd, *other = &section->group;

	if (streq(key->name, "group")) {
		own = &section->group;
		other = &section->group_fd;
	}
	if (other->text && other->origin.file == key->origin.file)
		return fail_at(key->origin, "group and group_fd say the same thing; keep one");
	other->text = NULL;
	return parse_label(own, key, arena);
}

static int parse_optional(struct section *section, const struct ini_key *key,
			  struct arena *arena __maybe_unused)
{
	return ini_bool(key, &section->optional);
}

static int parse_if_present(struct section *section, const struct ini_key *key,
			    struct arena *arena __maybe_unused)
{
	return ini_bool(key, &section->if_present);
}

static int parse_unless_metric(struct section *section, const struct ini_key *key,
			       struct arena *arena)
{
	return parse_label(&section->unless_metric, key, arena);
}

static int parse_repeat(struct section *section, const struct ini_key *key,
			struct arena *arena __maybe_unused)
{
	section->has_repeat = true;
	if (range_parse(streq(key->value, "*") ? "1.." : key->value, &section->min_events,
			&section->max_events))
		return fail_at(key->origin, "%s", last_error());
	if (!section->max_events)
		return fail_at(key->origin, "repeat = 0 would match nothing");
	return 0;
}

/* The keys that are about the section, not about a call. */
static const struct {
	const char *name;
	int (*parse)(struct section *section, const struct ini_key *key, struct arena *arena);
} section_keys[] = {
	{ "fd", parse_fd },
	{ "group_fd", parse_leader },
	{ "group", parse_leader },
	{ "optional", parse_optional },
	{ "if_present", parse_if_present },
	{ "unless_metric", parse_unless_metric },
	{ "repeat", parse_repeat },
};

static bool names_event(const struct constraint *constraint)
{
	return constraint->subject == SUBJECT_EVENT || constraint->subject == SUBJECT_METRIC ||
	       constraint->subject == SUBJECT_TRACEPOINT;
}

static bool encodes_event(const struct constraint *constraint)
{
	for (size_t i = 0; i < NR_CONFIGS; i++)
		if (constraint->field == config_fields[i])
			return constraint->subject == SUBJECT_FIELD;
	return constraint->subject == SUBJECT_FIELD && constraint->field == FIELD_type;
}

static bool overrides(const struct constraint *own, const struct constraint *old)
{
	const bool is_inherited = own->origin.file != old->origin.file;

	if (is_inherited && own->nr_choices && names_event(own) &&
	    (names_event(old) || encodes_event(old)))
		return true;
	if (is_inherited && own->nr_choices && streq(own->key, "config") && names_event(old))
		return true;
	return own->subject == old->subject && own->field == old->field;
}

void section_constrain(struct section *section, const struct constraint *constraint)
{
	size_t kept = 0;

	vec_for_each(old, &section->constraints)
		if (!overrides(constraint, *old))
			section->constraints.at[kept++] = *old;
	section->constraints.nr = kept;
	vec_push(&section->constraints, constraint);
}

static int parse_key(struct section *section, const struct ini_key *key, struct arena *arena)
{
	struct near_names near = { .wanted = key->name };
	struct constraint *constraint;

	for (size_t i = 0; i < ARRAY_SIZE(section_keys); i++)
		if (streq(key->name, section_keys[i].name))
			return section_keys[i].parse(section, key, arena);

	constraint = arena_alloc(arena, sizeof(*constraint));
	if (constraint_identify(constraint, key->name)) {
		if (constraint_parse(constraint, key, arena))
			return -1;
		section_constrain(section, constraint);
		return 0;
	}

	constraint_offer_keys(&near);
	for (size_t i = 0; i < ARRAY_SIZE(section_keys); i++)
		near_names_offer(&near, section_keys[i].name);
	return fail_at(key->origin, "unknown key '%s'; the nearest is '%s'", key->name,
		       near.best[0]);
}

int section_parse(struct section *section, const struct ini_section *text,
		  const struct section *base, struct arena *arena)
{
	*section = (struct section){ .min_events = 1, .max_events = NO_LIMIT };
	if (base)
		*section = *base;
	section->name = text->name;
	section->origin = text->origin;
	memset(&section->constraints, 0, sizeof(section->constraints));
	if (base)
		vec_for_each(inherited, &base->constraints)
			vec_push(&section->constraints, *inherited);

	vec_for_each(key, &text->keys)
		if (parse_key(section, key, arena))
			return -1;
	return 0;
}

void section_free(struct section *section)
{
	vec_free(&section->constraints);
	vec_free(&section->members);
}

const struct constraint *section_find(const struct section *section, const char *key)
{
	vec_for_each(constraint, &section->constraints)
		if (streq((*constraint)->key, key))
			return *constraint;
	return NULL;
}

const struct constraint *section_needs(const struct section *section, const char *key)
{
	const struct constraint *constraint = section_find(section, key);

	if (!constraint || !constraint->nr_choices)
		return NULL;
	return constraint;
}

bool section_is_plain(const struct section *section)
{
	vec_for_each(constraint, &section->constraints)
		if ((*constraint)->nr_choices &&
		    ((*constraint)->subject != SUBJECT_FIELD || (*constraint)->field > FIELD_flags))
			return false;
	return !section->group.text && !section->has_repeat && !section->unless_metric.text;
}

/* The sections that have one name, or one fd label. A second makes the label ambiguous. */
struct labelled_sections {
	const char *label;
	struct section *first;
	struct section *second;
};

static bool has_label(const void *item, const void *key)
{
	return streq(((const struct labelled_sections *)item)->label, key);
}

static struct labelled_sections *find_label(const struct map *map, const char *label)
{
	return map_find(map, hash_text(label, 0), has_label, label);
}

static void add_label(struct map *map, const char *label, struct section *section,
		      struct arena *arena)
{
	struct labelled_sections *labelled = label ? find_label(map, label) : NULL;

	if (labelled) {
		labelled->second = section;
	} else if (label) {
		labelled = arena_alloc(arena, sizeof(*labelled));
		*labelled = (struct labelled_sections){ .label = label, .first = section };
		map_add(map, hash_text(label, 0), labelled);
	}
}

/*
 * Every base file of perf's has group_fd=-1. Where a section also allows the read format with and
 * without GROUP, that is no more than a default: its event is grouped on some machines only.
 */
static bool has_default_group_fd(const struct section *section)
{
	const struct constraint *read_format = section_needs(section, "read_format");
	bool allows[2] = {};

	if (!read_format || !section->group_fd.text || !streq(section->group_fd.text, "-1") ||
	    section->group_fd.origin.file == section->origin.file || !section_is_plain(section))
		return false;
	for_each_choice(choice, read_format)
		allows[!!(choice->low & PERF_FORMAT_GROUP)] = true;
	return allows[false] && allows[true];
}

static int find_leader(struct section *section, const struct map *by_name, const struct map *by_fd)
{
	const bool named = section->group.text;
	const struct label *label = named ? &section->group : &section->group_fd;
	const struct labelled_sections *labelled;

	if (!label->text || streq(label->text, "*") || has_default_group_fd(section))
		return 0;
	section->place = PLACE_ROOT;
	if (streq(label->text, named ? "none" : "-1"))
		return 0;

	labelled = find_label(named ? by_name : by_fd, label->text);
	if (!labelled)
		return fail_at(label->origin, "no section %s %s",
			       named ? "is named" : "has fd =", label->text);
	if (labelled->second)
		return fail_at(label->origin, "'%s' could be the section on line %u or on line %u",
			       label->text, labelled->first->origin.line,
			       labelled->second->origin.line);
	section->place = PLACE_MEMBER;
	section->leader = labelled->first;
	vec_push(&section->leader->members, section);
	return 0;
}

static void settle_bounds(struct section *section)
{
	/* A section with a count stands for exactly one event, unless repeat says otherwise. */
	if (!section->has_repeat && section_needs(section, "count"))
		section->max_events = 1;
	if (section->optional)
		section->min_events = 0;
}

static int check_named(struct section *section)
{
	const struct constraint *period = section_needs(section, "sample_period");
	const bool has_event = section_needs(section, "event"),
		   has_metric = section_needs(section, "metric");

	if (has_event && has_metric)
		return fail_at(section->origin, "[%s] has both event and metric; keep one",
			       section->name);
	if (section->if_present && !has_event && !has_metric)
		return fail_at(section->origin,
			       "if_present needs an event or a metric to look for");
	if (period)
		for_each_choice(choice, period)
			if (choice->text && ((!has_event && !has_metric) || period->nr_choices > 1))
				return fail_at(
					period->origin,
					"sample_period = auto stands alone, and needs a named event");
	/* A metric's events are grouped as perf sees fit. */
	if (has_metric && section->group_fd.origin.file != section->origin.file)
		section->group_fd.text = NULL;
	if (has_metric && section->group.origin.file != section->origin.file)
		section->group.text = NULL;
	return 0;
}

int sections_link(struct section *sections, size_t nr)
{
	struct map by_name __cleanup(map_free) = {}, by_fd __cleanup(map_free) = {};
	struct arena arena __cleanup(arena_free) = {};

	for (size_t i = 0; i < nr; i++) {
		sections[i].number = i;
		if (check_named(&sections[i]))
			return -1;
		settle_bounds(&sections[i]);
		add_label(&by_name, sections[i].name, &sections[i], &arena);
		add_label(&by_fd, sections[i].fd.text, &sections[i], &arena);
	}
	for (size_t i = 0; i < nr; i++)
		if (find_leader(&sections[i], &by_name, &by_fd))
			return -1;

	for (size_t i = 0; i < nr; i++) {
		struct section *leader = sections[i].leader;

		if (!leader)
			continue;
		if (leader->leader)
			return fail_at(
				sections[i].origin,
				"the leader of [%s] is itself in a group; groups do not nest",
				sections[i].name);
		if (section_needs(leader, "metric"))
			return fail_at(sections[i].origin,
				       "a metric is many events, and cannot lead a group");
		leader->place = PLACE_ROOT;
		/* A required member makes its leader required. */
		if (sections[i].min_events && !leader->min_events)
			leader->min_events = 1;
	}
	return 0;
}
