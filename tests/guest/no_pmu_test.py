# SPDX-License-Identifier: GPL-2.0
"""
A virtual machine without a PMU.

Runs on: none
"""
from attrs import SOFTWARE, opening
from guest import record
from harness import PERF_SPECS, SPECS, equal, has, main, perfattr, records, write


def test_without_a_pmu_hardware_specs_are_skipped():
    report = perfattr(
        'run',
        *(
            f'{PERF_SPECS}/test-{name}'
            for name in ('stat-basic', 'stat-group', 'record-branch-any', 'record-group')
        ),
        status=4,
    )
    assert report.count('ENOENT') + report.count('EOPNOTSUPP') >= 4, report
    has(
        report,
        'test-stat-basic # SKIP [event] was refused: cycles: ENOENT',
        'its last refused call was',
    )
    has(perfattr('run', f'{SPECS}/test-stat-detailed-1'), '4 of 4 sections matched')


def test_fallback_to_a_clock_is_one_chain():
    tries = [opening(precise_ip=level, freq=1, sample_freq=99) for level in (3, 2, 1, 0)]
    text = perfattr('show', record(*tries, opening(type=SOFTWARE, freq=1, sample_freq=99)))
    has(
        text,
        'try 1: cycles with precise_ip 3: ENOENT',
        'try 4: precise_ip 1 -> 0: ENOENT',
        'try 5: type HARDWARE -> SOFTWARE: ok',
        'no core PMU',
        'now samples a clock in place of cycles',
    )
    equal(text.count('any CPU'), 1)
    equal(records('capture')[0]['cause']['rule'], 'no-core-pmu')


def test_lockdown_is_named():
    """There is no way back, so this comes last."""
    write('/sys/kernel/security/lockdown', 'integrity')
    has(perfattr('trace', '--', 'true', status=2), 'locked down', 'sign perfattr.ko')


main()
