// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>

#include "capture/file.h"
#include "live/session.h"
#include "runner/worker.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/path.h"
#include "verdict/applies.h"

#define OUTPUT_LINES_SHOWN 10
/* Anyone may write, so that a command run as another user can open /dev/stderr. */
#define OUTPUT_PIPE_MODE 0622

static bool is_program(const char *path)
{
	struct stat file;

	return !stat(path, &file) && S_ISREG(file.st_mode) && !access(path, X_OK);
}

/* A relative path starts at the spec's folder, where its exec runs. */
static bool has_program(const struct spec *spec, const char *name)
{
	strvec folders __cleanup(strvec_free) = {};

	if (*name == '/')
		return is_program(name);
	if (strchr(name, '/'))
		vec_push(&folders, path_folder(spec->path));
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

/* Its path is absolute, because a spec's exec runs in another folder. */
static char *make_temporary_folder(void)
{
	const char *parent = getenv("TMPDIR");
	char *absolute __free = NULL, *path __free = NULL;

	if (!parent || !*parent)
		parent = P_tmpdir;
	absolute = realpath(parent, NULL);
	if (absolute)
		path = xasprintf("%s/perfattr.XXXXXX", absolute);
	if (!path || !mkdtemp(path))
		return fail_null("cannot make a temporary folder in %s: %m", parent);
	return xstrdup(path);
}

static void export_variables(const struct spec *spec, const struct machine *machine,
			     const struct run_options *options)
{
	char *self __free = realpath("/proc/self/exe", NULL);

	setenv("PERF", options->perf, 1);
	setenv("PERFATTR", self ?: "perfattr", 1);
	setenv("PMU", tested_pmu(&options->judge, machine) ?: "", 1);
	setenv("SPEC", basename(spec->path), 1);
}

/* With skip_ret, the last line of the output is the reason. Otherwise its end helps to debug. */
static void add_output(struct result *result, const struct config *config, struct session *session)
{
	char *output = text_trim(session->output);
	strvec lines __cleanup(strvec_free) = {};

	if (result->outcome == OUTCOME_PASS || !*output)
		return;
	for (char *tab = output; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	text_split(&lines, output, "\n");
	if (result->outcome == OUTCOME_SKIP &&
	    config->skipping_status[WEXITSTATUS(session->end.wait_status)]) {
		result_set(result, OUTCOME_SKIP, "%s", *vec_last(&lines));
		return;
	}
	result_add(result, "the command's output ends:\n");
	for (size_t i = lines.nr - MIN(lines.nr, OUTPUT_LINES_SHOWN); i < lines.nr; i++)
		result_add(result, "  | %s\n", lines.at[i]);
}

static char *shell_command(const struct config *config)
{
	if (config->exec)
		return xstrdup(config->exec);
	return xasprintf("\"$PERF\" %s -o \"$TMPDIR/perf.data\" %s", config->command,
			 config->args ?: "");
}

static int capture_command(const struct spec *spec, const char *temporary, struct session *session)
{
	const struct config *config = &spec->config;
	char *folder __free = path_folder(spec->path), *line __free = shell_command(config);
	char *argv[] = { "/bin/sh", "-c", line, NULL };
	struct child child = { .argv = argv };
	int ends[2], result;

	if (config->exec)
		child.folder = folder;
	if (config->user)
		child.user = getpwnam(config->user);
	if (child.user && chown(temporary, child.user->pw_uid, child.user->pw_gid))
		return fail("cannot give %s to %s: %m", temporary, config->user);
	setenv("TMPDIR", temporary, 1);
	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot make a pipe: %m");
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	fchmod(ends[1], OUTPUT_PIPE_MODE);
	child.output_fd = ends[1];
	session->output_fd = ends[0];
	session->child = &child;
	result = session_run(session);
	session->child = NULL;
	close(ends[0]);
	close(ends[1]);
	return result;
}

static int record_command(const struct spec *spec, struct session *session,
			  struct recording *recording)
{
	char *temporary __free = make_temporary_folder();
	int error;

	if (!temporary)
		return -1;
	error = recording_start(recording);
	if (!error) {
		error = capture_command(spec, temporary, session);
		if (recording_stop(recording))
			error = -1;
	}
	remove_tree(AT_FDCWD, temporary);
	if (!error && session->signal)
		return fail("interrupted");
	return error;
}

void spec_run(struct spec *spec, struct machine *machine, const struct run_options *options,
	      const char *capture_name, struct result *result)
{
	char *capture_path __free = NULL;
	struct recording recording = {};
	struct session session = { .machine = machine,
				   .time_limit_ns = spec->config.timeout_ns,
				   .sink = recording_sink,
				   .context = &recording };
	struct prepared_capture prepared;

	if (options->captures)
		capture_path = xasprintf("%s/%s.data", options->captures, capture_name);
	recording.path = capture_path;
	export_variables(spec, machine, options);
	/* The snapshot was taken before the spec's own sysctls were set. */
	machine_snapshot_sysctls(machine);
	if (record_command(spec, &session, &recording)) {
		result_set(result, OUTCOME_ERROR, "%s", last_error());
	} else {
		prepared_capture_init(&prepared, &recording.capture);
		judge(spec, &prepared, &options->judge, result);
		prepared_capture_free(&prepared);
		add_output(result, &spec->config, &session);
	}
	capture_free(&recording.capture);
}
