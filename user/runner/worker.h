/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one spec's command under capture, and judges it. */
#ifndef RUNNER_WORKER_H
#define RUNNER_WORKER_H

#include "verdict/judge.h"

struct run_options {
	struct judge_options judge;
	const char *perf;
	const char *captures; /* a folder to save each capture in, or NULL */
	unsigned int nr_jobs;
};

/* Checks that the spec is for this machine, and has what it needs. If not, sets @result. */
bool spec_can_run(const struct spec *spec, const struct machine *machine, struct result *result);
/* The calling process must have no other children. @capture_name is for --captures. */
void spec_run(struct spec *spec, struct machine *machine, const struct run_options *options,
	      const char *capture_name, struct result *result);

#endif /* RUNNER_WORKER_H */
