// SPDX-License-Identifier: GPL-2.0
#include "replay/script.h"

static u64 closing_time(const struct call *call)
{
	if (call->release)
		return MAX(call->release->header.time, call->raw.header.time);
	/* A call that was refused may be accepted now, and nothing can have used it. */
	return call->raw.id ? UINT64_MAX : call->raw.header.time;
}

static int compare_closings(const void *left, const void *right)
{
	const struct call *a = *(const struct call *const *)left,
			  *b = *(const struct call *const *)right;

	return COMPARE(closing_time(a), closing_time(b)) ?: COMPARE(a->index, b->index);
}

void script_write(script *steps, const struct capture *capture)
{
	call_vec closings = {};
	size_t next = 0;

	vec_for_each(call, &capture->calls)
		vec_push(&closings, *call);
	vec_sort(&closings, compare_closings);
	vec_for_each(call, &capture->calls) {
		for (; next < closings.nr && closings.at[next]->index < (*call)->index &&
		       closing_time(closings.at[next]) < (*call)->raw.header.time;
		     next++)
			vec_push(steps, (struct step){ closings.at[next], true });
		vec_push(steps, (struct step){ *call, false });
	}
	for (; next < closings.nr; next++)
		vec_push(steps, (struct step){ closings.at[next], true });
	vec_free(&closings);
}
