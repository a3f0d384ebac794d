// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#include "capture/file.h"
#include "live/session.h"
#include "runner/worker.h"
#include "util/error.h"
#include "util/path.h"
#include "verdict/applies.h"

#define OUTPUT_LINES_SHOWN 10
#define OPEN_FOLDERS 16

static bool is_program(const char *path)
{
	struct stat file;

	return !stat(path, &file) && S_ISREG(file.st_mode) && !access(path, X_OK);
}

static bool has_program(const struct spec *spec, const char *name)
{
	char *own __free = path_folder(spec->path);
	strvec folders __cleanup(strvec_free) = {};

	if (strchr(name, '/'))
		vec_push(&folders, xstrdup(*name == '/' ? "" : own));
	else
		text_split(&folders, getenv("PATH") ?: "/usr/bin:/bin", ":");
	vec_for_each(folder, &folders) {
		char *path __free = xasprintf("%s/%s", *folder, name);

		if (is_program(path))
			return true;
	}
	return false;
}

bool spec_can_run(const struct spec *spec, const struct machine *machine, struct result *result)
{
	const struct config *config = &spec->config;

	if (!config->command && !config->exec) {
		result_set(result, OUTCOME_ERROR,
			   "%s: nothing to run; give [config] an exec, or a command", spec->path);
		return false;
	}
	if (!spec_applies(config, machine, result))
		return false;
	vec_for_each(need, &config->requires) {
		const char *name = skip_prefix(*need, "program:");

		if (name && !has_program(spec, name)) {
			result_set(result, OUTCOME_SKIP,
				   "needs the program %s, which is not installed", name);
			return false;
		}
	}
	if (config->user && !getpwnam(config->user)) {
		result_set(result, OUTCOME_ERROR, "%s: there is no user '%s'", spec->path,
			   config->user);
		return false;
	}
	return true;
}

static int remove_entry(const char *path, const struct stat *file __maybe_unused,
			int kind __maybe_unused, struct FTW *place __maybe_unused)
{
	remove(path);
	return 0;
}

static void export_variables(const struct machine *machine, const struct run_options *options,
			     const char *scratch)
{
	char *self __free = realpath("/proc/self/exe", NULL);

	setenv("PERF", options->perf, 1);
	setenv("PERFATTR", self ?: "perfattr", 1);
	setenv("PMU", tested_pmu(&options->judge, machine) ?: "", 1);
	setenv("TMPDIR", scratch, 1);
}

static void add_output(struct result *result, char *output, bool gives_reason)
{
	strvec lines __cleanup(strvec_free) = {};

	if (!*text_trim(output))
		return;
	for (char *tab = output; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	text_split(&lines, text_trim(output), "\n");
	if (gives_reason) {
		result_set(result, OUTCOME_SKIP, "%s", *vec_last(&lines));
		return;
	}
	result_add(result, "the command's output ends:\n");
	for (size_t i = lines.nr - MIN(lines.nr, OUTPUT_LINES_SHOWN); i < lines.nr; i++)
		result_add(result, "  | %s\n", lines.at[i]);
}

static int capture_command(const struct spec *spec, const char *scratch, struct session *session)
{
	const struct config *config = &spec->config;
	char *folder __free = config->exec ? path_folder(spec->path) : NULL;
	char *line __free = config->exec ? xstrdup(config->exec) :
					   xasprintf("\"$PERF\" %s -o \"$TMPDIR/perf.data\" %s",
						     config->command, config->args ?: "");
	char *argv[] = { "/bin/sh", "-c", line, NULL };
	struct child child = { .argv = argv,
			       .folder = folder,
			       .user = config->user ? getpwnam(config->user) : NULL };
	int ends[2], result;

	if (child.user && chown(scratch, child.user->pw_uid, child.user->pw_gid))
		return fail("cannot give %s to %s: %m", scratch, config->user);
	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot make a pipe: %m");
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	/* So that any user can open /dev/stderr. */
	fchmod(ends[1], 0622);
	child.output_fd = ends[1];
	session->output_fd = ends[0];
	session->child = &child;
	result = session_run(session);
	session->child = NULL;
	close(ends[0]);
	close(ends[1]);
	return result;
}

void spec_run(struct spec *spec, struct machine *machine, const struct run_options *options,
	      struct result *result)
{
	char *scratch __free = xasprintf("%s/perfattr.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	char *saved __free = options->captures ? xasprintf("%s/%s.data", options->captures,
							   basename(spec->path)) :
						 NULL;
	struct recording recording = { .path = saved };
	struct session session = { .machine = machine,
				   .time_limit_ns = spec->config.timeout_ns,
				   .sink = recording_sink,
				   .context = &recording };
	struct evidence evidence;
	int error;

	if (!mkdtemp(scratch)) {
		result_set(result, OUTCOME_ERROR, "cannot make %s: %m", scratch);
		return;
	}
	export_variables(machine, options, scratch);
	setenv("SPEC", basename(spec->path), 1);
	machine_snapshot_sysctls(machine);
	error = recording_start(&recording) ?:
			capture_command(spec, scratch, &session) | recording_stop(&recording);
	nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	if (error || session.signal) {
		result_set(result, OUTCOME_ERROR, "%s", error ? last_error() : "interrupted");
		capture_free(&recording.capture);
		return;
	}

	evidence_init(&evidence, &recording.capture);
	judge(spec, &evidence, &options->judge, result);
	evidence_free(&evidence);
	capture_free(&recording.capture);
	if (result->outcome != OUTCOME_PASS)
		add_output(
			result, session.output,
			result->outcome == OUTCOME_SKIP &&
				spec->config.skipping_status[WEXITSTATUS(session.end.wait_status)]);
}
