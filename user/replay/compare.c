// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "attr/value.h"
#include "diagnose/cause.h"
#include "diff/normalize.h"
#include "replay/compare.h"
#include "replay/schedule_check.h"
#include "report/messages.h"
#include "util/error.h"
#include "util/text.h"

struct comparison {
	FILE *out;
	const struct replay *replay;
	struct view *old;
	struct view *new;
	const struct call **new_calls; /* by an old call's index; NULL if it was not made */
	struct schedule_check schedule;
	size_t nr_differences;
	size_t nr_left_out;
};

static bool sysctl_differs(const struct comparison *comparison, enum sysctl sysctl,
			   const struct call *old, const struct call *new)
{
	s64 before, now;

	return !sysctl_at_call(comparison->old->capture, old, sysctl, &before) ||
	       !sysctl_at_call(comparison->new->capture, new, sysctl, &now) || before != now;
}

static enum sysctl refusing_sysctl(const struct view *view, const struct call *call)
{
	struct cause cause;

	if (!call_refused(call))
		return SYSCTL_NONE;
	find_cause(view->capture, call, &cause);
	return cause.sysctl;
}

/* Whether one of the two was refused because of a sysctl that has another value for the other. */
static bool is_due_to_sysctl(const struct comparison *comparison, const struct call *old,
			     const struct call *new)
{
	enum sysctl sysctl;

	if (call_errno(old) == call_errno(new))
		return false;
	sysctl = refusing_sysctl(comparison->old, old);
	if (sysctl && sysctl_differs(comparison, sysctl, old, new))
		return true;
	sysctl = refusing_sysctl(comparison->new, new);
	return sysctl && sysctl_differs(comparison, sysctl, old, new);
}

static bool answer_differs(const struct comparison *comparison, const struct call *old,
			   const struct call *new)
{
	return answers_differ((struct viewed_call){ comparison->old, old },
			      (struct viewed_call){ comparison->new, new });
}

/* Why the call's result says nothing about this kernel; NULL if it does. */
static const char *why_left_out(const struct comparison *comparison, const struct call *old)
{
	const struct replayed_call *replayed = &comparison->replay->calls[old->index];
	const struct call *new = comparison->new_calls[old->index];

	if (replayed->obstacle)
		return obstacle_texts[replayed->obstacle];
	if (replayed->failure)
		return step_failure_texts[replayed->failure];
	if (call_errno(new) == EMFILE || call_errno(new) == ENOMEM)
		return "the replay ran out of descriptors or memory";
	if (is_due_to_sysctl(comparison, old, new))
		return "the sysctl that decides it has another value here";
	if (answer_differs(comparison, old, new))
		return NULL;

	switch (schedule_check_call(&comparison->schedule, old, new)) {
	case RUN_NO_WORKLOAD:
		if (comparison->replay->calls[group_leader_of(old)->index].workload_error == ESRCH)
			return "it was accepted, but the task that was to run the workload has died";
		return "it was accepted, but perfattr may not run the workload on its CPU";
	case RUN_PMU_IN_USE:
		return "it was accepted, but other events kept it off the PMU; 'perfattr holders' lists them";
	default:
		return NULL;
	}
}

/* A driver that no longer registers its PMU has changed as much as any can. */
static bool has_lost_its_pmu(const struct comparison *comparison, const struct call *old)
{
	return comparison->replay->calls[old->index].failure == STEP_NO_PMU && !call_refused(old);
}

static bool has_changed(const struct comparison *comparison, const struct call *old)
{
	const struct call *new = comparison->new_calls[old->index];

	return answer_differs(comparison, old, new) ||
	       schedule_check_call(&comparison->schedule, old, new) != RUN_AS_EXPECTED;
}

static void print_heading(const struct comparison *comparison, const char *verb,
			  const struct event *event, size_t nr)
{
	fputs(verb, comparison->out);
	if (nr < event->nr_all_calls)
		fprintf(comparison->out, " in %zu of %u calls", nr, event->nr_all_calls);
	fputs(": ", comparison->out);
	describe_event(comparison->out, comparison->old, event);
	fputc('\n', comparison->out);
}

static void print_run_result(const struct comparison *comparison, const struct call *old,
			     const struct call *new)
{
	switch (schedule_check_call(&comparison->schedule, old, new)) {
	case RUN_IOCTL_FAILED:
		fprintf(comparison->out, "  accepted, but enabling or disabling it fails with %s\n",
			errno_name(comparison->replay->calls[old->index].ioctl_error));
		break;
	case RUN_NEVER_SCHEDULED:
		fputs("  accepted, and never scheduled\n", comparison->out);
		break;
	case RUN_NEVER_COUNTED:
		fputs("  scheduled, and never counted\n", comparison->out);
		break;
	case RUN_AS_EXPECTED:
	case RUN_NO_WORKLOAD:
	case RUN_PMU_IN_USE:
		break;
	}
}

