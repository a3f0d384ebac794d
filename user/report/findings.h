/* SPDX-License-Identifier: GPL-2.0 */
/* Why a capture does not meet a spec, in words. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "match/explain.h"
#include "report/describe.h"

/* "[name]", with the PMU or the metric's event that it is for. */
void describe_section(FILE *out, const struct section *section);

/* A heading for each, with indented lines below. */
void print_findings(FILE *out, struct view *view, struct match *match,
		    const struct findings *findings);
/* One line that holds no value, pid or CPU, so that it is the same for the same failure. */
void summarise_findings(FILE *out, struct match *match, const struct findings *findings);

#endif /* REPORT_FINDINGS_H */
