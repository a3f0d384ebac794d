# SPDX-License-Identifier: GPL-2.0
"""
replay, why and the conformance suite, on Intel's driver.

Runs on: icelake
"""
import os
import re

from attrs import DUMMY, opening
from guest import NOBODY, PARANOID, PERF_RECORD, pmu_type, record, record_program, setting
from harness import SPECS, TOP, equal, has, lacks, main, perfattr, records, run, write

CONFORMANCE = f'{SPECS}/conformance'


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


def test_specs_expect_the_drivers_side():
    record(opening(config=3, sample_type=1 << 11, branch_sample_type=8, exclude_hv=1))
    perfattr(
        'check',
        'capture',
        write(
            'spec',
            '[event]\npmu = cpu\nhw_config = 0x13412e\nkernel_branch_sample_type = ANY+USER+KERNEL',
        ),
    )
    has(
        perfattr('check', 'capture', write('spec', '[event]\nhw_config = 0x13412f'), status=1),
        'got 0x13412e',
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


def test_simulated_pmu_refuses_to_load_beside_a_real_one():
    module = f'{TOP}/build/modules/{os.uname().release}/perfattr_simpmu.ko'
    run('insmod', module, status=1)
    has(run('dmesg').stdout, 'this machine has a PMU')


def test_replay_beside_the_watchdog_finds_no_difference():
    """Nine cycles events fill the PMU, and the watchdog has the fixed counter that one needs."""
    group = opening(disabled=1), *[opening(group_fd='@0')] * 8, 'enable @0', 'spin 5'
    has(perfattr('show', record(*group, path='starved')), 'never scheduled')
    with setting('/proc/sys/kernel/nmi_watchdog', 0):
        lacks(perfattr('show', record(*group, path='alone')), 'never scheduled')
    for capture in 'starved', 'alone':
        has(perfattr('replay', '--enable', capture), ' 0 left out; 0 differences')


def test_core_and_uncore_drivers_conform():
    has(perfattr('run', CONFORMANCE), 'pass:5 fail:0')
    lacks(perfattr('run', '--strict', '--pmu', 'uncore_cbox_0', CONFORMANCE), 'SKIP')


main()
