// SPDX-License-Identifier: GPL-2.0
#include "match/explain.h"

/* These bound the search for nearest pairs, so that a huge failure is explained quickly too. */
#define MAX_FINDINGS 20
#define MAX_SECTIONS 64
#define MAX_EVENTS 1024
#define MAX_NEAREST 10000

/* A distance is ordered by its nearness, then by the keys that differ, then by these two bits. */
#define NEARNESS_SHIFT 32
#define DIFFERENCES_SHIFT 2
#define DISTANCE_NEEDED_ELSEWHERE 2
#define DISTANCE_REFUSED 1

/* The weights in spare_distance(). */
#define COST_OF_OTHER_EVENT 16
#define COST_OF_MATCHED_SECTION 6
#define COST_OF_KEY 4
#define COST_OF_OTHER_ROLE 1

struct open_section {
	const struct section *section;
	const struct event *root; /* the group that its leader was paired with, or NULL */
	bool is_settled;
};

struct open_event {
	const struct event *event;
	bool is_spare; /* no section has it */
	bool is_settled;
};

struct explainer {
	struct match *match;
	struct findings *findings;
	VEC(struct open_section) sections;
	VEC(struct open_event) events;
	bool *section_is_paired; /* as a leader, with a whole group */
	bool *root_is_paired;
};

/* How a section and an event relate, the likeliest to be meant for each other first. */
enum nearness {
	NEAR_SAME_FIELDS,
	NEAR_SAME_POSITION,
	NEAR_SAME_GROUP,
	NEAR_SAME_ROLE,
	NEAR_SPARE,
	NEAR_OTHER,
};

static void push_finding(struct explainer *explainer, struct finding finding)
{
	if (explainer->findings->list.nr < MAX_FINDINGS)
		vec_push(&explainer->findings->list, finding);
	else
		explainer->findings->nr_more++;
}

static void add_finding(struct explainer *explainer, enum finding_kind kind,
			const struct section *section, const struct event *event)
{
	push_finding(explainer, (struct finding){ kind, section, event, NULL });
}

static void open_section(struct explainer *explainer, const struct section *section,
			 const struct event *root)
{
	if (explainer->sections.nr < MAX_SECTIONS)
		vec_push(&explainer->sections, (struct open_section){ section, root, false });
	else
		explainer->findings->nr_more++;
}

static void open_event(struct explainer *explainer, const struct event *event, bool is_spare)
{
	const bool is_unexpected = is_spare && match_needs_section(explainer->match, event);
	size_t room = MAX_EVENTS;

	/* As much room again is kept for the unexpected events. */
	if (is_unexpected)
		room += MAX_EVENTS;
	if (explainer->events.nr < room)
		vec_push(&explainer->events, (struct open_event){ event, is_spare, false });
	else
		explainer->findings->nr_more += is_unexpected;
}

static bool is_unmet(const struct match *match, const struct section *section)
{
	return match->load[section->number] < section->min_events;
}

/* How badly a group fits a leader section; UINT64_MAX if they have nothing in common. */
static u64 group_distance(struct match *match, const struct section *leader,
			  const struct event *root)
{
	u64 distance = count_differences(&match->rules, leader, root), nr_filled = 0;
	const bool leader_differs = distance;
	const bool is_met = match->load[leader->number] && !is_unmet(match, leader);

	if (leader_differs && (!root->members.nr || is_met))
		return UINT64_MAX;
	match_group(match, leader, root);
	vec_for_each(slot, &match->group.slots) {
		distance += slot->load < slot->min;
		nr_filled += slot->load > 0;
	}
	vec_for_each(item, &match->group.items)
		distance += item->is_required && item->left;
	if (leader_differs && !nr_filled && !is_unmet(match, leader))
		return UINT64_MAX;
	return 2 * distance + !is_unmet(match, leader);
}

static const struct section *nearest_leader(struct explainer *explainer, const struct event *root)
{
	const struct section *best = NULL;
	u64 best_distance = UINT64_MAX;
	size_t nr_tried = 0;

	vec_for_each(section, &explainer->match->spec->sections) {
		const bool is_wanted = is_unmet(explainer->match, section);
		u64 distance;

		if (!section->members.nr ||
		    (is_wanted && explainer->section_is_paired[section->number]) ||
		    (!is_wanted &&
		     (!explainer->match->left_over[root->number] || nr_tried++ > MAX_SECTIONS)))
			continue;
		distance = group_distance(explainer->match, section, root);
		if (distance < best_distance) {
			best = section;
			best_distance = distance;
		}
	}
	return best;
}

