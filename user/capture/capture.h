/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture in memory. Groups are tied together by the ids that the kernel gave the events, never
 * by descriptors, so reusing, duplicating, inheriting or passing those cannot mislead it.
 */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "capture/call.h"
#include "capture/format.h"
#include "capture/losses.h"
#include "machine/machine.h"
#include "util/arena.h"
#include "util/map.h"

typedef VEC(struct call *) call_vec;

/* All zeros is an empty one. */
struct capture {
	struct machine machine;
	strvec command; /* empty if the capture is of the whole system */
	u64 start_time;
	struct record_end end; /* header.size is 0 until it has come */
	struct losses losses;
	struct attr known_bits; /* the bits of an attr that the kernel knows */
	u32 known_size; /* of the kernel's attr; 0 if the capture does not say */
	call_vec calls; /* in the order that they returned */

	u64 last_recorded_time; /* see make_time_unique() */
	u64 last_unique_time;
	struct arena arena;
	struct map attrs;
	struct map calls_by_id;
};

/* Takes in one valid record. Returns the call that it made or was about, or NULL. */
struct call *capture_add(struct capture *capture, const struct perfattr_header *record);
/* A record_sink_fn for a struct capture. */
int capture_sink(void *capture, const void *records, size_t len);
/* Forgets the refused calls and the closed events, so that a long watch does not grow for ever. */
void capture_forget_past(struct capture *capture);
void capture_free(struct capture *capture);

struct call *capture_call_by_id(const struct capture *capture, u64 id);
/* The PMU that took the call; NULL if it was refused, or the snapshot does not have the PMU. */
const char *capture_pmu_name(const struct capture *capture, const struct call *call);
/* The PMU that took the call, or else the one that it asked for; NULL if there is no such PMU. */
const struct pmu *capture_pmu_asked(const struct capture *capture, const struct call *call);
/* Unescaped text from another machine; NULL if the call has none, or its name is unknown. */
const char *capture_tracepoint_name(const struct capture *capture, const struct call *call);
const char *capture_cgroup_path(const struct capture *capture, u64 cgroup_id);

/* Fails, naming the cause and the remedy, if records were lost or the capture was cut short. */
int capture_check_whole(const struct capture *capture);

#endif /* CAPTURE_CAPTURE_H */
