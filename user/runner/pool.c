// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "runner/lock.h"
#include "runner/pool.h"
#include "runner/sysctl.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/signals.h"

#define CLEAR_LINE "\r\033[K"
#define PROGRESS_NAME_MAX 50
#define LOCK_RETRY_MS 50

struct job {
	struct test *test;
	pid_t pid;
	FILE *result_file;
};

struct schedule {
	struct pool *pool;
	int signal_fd;
	VEC(struct job) jobs;
	struct run_lock lock;
	bool shows_progress;
};

static void take_signals(struct schedule *schedule)
{
	struct signalfd_siginfo info;

	while (read(schedule->signal_fd, &info, sizeof(info)) > 0) {
		if (!signal_asks_to_stop((int)info.ssi_signo))
			continue;
		signals_set_stopping();
		schedule->pool->signal = (int)info.ssi_signo;
		vec_for_each(job, &schedule->jobs)
			kill(job->pid, SIGTERM);
	}
}

static void report_ready(struct schedule *schedule)
{
	struct pool *pool = schedule->pool;

	if (schedule->shows_progress)
		fputs(CLEAR_LINE, stderr);
	while (!pool->signal && pool->nr_reported < pool->tests->nr &&
	       pool->tests->at[pool->nr_reported].result.reason) {
		pool->report(pool->context, &pool->tests->at[pool->nr_reported++]);
		take_signals(schedule);
	}
}

static void show_progress(const struct schedule *schedule)
{
	char *name __free = text_escape(schedule->jobs.at->test->name, PROGRESS_NAME_MAX);

	if (schedule->shows_progress)
		fprintf(stderr, CLEAR_LINE "[%zu/%zu] %s", schedule->pool->nr_reported + 1,
			schedule->pool->tests->nr, name);
}

static void collect(struct schedule *schedule)
{
	for (size_t i = schedule->jobs.nr; i--;) {
		struct job *job = &schedule->jobs.at[i];

		if (!waitpid(job->pid, NULL, WNOHANG))
			continue;
		if (result_receive(&job->test->result, job->result_file))
			result_set(&job->test->result, OUTCOME_ERROR, "%s", last_error());
		fclose(job->result_file);
		memmove(job, job + 1, (--schedule->jobs.nr - i) * sizeof(*job));
	}
}

static void wait_for_signal(struct schedule *schedule, int timeout_ms)
{
	poll(&(struct pollfd){ .fd = schedule->signal_fd, .events = POLLIN }, 1, timeout_ms);
	take_signals(schedule);
}

/* Until at most @nr jobs are left. */
static void wait_down_to(struct schedule *schedule, size_t nr)
{
	take_signals(schedule);
	for (collect(schedule); schedule->jobs.nr > nr; collect(schedule)) {
		report_ready(schedule);
		show_progress(schedule);
		wait_for_signal(schedule, -1);
	}
}

/* A signal ends the wait too. */
static int wait_for_lock(struct schedule *schedule, int mode)
{
	int taken = run_lock_try(&schedule->lock, mode);

	if (!taken) {
		report_ready(schedule);
		fputs("perfattr: waiting for another run, because a spec with sysctl must run alone\n",
		      stderr);
	}
	while (!taken && !schedule->pool->signal) {
		wait_for_signal(schedule, LOCK_RETRY_MS);
		taken = run_lock_try(&schedule->lock, mode);
	}
	return MIN(taken, 0);
}

static _Noreturn void work(const struct pool *pool, const struct job *job, struct spec *spec,
			   struct machine *machine)
{
	const u64 start = now_ns();
	struct result result = {};

	spec_run(spec, machine, pool->options, job->test->capture_name, &result);
	result.duration_ns = now_ns() - start;
	if (result_send(&result, job->result_file))
		_exit(STATUS_ERROR);
	_exit(STATUS_PASS);
}

static int start(struct schedule *schedule, struct test *test, struct spec *spec,
		 struct machine *machine)
{
	const int result_fd = memfd_create("result", MFD_CLOEXEC);
	const pid_t runner = getpid();
	struct job job = { .test = test };

	if (result_fd < 0)
		return fail("cannot start a process: %m");
	job.result_file = must(fdopen(result_fd, "w+"));
	job.pid = fork();
	if (job.pid < 0) {
		set_error("cannot start a process: %m");
		fclose(job.result_file);
		return -1;
	}
	if (!job.pid) {
		/* If the runner is killed, the worker still ends the command and cleans up. */
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		if (getppid() != runner)
			_exit(STATUS_ERROR);
		work(schedule->pool, &job, spec, machine);
	}
	vec_push(&schedule->jobs, job);
	return 0;
}

static void run_with_sysctls(struct schedule *schedule, struct test *test, struct spec *spec,
			     struct machine *machine)
{
	struct sysctl_changes changes = {};

	/* Printing can block, and must not keep the sysctls set for longer than the spec runs. */
	report_ready(schedule);
	if (sysctls_set(&changes, &spec->config.sysctls, !schedule->lock.is_nested) ||
	    start(schedule, test, spec, machine))
		result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
	wait_down_to(schedule, 0);
	if (!sysctls_restore(&changes))
		return;
	result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
	/* An interrupted run reports no more results, but the user must hear of this. */
	if (schedule->pool->signal)
		report_error();
}

static int wait_for_turn(struct schedule *schedule, const struct spec *spec)
{
	if (spec->config.sysctls.nr) {
		wait_down_to(schedule, 0);
		return wait_for_lock(schedule, LOCK_EX);
	}
	wait_down_to(schedule, schedule->pool->options->nr_jobs - 1);
	return wait_for_lock(schedule, LOCK_SH);
}

static int schedule_test(struct schedule *schedule, struct test *test)
{
	struct machine machine __cleanup(machine_free) = {};
	struct spec spec __cleanup(spec_free) = {};

	/* An earlier spec may have changed the CPUs or the PMUs, so each gets a new snapshot. */
	if (spec_load(&spec, test->path, &schedule->pool->options->judge.spec) ||
	    wait_for_turn(schedule, &spec) || machine_snapshot(&machine, NULL))
		return -1;
	if (schedule->pool->signal || !spec_can_run(&spec, &machine, &test->result))
		return 0;
	if (!spec.config.sysctls.nr)
		return start(schedule, test, &spec, &machine);
	run_with_sysctls(schedule, test, &spec, &machine);
	return 0;
}

int pool_run(struct pool *pool)
{
	const int signal_fd __close = signals_hold();
	struct schedule schedule = { .pool = pool,
				     .signal_fd = signal_fd,
				     .lock = run_lock_init(pool->module_fd),
				     .shows_progress = isatty(STDERR_FILENO) };

	if (signal_fd < 0)
		return -1;
	vec_for_each(test, pool->tests)
		if (!pool->signal && !test->result.reason && schedule_test(&schedule, test))
			result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
	wait_down_to(&schedule, 0);
	report_ready(&schedule);
	vec_free(&schedule.jobs);
	return 0;
}
