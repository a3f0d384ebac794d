/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A signature tells one failure of a spec from another, for --expect. It has the values that are
 * wrong, and leaves out what changes from run to run: pids, descriptors, paths, line numbers, the
 * order of the calls and the number of CPUs.
 */
#ifndef VERDICT_SIGNATURE_H
#define VERDICT_SIGNATURE_H

#include "match/explain.h"
#include "report/describe.h"
#include "verdict/tally.h"

/* One line. @findings is empty if the spec was met. The caller frees it. */
char *make_signature(struct view *view, struct match *match, const struct findings *findings,
		     const struct tally *tally);

#endif /* VERDICT_SIGNATURE_H */
