#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf's own specs. PERFATTR_EXPECT may name a file of known results.

# shellcheck source=tests/suite.sh
. ./suite.sh
needs_perf
for folder in /usr/lib/perf-core/tests /usr/libexec/perf-core/tests; do
	for specs in "$folder/attr" "$folder/shell/attr"; do
		[ ! -d "$specs" ] || run_suite ${PERFATTR_EXPECT:+--expect "$PERFATTR_EXPECT"} "$specs"
	done
done
skip "the specs of perf are not installed"
