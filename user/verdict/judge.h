/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict on one spec and one capture. */
#ifndef VERDICT_JUDGE_H
#define VERDICT_JUDGE_H

#include "report/describe.h"
#include "spec/spec.h"
#include "verdict/result.h"

struct judge_options {
	struct spec_options spec;
	const char *tested_pmu; /* NULL for the main core PMU */
	bool strict;
};

/* A capture, with what is worked out once for all the specs that it is checked against. */
struct prepared_capture {
	struct view view;
	size_t nr_refused;
	struct topology topologies[NR_FEATURE_TEST_POLICIES]; /* each is built once it is needed */
	bool has_topology[NR_FEATURE_TEST_POLICIES];
};

/* The name of the PMU that conformance specs test; NULL if there is none. */
const char *tested_pmu(const struct judge_options *options, const struct machine *machine);

void prepared_capture_init(struct prepared_capture *prepared, struct capture *capture);
void prepared_capture_free(struct prepared_capture *prepared);

/* Binds @spec to the capture's machine. It may give a skip even under --strict: see apply_strictness(). */
void judge(struct spec *spec, struct prepared_capture *prepared,
	   const struct judge_options *options, struct result *result);
/* Under --strict, turns a skip into a failure unless the spec is for another machine. */
void apply_strictness(const struct judge_options *options, struct result *result);

#endif /* VERDICT_JUDGE_H */
