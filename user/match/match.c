// SPDX-License-Identifier: GPL-2.0
/*
 * A group whose members fit those of a leader's section is assigned to that section as one unit.
 * That makes the whole match a single bipartite assignment.
 *
 * This is exact unless the group is contested: one of its members also matches a free section (one
 * with no group key) that has a minimum or a maximum. Then two assignments are tried. In the
 * pessimistic one the unit keeps its members, so its success is a real solution. In the optimistic
 * one the members may go to free sections as well, so its failure is final. If the first fails and
 * the second succeeds, a search tries each leader's section for each contested group.
 */
#include "match/match.h"
#include "util/error.h"

#define MAX_TRIALS 2000
#define MAX_TRIED_ITEMS 20000000
#define MAX_PAIRS 4000000
#define NO_SLOT UINT32_MAX

enum outlook {
	PESSIMISTIC,
	OPTIMISTIC
};

/* @weight repeats of a group go to @leader's section; if that is NULL, to one with no members. */
struct decision {
	const struct event *root;
	const struct section *leader;
	u32 weight;
};

struct search {
	struct match *match;
	VEC(const struct event *) contested;
	VEC(struct decision) decisions;
	u32 *decided; /* by event: the sum of its decisions' weights */
	u64 nr_trials;
	u64 nr_tried_items;
};

bool match_is_free(const struct match *match, const struct section *section)
{
	return section->place == PLACE_ANY ||
	       (match->rules.relaxations & RELAX_GROUPING && section->place == PLACE_ROOT &&
		!section->members.nr);
}

static bool names_core_type(const struct match *match, u64 type)
{
	vec_for_each(named, &match->named_core_types)
		if (*named == type)
			return true;
	return false;
}

bool match_needs_section(const struct match *match, const struct event *event)
{
	const struct call *call = event_call(event);
	const struct config *config = &match->spec->config;
	const unsigned int relaxations = match->rules.relaxations;

	if (call_refused(call))
		return !config->allow_refused &&
		       !refusal_is_ignored(call, match->topology->feature_tests);
	if (relaxations & RELAX_DUMMY && call_is_dummy(call))
		return false;
	if (relaxations & RELAX_OTHER_PMUS && match->named_core_types.nr) {
		const struct pmu *pmu = capture_pmu_asked(match->rules.capture, call);

		if (pmu && pmu->is_core && !names_core_type(match, pmu->type))
			return false;
	}
	return !config->allow_unexpected;
}

static void find_candidates(struct match *match, const struct event *event)
{
	static const section_list none;
	const bool is_root = !event->leader && !event_is_stray(event);
	section_list *found = &match->found, *kept;
	size_t nr = 0;

	if (match->is_too_large)
		return;
	index_find(&match->index, NULL, event_call(event)->attr, found);
	vec_for_each(section, found)
		if ((is_root || match_is_free(match, *section)) &&
		    section_matches(&match->rules, *section, event))
			found->at[nr++] = *section;
	match->candidates[event->number] = &none;
	if (!nr)
		return;
	kept = arena_alloc(&match->arena, sizeof(*kept));
	kept->at = arena_copy(&match->arena, found->at, nr * sizeof(*found->at));
	kept->nr = nr;
	match->candidates[event->number] = kept;
	match->nr_candidates += nr;
	match->is_too_large = match->nr_candidates > MAX_PAIRS;
}

static const section_list *candidates(const struct match *match, const struct event *event)
{
	return match->candidates[event->number];
}

static const struct twin *twin_of(const struct match *match, const struct section *section)
{
	return &match->twins[section->number];
}

/* A free section that matches the member and has no maximum; NULL if there is none. */
static const struct section *unlimited_section(const struct match *match,
					       const struct event *member)
{
	vec_for_each(section, candidates(match, member))
		if (twin_of(match, *section)->max_events == NO_LIMIT)
			return *section;
	return NULL;
}