static void print_change(const struct comparison *comparison, const struct call *old)
{
	const struct call *new = comparison->new_calls[old->index];
	FILE *out = comparison->out;

	put_wrapped(out, "    ", view_fields(comparison->old, old));
	if (has_lost_its_pmu(comparison, old)) {
		const struct pmu *pmu = capture_pmu_asked(comparison->old->capture, old);

		fputs("  pmu: ", out);
		put_foreign(out, pmu ? pmu->name : "unknown");
		fputs(" is not here\n", out);
		return;
	}
	print_answer_changes(out, (struct viewed_call){ comparison->old, old },
			     (struct viewed_call){ comparison->new, new });
	if (call_refused(new) && call_errno(new) != call_errno(old))
		print_refusal(out, "  ", comparison->new, new);
	print_run_result(comparison, old, new);
}

static void compare_event(struct comparison *comparison, const struct event *event)
{
	const struct call *first_changed = NULL;
	size_t nr_changed = 0, nr_excused = 0;
	const char *first_reason = NULL;

	for (size_t i = 0; i < event->nr_all_calls; i++) {
		const struct call *old = event->calls[i];
		const char *reason = why_left_out(comparison, old);

		if (reason)
			comparison->nr_left_out++;
		if (reason && !has_lost_its_pmu(comparison, old)) {
			if (!nr_excused++)
				first_reason = reason;
		} else if (reason || has_changed(comparison, old)) {
			if (!nr_changed++)
				first_changed = old;
		}
	}
	if (first_changed) {
		comparison->nr_differences++;
		print_heading(comparison, "changed", event, nr_changed);
		print_change(comparison, first_changed);
	}
	if (first_reason) {
		print_heading(comparison, "left out", event, nr_excused);
		fprintf(comparison->out, "  %s\n", first_reason);
	}
}

/* Names each device's PMU that took calls in the recording, and of which all were left out. */
static bool print_untested_pmus(const struct comparison *comparison)
{
	const struct capture *capture = comparison->old->capture;
	const size_t nr_pmus = capture->machine.pmus.nr;
	bool *is_used __free = xcalloc(nr_pmus, sizeof(*is_used));
	bool *is_tested __free = xcalloc(nr_pmus, sizeof(*is_tested));
	bool has_untested = false;

	vec_for_each(call, &capture->calls) {
		const struct pmu *pmu = device_pmu_of(capture, *call);
		size_t i;

		if (!pmu)
			continue;
		i = pmu - capture->machine.pmus.at;
		is_used[i] = true;
		if (!is_tested[i])
			is_tested[i] = !why_left_out(comparison, *call);
	}
	for (size_t i = 0; i < nr_pmus; i++) {
		if (!is_used[i] || is_tested[i])
			continue;
		fputs("the PMU ", comparison->out);
		put_foreign(comparison->out, capture->machine.pmus.at[i].name);
		fputs(" was not tested: all its events were left out\n", comparison->out);
		has_untested = true;
	}
	return has_untested;
}

/* The replay made its calls in the recorded order. */
static int pair_calls(struct comparison *comparison)
{
	const call_vec *made = &comparison->new->capture->calls;
	size_t nr_made = 0;

	for (size_t i = 0; i < comparison->old->capture->calls.nr; i++) {
		const struct replayed_call *replayed = &comparison->replay->calls[i];

		if (replayed->obstacle || replayed->failure)
			continue;
		if (nr_made < made->nr)
			comparison->new_calls[i] = made->at[nr_made];
		nr_made++;
	}
	if (nr_made == made->nr)
		return 0;
	return fail("the replay made %zu calls, and the kernel saw %zu; is perfattr under seccomp?",
		    nr_made, made->nr);
}

static enum status compare_all(struct comparison *comparison)
{
	const call_vec *recorded = &comparison->old->capture->calls;
	struct topology topology __cleanup(topology_free);
	enum status status = STATUS_PASS;

	topology_build(&topology, recorded, FEATURE_TESTS_KEEP);
	vec_for_each(root, &topology.roots) {
		compare_event(comparison, root);
		vec_for_each(member, &root->members)
			compare_event(comparison, member);
	}
	if (comparison->nr_differences)
		status = STATUS_FAIL;
	else if (print_untested_pmus(comparison) || comparison->nr_left_out == recorded->nr)
		status = STATUS_SKIP;
	fprintf(comparison->out, "%zu of %zu calls replayed, %zu left out; %zu difference%s\n",
		recorded->nr - comparison->nr_left_out, recorded->nr, comparison->nr_left_out,
		comparison->nr_differences, plural(comparison->nr_differences));
	return status;
}

enum status replay_compare(FILE *out, const struct replay *replay, struct view *old,
			   struct view *new, const struct capture *holders)
{
	const struct call **new_calls __free = xcalloc(old->capture->calls.nr, sizeof(*new_calls));
	struct comparison comparison = {
		.out = out, .replay = replay, .old = old, .new = new, .new_calls = new_calls
	};
	enum status status;

	if (pair_calls(&comparison))
		return report_error();
	schedule_check_init(&comparison.schedule, replay, holders);
	status = compare_all(&comparison);
	schedule_check_free(&comparison.schedule);
	return status;
}
