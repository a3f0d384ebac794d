// SPDX-License-Identifier: GPL-2.0
#include "diagnose/retries.h"
#include "verdict/tally.h"

/* Groups are left aside: perf opens a member alone once its leader has been refused. */
static void count_refusal(struct match *match, const struct index *unmatched,
			  const struct event *event, struct tally *tally)
{
	if (!call_refused(event_call(event)))
		return;
	if (match->left_over[event->number] && match_needs_section(match, event))
		tally->has_forbidden_refusal = true;
	/* A section expects this refusal. */
	if (match->covering[event->number])
		return;
	index_find(unmatched, NULL, event_call(event)->attr, &match->found);
	vec_for_each(section, &match->found) {
		if (tally->refusals[(*section)->number] ||
		    count_differences(&match->rules, *section, event))
			continue;
		tally->refusals[(*section)->number] = event;
		if ((*section)->leader && (*section)->min_events && event->leader &&
		    section_matches(&match->rules, (*section)->leader, event->leader))
			tally->has_refused_member = true;
		if (!tally->nr_refused++)
			tally->first_refused = *section;
	}
}

struct tally take_tally(struct match *match)
{
	struct index unmatched __cleanup(index_free) = {};
	struct tally tally = {};

	tally.refusals = arena_array(&match->arena, const struct event *, match->spec->sections.nr);
	vec_for_each(section, &match->spec->sections) {
		if (match->load[section->number])
			tally.nr_matched++;
		else
			index_add(&unmatched, &match->rules, section, NULL);
	}
	vec_for_each(root, &match->topology->roots) {
		count_refusal(match, &unmatched, root, &tally);
		vec_for_each(member, &root->members)
			count_refusal(match, &unmatched, member, &tally);
	}
	return tally;
}

/* A program that gives up after a refusal has not opened its other events on every CPU yet. */
static bool fits_but_for_count(struct match *match, const struct section *section,
			       const struct event *event)
{
	vec_for_each(constraint, &section->constraints)
		if ((*constraint)->subject != SUBJECT_COUNT &&
		    !constraint_holds(&match->rules, section, *constraint, event))
			return false;
	return true;
}

static bool contradicts(struct match *match, const struct index *sections,
			const struct retries *fallbacks, const struct event *event)
{
	const struct call *call = event_call(event);

	if (!match->left_over[event->number] || !match_needs_section(match, event))
		return false;
	if (call_refused(call) || !call->attr)
		return true;
	/* Such as the clock that perf samples once cycles, which the spec wants, is refused. */
	if (fallbacks && fallbacks->by_call[call->index].retry_of)
		return false;
	index_find(sections, NULL, call->attr, &match->found);
	vec_for_each(section, &match->found)
		if (fits_but_for_count(match, *section, event))
			return false;
	return true;
}

bool has_contradicting_event(struct match *match, const struct tally *tally)
{
	struct index sections __cleanup(index_free) = {};
	struct retries retries __cleanup(retries_free) = {};
	const struct retries *fallbacks = NULL;

	if (tally_is_only_refusals(tally)) {
		retries_find(&retries, match->rules.capture);
		fallbacks = &retries;
	}
	/* On a hybrid CPU, perf opens its tracking dummy last, and may not have got that far. */
	if (match->rules.relaxations)
		match->rules.relaxations |= RELAX_DUMMY;
	vec_for_each(section, &match->spec->sections)
		index_add(&sections, &match->rules, section, NULL);
	vec_for_each(root, &match->topology->roots) {
		if (contradicts(match, &sections, fallbacks, root))
			return true;
		vec_for_each(member, &root->members)
			if (contradicts(match, &sections, fallbacks, member))
				return true;
	}
	return false;
}