static bool is_required_member(const struct match *match, const struct event *member,
			       enum outlook outlook)
{
	if (outlook == OPTIMISTIC && candidates(match, member)->nr)
		return false;
	if (unlimited_section(match, member))
		return false;
	return match_needs_section(match, member);
}

static u64 multiply_bound(u64 bound, u64 weight)
{
	if (bound > NO_LIMIT / weight)
		return NO_LIMIT;
	return bound * weight;
}

/* A leader's members follow it in a bound spec. Returns the slot of the first. */
static u32 add_member_slots(struct assignment *assignment, const struct section *leader, u64 weight)
{
	const u32 first = assignment->slots.nr;

	vec_for_each(member, &leader->members)
		assignment_add_slot(assignment, *member,
				    multiply_bound((*member)->min_events, weight),
				    multiply_bound((*member)->max_events, weight));
	return first;
}

static void add_member_edges(struct match *match, struct assignment *assignment,
			     const struct section *leader, u32 first_slot,
			     const struct event *member)
{
	match->is_too_large |= assignment->edges.nr > MAX_PAIRS;
	if (match->is_too_large)
		return;
	index_find(&match->index, leader, event_call(member)->attr, &match->found);
	vec_for_each(section, &match->found)
		if (section_matches(&match->rules, *section, member))
			assignment_add_edge(assignment,
					    first_slot + (*section)->number - leader->number - 1);
}

static bool group_fits(struct match *match, const struct section *leader, const struct event *root,
		       enum outlook outlook)
{
	assignment_clear(&match->group);
	add_member_slots(&match->group, leader, 1);
	vec_for_each(member, &root->members) {
		assignment_add_item(&match->group, member, member->repeats,
				    is_required_member(match, member, outlook));
		add_member_edges(match, &match->group, leader, 0, member);
	}
	return !match->is_too_large && assignment_solve(&match->group);
}

bool match_group(struct match *match, const struct section *leader, const struct event *root)
{
	return group_fits(match, leader, root, PESSIMISTIC);
}

static void add_edges(struct match *match, const struct event *event)
{
	vec_for_each(section, candidates(match, event))
		if (!(*section)->members.nr)
			assignment_add_edge(&match->whole, (*section)->number);
}

/* Adds the leader and each member as separate items. */
static void add_decided(struct match *match, const struct decision *decision)
{
	const struct section *leader = decision->leader;
	u32 first_slot = NO_SLOT;

	if (leader)
		first_slot = add_member_slots(&match->whole, leader, decision->weight);
	assignment_add_item(&match->whole, decision->root, decision->weight,
			    leader || match_needs_section(match, decision->root));
	if (leader)
		assignment_add_edge(&match->whole, leader->number);
	else
		add_edges(match, decision->root);

	vec_for_each(member, &decision->root->members) {
		assignment_add_item(&match->whole, member, (u64)member->repeats * decision->weight,
				    match_needs_section(match, member));
		if (leader)
			add_member_edges(match, &match->whole, leader, first_slot, member);
		add_edges(match, member);
	}
}

static void add_unit(struct match *match, const struct event *root, u32 weight,
		     enum outlook outlook)
{
	bool has_required_member = false;

	vec_for_each(member, &root->members)
		has_required_member |= is_required_member(match, member, outlook);
	assignment_add_item(&match->whole, root, weight,
			    has_required_member || match_needs_section(match, root));
	vec_for_each(section, candidates(match, root)) {
		bool fits = !has_required_member;

		if ((*section)->members.nr)
			fits = group_fits(match, *section, root, outlook);
		if (fits)
			assignment_add_edge(&match->whole, (*section)->number);
	}

	if (outlook == PESSIMISTIC)
		return;
	vec_for_each(member, &root->members) {
		assignment_add_item(&match->whole, member, (u64)member->repeats * weight, false);
		add_edges(match, member);
	}
}

