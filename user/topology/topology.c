// SPDX-License-Identifier: GPL-2.0
/*
 * Calls are sorted into buckets by their shape: all that they must share to be one event. Within a
 * bucket, the first call on each place (a target and a CPU) makes the first event, the second call
 * on each place the second, and so on.
 */
#include "topology/stable.h"
#include "topology/topology.h"

struct folder {
	struct topology *topology;
	/* By request_hash(): an accepted call whose event was seen. Empty if all of them were. */
	struct map seen;
};

/* A call while it is being folded. */
struct entry {
	const struct call *call;
	u64 shape;
	u64 refusals_hash; /* of the members that its group was refused */
	u32 nr_refusals;
	u32 bucket;
};

/* The calls of one shape. */
struct bucket {
	const struct attr *attr;
	u32 number;
	u32 start;
	u32 nr;
};

/* The calls of one shape on one place. */
struct run {
	const struct entry *entries;
	u32 nr;
};

typedef VEC(struct entry) entry_vec;
typedef VEC(struct event) event_vec;

static u64 attr_hash(const struct attr *attr)
{
	return attr ? attr->hash : 0;
}

/* Of all that the caller asked for, but for the CPU and the thread. */
static u64 request_hash(const struct call *call)
{
	const bool is_cgroup = call->raw.target == PERFATTR_TARGET_CGROUP;
	const u64 request[] = { attr_hash(call->attr), call->raw.flags, call->raw.target,
				is_cgroup ? call->raw.target_id : 0, call_is_grouped(call) };

	return hash_bytes(request, sizeof(request), 0);
}

static u64 answer_hash(const struct call *call, enum feature_test_policy feature_tests, u64 seed)
{
	const u64 answer[] = {
		attr_hash(call->kernel_attr),
		stable_hw_config(call, call->raw.hw_config),
		call->raw.pmu_type,
		call_errno(call),
		call_refused(call) && call_has_flag(call, PERFATTR_CALL_CPU_OFFLINE),
		refusal_is_ignored(call, feature_tests),
	};

	return hash_bytes(answer, sizeof(answer), seed);
}

/* An unseen event is taken to have had the same answer as a like one that was seen. */
static u64 shape_of(const struct folder *folder, const struct call *call)
{
	const u64 request = request_hash(call);
	const struct call *seen = NULL;

	if (event_was_unseen(call))
		seen = map_find(&folder->seen, request, NULL, NULL);
	return answer_hash(seen ? seen : call, folder->topology->feature_tests, request);
}

static void index_seen_calls(struct folder *folder, const call_vec *calls)
{
	bool has_unseen = false;

	vec_for_each(call, calls)
		has_unseen |= event_was_unseen(*call);
	if (!has_unseen)
		return;
	vec_for_each(call, calls)
		if (!call_refused(*call) && !event_was_unseen(*call) &&
		    !map_find(&folder->seen, request_hash(*call), NULL, NULL))
			map_add(&folder->seen, request_hash(*call), *call);
}

static int compare_places(const struct call *a, const struct call *b)
{
	const int order = COMPARE(call_target(a), call_target(b));

	if (order)
		return order;
	return COMPARE(a->raw.cpu, b->raw.cpu);
}

/* A refused member may have asked for another place than its leader's. */
static u64 member_shape(const struct folder *folder, const struct call *member)
{
	const u64 place[] = { call_target(member), member->raw.cpu };

	if (place[0] == call_target(member->leader) && member->raw.cpu == member->leader->raw.cpu)
		return shape_of(folder, member);
	return hash_bytes(place, sizeof(place), shape_of(folder, member));
}

static struct entry lone_entry(const struct folder *folder, const struct call *call)
{
	return (struct entry){ .call = call, .shape = shape_of(folder, call) };
}

/*
 * The accepted members are part of a leader's shape. The refused ones never joined the group, and
 * a program that retries does so only on its first CPU, so they do not keep two groups apart.
 */
static struct entry leader_entry(const struct folder *folder, const struct call *call)
{
	struct entry entry = lone_entry(folder, call);
	u64 members = 0;

