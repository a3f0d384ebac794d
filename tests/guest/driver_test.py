# SPDX-License-Identifier: GPL-2.0
"""replay, why and the conformance suite. Each guest is given the names of its tests."""
import re
import shutil

from attrs import DUMMY, RAW, SOFTWARE, opening
from guest import KERNEL, NOBODY, PARANOID, PERF_RECORD, WORK, planted, pmu_type, record
from guest import record_program, setting
from harness import SPECS, TOP, equal, has, lacks, main, perfattr, records, run, verdicts, write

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


def test_case_10_shows_in_a_diff():
    script = [opening(**DUMMY)] + [opening(config=4, group_fd='@0')] * 9
    record(*script, path='good')
    with planted('software-leader'):
        has(
            perfattr('diff', 'good', record(*script, path='bad'), status=1),
            'errno: EINVAL -> accepted',
        )


def test_two_runs_do_not_differ_and_replay_cleanly():
    for path in 'one', 'two':
        record_program(PERF_RECORD + ' -a -e {cpu-clock,sched:sched_switch} true', path)
    perfattr('diff', 'one', 'two')
    has(perfattr('replay', '-o', 'again', 'one'), ' 0 left out; 0 differences')
    equal(len(records('again')), len(records('one')))


def test_replay_keeps_credentials_and_lifetimes_and_spares_real_targets():
    watch = dict(type=5, bp_type=2, bp_addr=0x10000, bp_len=8, exclude_kernel=1)
    with setting(PARANOID, 2):
        record(
            *[opening(**watch)] * 5,
            'close @0',
            opening(**watch),
            opening(pid=1, **DUMMY),
            f'uid {NOBODY}',
            opening(**DUMMY),
            opening(exclude_kernel=1, **DUMMY),
        )
        has(perfattr('replay', '-o', 'again', 'capture'), '9 of 9 calls replayed')
    equal(
        [(call['errno'], call['caller']['uid']) for call in records('again')],
        [(call['errno'], call['caller']['uid']) for call in records('capture')],
    )
    assert 1 not in [call['pid'] for call in records('again')]
    with setting(PARANOID, 1):
        has(
            perfattr('replay', 'capture'), 'left out', 'the sysctl that decides it', '0 differences'
        )


def test_probes_are_replayed_only_on_request():
    record(opening(type=pmu_type('kprobe'), name='do_exit'))
    has(perfattr('replay', 'capture', status=4), 'left out: kprobe do_exit', '--all')
    perfattr('replay', '--all', '-o', 'again', 'capture')
    equal([(call['name'], call['errno']) for call in records('again')], [('kprobe do_exit', None)])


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


def test_specs_expect_the_drivers_side():
    record(opening(config=3, sample_type=1 << 11, branch_sample_type=8, exclude_hv=1))
    perfattr(
        'check',
        'capture',
        write(
            'spec',
            '[event]\npmu = cpu\nhw_config = 0x3412e\nkernel_branch_sample_type = ANY+USER+KERNEL',
        ),
    )
    has(
        perfattr('check', 'capture', write('spec', '[event]\nhw_config = 0x3412f'), status=1),
        'got 0x3412e',
    )


def test_case_11_the_one_bit_that_decides():
    for bug, sent in ('refuses-exclude-guest', 1), ('needs-exclude-guest', 0):
        with planted(bug):
            has(
                perfattr('why', record(opening(exclude_guest=sent, inherit=1, sample_type=7))),
                f'accepted if you set exclude_guest = {1 - sent}',
            )


def test_why_leaves_a_group_and_combines_changes():
    has(
        perfattr('why', record(opening(config=4), *[opening(config=4, group_fd='@0')] * 8)),
        'outside the group',
    )
    text = perfattr(
        'why',
        record(
            opening(precise_ip=1, inherit_thread=1, sigtrap=0, use_clockid=1, clockid=99, comm=1)
        ),
    )
    equal(len(re.findall(' set ', text)), 3)
    has(perfattr('why', record(opening(type=999)), status=1), 'none of')


def test_kernel_change_is_found():
    """6.12 accepts inherit with READ and TID. The stored capture was made there."""
    stored = f'{TOP}/tests/data/v1-x86_64.capture'
    if KERNEL < (6, 12):
        has(
            perfattr('replay', stored, status=1),
            'sample_type=TID+READ inherit',
            'errno: accepted -> EINVAL',
            'before Linux 6.12',
            '1 difference',
        )
    else:
        perfattr('replay', stored)
    equal(
        records(record(opening(type=SOFTWARE, inherit=1, sample_type=18)))[0]['errno'],
        'EINVAL' if KERNEL < (6, 12) else None,
    )


def test_arm_driver_conforms():
    results = verdicts(perfattr('run', CONFORMANCE))
    equal(
        {
            results[f'test-{name}']
            for name in ('own-event', 'foreign-type', 'large-group', 'software-leader')
        },
        {'pass'},
    )


def test_case_12_arm_refuses_exclude_idle():
    has(
        perfattr('why', record(opening(exclude_idle=1), opening())),
        'accepted if you set exclude_idle = 0',
    )
    assert int(records('capture')[1]['hw_config'], 16) & 0xFFFF == 0x11
    # For the host, which must read it the same.
    shutil.copy('capture', f'{WORK}/arm64.capture')
    write(f'{WORK}/arm64.json', perfattr('show', '--json', 'capture'))


main()