static bool could_be_led(const struct match *match, const struct event *root)
{
	vec_for_each(section, candidates(match, root))
		if ((*section)->members.nr)
			return true;
	return false;
}

static bool is_contested(const struct match *match, const struct event *root)
{
	vec_for_each(member, &root->members)
		vec_for_each(section, candidates(match, member))
			if ((*section)->min_events || (*section)->max_events != NO_LIMIT)
				return could_be_led(match, root);
	return false;
}

static bool try_decisions(struct search *search, enum outlook outlook)
{
	struct match *match = search->match;

	assignment_clear(&match->whole);
	/* A section's slot is its number. A member's stays empty: each group gets new ones. */
	vec_for_each(section, &match->spec->sections) {
		const struct twin *twin = twin_of(match, section);

		if (section->leader)
			assignment_add_slot(&match->whole, section, 0, 0);
		else
			assignment_add_slot(&match->whole, section, twin->min_events,
					    twin->max_events);
	}
	vec_for_each(decision, &search->decisions)
		add_decided(match, decision);
	vec_for_each(root, &match->topology->roots) {
		const u32 weight = root->repeats - search->decided[root->number];

		if (weight && could_be_led(match, root))
			add_unit(match, root, weight, outlook);
		else if (weight)
			add_decided(match, &(struct decision){ root, NULL, weight });
	}
	search->nr_trials++;
	search->nr_tried_items += match->whole.items.nr + match->whole.slots.nr;
	return !match->is_too_large && assignment_solve(&match->whole);
}

static int search_on(struct search *search, size_t next, size_t option);

/* Adds a decision about the group at @next, which uses its @option, and searches on from there. */
static int search_with(struct search *search, size_t next, size_t option, struct decision decision)
{
	u32 *decided = &search->decided[decision.root->number];
	int found;

	vec_push(&search->decisions, decision);
	*decided += decision.weight;
	if (*decided == decision.root->repeats)
		found = search_on(search, next + 1, 0);
	else
		found = search_on(search, next, option + 1);
	*decided -= decision.weight;
	search->decisions.nr--;
	return found;
}

/* Decides the contested groups from @next on; for the first, among the options from @option on. */
static int search_on(struct search *search, size_t next, size_t option)
{
	const section_list *options;
	const struct event *root;
	u32 undecided;
	int found = 0;

	if (try_decisions(search, PESSIMISTIC))
		return 1;
	if (search->match->is_too_large || next == search->contested.nr ||
	    !try_decisions(search, OPTIMISTIC))
		return 0;
	if (search->nr_trials > MAX_TRIALS || search->nr_tried_items > MAX_TRIED_ITEMS)
		return fail(
			"the spec is too ambiguous to check: many sections that have no group key "
			"match members of its groups; give them 'group = none' or a leader");

	root = search->contested.at[next];
	options = candidates(search->match, root);
	undecided = root->repeats - search->decided[root->number];
	for (; option < options->nr && !found; option++) {
		const struct section *leader = options->at[option];

		if (!leader->members.nr || !group_fits(search->match, leader, root, OPTIMISTIC))
			continue;
		for (u32 weight = MIN(undecided, leader->max_events); weight && !found; weight--)
			found = search_with(search, next, option,
					    (struct decision){ root, leader, weight });
	}
	if (found)
		return found;
	/* The last option is that no leader's section takes the repeats that are left. */
	return search_with(search, next, option, (struct decision){ root, NULL, undecided });
}

static void record_edges(struct match *match, const struct assignment *assignment)
{
	vec_for_each(edge, &assignment->edges) {
		const struct section *section = assignment->slots.at[edge->slot].tag;
		const struct event *event = assignment->items.at[edge->item].tag;

		match->load[section->number] += edge->flow;
		if (edge->flow)
			match->covering[event->number] = section;
	}
}