	for_each_member(member, call) {
		if (call_refused(member)) {
			entry.refusals_hash += member_shape(folder, member);
			entry.nr_refusals++;
		} else {
			members += member_shape(folder, member);
		}
	}
	if (members)
		entry.shape = hash_bytes(&members, sizeof(members), entry.shape);
	return entry;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	const int order = compare_places(a->call, b->call);

	if (order)
		return order;
	if (a->nr_refusals != b->nr_refusals)
		return COMPARE(b->nr_refusals, a->nr_refusals);
	if (a->refusals_hash != b->refusals_hash)
		return COMPARE(a->refusals_hash, b->refusals_hash);
	return COMPARE(a->call->index, b->call->index);
}

static int compare_events(const void *a, const void *b)
{
	return COMPARE(((const struct event *)a)->first_index,
		       ((const struct event *)b)->first_index);
}

/* Most programs already make their calls in this order. */
static void sort_unless_sorted(void *items, size_t nr, size_t size, comparison_fn_t compare)
{
	for (size_t i = 1; i < nr; i++)
		if (compare((u8 *)items + (i - 1) * size, (u8 *)items + i * size) > 0) {
			qsort(items, nr, size, compare);
			return;
		}
}

/* Whether each run has a call at @depth, with the same refused members as the call before it. */
static bool repeats_previous(const struct run *runs, u32 nr_runs, u32 depth)
{
	for (const struct run *run = runs; run < runs + nr_runs; run++)
		if (run->nr <= depth ||
		    run->entries[depth].refusals_hash != run->entries[depth - 1].refusals_hash)
			return false;
	return true;
}

static const struct call *first_seen_call(const struct event *event)
{
	for (u32 i = 0; i < event->nr_all_calls; i++)
		if (!event_was_unseen(event->calls[i]))
			return event->calls[i];
	return event->calls[0];
}

static struct event make_event(struct topology *topology, const struct run *runs, u32 nr_runs,
			       u32 depth)
{
	struct event event = { .nr_calls = nr_runs, .repeats = 1, .first_index = UINT32_MAX };
	const struct call **next;

	while (repeats_previous(runs, nr_runs, depth + event.repeats))
		event.repeats++;
	event.nr_all_calls = nr_runs * event.repeats;
	event.calls = arena_alloc(&topology->arena, sizeof(*next) * event.nr_all_calls);
	next = event.calls;
	for (u32 repeat = 0; repeat < event.repeats; repeat++)
		for (u32 i = 0; i < nr_runs; i++)
			*next++ = runs[i].entries[depth + repeat].call;

	for (u32 i = 0; i < nr_runs; i++)
		event.first_index = MIN(event.first_index, event.calls[i]->index);
	for (u32 start = 0; start < nr_runs; start = event_target_end(&event, start))
		event.nr_targets++;
	event.typical_call = first_seen_call(&event);
	return event;
}

/* @runs is scratch space, with room for @nr. */
static void fold_bucket(struct topology *topology, struct entry *entries, u32 nr, struct run *runs,
			event_vec *events)
{
	u32 nr_runs = 0, depth = 0;

	sort_unless_sorted(entries, nr, sizeof(*entries), compare_entries);
	for (u32 i = 0; i < nr; i++) {
		if (!i || compare_places(entries[i - 1].call, entries[i].call))
			runs[nr_runs++] = (struct run){ .entries = &entries[i] };
		runs[nr_runs - 1].nr++;
	}
	while (nr_runs) {
		u32 nr_left = 0;

		vec_push(events, make_event(topology, runs, nr_runs, depth));
		depth += vec_last(events)->repeats;
		for (u32 i = 0; i < nr_runs; i++)
			if (runs[i].nr > depth)
				runs[nr_left++] = runs[i];
		nr_runs = nr_left;
	}
}

static bool bucket_has_attr(const void *bucket, const void *attr)
{
	return ((const struct bucket *)bucket)->attr == attr;
}