static void pair_group(struct explainer *explainer, const struct section *leader,
		       const struct event *root)
{
	struct match *match = explainer->match;
	const bool fits = match_group(match, leader, root);

	explainer->section_is_paired[leader->number] = true;
	explainer->root_is_paired[root->number] = true;
	vec_for_each(slot, &match->group.slots)
		if (slot->load < slot->min)
			open_section(explainer, slot->tag, root);
	vec_for_each(item, &match->group.items)
		open_event(explainer, item->tag, item->left);

	if (count_differences(&match->rules, leader, root))
		add_finding(explainer, FINDING_DIFFERS, leader, root);
	else if (fits && is_unmet(match, leader))
		add_finding(explainer, FINDING_TOO_FEW, leader, root);
	else if (fits)
		add_finding(explainer, FINDING_TOO_MANY, leader, root);
}

/* Groups whose leader meets a section are paired first, so that no other group takes it. */
static void pair_groups(struct explainer *explainer, bool leader_is_right)
{
	struct match *match = explainer->match;
	size_t nr_tried = 0;

	vec_for_each(root, &match->topology->roots) {
		const struct section *covering = match->covering[root->number], *leader;
		const bool left_over = match->left_over[root->number];

		if (call_refused(event_call(root)) || event_is_stray(root) ||
		    explainer->root_is_paired[root->number] ||
		    (!left_over && (!root->members.nr || (covering && covering->members.nr))))
			continue;
		if (nr_tried++ > MAX_SECTIONS)
			return;
		leader = nearest_leader(explainer, root);
		if (leader && (is_unmet(match, leader) || match_needs_section(match, root)) &&
		    (!leader_is_right || !count_differences(&match->rules, leader, root)))
			pair_group(explainer, leader, root);
	}
}

static void open_events(struct explainer *explainer, bool left_over)
{
	const struct match *match = explainer->match;

	vec_for_each(root, &match->topology->roots) {
		if (explainer->root_is_paired[root->number])
			continue;
		if (match->left_over[root->number] == left_over)
			open_event(explainer, root, left_over);
		vec_for_each(member, &root->members)
			if (match->left_over[member->number] == left_over)
				open_event(explainer, member, left_over);
	}
}

static void open_sections(struct explainer *explainer)
{
	vec_for_each(section, &explainer->match->spec->sections) {
		if (section->leader || !is_unmet(explainer->match, section) ||
		    explainer->section_is_paired[section->number])
			continue;
		open_section(explainer, section, NULL);
		vec_for_each(member, &section->members)
			if ((*member)->min_events && !explainer->match->load[section->number])
				open_section(explainer, *member, NULL);
	}
}

static enum nearness nearness(const struct match *match, const struct open_section *open,
			      const struct open_event *candidate, unsigned int nr_differences)
{
	const struct section *section = open->section;
	const struct event *event = candidate->event;

	if (candidate->is_spare && !nr_differences)
		return NEAR_SAME_FIELDS;
	if (!candidate->is_spare ||
	    (call_refused(event_call(event)) && !section_needs(section, "errno")))
		return NEAR_OTHER;
	if (open->root && event->leader == open->root) {
		if (event - open->root->members.at == section - section->leader - 1)
			return NEAR_SAME_POSITION;
		return NEAR_SAME_GROUP;
	}
	if (!match_needs_section(match, event))
		return NEAR_OTHER;
	if (!section->leader == !event->leader)
		return NEAR_SAME_ROLE;
	return NEAR_SPARE;
}

/* Lower is nearer. An event that its present section cannot do without is a little further. */
static u64 distance(struct match *match, const struct open_section *open,
		    const struct open_event *candidate)
{
	const unsigned int nr_differences =
		count_differences(&match->rules, open->section, candidate->event);
	const struct section *taker = match->covering[candidate->event->number];
	u64 sum = (u64)nearness(match, open, candidate, nr_differences) << NEARNESS_SHIFT;

	sum += nr_differences << DIFFERENCES_SHIFT;
	if (taker && match->load[taker->number] <= MAX(taker->min_events, 1))
		sum += DISTANCE_NEEDED_ELSEWHERE;
	if (call_refused(event_call(candidate->event)))
		sum += DISTANCE_REFUSED;
	return sum;
}

static bool is_in_right_group(const struct match *match, const struct open_section *open,
			      const struct event *event)
{
	if (open->section->leader)
		return open->root && event->leader == open->root;
	return match_is_free(match, open->section) || !call_is_grouped(event_call(event));
}

static enum finding_kind classify(struct match *match, const struct open_section *open,
				  const struct open_event *nearest, u64 how_near)
{
	if (!nearest)
		return FINDING_MISSING;
	if (count_differences(&match->rules, open->section, nearest->event)) {
		if (how_near >> NEARNESS_SHIFT == NEAR_OTHER)
			return FINDING_MISSING;
		return FINDING_DIFFERS;
	}
	/* The event is rightly in another group, and this group lacks its own. */
	if (open->root && !nearest->is_spare && nearest->event->leader != open->root &&
	    match->covering[nearest->event->number] == open->section)
		return FINDING_MISSING;
	if (call_refused(event_call(nearest->event)) && !section_find(open->section, "errno"))
		return FINDING_REFUSED;
	if (is_in_right_group(match, open, nearest->event))
		return FINDING_TOO_FEW;
	return FINDING_WRONG_GROUP;
}

