/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a command ended as its spec says. */
#ifndef VERDICT_ENDING_H
#define VERDICT_ENDING_H

#include "report/describe.h"
#include "spec/spec.h"
#include "verdict/result.h"

/* How the calls compare with the spec, as far as that bears on a wrong exit status. */
enum agreement {
	CALLS_AGREE, /* although some may be missing */
	CALLS_CONTRADICT, /* the spec allows one of them nowhere */
	CALLS_NOT_COMPARED, /* the spec is skipped, because this machine lacks its events */
};

/* @result holds the verdict on the calls. A wrong ending makes it a failure or a skip. */
void judge_ending(const struct spec *spec, struct view *view, enum agreement agreement,
		  struct result *result);

#endif /* VERDICT_ENDING_H */
