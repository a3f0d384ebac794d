// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "capture/file.h"
#include "cmd/loading.h"
#include "live/holders.h"
#include "live/module.h"
#include "live/session.h"
#include "replay/compare.h"
#include "replay/reproducer.h"

static const char *output;
static bool enables, as_c;

static const struct cmd_option options[] = {
	{ "output", 'o', "FILE", "save the replay's own capture", .text = &output },
	{ "enable", 0, NULL, "also run each group under a short workload", .flag = &enables },
	{ "c", 0, NULL, "print a C reproducer, and run nothing", .flag = &as_c },
	{},
};

static int perform(struct replay *replay, struct recording *recording, struct capture *holders)
{
	const struct child child = { .function = replay_perform, .argument = replay };
	struct session session = { .child = &child,
				   .machine = replay->here,
				   .sink = recording_sink,
				   .context = recording };
	int error;

	if (recording_start(recording))
		return -1;
	error = session_run(&session);
	/* The events of other programs may have kept a group off its PMU. */
	if (!error && !session.signal && replay->enables)
		error = holders_read(holders);
	module_release();
	if (recording_stop(recording))
		error = -1;
	if (session.signal)
		signals_die(session.signal);
	if (error)
		return -1;
	if (session.signal || session.end.wait_status)
		return fail("the replay was cut short");
	return capture_check_whole(&recording->capture);
}

static enum status replay_and_compare(struct view *view)
{
	const size_t shared_size = (view->capture->calls.nr + 1) * sizeof(struct replayed_call);
	struct machine here __cleanup(machine_free) = {};
	struct capture holders __cleanup(capture_free) = {};
	struct recording recording = { .path = output };
	struct view new_view __cleanup(view_free) = view_of(&recording.capture);
	struct replay replay = {
		.capture = view->capture,
		.here = &here,
		.allows_intrusive = allows_intrusive,
		.enables = enables,
		.calls = mmap(NULL, shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			      -1, 0),
	};
	enum status status;

	if (replay.calls == MAP_FAILED)
		out_of_memory();
	if (machine_snapshot(&here, NULL) || perform(&replay, &recording, &holders))
		status = report_error();
	else
		status = replay_compare(stdout, &replay, view, &new_view, &holders);
	capture_free(&recording.capture);
	munmap(replay.calls, shared_size);
	return status;
}

static enum status replay(int argc __maybe_unused, char **argv)
{
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);

	if (load_whole(&capture, argv[0]))
		return report_error();
	if (!as_c)
		return replay_and_compare(&view);
	if (output || enables)
		return fail_now(
			"--c only prints a program, so it cannot be used with -o or --enable");
	print_reproducer(stdout, &view, allows_intrusive);
	return STATUS_PASS;
}

const struct cmd cmd_replay = {
	.name = "replay",
	.usage = "CAPTURE",
	.summary = "Make the same calls on this kernel, and report where its answers differ",
	.example = "sudo perfattr replay --enable before.data",
	.options = { options, intrusive_options, naming_options },
	.min_operands = 1,
	.max_operands = 1,
	.run = replay,
};
