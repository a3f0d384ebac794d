#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the perf core expects of the core PMU, or of the one that PERFATTR_PMU names.

# shellcheck source=tests/suite.sh
. ./suite.sh
run_suite ${PERFATTR_PMU:+--pmu "$PERFATTR_PMU"} specs/conformance
