# SPDX-License-Identifier: GPL-2.0
"""
replay, diff, why and the conformance suite find the bugs that are planted in the simulated PMU.

Runs on: simulated-icelake
"""
from attrs import DUMMY, RAW, opening
from guest import planted, pmu_type, record
from harness import PERF_SPECS, SPECS, equal, has, lacks, main, perfattr, run, verdicts, write

CONFORMANCE = f'{SPECS}/conformance'
WORKLOAD = [
    opening(),
    opening(config=3, group_fd='@0'),
    opening(type=RAW, config=0x104010D),
    opening(config=1, exclude_guest=1),
    'spin 20',
]


def test_replay_finds_each_planted_bug():
    record(*WORKLOAD)
    has(
        perfattr('replay', '--enable', 'capture'),
        '4 of 4 calls replayed, 0 left out; 0 differences',
    )
    for bug, *texts in (
        ('wrong-mapping', 'changed: cache-misses', 'hw_config: 0x3412e -> 0x34f2e'),
        ('drops-config-bit', 'bits 0x40000 differ'),
        ('refuses-exclude-guest', 'changed: instructions', 'errno: accepted -> EINVAL'),
        ('add-fails', 'accepted, and never scheduled'),
        ('never-counts', 'never counted'),
    ):
        with planted(bug):
            has(perfattr('replay', '--enable', 'capture', status=1), *texts)


def test_replay_reviews_each_repeat_of_a_group():
    record(*(opening(**call) for i in (0, 2) for call in ({}, dict(config=3, group_fd=f'@{i}'))))
    with planted('wrong-mapping'):
        has(perfattr('replay', 'capture', status=1), 'changed: cache-misses', '1 difference')
    with planted('refuses-cycles'):
        has(perfattr('replay', 'capture', status=1), 'left out: cache-misses', '2 of 4 calls')


def test_conformance_finds_each_planted_bug():
    lacks(perfattr('run', '--strict', '--pmu', 'uncore_cbox_0', CONFORMANCE), 'SKIP')
    perfattr('run', CONFORMANCE)
    for bug, spec in ('software-leader', 'test-software-leader'), (
        'claims-foreign',
        'test-foreign-type',
    ):
        with planted(bug):
            equal(
                [
                    name
                    for name, result in verdicts(perfattr('run', CONFORMANCE, status=1)).items()
                    if result == 'fail'
                ],
                [spec],
            )


def test_unchecked_group_shows_in_a_diff():
    script = [opening(**DUMMY)] + [opening(config=4, group_fd='@0')] * 9
    record(*script, path='good')
    with planted('software-leader'):
        has(
            perfattr('diff', 'good', record(*script, path='bad'), status=1),
            'errno: EINVAL -> accepted',
        )


def test_reproducer_builds_and_shows_the_bug():
    write(
        'reproducer.c',
        perfattr('replay', '--c', record(*WORKLOAD, opening(type=pmu_type('uncore_cbox_0')))),
    )
    run('cc', '-Wall', '-Werror', '-o', 'reproducer', 'reproducer.c')
    run('./reproducer')
    with planted('refuses-exclude-guest'):
        has(
            run('./reproducer', status=1).stdout,
            'instructions: Invalid argument (recorded: Success)',
        )


def test_why_finds_the_one_bit_that_decides():
    for bug, sent in ('refuses-exclude-guest', 1), ('needs-exclude-guest', 0):
        with planted(bug):
            has(
                perfattr('why', record(opening(exclude_guest=sent, inherit=1, sample_type=7))),
                f'accepted if you set exclude_guest = {1 - sent}',
            )


def test_strict_catches_a_driver_that_refuses_cycles():
    with planted('refuses-cycles'):
        has(perfattr('run', f'{PERF_SPECS}/test-stat-default'), ', 1 refused')
        has(
            perfattr('run', '--strict', f'{PERF_SPECS}/test-stat-default', status=1),
            'refused: cycles: ENOENT',
        )


def test_refusal_that_no_rule_explains():
    with planted('refuses-exclude-guest'):
        has(perfattr('show', record(opening(exclude_guest=1))), 'cause: the driver refused it')


def test_own_specs_pass_as_in_make_run_without_real_drivers():
    has(perfattr('run', '--strict', SPECS), 'test-stat-topdown # ', 'fail:0')


main()
