// SPDX-License-Identifier: GPL-2.0
#include "attr/value.h"
#include "replay/stage.h"
#include "replay/why.h"
#include "report/prose.h"
#include "util/text.h"

#define MAX_TRIALS 3000 /* for one call */
#define MAX_CALLS 100

/* One step away from the call. */
struct move {
	struct amendment amendment;
	bool simplifies; /* it takes something away, so it combines with all others that do */
};

struct inquiry {
	struct stage *stage;
	struct request request;
	VEC(struct move) moves;
	unsigned int nr_trials;
};

static void apply(struct request *request, const struct amendment *amendment)
{
	for (const struct change *change = amendment->changes;
	     change < amendment->changes + amendment->nr_changes; change++) {
		const enum field_id id = change->field;

		if (id == FIELD_cpu)
			request->cpu = (s32)change->value;
		else if (id == FIELD_pid)
			request->target =
				change->value ? PERFATTR_TARGET_ALL : PERFATTR_TARGET_SELF;
		else if (id == FIELD_flags)
			request->flags = change->value;
		/* As a difference, so that two moves can each take a bit from the same field. */
		else if (fields[id].format == FORMAT_BITS)
			attr_set(&request->attr, id,
				 attr_get(&request->attr, id) ^ call_get(request->call, id) ^
					 change->value);
		else
			attr_set(&request->attr, id, change->value);
	}
	request->leaves_group |= amendment->leaves_group;
}

/* Returns 0 if the call is accepted with these moves, else the errno; -1 if it cannot be tried. */
static int try(struct inquiry *inquiry, const struct move *const *moves, size_t nr)
{
	struct request request = inquiry->request;
	int fd;

	for (size_t i = 0; i < nr; i++)
		if (moves[i])
			apply(&request, &moves[i]->amendment);
	inquiry->nr_trials++;
	if (stage_open(inquiry->stage, &request))
		return -1;
	fd = inquiry->stage->opened[request.call->index].fd;
	stage_close(inquiry->stage, request.call);
	return fd < 0 ? -fd : 0;
}

static void add_move(struct inquiry *inquiry, enum field_id id, u64 value, bool simplifies)
{
	vec_push(&inquiry->moves,
		 (struct move){ { .changes[0] = { id, value }, .nr_changes = 1 }, simplifies });
}

/* One for each bit that can be taken away. */
static void add_bit_moves(struct inquiry *inquiry, enum field_id id, bool simplifies)
{
	const u64 value = call_get(inquiry->request.call, id);

	for (u64 rest = value; rest; rest &= rest - 1)
		add_move(inquiry, id, value & ~(rest & -rest), simplifies);
}

static void add_field_moves(struct inquiry *inquiry, enum field_id id)
{
	const u64 value = call_get(inquiry->request.call, id);

	if (id == FIELD_precise_ip) {
		for (u64 level = value; level--;)
			add_move(inquiry, id, level, !level);
	} else if (fields[id].format == FORMAT_BITS) {
		add_bit_moves(inquiry, id, true);
	} else if (value) {
		add_move(inquiry, id, 0, true);
	} else if (skip_prefix(fields[id].name, "exclude_") || id == FIELD_disabled ||
		   id == FIELD_inherit) {
		add_move(inquiry, id, 1, false);
	}
}

/* Those that keep what is measured come first. */
static void list_moves(struct inquiry *inquiry)
{
	const struct call *call = inquiry->request.call;
	const struct capture *capture = inquiry->stage->translator.capture;
	struct cause cause;

	for_each_field(id)
		if (id > FIELD_sample_freq && attr_has(call->attr, id) &&
		    !name_covers(call->attr, id) && id != FIELD_freq)
			add_field_moves(inquiry, id);
	if (call->raw.group_fd != -1)
		vec_push(&inquiry->moves, (struct move){ { .leaves_group = true }, true });
	if (call_get(call, FIELD_sample_period))
		vec_push(&inquiry->moves,
			 (struct move){ { { { FIELD_sample_period, 0 }, { FIELD_freq, 0 } },
					  1 + call_get(call, FIELD_freq),
					  false },
					true });
	else
		add_move(inquiry, FIELD_sample_period, 1000000, false);

	find_cause(capture, call, &cause);
	if (cause.fix.nr_changes)
		vec_push(&inquiry->moves, (struct move){ cause.fix, false });
	if (call->raw.cpu == -1)
		add_move(inquiry, FIELD_cpu, 0, false);
	if (call->raw.pid != -1 && call->raw.target != PERFATTR_TARGET_CGROUP)
		add_move(inquiry, FIELD_pid, UINT32_MAX, false);
	if (call_get(call, FIELD_type) >= PERF_TYPE_RAW && call->attr->probe == PROBE_NONE)
		add_bit_moves(inquiry, FIELD_config, false);
}

