# SPDX-License-Identifier: GPL-2.0
"""When perf exits with the wrong status: what is a skip, and what a failure."""
import errno

from attrs import SOFTWARE
from captures import Capture
from harness import has, main, perfattr, write

FAIL, SKIP = 1, 4
USAGE = 129
CLOCK = dict(type=SOFTWARE, config=1)
REFUSED = dict(errno=errno.ENOENT, config=1)
BOTH = '[event1]\ntype = 1\npinned = 0\n[event2]\ntype = 0\nconfig = 1'


def check(capture, exit_status, spec, verdict):
    spec = write('spec', f'[config]\ncommand = stat\n{spec}')
    return perfattr('check', capture.save(status=exit_status), spec, status=verdict)


def test_wrong_status_without_a_cause_fails():
    has(check(Capture(), 1, '[event]', FAIL), 'perf exited with 1, not 0; no call was refused')
    check(Capture().also(**CLOCK), 255, '[event]', FAIL)
    check(Capture().also(**CLOCK), 0, 'ret = 1\n[event]', FAIL)


def test_refusal_after_which_perf_gave_up_is_a_skip():
    has(check(Capture().also(**REFUSED), 255, BOTH, SKIP), 'was instructions: ENOENT')
    check(Capture().also(**CLOCK).also(**REFUSED), 255, BOTH, SKIP)
    # It never came to the second CPU.
    on_each_cpu = BOTH.replace('pinned = 0', 'count = cpus')
    check(Capture().also(cpu=0, **CLOCK).also(cpu=0, **REFUSED), 255, on_each_cpu, SKIP)
    fell_back = Capture().also(errno=errno.ENOENT, sample_period=9).also(sample_period=9, **CLOCK)
    check(fell_back.also(**REFUSED), 255, '[event1]\ntype = 0\n[event2]\ntype = 0', SKIP)
    check(Capture().also(**REFUSED), 255, f'test_ret = true\n{BOTH}', FAIL)


def test_refusal_that_perf_got_over_explains_nothing():
    check(Capture().also(**REFUSED).also(**CLOCK), 255, BOTH, FAIL)
    counted = Capture()
    clock = counted.call(disabled=1, **CLOCK)
    check(counted.also(**REFUSED).release(clock, 5), 255, BOTH, FAIL)


def test_refusal_does_not_excuse_a_mismatch():
    has(check(Capture().also(pinned=1, **CLOCK).also(**REFUSED), 255, BOTH, FAIL), 'pinned: exp')
    check(Capture().also(**CLOCK).also(type=2).also(**REFUSED), 255, BOTH, FAIL)
    check(Capture().also(**REFUSED), 255, 'refused = fail\n[event]\ntype = 1', FAIL)


def test_rejected_command_line_skips_only_perfs_own_specs():
    check(Capture(), USAGE, '[event]\ntype = 0', SKIP)
    check(Capture(), USAGE, '[event]\nevent = cycles', FAIL)
    check(Capture(), USAGE, 'timeout = 5\n[event]', FAIL)
    # It has opened an event, so this status is its workload's.
    check(Capture().also(**CLOCK), USAGE, '[event]', FAIL)


def test_spec_for_an_absent_pmu_is_skipped_only_if_perf_rejects_it_too():
    has(check(Capture(), USAGE, '[event]\nevent = absent/config=1/', SKIP), 'absent')
    check(Capture(), 1, '[event]\nevent = absent/config=1/', FAIL)


main()
