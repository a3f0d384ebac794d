// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry to each parser that the project wrote. $PERFATTR_FUZZ names the one to run. */
#include <sys/mman.h>

#include "../lib/synthetic.h"
#include "capture/file.h"
#include "diff/diff.h"
#include "replay/reproducer.h"
#include "events/formula.h"
#include "report/generate.h"
#include "report/stream.h"
#include "report/tree.h"
#include "spec/auxv.h"
#include "topology/feature_tests.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t len);

static FILE *nowhere;

/* Whatever opens goes through every output too. */
static void fuzz_capture(const char *bytes, size_t len)
{
	const int file __close = memfd_create("capture", 0);
	char *path __free = xasprintf("/proc/self/fd/%d", file);
	struct capture capture __cleanup(capture_free) = {};
	struct view view __cleanup(view_free) = view_of(&capture);
	struct result result __cleanup(result_free) = {};
	const struct filter everything = {};

	if (write(file, bytes, len) < 0)
		abort();
	for (int as_json = 0; as_json < 2; as_json++) {
		struct tracer tracer __cleanup(tracer_free);

		tracer_init(&tracer, nowhere, &everything, as_json);
		capture_file_read(path, tracer_sink, &tracer);
	}
	capture_load(&capture, path);
	mark_feature_tests(&capture);
	print_trees(nowhere, &view, &everything, len % NR_FEATURE_TEST_POLICIES);
	generate_spec(nowhere, &view, len % NR_FEATURE_TEST_POLICIES);
	print_reproducer(nowhere, &view, true);
	if (print_diff(nowhere, &view, &view, FEATURE_TESTS_KEEP))
		abort();
	judge_text("[event]\nevent = cycles\ncount = cpus\n[event-2]\ngroup = event\nothers = 0\n",
		   &capture, &result);
}

static void fuzz_spec(const char *text, size_t len __maybe_unused)
{
	static struct capture capture;
	struct result result __cleanup(result_free) = {};
	struct made_call made[] = { { .leader = -1 },
				    { .attr.words = { 1, 1 } },
				    { .error = 22, .leader = -1 } };

	if (!capture.calls.nr)
		make_capture(&capture, &(made_calls){ made, ARRAY_SIZE(made), 0 }, 2);
	judge_text(text, &capture, &result);
}

static void fuzz_auxv(const char *text, size_t len __maybe_unused)
{
	bool holds;

	auxv_evaluate(text, NULL, &holds);
}

/* A format on the first line, and an event that uses it on the second. */
static void fuzz_format(const char *text, size_t len __maybe_unused)
{
	struct machine machine __cleanup(machine_free) = {};
	struct catalog catalog __cleanup(catalog_free) = { .machine = &machine };
	char *copy __free = xstrdup(text), *event = copy;
	encoding_vec found = {};

	machine_set(&machine, "pmu/cpu/type", "4");
	machine_set(&machine, "pmu/cpu/format/event", strsep(&event, "\n"));
	machine_set(&machine, "pmu/cpu/events/named", event ?: "");
	catalog_resolve(&catalog, event ?: "", &found);
	catalog_resolve(&catalog, "named", &found);
	vec_free(&found);
}

static int answer(void *context __maybe_unused, enum constant_kind kind, const char *name,
		  double *value)
{
	*value = (double)((strlen(name) + kind) % 2);
	return 0;
}

static void fuzz_formula(const char *text, size_t len __maybe_unused)
{
	strvec identifiers __cleanup(strvec_free) = {};

	formula_identifiers(text, &(struct formula_context){ answer, NULL }, &identifiers);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t len)
{
	static const struct {
		const char *name;
		void (*fuzz)(const char *text, size_t len);
	} targets[] = {
		{ "capture", fuzz_capture }, { "spec", fuzz_spec },	  { "auxv", fuzz_auxv },
		{ "format", fuzz_format },   { "formula", fuzz_formula },
	};
	char *text __free = xcalloc(len + 1, 1);

	nowhere = nowhere ?: fopen("/dev/null", "we");
	if (len)
		memcpy(text, bytes, len);
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		if (streq(targets[i].name, getenv("PERFATTR_FUZZ") ?: "")) {
			targets[i].fuzz(text, len);
			return 0;
		}
	}
	abort();
}
