// SPDX-License-Identifier: GPL-2.0
#include "topology/topology.h"

/* All that two calls must share to be one event. It has no padding, and no pointer to hash. */
struct shape {
	u64 attr_hash;
	u64 kernel_attr_hash;
	u64 flags;
	u64 hw_config;
	u64 cgroup;
	u32 pmu_type;
	u16 error;
	u8 target;
	u8 grouped;
};

/* A call while it is being folded. */
struct entry {
	const struct call *call;
	u64 target;
	u64 members_hash; /* orders the repeats of a leader by what they lead */
	s32 cpu;
	u32 bucket;
};

/* The calls of one shape. */
struct bucket {
	const struct call *first;
	u32 number;
	u32 start;
	u32 nr;
};

/* The calls of one shape on one CPU and thread. */
struct run {
	const struct entry *entries;
	u32 nr;
};

typedef VEC(struct entry) entry_vec;
typedef VEC(struct event) event_vec;

static struct shape shape_of(const struct call *call)
{
	return (struct shape){
		.attr_hash = call->attr ? call->attr->hash : 0,
		.kernel_attr_hash = call->attr ? call->kernel_attr->hash : 0,
		.flags = call->raw.flags,
		.hw_config = call->raw.hw_config,
		.cgroup = call->raw.target == PERFATTR_TARGET_CGROUP ? call->raw.target_id : 0,
		.pmu_type = call->raw.pmu_type,
		.error = call_errno(call),
		.target = call->raw.target,
		.grouped = call_is_grouped(call),
	};
}

static u64 shape_hash(const struct call *call)
{
	const struct shape shape = shape_of(call);

	return hash_bytes(&shape, sizeof(shape), 0);
}

static bool bucket_takes(const void *item, const void *key)
{
	const struct call *a = ((const struct bucket *)item)->first, *b = key;
	const struct shape shape_a = shape_of(a), shape_b = shape_of(b);

	return a->attr == b->attr && !memcmp(&shape_a, &shape_b, sizeof(shape_a));
}

/* A thread that does not exist, or that the reader cannot see, has no id. */
static u64 target_of(const struct call *call)
{
	return call_target(call);
}

/* A refused member may have asked for another place than its leader's. */
static u64 member_hash(const struct call *member, const struct call *leader)
{
	const u64 place[] = { target_of(member), member->raw.cpu };

	if (place[0] == target_of(leader) && member->raw.cpu == leader->raw.cpu)
		return shape_hash(member);
	return hash_bytes(place, sizeof(place), shape_hash(member));
}

static void add_entry(entry_vec *entries, const struct call *call, bool with_members)
{
	struct entry entry = { .call = call, .target = target_of(call), .cpu = call->raw.cpu };

	if (with_members)
		for_each_member(member, call)
			entry.members_hash += member_hash(member, call);
	vec_push(entries, entry);
}

static int compare_places(const struct entry *a, const struct entry *b)
{
	return COMPARE(a->target, b->target) ?: COMPARE(a->cpu, b->cpu);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (compare_places(a, b))
		return compare_places(a, b);
	return COMPARE(a->members_hash, b->members_hash) ?: COMPARE(a->call->index, b->call->index);
}

static int compare_events(const void *a, const void *b)
{
	return COMPARE(((const struct event *)a)->first_index,
		       ((const struct event *)b)->first_index);
}

/* Most programs call in the very order that is wanted here. */
static void sort_unless_sorted(void *items, size_t nr, size_t size, comparison_fn_t compare)
{
	for (size_t i = 1; i < nr; i++)
		if (compare((u8 *)items + (i - 1) * size, (u8 *)items + i * size) > 0) {
			qsort(items, nr, size, compare);
			return;
		}
}

/* Whether the calls at @depth of each run lead the same as those before them. */
static bool repeats_previous(const struct run *runs, u32 nr_runs, u32 depth)
{
	for (u32 i = 0; i < nr_runs; i++)
		if (runs[i].nr <= depth ||
		    runs[i].entries[depth].members_hash != runs[i].entries[depth - 1].members_hash)
			return false;
	return true;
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

	for (u32 i = 0; i < nr_runs; i++) {
		event.first_index = MIN(event.first_index, event.calls[i]->index);
		event.nr_targets += !i || runs[i].entries->target != runs[i - 1].entries->target;
	}
	return event;
}

/* The n-th calls on each place make the n-th event. @runs has room for @nr. */
static void fold_shape(struct topology *topology, struct entry *entries, u32 nr, struct run *runs,
		       event_vec *events)
{
	u32 nr_runs = 0, depth = 0;

	sort_unless_sorted(entries, nr, sizeof(*entries), compare_entries);
	for (u32 i = 0; i < nr; i++) {
		if (!i || compare_places(&entries[i - 1], &entries[i]))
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

/* Copies @entries to @sorted with those of each shape together. Returns the number of shapes. */
static u32 sort_by_shape(entry_vec *entries, struct entry *sorted, struct bucket *buckets)
{
	struct map by_shape __cleanup(map_free) = {};
	u32 nr_buckets = 0, start = 0;

	vec_for_each(entry, entries) {
		const u64 hash = shape_hash(entry->call);
		struct bucket *bucket = map_find(&by_shape, hash, bucket_takes, entry->call);

		if (!bucket) {
			bucket = &buckets[nr_buckets];
			*bucket = (struct bucket){ .first = entry->call, .number = nr_buckets++ };
			map_add(&by_shape, hash, bucket);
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
		fold_shape(topology, sorted + buckets[i].start, buckets[i].nr, runs, &events);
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

/* The kernel lets no member lead, so whatever names one as its leader is a stray. */
static bool can_lead(const struct call *call, bool drop_probes)
{
	return !call_is_grouped(call) && !(drop_probes && call->is_probe);
}

void topology_build(struct topology *topology, const call_vec *calls, bool drop_probes)
{
	entry_vec entries = {};

	*topology = (struct topology){};
	vec_for_each(at, calls) {
		const struct call *call = *at;

		if (!(drop_probes && call->is_probe) &&
		    !(call->leader && can_lead(call->leader, drop_probes)))
			add_entry(&entries, call, !call_is_grouped(call));
	}
	topology->roots = fold(topology, &entries, NULL);

	vec_for_each(root, &topology->roots) {
		for (u32 i = 0; i < root->nr_all_calls && !event_is_stray(root); i++)
			for_each_member(member, root->calls[i])
				add_entry(&entries, member, false);
		if (entries.nr)
			root->members = fold(topology, &entries, root);
	}
}

void event_cpus(const struct event *event, struct cpulist *cpus)
{
	*cpus = (struct cpulist){};
	for (u32 i = 0; i < event->nr_calls; i++)
		cpulist_add(cpus, event->calls[i]->raw.cpu);
}

bool event_has_each_cpu(const struct event *event, const struct capture *capture)
{
	const struct pmu *pmu = capture_pmu_asked(capture, event_call(event));
	struct cpulist own, all;

	event_cpus(event, &own);
	return machine_cpus(&capture->machine, pmu, &all) && !memcmp(&all, &own, sizeof(all));
}

void topology_free(struct topology *topology)
{
	arena_free(&topology->arena);
}
