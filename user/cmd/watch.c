// SPDX-License-Identifier: GPL-2.0
#include <sys/wait.h>

#include "cmd/watch.h"
#include "live/module.h"
#include "util/clock.h"
#include "util/shell.h"

static bool whole_system;
static const char *duration;

const struct cmd_option watch_options[] = {
	{ "all", 'a', NULL, "the whole system, until Ctrl-C", .flag = &whole_system },
	{ "duration", 0, "S", "with -a, stop after S seconds", .text = &duration },
	{},
};

int watch(struct session *session, const struct filter *filter, char **argv)
{
	struct machine machine __cleanup(machine_free) = {};
	const struct child child = { .argv = argv };
	int result;

	if (whole_system == !!argv[0])
		return fail("give either -a or a command");
	if (duration && !whole_system)
		return fail("--duration goes with -a; for a command, use timeout(1)");
	if (duration && !seconds_to_ns(duration, &session->time_limit_ns))
		return fail("--duration takes a number of seconds above 0, not '%s'", duration);
	if (machine_snapshot(&machine, NULL) ||
	    (filter->pmu && !machine_need_pmu(&machine, filter->pmu)))
		return -1;

	if (!whole_system)
		session->child = &child;
	session->machine = &machine;
	session->passes_signals = true;
	make_stdio_interruptible();
	result = session_run(session);
	session->child = NULL;
	session->machine = NULL;
	module_release();
	return result;
}

int watch_status(const struct session *session)
{
	const int status = session->end.wait_status;

	if (losses_check(&session->losses))
		return report_error();
	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	signals_die(WTERMSIG(status));
	return SHELL_SIGNAL_BASE + WTERMSIG(status);
}
