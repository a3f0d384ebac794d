// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <linux/capability.h>

#include "replay/obstacles.h"

#define NO_SUCH_PID INT_MAX
/* Tracepoint ids have 16 bits. */
#define MAX_TRACEPOINT_ID UINT16_MAX
#define MAY_TRACE_ANY_TASK (BIT_ULL(CAP_SYS_ADMIN) | BIT_ULL(CAP_PERFMON) | BIT_ULL(CAP_SYS_PTRACE))
/* Beside a thread's id in a key of tasks_by_thread. */
#define SECOND_TASK BIT_ULL(32)

/* An idle task takes the place of one recorded thread at a time. */
struct planned_task {
	unsigned int number;
	struct user user;
	u64 thread; /* its key in tasks_by_thread */
	u32 nr_events; /* with none, it is free for another thread */
};

struct planned_call {
	bool is_open;
	struct planned_task *task;
};

static u64 capabilities_of(const struct call *call)
{
	/* In the order of enum perfattr_cap. */
	static const u8 numbers[] = { CAP_SYS_ADMIN, CAP_PERFMON, CAP_SYS_PTRACE, CAP_KILL,
				      CAP_IPC_LOCK };
	u64 capabilities = 0;

	/* The kernel looks only at those of the initial user namespace. */
	if (call_has_flag(call, PERFATTR_CALL_USER_NS))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (call->raw.caps & 1U << i)
			capabilities |= BIT_ULL(numbers[i]);
	return capabilities;
}

static bool is_same_lookup(const void *item, const void *key)
{
	const struct name_lookup *a = item, *b = key;

	return a->kind == b->kind && streq(a->name, b->name);
}

static struct name_lookup *get_lookup(struct plan *plan, enum lookup_kind kind, const char *name)
{
	const struct name_lookup wanted = { .kind = kind, .name = name };
	const u64 hash = hash_text(name, kind);
	struct name_lookup *lookup =
		map_find(&plan->lookups_by_name, hash, is_same_lookup, &wanted);

	if (lookup)
		return lookup;
	lookup = arena_copy(&plan->arena, &wanted, sizeof(wanted));
	lookup->name = arena_strdup(&plan->arena, name);
	lookup->number = plan->lookups.nr;
	map_add(&plan->lookups_by_name, hash, lookup);
	vec_push(&plan->lookups, lookup);
	return lookup;
}

/* Names come from the capture, and must not lead out of the folder that they are looked up in. */
static bool is_safe_name(const char *name)
{
	return name && !strstr(name, "..");
}

/* PMUs are matched by name. A type that no PMU had must be one that no PMU has. */
static bool plan_type(struct plan *plan, u32 type, struct name_lookup **lookup)
{
	const struct pmu *pmu = machine_pmu_by_type(&plan->capture->machine, type);
	char *number __free = NULL;

	if (type < PERF_TYPE_MAX)
		return true;
	if (pmu) {
		*lookup = get_lookup(plan, FIND_PMU_TYPE, pmu->name);
		return is_safe_name(pmu->name);
	}
	number = xasprintf("%" PRIu32, type);
	*lookup = get_lookup(plan, FIND_UNUSED_TYPE, number);
	return true;
}

static bool plan_tracepoint(struct plan *plan, const struct request *request, struct step *step)
{
	const char *name = capture_tracepoint_name(plan->capture, request->call);
	const u64 id = attr_get(request->attr, FIELD_config);
	char *path __free = NULL;

	/* An id without a name could mean any tracepoint here, unless it is no valid id. */
	if (!name)
		return !id || id > MAX_TRACEPOINT_ID;
	if (!is_safe_name(name) || !strchr(name, ':'))
		return false;
	path = xstrdup(name);
	*strchr(path, ':') = '/';
	step->config = get_lookup(plan, FIND_TRACEPOINT_ID, path);
	return true;
}

static bool plan_attr(struct plan *plan, const struct request *request, struct step *step)
{
	const struct attr *attr = request->attr;
	const size_t tail_len = MIN(attr->tail_len, (MAX_ATTR_WORDS - ATTR_WORDS) * sizeof(u64));
	const u32 type = attr_get(attr, FIELD_type);

	step->attr = plan->attr_words;
	step->nr_attr_words = ATTR_WORDS + DIV_ROUND_UP(tail_len, sizeof(u64));
	plan->attr_words[step->nr_attr_words - 1] = 0;
	memcpy(plan->attr_words, attr->words, ATTR_KNOWN_SIZE);
	if (tail_len)
		memcpy(plan->attr_words + ATTR_WORDS, attr->tail, tail_len);
	step->probe_name = attr->probe_name;

	if (type == PERF_TYPE_TRACEPOINT)
		return plan_tracepoint(plan, request, step);
	if (type_is_generic_hardware(type))
		return plan_type(plan, config_pmu_type(type, attr_get(attr, FIELD_config)),
				 &step->config_upper_half);
	return plan_type(plan, type, &step->type);
}

