/* SPDX-License-Identifier: GPL-2.0 */
/* Turns recorded calls into steps for the executor. replay, replay --c and why all go through it. */
#ifndef REPLAY_PLAN_H
#define REPLAY_PLAN_H

#include "capture/capture.h"
#include "replay/executor.h"

/* A call to make: a recorded one, which "why" may have changed. */
struct request {
	const struct call *call;
	const struct attr *attr; /* NULL if it could not be read */
	s32 cpu;
	u64 flags;
	enum perfattr_target target;
	bool leaves_group;
};

/* Why a call gets no step. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_INTRUSIVE,
	OBSTACLE_UNCERTAIN_ATTR,
	OBSTACLE_CALLERS_STATE,
	OBSTACLE_KERNEL_ADDRESS,
	OBSTACLE_NO_NAME,
	OBSTACLE_OTHER_CPU,
	OBSTACLE_NO_LEADER,
	OBSTACLE_TOO_MANY_TASKS,
	NR_OBSTACLES,
};

extern const char *const obstacle_texts[NR_OBSTACLES];

struct plan {
	const struct capture *capture;
	const struct machine *here; /* NULL if the machine that will make the calls is not known */
	bool allows_intrusive; /* kprobes, uprobes, CPU-wide breakpoints and sigtrap */
	VEC(struct name_lookup *) lookups; /* those of the steps so far, each once */

	/* The rest is private. */
	struct planned_call *calls;
	VEC(struct planned_task *) free_tasks;
	unsigned int nr_tasks;
	struct map tasks_by_thread;
	struct map lookups_by_name;
	u64 *attr_words;
	call_vec by_closing_time;
	size_t nr_opened;
	size_t nr_closed;
	struct arena arena;
};

void plan_init(struct plan *plan, const struct capture *capture, const struct machine *here,
	       bool allows_intrusive);
void plan_free(struct plan *plan);

/*
 * Gives the capture's opens and closes in the order that they happened, and false after the last.
 * Events that were still open at the end are closed there. With an @obstacle, only step->event is
 * set. A step holds until the next one is asked for.
 */
bool plan_next(struct plan *plan, struct step *step, enum obstacle *obstacle);

/* In place of plan_next(), for calls of one's own choice. Each open needs a close. */
struct request request_of(const struct call *call);
enum obstacle plan_open(struct plan *plan, const struct request *request, struct step *step);
void plan_close(struct plan *plan, const struct call *call);

#endif /* REPLAY_PLAN_H */
