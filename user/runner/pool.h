/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a suite's specs, each in a process of its own, some of them side by side. */
#ifndef RUNNER_POOL_H
#define RUNNER_POOL_H

#include "runner/worker.h"
#include "verdict/suite.h"

struct pool {
	suite *tests; /* those that have a result already are only reported */
	const struct run_options *options;
	int module_fd; /* an open file of the module, for runner/lock.h */
	/* Gets each test when it and all before it have their results. */
	void (*report)(void *context, struct test *test);
	void *context;

	/* Results. */
	size_t nr_reported;
	int signal; /* that ended the run early, or 0 */
};

int pool_run(struct pool *pool);

#endif /* RUNNER_POOL_H */
