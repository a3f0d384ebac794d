# SPDX-License-Identifier: GPL-2.0
"""The project's own specs on each simulated PMU. Each guest is given the names of its tests."""
import glob
import os
import struct

from attrs import RAW, SOFTWARE, opening
from guest import PERF_RECORD, WORK, planted, pmu_type, record, record_program
from harness import (
    PERF_SPECS,
    SPECS,
    TOP,
    equal,
    has,
    lacks,
    main,
    perfattr,
    records,
    run,
    verdicts,
    write,
)

CAPTURES = f'{WORK}/captures-own'


def test_own_specs_pass_strictly():
    os.makedirs(CAPTURES)
    os.symlink(SPECS, f'{CAPTURES}/specs')
    assert (
        list(verdicts(perfattr('run', '--strict', '--captures', CAPTURES, SPECS)).values()).count(
            'pass'
        )
        >= 15
    )


def without(name, unwanted):
    """One of the saved captures, less the calls that @unwanted picks."""
    path = f'{CAPTURES}/{name}.data'
    with open(path, 'rb') as file:
        data = file.read()
    dropped = iter([unwanted(call) for call in records(path)])
    kept, at = data[:16], 16
    while at < len(data):
        size, kind = struct.unpack_from('<IH', data, at)
        if kind != 2 or not next(dropped):
            kept += data[at : at + size]
        at += size
    assert len(kept) < len(data)
    return write('edited', kept)


def test_detailed_spec_fails_without_the_option():
    has(
        perfattr(
            'check', f'{CAPTURES}/test-stat-default.data', f'{SPECS}/test-stat-detailed-1', status=1
        ),
        'L1-dcache-loads is missing',
    )
    has(
        perfattr(
            'check', f'{CAPTURES}/test-stat-detailed-1.data', f'{SPECS}/test-stat-default', status=1
        ),
        'unexpected call: L1-dcache-loads',
    )


def test_topdown_spec_misses_any_one_event():
    configs = {
        call['attr']['config']
        for call in records(f'{CAPTURES}/test-stat-topdown.data')
        if call['attr']['type'] == RAW
    }
    assert len(configs) >= 7
    for config in configs:
        edited = without('test-stat-topdown', lambda call: call['attr']['config'] == config)
        has(perfattr('check', edited, f'{SPECS}/test-stat-topdown', status=1), 'is missing')


def test_default_spec_misses_an_event_that_is_present():
    edited = without('test-stat-default', lambda call: call['name'] == 'branch-misses')
    has(
        perfattr('check', edited, f'{SPECS}/test-stat-default', status=1),
        'branch-misses is missing',
    )


def test_fixed_counter_bug_of_2019_is_caught():
    record_program(f'{PERF_RECORD} -e cpu/event=0xc0/ true')
    has(
        perfattr('check', 'capture', f'{SPECS}/test-record-fixed-counters', status=1),
        'frequency mode, expected period 2000003',
    )


def test_bonnell_front_end_has_its_encodings():
    sent = {
        (call['attr']['config'], call['attr'].get('sample_period'))
        for call in records(f'{CAPTURES}/test-record-front-end-bonnell.data')
    }
    assert {('0x380', 200000), ('0x10001a9', 2000000)} <= sent, sent


def test_strict_catches_a_driver_that_refuses_cycles():
    with planted('refuses-cycles'):
        has(perfattr('run', f'{PERF_SPECS}/test-stat-default'), ', 1 refused')
        has(
            perfattr('run', '--strict', f'{PERF_SPECS}/test-stat-default', status=1),
            'refused: cycles: ENOENT',
        )


def test_simulated_pmu_refuses_to_load_beside_another():
    module = f'{TOP}/build/modules/{os.uname().release}/perfattr_simpmu.ko'
    with open(module, 'rb') as file:
        twin = file.read().replace(b'perfattr_simpmu\0', b'perfattr_twinpm\0')
    run('insmod', write('twin.ko', twin), status=1)
    has(run('dmesg').stdout, 'this machine has a PMU')


def test_hybrid_needs_the_events_of_both_pmus():
    for name in 'test-stat-default', 'test-record-period':
        edited = without(name, lambda call: call['pmu'] == 'cpu_atom')
        has(perfattr('check', edited, f'{SPECS}/{name}', status=1), 'cpu_atom is missing')


def test_hybrid_gets_verdicts_on_perfs_specs():
    report = perfattr('run', PERF_SPECS, status=1)
    has(report, 'relaxed for a hybrid CPU')
    results = verdicts(report)
    assert list(results.values()).count('pass') >= 22, report
    # What does not pass is perf's doing, and the report says what it did.
    lacks(report, 'ERROR', 'do not meet', 'nothing was checked')
    print(
        '#',
        *(
            name
            for name, result in results.items()
            if result != 'pass' and f'{name} # SKIP not for' not in report
        ),
    )


def test_hybrid_refusals():
    atom = pmu_type('cpu_atom')
    calls = records(
        record(
            opening(),
            opening(config=atom << 32, group_fd='@0'),
            opening(config=atom << 32, pid=-1, cpu=0),
        )
    )
    equal([call['cause']['rule'] for call in calls[1:]], ['group-pmus', 'other-pmus-cpu'])
    equal(
        records(record(opening(config=atom << 32, pid=-1, cpu=calls[2]['cause']['fix']['cpu'])))[0][
            'pmu'
        ],
        'cpu_atom',
    )


def test_case_13_bound_to_one_core_pmu():
    has(
        perfattr('show', record(opening(config=1))),
        'bound to cpu_core, and will not count on cpu_atom',
    )
    lacks(perfattr('show', f'{CAPTURES}/test-stat-default.data'), 'note:')


def test_notes_are_quiet_on_ordinary_runs():
    shown = ''.join(perfattr('show', path) for path in glob.glob(f'{CAPTURES}/*.data'))
    has(shown, 'cycles', 'open for')
    lacks(shown, 'note:')


def test_precision_beyond_the_pmus():
    cause = records(record(opening(precise_ip=3, sample_period=99999)))[0]['cause']
    equal((cause['rule'], cause['certain'], cause['fix']), ('precision', True, {'precise_ip': 1}))
    assert records(record(opening(precise_ip=1, sample_period=99999)))[0]['id']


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
    has(perfattr('run', f'{SPECS}/test-stat-detailed-1'), '4 of 5 sections matched')


def test_case_4_fallback_is_one_chain():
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
