# SPDX-License-Identifier: GPL-2.0
"""
The project's own specs fail on what they should. It uses the captures that specs_test.py has saved.

Runs on: x86 arm64
"""
import glob
import itertools
import os
import re
import struct

from attrs import RAW
from harness import (
    MACHINE,
    SPECS,
    equal,
    has,
    lacks,
    main,
    only,
    perfattr,
    read,
    records,
    verdicts,
    write,
)

WORK = os.environ['PERFATTR_WORK']
CAPTURES = f'{WORK}/captures-own'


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


def test_no_spec_passes_the_capture_of_another():
    passes = set()
    for path in glob.glob(f'{CAPTURES}/*.data'):
        name = os.path.basename(path).removesuffix('.data')
        results = verdicts(perfattr('check', path, SPECS, status=1))
        passes |= {(spec, name) for spec, result in results.items() if result == 'pass'}
    assert len(passes) >= 15, passes
    allowed = {
        # perf lowers its default frequency to the kernel's limit, so the spec allows a lower one.
        ('test-record-default', 'test-record-frequency'),
        # Most models refuse the two events that -ddd adds, and a spec allows refused calls.
        ('test-stat-detailed-2', 'test-stat-detailed-3'),
    }
    # QEMU's Arm PMU refuses every cache event.
    if MACHINE == 'arm64':
        levels = ['test-stat-default', *(f'test-stat-detailed-{level}' for level in (1, 2, 3))]
        allowed |= set(itertools.combinations(levels, 2))
    equal({(spec, name) for spec, name in passes if spec != name} - allowed, set())


@only('icelake', 'skylake')
def test_topdown_spec_misses_any_one_event():
    configs = {
        call['attr']['config']
        for call in records(f'{CAPTURES}/test-stat-topdown.data')
        if call['attr']['type'] == RAW
    }
    allowed = set()
    for config in configs:
        edited = without('test-stat-topdown', lambda call: call['attr']['config'] == config)
        report = perfattr('check', edited, f'{SPECS}/test-stat-topdown', status=None)
        if 'fail:1' not in report:
            allowed.add(config)
    # Newer perfs also open the events of the thresholds, and those may be absent.
    cpuid = {'icelake': 'GenuineIntel-6-7E-5', 'skylake': 'GenuineIntel-6-5E-3'}[MACHINE]
    needs = perfattr('metric', '--cpuid', cpuid, 'TopdownL1').splitlines()
    assert len(configs - allowed) >= 5, (configs, allowed)
    assert len(allowed) <= sum('threshold' in line for line in needs), (allowed, needs)


def test_default_spec_misses_an_event_that_is_present():
    edited = without(
        'test-stat-default', lambda call: re.search(r'\b(?<!stalled-)cycles', call['name'])
    )
    has(perfattr('check', edited, f'{SPECS}/test-stat-default', status=1), 'cycles', 'is missing')


@only('bonnell')
def test_bonnell_front_end_has_its_encodings():
    sent = {
        (call['attr']['config'], call['attr'].get('sample_period'))
        for call in records(f'{CAPTURES}/test-record-front-end-bonnell.data')
    }
    assert {('0x380', 200000), ('0x10001a9', 2000000)} <= sent, sent


@only('hybrid', 'lunar')
def test_hybrid_needs_the_events_of_both_pmus():
    for name in 'test-stat-default', 'test-record-period':
        edited = without(name, lambda call: call['pmu'] == 'cpu_atom')
        has(perfattr('check', edited, f'{SPECS}/{name}', status=1), 'cpu_atom is missing')


def test_notes_are_quiet_on_ordinary_runs():
    shown = ''.join(perfattr('show', path) for path in glob.glob(f'{CAPTURES}/*.data'))
    has(shown, 'cycles', 'open for')
    lacks(shown, 'note:')


@only('arm64')
def test_capture_of_another_architecture_reads_the_same():
    equal(perfattr('show', '--json', f'{WORK}/arm64.capture'), read(f'{WORK}/arm64.json'))


main()
