# SPDX-License-Identifier: GPL-2.0
"""
The project's own specs on each real driver. It saves their captures for the tests that follow.

Runs on: x86 arm64
"""
import os
import re

from attrs import opening
from guest import KERNEL, PERF_RECORD, WORK, pmu_type, record, record_program
from harness import PERF_SPECS, SPECS, equal, has, lacks, main, only, perfattr
from harness import read, records, verdicts, write

CAPTURES = f'{WORK}/captures-own'
# The pattern that is cut from each spec's command, and what takes its place.
OPTIONS = {
    'test-record-branch-filter': (' -j any_call,any_ret,u', ''),
    'test-record-call-graph-dwarf': (' --call-graph dwarf,4096', ''),
    'test-record-call-graph-fp': (' -g -e', ' -e'),
    'test-record-frequency': (' -F 97', ''),
    'test-record-group': (r'"\{(.*)\}"', r'"\1"'),
    'test-record-group-sampling': (':S"', '"'),
    'test-record-period': (' -c 1234567', ''),
    'test-stat-all-cpus': ('= -a', '='),
    'test-stat-cpu': ('= -C 0', '='),
    'test-stat-detailed-1': ('= -d', '='),
    'test-stat-detailed-2': ('= -dd', '= -d'),
    'test-stat-detailed-3': ('= -ddd', '= -dd'),
    'test-stat-group': (r'"\{(.*)\}"', r'"\1"'),
    'test-stat-no-inherit': ('= -i', '='),
    'test-stat-topdown': ('= -M TopdownL1', '='),
}


def test_own_specs_pass_strictly():
    os.makedirs(CAPTURES)
    os.symlink(SPECS, f'{CAPTURES}/specs')
    results = verdicts(perfattr('run', '--strict', '--captures', CAPTURES, SPECS))
    assert list(results.values()).count('pass') >= 15, results


@only('icelake')
def test_each_spec_fails_without_its_option():
    for name, (option, plain) in OPTIONS.items():
        text, nr_cuts = re.subn(option, plain, read(f'{SPECS}/{name}'), count=1)
        assert nr_cuts, name
        write(name, text)
    report = perfattr('run', '--base-dir', SPECS, '.', status=1)
    equal(set(verdicts(report).values()), {'fail'})
    lacks(report, 'exited with')


@only('icelake')
def test_fixed_counter_bug_of_2019_is_caught():
    record_program(f'{PERF_RECORD} -e cpu/event=0xc0/ true')
    has(
        perfattr('check', 'capture', f'{SPECS}/test-record-fixed-counters', status=1),
        'frequency mode, expected period 2000003',
    )


@only('hybrid')
def test_hybrid_gets_verdicts_on_perfs_specs():
    report = perfattr('run', '--ignore', 'size', PERF_SPECS, status=1)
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


@only('hybrid')
def test_hybrid_refusals():
    atom = pmu_type('cpu_atom')
    calls = records(
        record(
            opening(),
            opening(config=atom << 32, group_fd='@0'),
            opening(config=atom << 32, pid=-1, cpu=0),
        )
    )
    # 6.1 compares only the events that are in the group already, and so takes this one.
    mixed = 'group-pmus' if KERNEL > (6, 1) else None
    equal(
        [call['errno'] and call['cause']['rule'] for call in calls[1:]], [mixed, 'other-pmus-cpu']
    )
    equal(
        records(record(opening(config=atom << 32, pid=-1, cpu=calls[2]['cause']['fix']['cpu'])))[0][
            'pmu'
        ],
        'cpu_atom',
    )


@only('hybrid')
def test_generic_event_is_bound_to_one_core_pmu():
    has(
        perfattr('show', record(opening(config=1))),
        'bound to cpu_core, and will not count on cpu_atom',
    )
    lacks(perfattr('show', f'{CAPTURES}/test-stat-default.data'), 'note:')


@only('bonnell')
def test_precision_beyond_the_pmus():
    cause = records(record(opening(precise_ip=3, sample_period=99999)))[0]['cause']
    equal((cause['rule'], cause['certain'], cause['fix']), ('precision', True, {'precise_ip': 2}))
    assert records(record(opening(precise_ip=2, sample_period=99999)))[0]['id']


main()