/* Takes everything away, then gives back whatever the kernel does not mind. */
static size_t whittle(struct inquiry *inquiry, const struct move **chosen)
{
	size_t nr = 0, kept = 0;

	vec_for_each(move, &inquiry->moves)
		if (move->simplifies)
			chosen[nr++] = move;
	if (try(inquiry, chosen, nr))
		return 0;
	for (size_t i = 0; i < nr; i++) {
		const struct move *move = chosen[i];

		chosen[i] = NULL;
		if (try(inquiry, chosen, nr))
			chosen[i] = move;
	}
	for (size_t i = 0; i < nr; i++)
		if (chosen[i])
			chosen[kept++] = chosen[i];
	return kept;
}

static size_t search(struct inquiry *inquiry, const struct move **chosen)
{
	vec_for_each(first, &inquiry->moves) {
		chosen[0] = first;
		if (!try(inquiry, chosen, 1))
			return 1;
	}
	vec_for_each(first, &inquiry->moves) {
		for (const struct move *second = inquiry->moves.at;
		     second < first && inquiry->nr_trials < MAX_TRIALS; second++) {
			chosen[0] = second;
			chosen[1] = first;
			if (!try(inquiry, chosen, 2))
				return 2;
		}
	}
	return whittle(inquiry, chosen);
}

/* Opens, or closes, as much of the call's group as was open when it was made. */
static void stage_group(struct stage *stage, const struct call *call, bool opens)
{
	const struct call *named =
		capture_call_by_id(stage->translator.capture, call->raw.group_id);
	const struct call *event = named && named->leader ? named->leader : named;

	for (bool is_leader = true; event && event->index < call->index; is_leader = false) {
		struct request request;

		if (!opens)
			stage_close(stage, event);
		else if (call_was_open_at(event, call) &&
			 !request_translate(&request, &stage->translator, event))
			stage_open(stage, &request);
		event = is_leader ? event->members : event->next_member;
	}
}

static bool print_outcome(FILE *out, struct inquiry *inquiry, int error)
{
	const struct call *call = inquiry->request.call;
	const struct move **chosen __free = NULL;
	size_t nr;

	if (!error) {
		fputs("  this kernel accepts it as it is\n", out);
		return true;
	}
	if ((unsigned int)error != call_errno(call))
		fprintf(out, "  this kernel says %s\n", errno_name(error));
	list_moves(inquiry);
	chosen = xcalloc(inquiry->moves.nr + 2, sizeof(*chosen));
	nr = search(inquiry, chosen);
	for (size_t i = 0; i < nr; i++) {
		fputs(i ? "  and " : "  accepted if you ", out);
		amendment_print(out, &chosen[i]->amendment, call);
		fputc('\n', out);
	}
	if (!nr)
		fprintf(out, "  none of %u changes gets it accepted\n", inquiry->nr_trials);
	return nr;
}

static enum status inquire(FILE *out, struct view *view, struct stage *stage,
			   const struct event *event)
{
	const struct call *call = event_call(event);
	struct inquiry inquiry = { .stage = stage };
	enum obstacle obstacle = request_translate(&inquiry.request, &stage->translator, call);
	enum status status = STATUS_SKIP;

	describe_event(out, view, event);
	fputc('\n', out);
	put_wrapped(out, "    ", view_fields(view, call));
	stage_group(stage, call, true);
	if (!obstacle)
		obstacle = call->attr ? stage_open(stage, &inquiry.request) : OBSTACLE_UNCERTAIN;
	stage_close(stage, call);
	if (obstacle)
		fprintf(out, "  not tried: %s%s\n", obstacle_texts[obstacle],
			obstacle == OBSTACLE_NO_STAND_IN && geteuid() ? "; use sudo" : "");
	else
		status = print_outcome(out, &inquiry, MAX(-stage->opened[call->index].fd, 0)) ?
				 STATUS_PASS :
				 STATUS_FAIL;
	if (status != STATUS_PASS)
		print_refusal(out, "  ", view, call);
	stage_group(stage, call, false);
	vec_free(&inquiry.moves);
	return status;
}

enum status find_out_why(FILE *out, struct view *view, const struct machine *here, bool reaches_out)
{
	struct topology topology __cleanup(topology_free);
	struct stage stage __cleanup(stage_free);
	VEC(const struct event *) refused = {};
	enum status status = STATUS_SKIP;

	topology_build(&topology, &view->capture->calls, false);
	stage_init(&stage, view->capture, here, reaches_out);
	vec_for_each(root, &topology.roots) {
		if (call_refused(event_call(root)))
			vec_push(&refused, root);
		vec_for_each(member, &root->members)
			if (call_refused(event_call(member)))
				vec_push(&refused, member);
	}
	for (size_t i = 0; i < MIN(refused.nr, MAX_CALLS); i++) {
		const enum status own = inquire(out, view, &stage, refused.at[i]);

		status = status == STATUS_FAIL || own == STATUS_SKIP ? status : own;
	}
	if (refused.nr > MAX_CALLS)
		fprintf(out, "%zu more refused calls were not tried; the limit is %d\n",
			refused.nr - MAX_CALLS, MAX_CALLS);
	if (!refused.nr)
		fputs("No call was refused.\n", out);
	status = refused.nr ? status : STATUS_PASS;
	vec_free(&refused);
	return status;
}
