// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "live/child.h"
#include "runner/pool.h"
#include "runner/sysctl.h"
#include "util/clock.h"
#include "util/error.h"

#define CLEAR_LINE "\r\033[K"

struct job {
	struct test *test;
	pid_t pid;
	int result_fd;
};

struct schedule {
	struct pool *pool;
	int signal_fd;
	VEC(struct job) jobs;
	size_t nr_reported;
	bool shows_progress;
};

static void report_ready(struct schedule *schedule)
{
	struct pool *pool = schedule->pool;
	struct test *test = pool->tests->at + schedule->nr_reported;

	if (schedule->shows_progress)
		fputs(CLEAR_LINE, stderr);
	for (; schedule->nr_reported < pool->tests->nr && test->result.reason && !pool->signal;
	     test++) {
		pool->report(pool->context, test);
		schedule->nr_reported++;
	}
}

static void show_progress(const struct schedule *schedule)
{
	char *name __free = text_escape(schedule->jobs.at->test->name, 50);

	if (schedule->shows_progress)
		fprintf(stderr, CLEAR_LINE "[%zu/%zu] %s", schedule->nr_reported + 1,
			schedule->pool->tests->nr, name);
}

static void collect(struct schedule *schedule)
{
	for (size_t i = schedule->jobs.nr; i--;) {
		struct job *job = &schedule->jobs.at[i];

		if (!waitpid(job->pid, NULL, WNOHANG))
			continue;
		if (result_receive(&job->test->result, job->result_fd))
			result_set(&job->test->result, OUTCOME_ERROR, "%s", last_error());
		close(job->result_fd);
		memmove(job, job + 1, (--schedule->jobs.nr - i) * sizeof(*job));
	}
}

static void take_signals(struct schedule *schedule)
{
	struct signalfd_siginfo info;

	while (read(schedule->signal_fd, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGUSR1 ||
		    info.ssi_signo == SIGUSR2)
			continue;
		schedule->pool->signal = (int)info.ssi_signo;
		vec_for_each(job, &schedule->jobs)
			kill(job->pid, SIGTERM);
	}
}

/* Until at most @nr jobs are left. */
static void wait_down_to(struct schedule *schedule, size_t nr)
{
	take_signals(schedule);
	for (collect(schedule); schedule->jobs.nr > nr; collect(schedule)) {
		report_ready(schedule);
		show_progress(schedule);
		poll(&(struct pollfd){ .fd = schedule->signal_fd, .events = POLLIN }, 1, -1);
		take_signals(schedule);
	}
}

static _Noreturn void work(const struct pool *pool, struct spec *spec, int result_fd)
{
	const u64 start = now_ns();
	struct result result = {};

	spec_run(spec, pool->machine, pool->options, &result);
	result.duration_ns = now_ns() - start;
	_exit(result_send(&result, result_fd) ? STATUS_ERROR : 0);
}

static void start(struct schedule *schedule, struct test *test, struct spec *spec)
{
	struct job job = { .test = test, .result_fd = memfd_create("result", MFD_CLOEXEC) };

	if (schedule->pool->signal)
		return;
	job.pid = job.result_fd < 0 ? -1 : fork();
	if (!job.pid)
		work(schedule->pool, spec, job.result_fd);
	if (job.pid > 0) {
		vec_push(&schedule->jobs, job);
		return;
	}
	result_set(&test->result, OUTCOME_ERROR, "cannot start a process: %m");
	close_at(&job.result_fd);
}

/* Its sysctls would reach any other spec that ran meanwhile. */
static void run_alone(struct schedule *schedule, struct test *test, struct spec *spec)
{
	strvec saved = {};

	wait_down_to(schedule, 0);
	if (sysctls_set(&spec->config.sysctls, &saved))
		result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
	else
		start(schedule, test, spec);
	wait_down_to(schedule, 0);
	if (sysctls_restore(&saved))
		result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
}

static void schedule_test(struct schedule *schedule, struct test *test)
{
	const struct run_options *options = schedule->pool->options;
	struct spec spec __cleanup(spec_free) = {};

	if (spec_load(&spec, test->path, &options->judge.spec)) {
		result_set(&test->result, OUTCOME_ERROR, "%s", last_error());
	} else if (!spec_can_run(&spec, schedule->pool->machine, &test->result)) {
		return;
	} else if (spec.config.sysctls.nr) {
		run_alone(schedule, test, &spec);
	} else {
		wait_down_to(schedule, options->nr_jobs - 1);
		start(schedule, test, &spec);
	}
}

int pool_run(struct pool *pool)
{
	const int signal_fd __close = signals_hold();
	struct schedule schedule = { .pool = pool,
				     .signal_fd = signal_fd,
				     .shows_progress = isatty(STDERR_FILENO) };

	if (signal_fd < 0)
		return -1;
	for (size_t i = 0; i < pool->tests->nr && !pool->signal; i++)
		schedule_test(&schedule, &pool->tests->at[i]);
	wait_down_to(&schedule, 0);
	report_ready(&schedule);
	vec_free(&schedule.jobs);
	return 0;
}
