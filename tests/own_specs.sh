#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The project's own specs.

# shellcheck source=tests/suite.sh
. ./suite.sh
needs_perf
run_suite specs
