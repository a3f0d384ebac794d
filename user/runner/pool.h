/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a suite's specs, each in a process of its own, some of them side by side. */
#ifndef RUNNER_POOL_H
#define RUNNER_POOL_H

#include "runner/worker.h"
#include "verdict/suite.h"

/* Set the first five, and zero the rest. */
struct pool {
	suite *tests;
	struct machine *machine;
	const struct run_options *options;
	/* Gets each test when it and all before it have their results. */
	void (*report)(void *context, struct test *test);
	void *context;

	int signal; /* that ended the run early, or 0 */
};

/* The module has been loaded. */
int pool_run(struct pool *pool);

#endif /* RUNNER_POOL_H */