/* Makes a finding of the nearest pair that is left. False once every section has one. */
static bool settle_nearest(struct explainer *explainer, const u64 *distances)
{
	struct open_section *best = NULL;
	struct open_event *nearest = NULL;
	u64 shortest = UINT64_MAX;
	struct finding finding;
	enum finding_kind kind;

	vec_for_each(open, &explainer->sections) {
		const u64 *row = distances + (open - explainer->sections.at) * explainer->events.nr;

		if (open->is_settled)
			continue;
		if (!best)
			best = open;
		for (size_t i = 0; i < explainer->events.nr; i++) {
			if (!explainer->events.at[i].is_settled && row[i] < shortest) {
				best = open;
				nearest = &explainer->events.at[i];
				shortest = row[i];
			}
		}
	}
	if (!best)
		return false;
	kind = classify(explainer->match, best, nearest, shortest);
	best->is_settled = true;
	if (nearest && nearest->is_spare && kind != FINDING_MISSING)
		nearest->is_settled = true;
	finding = (struct finding){ .kind = kind, .section = best->section };
	if (nearest)
		finding.event = nearest->event;
	if (kind == FINDING_MISSING)
		finding.group = best->root;
	push_finding(explainer, finding);
	return true;
}

/* Whether the call has the type and the config of one of the encodings, whatever its modifiers. */
static bool has_named_config(const struct constraint *key, const struct call *call)
{
	if (!call->attr)
		return false;
	for_each_choice(choice, key) {
		const enum field_id mismatch = encoding_mismatch(choice->encoding, call->attr);

		if (mismatch != FIELD_type && mismatch != FIELD_config)
			return true;
	}
	return false;
}

static bool is_for_other_event(struct match *match, const struct section *section,
			       const struct event *event)
{
	static const char *const keys[] = { "type", "config" };
	const struct constraint *name = section_needs(section, "event");

	if (name && !has_named_config(name, event_call(event)))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const struct constraint *key = section_needs(section, keys[i]);

		if (key && !constraint_holds(&match->rules, section, key, event))
			return true;
	}
	return false;
}

/* How unlikely it is that the section was meant for an unexpected event; 0 if all its keys hold. */
static u64 spare_distance(struct match *match, const struct section *section,
			  const struct event *event)
{
	u64 distance = (u64)COST_OF_KEY * count_differences(&match->rules, section, event);

	if (!distance)
		return 0;
	if (is_for_other_event(match, section, event))
		distance += COST_OF_OTHER_EVENT;
	if (match->load[section->number])
		distance += COST_OF_MATCHED_SECTION;
	if (!section->leader != !event->leader)
		distance += COST_OF_OTHER_ROLE;
	return distance;
}

static void explain_spare(struct explainer *explainer, const struct event *event)
{
	struct match *match = explainer->match;
	const struct section *nearest = NULL;
	u64 shortest = UINT64_MAX;

	for (size_t i = 0; i < MIN(match->spec->sections.nr, MAX_NEAREST); i++) {
		const struct section *section = &match->spec->sections.at[i];
		const u64 score = spare_distance(match, section, event);

		if (score < shortest) {
			nearest = section;
			shortest = score;
		}
	}
	if (shortest || (call_refused(event_call(event)) && !section_find(nearest, "errno")))
		add_finding(explainer, FINDING_UNEXPECTED, nearest, event);
	else if (match_is_free(match, nearest) ||
		 (!nearest->leader && !call_is_grouped(event_call(event))) ||
		 match->covering[event->number])
		add_finding(explainer, FINDING_TOO_MANY, nearest, event);
	else
		add_finding(explainer, FINDING_WRONG_GROUP, nearest, event);
}

void explain(struct match *match, struct findings *findings)
{
	struct explainer explainer = {
		.match = match,
		.findings = findings,
		.section_is_paired = arena_array(&match->arena, bool, match->spec->sections.nr),
		.root_is_paired = arena_array(&match->arena, bool, match->topology->nr_events),
	};
	u64 *distances, *next;

	pair_groups(&explainer, true);
	pair_groups(&explainer, false);
	open_sections(&explainer);
	open_events(&explainer, true);
	open_events(&explainer, false);

	distances = arena_array(&match->arena, u64, explainer.sections.nr * explainer.events.nr);
	next = distances;
	vec_for_each(open, &explainer.sections)
		vec_for_each(candidate, &explainer.events)
			*next++ = distance(match, open, candidate);
	while (settle_nearest(&explainer, distances))
		;

	vec_for_each(open, &explainer.events) {
		if (!open->is_spare || open->is_settled || !match_needs_section(match, open->event))
			continue;
		if (findings->list.nr < MAX_FINDINGS)
			explain_spare(&explainer, open->event);
		else
			findings->nr_more++;
	}
	vec_free(&explainer.sections);
	vec_free(&explainer.events);
}
