// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/wait.h>

#include "attr/value.h"
#include "util/shell.h"
#include "util/text.h"
#include "verdict/ending.h"

/* 0 if there was none. perf itself exits with 129, which would be SIGHUP, on bad usage. */
static int fatal_signal(const struct config *config, int wait_status)
{
	const int status = WEXITSTATUS(wait_status);

	if (WIFSIGNALED(wait_status))
		return WTERMSIG(wait_status);
	if (config->exec || config->allowed_status[status] ||
	    status <= SHELL_SIGNAL_BASE + SIGHUP || status > SHELL_SIGNAL_BASE + SIGSYS)
		return 0;
	return status - SHELL_SIGNAL_BASE;
}

static char *describe_last_refusal(struct view *view)
{
	char *text;
	FILE *out = text_stream(&text);
	size_t i = view->capture->calls.nr;

	while (i && !call_refused(view->capture->calls.at[i - 1]))
		i--;
	if (i) {
		fputs("its last refused call was ", out);
		describe_name(out, view, view->capture->calls.at[i - 1]);
		fprintf(out, ": %s", errno_name(call_errno(view->capture->calls.at[i - 1])));
	} else {
		fputs("no call was refused", out);
	}
	fclose(out);
	return text;
}

bool ended_well(const struct config *config, struct view *view, struct result *result)
{
	const struct record_end *end = &view->capture->end;
	const int status = WEXITSTATUS(end->wait_status),
		  signal = fatal_signal(config, end->wait_status);
	const bool has_status = end->header.flags & END_HAS_STATUS;
	char *refusal __free = NULL;

	if (end->header.flags & END_TIMED_OUT) {
		result_set(result, OUTCOME_FAIL,
			   "%s when the time was up, and the whole tree was killed",
			   has_status ? "the command had left processes running" :
					"the command still ran");
		return false;
	}
	if (!has_status || (!config->command && !config->exec && !config->ret))
		return true;
	if (signal) {
		result_set(result, OUTCOME_FAIL, "the command died of signal %d (%s)", signal,
			   strsignal(signal));
		return false;
	}
	if (shell_could_not_run(status)) {
		result_set(result, OUTCOME_FAIL,
			   "the command was not found or cannot be run (status %d)", status);
		return false;
	}
	if (config->allowed_status[status])
		return true;
	if (config->skipping_status[status]) {
		result_free(result);
		result_set(result, OUTCOME_SKIP,
			   "the command says that it does not apply (status %d)", status);
		return false;
	}

	refusal = describe_last_refusal(view);
	result_set(result, config->command && !config->test_ret ? OUTCOME_SKIP : OUTCOME_FAIL,
		   "%s exited with %d, not %s; %s", config->command ? "perf" : "the command",
		   status, config->ret ?: "0", refusal);
	return false;
}
