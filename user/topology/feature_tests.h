/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the events that a program measures with from those that only test for a feature. */
#ifndef TOPOLOGY_FEATURE_TESTS_H
#define TOPOLOGY_FEATURE_TESTS_H

#include "capture/capture.h"

/* Whose feature tests to set aside. */
enum feature_test_policy {
	FEATURE_TESTS_KEEP,
	FEATURE_TESTS_DROP,
	FEATURE_TESTS_DROP_PERFS, /* only those of perf's own processes */
	NR_FEATURE_TEST_POLICIES,
};

/* By enum feature_test_policy, as specs and options write them; NULL ends the list. */
extern const char *const feature_test_policy_names[NR_FEATURE_TEST_POLICIES + 1];

/*
 * Sets is_feature_test on the accepted calls that only test for a feature. An event is real instead if:
 *
 *  - it or another event of its group was mapped, enabled after the open, or kept until exit;
 *  - it was open while its process opened or closed such an event;
 *  - its process used no event in that way, and it was open at that process's last call; or
 *  - its group was refused a member, so that the program had to give the group up.
 */
void mark_feature_tests(struct capture *capture);

/* Whether the caller is the perf tool. */
bool call_is_by_perf(const struct call *call);
/* Whether it is an accepted feature test that the policy sets aside. mark_feature_tests() must have run. */
bool call_is_dropped(const struct call *call, enum feature_test_policy policy);
size_t count_dropped_calls(const struct capture *capture, enum feature_test_policy policy);
/* Whether it is a refused feature test of perf's, which no spec need cover and which diff ignores. */
bool refusal_is_ignored(const struct call *call, enum feature_test_policy policy);

#endif /* TOPOLOGY_FEATURE_TESTS_H */