/* Whether @output had been mapped, or pointed at another's buffer, by the time of @call. */
static bool had_buffer(const struct call *output, const struct call *call)
{
	for (const struct operation *done = output->operations; done; done = done->next) {
		if (done->raw.result < 0 || done->raw.header.time > call->raw.header.time)
			continue;
		if (done->raw.request == PERFATTR_REQUEST_MMAP)
			return true;
		if (done->raw.request == PERF_EVENT_IOC_SET_OUTPUT)
			return (s32)done->raw.argument != -1;
	}
	return false;
}

static bool plan_group(const struct plan *plan, const struct request *request, struct step *step)
{
	const struct call *call = request->call;
	const struct call *named = capture_call_by_id(plan->capture, call->raw.group_id);

	if (call->raw.group_fd == -1 || request->leaves_group)
		return true;
	if (!call->raw.group_id) {
		step->group_kind = GROUP_PLAIN_FD;
		if (call_has_flag(call, PERFATTR_CALL_GROUP_FD_CLOSED))
			step->group_kind = GROUP_CLOSED_FD;
		return true;
	}
	if (!named || !plan->calls[named->index].is_open)
		return false;
	step->group_kind = GROUP_EVENT;
	step->group = named->index;
	step->maps_group = request->flags & PERF_FLAG_FD_OUTPUT && had_buffer(named, call);
	return true;
}

static bool is_same_user(struct user a, struct user b)
{
	return a.uid == b.uid && a.gid == b.gid;
}

static struct planned_task *take_free_task(struct plan *plan, struct user user)
{
	struct planned_task *task;

	for (size_t i = plan->free_tasks.nr; i--;) {
		task = plan->free_tasks.at[i];
		if (is_same_user(task->user, user)) {
			plan->free_tasks.at[i] = plan->free_tasks.at[--plan->free_tasks.nr];
			return task;
		}
	}
	if (plan->nr_tasks == MAX_IDLE_TASKS)
		return NULL;
	task = arena_alloc(&plan->arena, sizeof(*task));
	*task = (struct planned_task){ .number = plan->nr_tasks++, .user = user };
	return task;
}

/* The idle task in the place of @thread, with one more event counted. NULL if there are too many. */
static struct planned_task *get_task(struct plan *plan, u64 thread, struct user user)
{
	struct planned_task **task =
		map_get(&plan->tasks_by_thread, thread, &plan->arena, sizeof(*task));

	if (!*task || !(*task)->nr_events || (*task)->thread != thread)
		*task = take_free_task(plan, user);
	if (*task) {
		(*task)->thread = thread;
		(*task)->nr_events++;
	}
	return *task;
}

static void put_task(struct plan *plan, struct planned_task *task)
{
	if (!--task->nr_events)
		vec_push(&plan->free_tasks, task);
}

/*
 * A thread keeps its idle task when it changes its user, because its groups and its breakpoints
 * stay with it. The idle task keeps its first user, so the caller's rights over it need adjusting.
 */
static enum obstacle plan_task(struct plan *plan, const struct request *request, struct step *step)
{
	const struct perfattr_call *raw = &request->call->raw;
	struct user user = step->caller;
	struct planned_task *task;
	u32 tid = raw->caller.tid;
	bool is_callers_own;

	if (raw->target == request->target && raw->target != PERFATTR_TARGET_CGROUP) {
		tid = raw->target_id ? raw->target_id : (u32)raw->pid;
		if (raw->target != PERFATTR_TARGET_SELF)
			user.uid = raw->target_uid;
	}
	is_callers_own = user.uid == step->caller.uid;

	task = get_task(plan, tid, user);
	/* No capability can take a right away, so only here does the thread get a second task. */
	if (task && !is_callers_own && task->user.uid == step->caller.uid &&
	    !(step->capabilities & MAY_TRACE_ANY_TASK)) {
		put_task(plan, task);
		task = get_task(plan, SECOND_TASK | tid, user);
	}
	if (!task)
		return OBSTACLE_TOO_MANY_TASKS;
	if (is_callers_own && !is_same_user(task->user, step->caller))
		step->capabilities |= BIT_ULL(CAP_SYS_PTRACE);

	plan->calls[request->call->index].task = task;
	step->pid_kind = PID_OF_IDLE_TASK;
	step->pid = (pid_t)task->number;
	step->task_user = task->user;
	return OBSTACLE_NONE;
}

/* The kernel is never given a recorded pid, which would be some unrelated task here. */
static enum obstacle plan_target(struct plan *plan, const struct request *request,
				 struct step *step)
{
	const struct perfattr_call *raw = &request->call->raw;
	const bool pid_is_fd = request->flags & PERF_FLAG_PID_CGROUP;

