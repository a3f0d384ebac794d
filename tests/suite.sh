# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the kselftests that run specs have in common.

KSFT_SKIP=4

skip() {
	echo "1..0 # SKIP $*"
	exit $KSFT_SKIP
}

needs_perf() {
	perf version >/dev/null 2>&1 || skip "perf is not installed"
}

# A machine that cannot capture at all is a skip. Any trouble after that is a failure.
run_suite() {
	reason=$(./perfattr holders 2>&1 >/dev/null) || skip "$reason"
	exec ./perfattr run "$@"
}
