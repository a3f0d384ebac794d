// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "live/module.h"
#include "runner/pool.h"
#include "util/output.h"
#include "util/signals.h"
#include "verdict/expect.h"
#include "verdict/junit.h"
#include "verdict/ktap.h"

/* By default the module allows 32 readers, and the runner itself is one. */
#define MAX_JOBS 31

static const char *jobs = "1", *perf = "perf", *junit_path, *expect_path, *save_expect_path,
		  *captures;

static const struct cmd_option options[] = {
	{ "jobs", 'j', "N", "run N specs side by side", .text = &jobs },
	{ "perf", 0, "PATH", "which perf to run", .text = &perf },
	{ "junit", 0, "FILE", "also write a JUnit report", .text = &junit_path },
	{ "expect", 0, "FILE", "compare with known results; any change fails",
	  .text = &expect_path },
	{ "save-expect", 0, "FILE", "write the results for --expect", .text = &save_expect_path },
	{ "captures", 0, "DIR", "save each capture in DIR, as SPEC.data", .text = &captures },
	{},
};

struct run {
	suite tests;
	struct run_options options;
	char *perf;
	struct expectations known;
	struct output junit;
	struct output saved; /* --save-expect */
	FILE *saved_stream; /* collects that file in @saved_text */
	char *saved_text;
};

static void run_free(struct run *run)
{
	suite_free(&run->tests);
	free(run->perf);
	expect_free(&run->known);
	output_close(&run->junit);
	output_close(&run->saved);
	fclose_at(&run->saved_stream);
	free(run->saved_text);
}

static void report(void *context, struct test *test)
{
	struct run *run = context;

	if (test->path) {
		apply_strictness(&judging, &test->result);
		expect_print(run->saved_stream, test);
		if (expect_path)
			expect_apply(&run->known, test);
	}
	ktap_result(&run->tests, test);
}

static int write_report(struct output *output, const char *text)
{
	if (!output->path)
		return 0;
	/* It may go to the standard output too. */
	fflush(stdout);
	if (output_begin(output) || output_write(output, text, strlen(text)))
		return -1;
	return 0;
}

static int write_junit(struct run *run, const suite *tests)
{
	char *text __free = NULL;
	FILE *out = text_stream(&text);

	junit_print(out, tests);
	fclose(out);
	return write_report(&run->junit, text);
}

/* A report whose one test is the run itself. */
static int write_junit_error(struct run *run, const char *reason)
{
	suite tests __cleanup(suite_free) = {};

	vec_push(&tests, (struct test){ .name = "perfattr run" });
	result_set(&tests.at->result, OUTCOME_ERROR, "%s", reason);
	return write_junit(run, &tests);
}

/* CI must never find the report of an earlier run, not even after we were killed. */
static int open_junit(struct run *run)
{
	if (!junit_path)
		return 0;
	if (output_open(&run->junit, junit_path, 0))
		return -1;
	if (run->junit.is_stream)
		return 0;
	return write_junit_error(run, "the run did not finish");
}

static int check_tested_pmu(void)
{
	struct machine machine __cleanup(machine_free) = {};

	if (!judging.tested_pmu)
		return 0;
	if (machine_snapshot(&machine, NULL) || !machine_need_pmu(&machine, judging.tested_pmu))
		return -1;
	return 0;
}

static int prepare(struct run *run, char **operands)
{
	u64 nr_jobs;

	if (!text_to_u64(jobs, &nr_jobs) || !nr_jobs)
		return fail("-j takes a number above 0, not '%s'", jobs);
	/* A spec's exec runs in another folder. */
	run->perf = strchr(perf, '/') ? realpath(perf, NULL) : xstrdup(perf);
	if (!run->perf)
		return fail("--perf %s: %m", perf);
	run->options = (struct run_options){ judging, run->perf, captures, MIN(nr_jobs, MAX_JOBS) };
	run->saved_stream = text_stream(&run->saved_text);

	if (spec_options_check(&judging.spec) || check_tested_pmu() ||
	    suite_collect(&run->tests, operands))
		return -1;
	if (expect_path && expect_load(&run->known, expect_path))
		return -1;
	expect_add_missing(&run->known, &run->tests);
	if (save_expect_path && output_open(&run->saved, save_expect_path, 0))
		return -1;
	if (captures && output_make_folder(captures))
		return -1;
	return 0;
}

static int run_pool(struct pool *pool)
{
	int error = -1;

	/* From here on, a signal waits until the machine is as we found it. */
	close(signals_hold());
	make_stdio_interruptible();
	/* Never read. While it is open, the kprobes stay armed from one spec to the next. */
	pool->module_fd = module_open("tree");
	if (pool->module_fd >= 0) {
		ktap_start(pool->tests);
		error = pool_run(pool);
		close(pool->module_fd);
	}
	module_release();
	return error;
}

/* The file of known results stays as it was, because a part of it would be of no use. */
static enum status end_interrupted(struct run *run, const struct pool *pool)
{
	for (size_t i = pool->nr_reported; i < run->tests.nr; i++) {
		result_free(&run->tests.at[i].result);
		result_set(&run->tests.at[i].result, OUTCOME_ERROR, "the run was interrupted");
	}
	puts("Bail out! interrupted");
	if (write_junit(run, &run->tests))
		report_error();
	output_close(&run->saved);
	signals_die(pool->signal);
	return STATUS_ERROR;
}

static enum status end_completed(struct run *run)
{
	enum status status = suite_status(&run->tests);

	ktap_finish(&run->tests);
	fflush(run->saved_stream);
	if (write_junit(run, &run->tests) || output_close(&run->junit))
		status = report_error();
	if (write_report(&run->saved, run->saved_text) || output_close(&run->saved))
		status = report_error();
	return status;
}

static enum status run_specs(int argc __maybe_unused, char **argv)
{
	struct run run __cleanup(run_free) = {};
	struct pool pool = {
		.tests = &run.tests, .options = &run.options, .report = report, .context = &run
	};

	if (open_junit(&run))
		return report_error();
	if (prepare(&run, argv) || run_pool(&pool)) {
		report_error();
		write_junit_error(&run, last_error());
		return STATUS_ERROR;
	}
	if (pool.signal)
		return end_interrupted(&run, &pool);
	return end_completed(&run);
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