	if (request->target == PERFATTR_TARGET_ALL) {
		step->pid = -1;
	} else if (request->target == PERFATTR_TARGET_CGROUP && pid_is_fd) {
		const char *path = capture_cgroup_path(plan->capture, raw->target_id);

		if (!is_safe_name(path))
			return OBSTACLE_NO_NAME;
		step->pid_kind = PID_CGROUP_FD;
		step->cgroup = get_lookup(plan, FIND_CGROUP, path);
	} else if (request->target != PERFATTR_TARGET_NONE) {
		return plan_task(plan, request, step);
	} else if (raw->pid < 0) {
		step->pid = raw->pid;
	} else if (pid_is_fd) {
		step->pid_kind = PID_PLAIN_FD;
	} else {
		step->pid = NO_SUCH_PID;
	}
	return OBSTACLE_NONE;
}

struct request request_of(const struct call *call)
{
	return (struct request){ .call = call,
				 .attr = call->attr,
				 .cpu = call->raw.cpu,
				 .flags = call->raw.flags,
				 .target = call->raw.target };
}

enum obstacle plan_open(struct plan *plan, const struct request *request, struct step *step)
{
	const struct call *call = request->call;
	enum obstacle obstacle = find_obstacle(plan, request);

	*step = (struct step){
		.event = call->index,
		.caller = { call->raw.caller.uid, call->raw.caller.gid },
		.capabilities = capabilities_of(call),
		.cpu = request->cpu,
		.flags = request->flags,
	};
	if (obstacle)
		return obstacle;
	if (request->attr && !plan_attr(plan, request, step))
		return OBSTACLE_NO_NAME;
	if (!plan_group(plan, request, step))
		return OBSTACLE_NO_LEADER;
	obstacle = plan_target(plan, request, step);
	plan->calls[call->index].is_open = !obstacle;
	return obstacle;
}

void plan_close(struct plan *plan, const struct call *call)
{
	struct planned_call *planned = &plan->calls[call->index];

	if (planned->task)
		put_task(plan, planned->task);
	*planned = (struct planned_call){};
}

static u64 closing_time(const struct call *call)
{
	if (call->release)
		return MAX(call->release->header.time, call->raw.header.time);
	if (call->raw.id)
		return UINT64_MAX;
	/* A call that was refused may be accepted now. Nothing can have used it, so close it at once. */
	return call->raw.header.time;
}

static int compare_closing_times(const void *left, const void *right)
{
	const struct call *a = *(const struct call *const *)left;
	const struct call *b = *(const struct call *const *)right;

	if (closing_time(a) != closing_time(b))
		return COMPARE(closing_time(a), closing_time(b));
	return COMPARE(a->index, b->index);
}

static bool is_close_next(const struct plan *plan)
{
	const call_vec *calls = &plan->capture->calls;
	const struct call *closing = plan->by_closing_time.at[plan->nr_closed];

	if (plan->nr_opened == calls->nr)
		return true;
	return closing->index < plan->nr_opened &&
	       closing_time(closing) < calls->at[plan->nr_opened]->raw.header.time;
}

bool plan_next(struct plan *plan, struct step *step, enum obstacle *obstacle)
{
	struct request request;

	*obstacle = OBSTACLE_NONE;
	while (plan->nr_closed < plan->by_closing_time.nr && is_close_next(plan)) {
		const struct call *call = plan->by_closing_time.at[plan->nr_closed++];

		if (!plan->calls[call->index].is_open)
			continue;
		plan_close(plan, call);
		*step = (struct step){ .event = call->index, .closes = true };
		return true;
	}
	if (plan->nr_opened == plan->capture->calls.nr)
		return false;
	request = request_of(plan->capture->calls.at[plan->nr_opened++]);
	*obstacle = plan_open(plan, &request, step);
	return true;
}

void plan_init(struct plan *plan, const struct capture *capture, const struct machine *here,
	       bool allows_intrusive)
{
	*plan = (struct plan){
		.capture = capture,
		.here = here,
		.allows_intrusive = allows_intrusive,
		.calls = xcalloc(capture->calls.nr, sizeof(*plan->calls)),
		.attr_words = xcalloc(MAX_ATTR_WORDS, sizeof(*plan->attr_words)),
	};
	vec_for_each(call, &capture->calls)
		vec_push(&plan->by_closing_time, *call);
	vec_sort(&plan->by_closing_time, compare_closing_times);
}

void plan_free(struct plan *plan)
{
	vec_for_each(lookup, &plan->lookups)
		if ((*lookup)->kind == FIND_CGROUP && (*lookup)->is_done && (*lookup)->value >= 0)
			close((int)(*lookup)->value);
	vec_free(&plan->lookups);
	vec_free(&plan->free_tasks);
	vec_free(&plan->by_closing_time);
	map_free(&plan->tasks_by_thread);
	map_free(&plan->lookups_by_name);
	arena_free(&plan->arena);
	free(plan->attr_words);
	free(plan->calls);
}
