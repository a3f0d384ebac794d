// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "live/child.h"
#include "live/module.h"
#include "runner/pool.h"
#include "verdict/expect.h"
#include "verdict/junit.h"
#include "verdict/ktap.h"

/* With the reader that keeps the probes armed, that is as many as the module allows by default. */
#define MAX_JOBS 31

static const char *jobs = "1", *perf = "perf", *junit_path, *expect_path, *save_expect_path,
		  *captures;

static const struct cmd_option options[] = {
	{ "jobs", 'j', "N", "run N specs side by side", .text = &jobs },
	{ "perf", 0, "PATH", "which perf to run", .text = &perf },
	{ "junit", 0, "FILE", "also write a JUnit report", .text = &junit_path },
	{ "expect", 0, "FILE", "known results: any change fails", .text = &expect_path },
	{ "save-expect", 0, "FILE", "write the results for --expect", .text = &save_expect_path },
	{ "captures", 0, "DIR", "save each capture as DIR/SPEC.data", .text = &captures },
	{},
};

struct run {
	suite tests;
	struct machine machine;
	expectations known;
	FILE *results; /* for --save-expect */
	char *results_text;
	char *perf;
};

static void run_free(struct run *run)
{
	suite_free(&run->tests);
	machine_free(&run->machine);
	expect_free(&run->known);
	fclose_at(&run->results);
	free(run->results_text);
	free(run->perf);
}

static void report(void *context, struct test *test)
{
	struct run *run = context;

	apply_strictness(&judging, &test->result);
	expect_print(run->results, test);
	if (expect_path)
		expect_apply(&run->known, test);
	ktap_result(&run->tests, test);
}

static int prepare(struct run *run, struct run_options *chosen, char **operands)
{
	u64 nr_jobs;

	if (!text_to_u64(jobs, &nr_jobs) || !nr_jobs)
		return fail("-j takes a number above 0, not '%s'", jobs);
	/* A spec's exec runs in another folder. */
	run->perf = strchr(perf, '/') ? realpath(perf, NULL) : xstrdup(perf);
	if (!run->perf)
		return fail("--perf %s: %m", perf);
	*chosen = (struct run_options){ judging, run->perf, captures, MIN(nr_jobs, MAX_JOBS) };
	run->results = text_stream(&run->results_text);

	if (spec_options_check(&judging.spec) || suite_collect(&run->tests, operands) ||
	    (expect_path && expect_load(&run->known, expect_path)) ||
	    machine_snapshot(&run->machine, NULL))
		return -1;
	return judging.tested_pmu && !machine_need_pmu(&run->machine, judging.tested_pmu) ? -1 : 0;
}

static int save(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	if (!file)
		return fail("cannot write %s: %m", path);
	fputs(text, file);
	return ferror(file) | fclose(file) ? fail("cannot write %s: %m", path) : 0;
}

static int save_reports(struct run *run)
{
	char *junit __free = NULL;
	FILE *out = text_stream(&junit);

	junit_print(out, &run->tests);
	fclose(out);
	fflush(run->results);
	return (junit_path ? save(junit_path, junit) : 0) |
	       (save_expect_path ? save(save_expect_path, run->results_text) : 0);
}

static enum status run_specs(int argc __maybe_unused, char **argv)
{
	struct run run __cleanup(run_free) = {};
	struct run_options chosen;
	struct pool pool = { &run.tests, &run.machine, &chosen, report, &run, 0 };
	int armed, error;

	if (prepare(&run, &chosen, argv))
		return report_error();
	/* From here on, a signal waits until the machine is as we found it. */
	close(signals_hold());
	/* Never read: it only spares each spec the arming of the probes. */
	armed = module_open("tree");
	error = armed < 0;
	if (!error) {
		ktap_start(&run.tests);
		error = pool_run(&pool);
		close(armed);
	}
	module_release();
	if (pool.signal) {
		puts("Bail out! interrupted");
		signals_die(pool.signal);
		return STATUS_ERROR;
	}
	if (error)
		return report_error();
	ktap_finish(&run.tests);
	return save_reports(&run) ? report_error() : suite_status(&run.tests);
}

const struct cmd cmd_run = {
	.name = "run",
	.usage = "SPEC|DIR...",
	.summary = "Run each spec's command, and check the calls that it makes",
	.example = "sudo perfattr run -j 4 --strict specs",
	.options = { options, judging_options, naming_options },
	.min_operands = 1,
	.max_operands = -1,
	.run = run_specs,
};
