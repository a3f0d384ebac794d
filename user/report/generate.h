/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a spec that a capture passes, less what changes from run to run. */
#ifndef REPORT_GENERATE_H
#define REPORT_GENERATE_H

#include "report/describe.h"

/* If the probes are dropped, the refused calls go unmentioned too. */
int generate_spec(FILE *out, struct view *view, bool drop_probes);

#endif /* REPORT_GENERATE_H */
