# SPDX-License-Identifier: GPL-2.0
"""
perf's own specs, against perf's own runner and its own hook.

Runs on: icelake arm64
"""
import configparser
import glob
import os
import re
import sys

from guest import WORK, record_program
from harness import ATTR_PY, MACHINE, PERF_SPECS, equal, main, perfattr, read, records, run
from harness import verdicts, write

CAPTURES = f'{WORK}/captures-perf'
SUITE = f'{CAPTURES}/specs'
HOOKS = '/tmp/hooks'
report = None


def copy_suite():
    """Debian's perf 7.3 sends a smaller attr than its specs say, which would fail them all."""
    size = records(record_program('perf stat -e page-faults true'))[-1]['attr']['size']
    stated = re.search(r'^size=(\d+)', read(f'{PERF_SPECS}/base-stat'), re.M)[1]
    for name in os.listdir(PERF_SPECS):
        text = read(f'{PERF_SPECS}/{name}')
        write(f'{SUITE}/{name}', re.sub(rf'^(size=.*){stated}', rf'\g<1>{size}', text, flags=re.M))


def run_suite():
    """Once, with the hook on and the captures saved."""
    global report
    if not report:
        copy_suite()
        os.chmod(
            write(
                'perf',
                f'#!/bin/sh\nmkdir -p {HOOKS}/$SPEC\nPERF_TEST_ATTR={HOOKS}/$SPEC exec perf "$@"\n',
            ),
            0o755,
        )
        report = perfattr('run', '--perf', './perf', '--captures', CAPTURES, SUITE, status=None)
    return report


def test_verdicts_are_those_of_attr_py():
    ours = verdicts(run_suite())
    # It stops at the first failure, so it gets one spec at a time; and one start of Python.
    write(
        'each.py',
        'import runpy, sys\nfor name in sys.argv[1:]:\n'
        f'    sys.argv = ["attr.py", "-v", "-d", "{SUITE}", "-p", "/usr/bin/perf", "-t", name]\n'
        '    print("\\n@", name, flush=True)\n'
        f'    try:\n        runpy.run_path("{ATTR_PY}", run_name="__main__")\n'
        '    except SystemExit as end:\n        print("FAILED" if end.code else "", flush=True)\n',
    )
    logs = dict(
        re.findall(
            r'@ (\S+)\n([^@]*)',
            run('sh', '-c', f'{sys.executable} each.py {" ".join(ours)} 2>&1').stdout,
        )
    )
    equal(
        ours,
        {
            name: 'fail'
            if 'FAILED' in log
            else 'skip'
            if re.search('unsupp|skipped', log)
            else 'pass'
            for name, log in logs.items()
        },
    )
    equal([ours['test-stat-default'], ours['test-stat-detailed-1']], ['pass', 'pass'])
    nr_foreign = run_suite().count('SKIP not for')
    print(
        f'# {len(ours) - list(ours.values()).count("skip")} verdicts of {len(ours) - nr_foreign} specs that apply'
    )
    # QEMU's Arm PMU has no branch records, no SPE, and few events.
    assert list(ours.values()).count('skip') <= nr_foreign + (16 if MACHINE == 'arm64' else 1)


def compare_with_hook(capture, folder):
    hooked = set()
    for path in glob.glob(f'{folder}/event-*'):
        parser = configparser.ConfigParser()
        parser.read(path)
        event = parser[parser.sections()[0]]
        hooked.add(
            tuple(
                int(event[key])
                for key in ('fd', 'group_fd', 'cpu', 'type', 'config', 'sample_type', 'read_format')
            )
        )
    kept = {
        (
            call['fd'],
            call['group_fd'],
            call['cpu'],
            call['attr']['type'],
            *(int(call['attr'][key], 16) for key in ('config', 'sample_type', 'read_format')),
        )
        for call in records(capture, 'call', '--probes', 'drop')
        if call['id']
    }
    equal((capture, kept), (capture, hooked))
    return len(hooked)


def test_matched_calls_are_those_of_the_hook():
    run_suite()
    assert (
        sum(
            compare_with_hook(f'{CAPTURES}/{name}.data', f'{HOOKS}/{name}')
            for name in os.listdir(HOOKS)
        )
        > 50
    )


def test_hook_agrees_without_one_workload():
    for number, command in enumerate(
        [
            'perf stat -r 3 true',
            'sleep 60 & timeout -s INT 5 perf record -o /dev/null --no-bpf-event -p $!; kill $!',
            'sleep 60 & perf record -o /dev/null --no-bpf-event -p $! -- true; kill $!',
        ]
    ):
        os.mkdir(f'hook{number}')
        record_program(f'env PERF_TEST_ATTR=hook{number} sh -c "{command}"')
        assert compare_with_hook('capture', f'hook{number}')


main()
