// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/wait.h>

#include "attr/value.h"
#include "diagnose/retries.h"
#include "util/shell.h"
#include "util/text.h"
#include "verdict/ending.h"

/* What perf exits with when it rejects its command line. */
#define PERF_USAGE_STATUS 129

/* 0 if there was none. The shell that runs perf turns a signal into an exit status. */
static int fatal_signal(const struct config *config, int wait_status)
{
	const int status = WEXITSTATUS(wait_status);

	if (WIFSIGNALED(wait_status))
		return WTERMSIG(wait_status);
	if (config->exec || config->allowed_status[status] || status <= PERF_USAGE_STATUS ||
	    status > SHELL_SIGNAL_BASE + SIGSYS)
		return 0;
	return status - SHELL_SIGNAL_BASE;
}

static bool opened_real_event(const struct capture *capture)
{
	vec_for_each(call, &capture->calls)
		if (!call_refused(*call) && !(*call)->is_feature_test)
			return true;
	return false;
}

/* perf stat does without a refused event: it starts the workload, which enables the others. */
static bool measured_despite(const struct capture *capture, const struct call *refused)
{
	vec_for_each(at, &capture->calls) {
		const struct call *call = *at;

		if (call_process(call) == call_process(refused) &&
		    call_was_open_at(call, refused) && call_get(call, FIELD_disabled) &&
		    call->release && call->release->time_enabled)
			return true;
	}
	return false;
}

/* The refused call after which its process gave up; NULL if there is none. */
static const struct call *fatal_refusal(const struct capture *capture)
{
	struct retries retries __cleanup(retries_free);

	retries_find(&retries, capture);
	if (!retries.last_failure || retries.failed_operation ||
	    measured_despite(capture, retries.last_failure))
		return NULL;
	return retries.last_failure;
}

/* Whether perf's wrong status only means that this machine, or this perf, lacks a feature. */
static bool is_unsupported(const struct spec *spec, const struct capture *capture,
			   enum agreement agreement)
{
	if (!spec->config.command || spec->config.test_ret || agreement == CALLS_CONTRADICT)
		return false;
	if (WEXITSTATUS(capture->end.wait_status) != PERF_USAGE_STATUS)
		return fatal_refusal(capture);
	/* perf's own specs have no other way to say that they need an optional part of perf. */
	return (spec->is_plain || agreement == CALLS_NOT_COMPARED) && !opened_real_event(capture);
}

static char *describe_last_refusal(struct view *view)
{
	for (size_t i = view->capture->calls.nr; i--;) {
		const struct call *call = view->capture->calls.at[i];

		if (call_refused(call))
			return xasprintf("its last refused call was %s: %s", view_name(view, call),
					 errno_name(call_errno(call)));
	}
	return xstrdup("no call was refused");
}

static void judge_wrong_status(const struct spec *spec, struct view *view, enum agreement agreement,
			       struct result *result)
{
	const struct config *config = &spec->config;
	const int status = WEXITSTATUS(view->capture->end.wait_status);
	char *refusal __free = describe_last_refusal(view);
	enum outcome outcome = OUTCOME_FAIL;

	if (config->skipping_status[status] || is_unsupported(spec, view->capture, agreement))
		outcome = OUTCOME_SKIP;
	/* The missing event is the better reason. */
	if (outcome == OUTCOME_SKIP && agreement == CALLS_NOT_COMPARED)
		return;

	if (config->skipping_status[status]) {
		result_free(result);
		result_set(result, OUTCOME_SKIP,
			   "the command says that it does not apply (status %d)", status);
		return;
	}
	result_set(result, outcome, "%s exited with %d, not %s; %s",
		   config->command ? "perf" : "the command", status, config->ret ?: "0", refusal);
}

void judge_ending(const struct spec *spec, struct view *view, enum agreement agreement,
		  struct result *result)
{
	const struct config *config = &spec->config;
	const struct record_end *end = &view->capture->end;
	const int status = WEXITSTATUS(end->wait_status);
	const int signal = fatal_signal(config, end->wait_status);
	const bool has_status = end->header.flags & END_HAS_STATUS;

	if (end->header.flags & END_TIMED_OUT) {
		result_set(result, OUTCOME_FAIL,
			   "%s when the time was up, and the whole tree was killed",
			   has_status ? "the command had left processes running" :
					"the command still ran");
		return;
	}
	if (!has_status || (!config->command && !config->exec && !config->ret))
		return;

	if (signal)
		result_set(result, OUTCOME_FAIL, "the command died of signal %d (%s)", signal,
			   strsignal(signal));
	else if (shell_could_not_run(status))
		result_set(result, OUTCOME_FAIL,
			   "the command was not found or cannot be run (status %d)", status);
	else if (!config->allowed_status[status])
		judge_wrong_status(spec, view, agreement, result);
}