/* The members of a unit were not items of the whole assignment, so they are assigned now. */
static void record_members(struct match *match, const struct event *root)
{
	const struct section *leader = match->covering[root->number];

	if (!root->members.nr || !could_be_led(match, root))
		return;
	if (leader && leader->members.nr && !match->covering[root->members.at->number]) {
		match_group(match, leader, root);
		record_edges(match, &match->group);
	}
	vec_for_each(member, &root->members) {
		const struct section *section = unlimited_section(match, member);

		if (match->covering[member->number])
			continue;
		match->covering[member->number] = section;
		match->left_over[member->number] = !section;
		if (section && !section->min_events)
			match->load[section->number]++;
	}
}

static void record(struct match *match)
{
	record_edges(match, &match->whole);
	vec_for_each(item, &match->whole.items)
		match->left_over[((const struct event *)item->tag)->number] |= item->left > 0;
	vec_for_each(root, &match->topology->roots)
		record_members(match, root);
	twins_share_load(match->spec, match->twins, match->load);
}

static void add_core_type(struct match *match, u64 type)
{
	const struct pmu *pmu = machine_pmu_by_type(&match->rules.capture->machine, type);

	if ((type == PERF_TYPE_RAW || (pmu && pmu->is_core)) && !names_core_type(match, type))
		vec_push(&match->named_core_types, type);
}

/* A section names a core PMU with type 4, or in the upper half of a generic event's config. */
static void note_core_types(struct match *match, const struct section *section)
{
	const struct constraint *type = section_needs(section, "type");
	const struct constraint *config = section_needs(section, "config");

	if (type && type->choices->low == PERF_TYPE_RAW)
		add_core_type(match, PERF_TYPE_RAW);
	if (!config || (type && !type_is_generic_hardware(type->choices->low)))
		return;
	for_each_choice(choice, config)
		if (config_pmu_type(PERF_TYPE_HARDWARE, choice->low))
			add_core_type(match, config_pmu_type(PERF_TYPE_HARDWARE, choice->low));
}

static void prepare(struct match *match)
{
	const size_t nr_events = match->topology->nr_events;

	match->load = arena_array(&match->arena, u64, match->spec->sections.nr);
	match->covering = arena_array(&match->arena, const struct section *, nr_events);
	match->left_over = arena_array(&match->arena, bool, nr_events);
	match->candidates = arena_array(&match->arena, const section_list *, nr_events);
	match->twins = twins_find(match->spec, &match->arena);
	vec_for_each(section, &match->spec->sections) {
		if (twin_of(match, section)->first == section->number)
			index_add(&match->index, &match->rules, section, section->leader);
		note_core_types(match, section);
	}
	vec_for_each(root, &match->topology->roots) {
		find_candidates(match, root);
		vec_for_each(member, &root->members)
			find_candidates(match, member);
	}
}

static int fail_too_large(void)
{
	return fail(
		"the spec is too ambiguous to check: its sections and the events match in more "
		"than the limit of %d pairs; give the sections more keys, or merge them with repeat",
		MAX_PAIRS);
}

int match_solve(struct match *match)
{
	struct search search = { .match = match };
	int found;

	prepare(match);
	if (match->is_too_large)
		return fail_too_large();
	search.decided = arena_array(&match->arena, u32, match->topology->nr_events);
	vec_for_each(root, &match->topology->roots)
		if (is_contested(match, root))
			vec_push(&search.contested, root);

	found = search_on(&search, 0, 0);
	if (match->is_too_large)
		found = fail_too_large();
	/* A failure is explained from the first attempt, which made no decisions. */
	if (!found && search.nr_trials > 1)
		try_decisions(&search, PESSIMISTIC);
	if (found >= 0)
		record(match);
	vec_free(&search.contested);
	vec_free(&search.decisions);
	return found;
}

void match_free(struct match *match)
{
	index_free(&match->index);
	vec_free(&match->found);
	vec_free(&match->named_core_types);
	assignment_free(&match->whole);
	assignment_free(&match->group);
	arena_free(&match->arena);
}