/* Copies @entries to @sorted with those of each shape together. Returns the number of shapes. */
static u32 sort_by_shape(entry_vec *entries, struct entry *sorted, struct bucket *buckets)
{
	struct map by_shape __cleanup(map_free) = {};
	u32 nr_buckets = 0, start = 0;

	vec_for_each(entry, entries) {
		const struct attr *attr = entry->call->attr;
		struct bucket *bucket = map_find(&by_shape, entry->shape, bucket_has_attr, attr);

		if (!bucket) {
			bucket = &buckets[nr_buckets];
			*bucket = (struct bucket){ .attr = attr, .number = nr_buckets++ };
			map_add(&by_shape, entry->shape, bucket);
		}
		entry->bucket = bucket->number;
		bucket->nr++;
	}
	for (u32 i = 0; i < nr_buckets; i++) {
		buckets[i].start = start;
		start += buckets[i].nr;
		buckets[i].nr = 0;
	}
	vec_for_each(entry, entries)
		sorted[buckets[entry->bucket].start + buckets[entry->bucket].nr++] = *entry;
	return nr_buckets;
}

/* Folds, and frees, the calls of one level: the roots, or the members of one event. */
static struct event_list fold(struct topology *topology, entry_vec *entries,
			      const struct event *leader)
{
	struct bucket *buckets __free = xcalloc(entries->nr, sizeof(*buckets));
	struct entry *sorted __free = xcalloc(entries->nr, sizeof(*sorted));
	struct run *runs __free = xcalloc(entries->nr, sizeof(*runs));
	const u32 nr_buckets = sort_by_shape(entries, sorted, buckets);
	event_vec events = {};
	struct event_list list;

	vec_free(entries);
	for (u32 i = 0; i < nr_buckets; i++)
		fold_bucket(topology, sorted + buckets[i].start, buckets[i].nr, runs, &events);
	sort_unless_sorted(events.at, events.nr, sizeof(*events.at), compare_events);

	vec_for_each(event, &events) {
		event->number = topology->nr_events++;
		event->leader = leader;
		/* Each repeat of a leader has the same members. */
		if (leader)
			event->repeats = DIV_ROUND_UP(event->repeats, leader->repeats);
	}
	list.at = arena_copy(&topology->arena, events.at, events.nr * sizeof(*events.at));
	list.nr = events.nr;
	vec_free(&events);
	return list;
}

/* The kernel lets no member lead, so a call that names a member as its leader is a root too. */
bool call_is_root(const struct call *call, enum feature_test_policy feature_tests)
{
	if (call_is_dropped(call, feature_tests))
		return false;
	return !call->leader || call_is_grouped(call->leader) ||
	       call_is_dropped(call->leader, feature_tests);
}

void topology_build(struct topology *topology, const call_vec *calls,
		    enum feature_test_policy feature_tests)
{
	struct folder folder = { .topology = topology };
	entry_vec entries = {};

	*topology = (struct topology){ .feature_tests = feature_tests };
	index_seen_calls(&folder, calls);
	vec_for_each(call, calls) {
		if (!call_is_root(*call, feature_tests))
			continue;
		if (call_is_grouped(*call))
			vec_push(&entries, lone_entry(&folder, *call));
		else
			vec_push(&entries, leader_entry(&folder, *call));
	}
	topology->roots = fold(topology, &entries, NULL);

	vec_for_each(root, &topology->roots) {
		for (u32 i = 0; i < root->nr_all_calls && !event_is_stray(root); i++)
			for_each_member(member, root->calls[i])
				vec_push(&entries, lone_entry(&folder, member));
		if (entries.nr)
			root->members = fold(topology, &entries, root);
	}
	map_free(&folder.seen);
}

void topology_free(struct topology *topology)
{
	arena_free(&topology->arena);
}

size_t event_nr_members(const struct event *event)
{
	size_t nr = 0;

	vec_for_each(member, &event->members)
		nr += member->repeats;
	return nr;
}

u32 event_target_end(const struct event *event, u32 start)
{
	u32 end = start + 1;

	while (end < event->nr_calls &&
	       call_target(event->calls[start]) == call_target(event->calls[end]))
		end++;
	return end;
}

void event_cpus(const struct event *event, struct cpulist *cpus)
{
	*cpus = (struct cpulist){};
	for (u32 i = 0; i < event->nr_calls; i++)
		cpulist_add(cpus, event->calls[i]->raw.cpu);
}
