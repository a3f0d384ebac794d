# SPDX-License-Identifier: GPL-2.0
"""bench.py [PART...]: perfattr beside its peers. The parts are capture, check, scale and guest."""
import configparser
import glob
import json
import os
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)) + '/../lib')
from attrs import FIELDS
from captures import Capture
from harness import PERF_SPECS, PERF_TESTS, TOP, run, write

GUEST = f'{TOP}/tests/vm/run'
SHAPES = 'alike', 'different', 'groups', 'processes', 'sections'
SIZES = 10, 100000, 1000000
os.environ['PATH'] = f'{TOP}/build:{os.environ["PATH"]}'


def seconds(*command, runs=1, statuses=(0,)):
    """The best of some runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        status = subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ).returncode
        times.append(time.perf_counter() - start)
        assert status in statuses, (command, status)
    return min(times)


def row(name, ours, theirs, unit=''):
    print(
        f'  {name:<52}{ours:>10,.{3 if unit else 0}f}{theirs:>12,.{3 if unit else 0}f} {unit:<2}{ours / theirs:>8.3f}',
        flush=True,
    )


def heading(title, peer):
    print(f'\n{title:<54}{"perfattr":>10}{peer:>12}{"ratio":>11}', flush=True)


def capture():
    for kernel in '6.12', 'latest':
        got = json.loads(
            run(
                GUEST,
                '--kernel',
                kernel,
                '--pmu',
                'none',
                '--icount',
                '--',
                'python3',
                'tests/bench/capture_cost.py',
                cwd=TOP,
            ).stdout
        )
        added = {
            tool: {key: value - got['bare'][key] for key, value in got[tool].items()}
            for tool in got
            if tool != 'memory'
        }
        added['light'] = {
            key: min(value, added['words'][key]) for key, value in added['light'].items()
        }
        heading(f'Instructions added to {got["bare"]["caller"]:,} a pair, on {kernel}', 'bpftrace')
        row(
            'record, reader included; raw attr only',
            added['record']['total'],
            added['light']['total'],
        )
        row(
            'record, reader included; the same fields',
            added['record']['total'],
            added['same']['total'],
        )
        row('in the caller; raw attr only', added['record']['caller'], added['light']['caller'])
        row('in the caller; the same fields', added['record']['caller'], added['same']['caller'])
        row('trace; raw attr only', added['trace']['total'], added['light']['total'])
        row('trace --json; raw attr only', added['json']['total'], added['light']['total'])
        row('start, in millions', got['record']['start'] / 1e6, got['light']['start'] / 1e6)
        print(
            f'  added to another syscall: {added["record"]["other"]}; to a pair while nobody reads: {added["unread"]["caller"]}'
        )
        print(
            '  record -a, after 10,000 and 110,000 calls:',
            *(f'{size / 1024:.1f} MiB' for size in got['memory']),
        )


def check():
    """What perf stat -ddd opens on 224 CPUs, once as a capture and once as the files of perf's hook."""
    spec, base = configparser.ConfigParser(), configparser.ConfigParser()
    spec.read(f'{PERF_SPECS}/test-stat-detailed-3')
    base.read(f'{PERF_SPECS}/base-stat')
    events = [
        {key: text.split('|')[0] for key, text in {**base['event'], **spec[name]}.items()}
        for name in spec.sections()[1:]
    ]
    events = [event for event in events if event['group_fd'] == '-1' and event['type'] != '4']
    events = (events * 2)[:25]
    made = Capture({'cpu/online': '0-223'})
    for number, (cpu, event) in enumerate((cpu, event) for event in events for cpu in range(224)):
        made.call(
            cpu=cpu,
            flags=int(event['flags']),
            **{key: int(text) for key, text in event.items() if key in FIELDS},
        )
        write(
            f'events/event-{number}',
            f'[event-{number}]\n'
            + ''.join(
                f'{key}={text}\n' for key, text in {**event, 'fd': number, 'cpu': cpu}.items()
            ),
        )
    # The files are moved into place, so that attr.py is timed on checking alone.
    os.chmod(
        write(
            'perf', '#!/bin/sh\nrmdir "$PERF_TEST_ATTR" && mv events "$PERF_TEST_ATTR"; exit 1\n'
        ),
        0o755,
    )
    runner = glob.glob(f'{PERF_TESTS}/**/attr.py', recursive=True)[0]
    heading('Checking', 'attr.py')
    row(
        '5,600 events against test-stat-detailed-3',
        seconds(
            'perfattr', 'check', made.save(status=1), f'{PERF_SPECS}/test-stat-detailed-3', runs=10
        ),
        seconds(
            sys.executable, runner, '-d', PERF_SPECS, '-p', './perf', '-t', 'test-stat-detailed-3'
        ),
        's',
    )
    for command in ('event', 'GenuineIntel-6-55-7', 'inst_retired.any'), (
        'metric',
        'GenuineIntel-6-55-7',
        'TopdownL1',
    ):
        print(
            f'  perfattr {command[0]} on cascadelakex: {seconds("perfattr", command[0], "--cpuid", *command[1:], runs=10) * 1000:.0f} ms'
        )


def scale():
    commands = {
        'check': ['check', 'capture', 'spec'],
        'show': ['show', 'capture'],
        'show --json': ['show', '--json', 'capture'],
        'gen': ['gen', 'capture'],
        'diff': ['diff', 'capture', 'capture'],
    }
    print(f'\nSeconds for {SIZES} calls\n  {"":<10}', *(f'{name:>20}' for name in commands))
    for shape in SHAPES:
        times = {name: [] for name in commands}
        for size in SIZES:
            run('synthesise', shape, size, 'capture')
            # A million different events are more than a spec holds, and gen refuses them.
            write(
                'spec',
                run('perfattr', 'gen', 'capture', status=None).stdout or '[event]\nevent = dummy',
            )
            for name, arguments in commands.items():
                times[name].append(
                    seconds(
                        'perfattr', *arguments, runs=2, statuses=(0, 2) if name == 'gen' else (0,)
                    )
                )
        print(
            f'  {shape:<10}',
            *(f'{" ".join(f"{time:.2f}" for time in times[name]):>20}' for name in commands),
            flush=True,
        )


def guest():
    runner = glob.glob(f'{PERF_TESTS}/**/attr.py', recursive=True)[0]
    # attr.py stops at the first failure, so both get the specs that pass.
    script = f'''cp -r {PERF_SPECS} /tmp/specs; rm /tmp/specs/test-record-C0; perf record -o /dev/null true 2>/dev/null; TIMEFORMAT=%R
        time perfattr run /tmp/specs >/dev/null; time perfattr run -j2 /tmp/specs >/dev/null
        time python3 {runner} -d /tmp/specs -p /usr/bin/perf &>/dev/null
        for calls in 10 100000; do time caller "loop $calls"; perfattr record -o /tmp/capture -- caller "loop $calls"
        time perfattr replay /tmp/capture >/dev/null; done'''
    one, two, theirs, *pace = map(float, run(GUEST, '--', 'bash', '-ec', script).stderr.split())
    heading("perf's suite, in a guest", 'attr.py')
    row('run', one, theirs, 's')
    row('run -j2', two, theirs, 's')
    heading('replay, in a guest', 'the program')
    row('10 calls', pace[1], pace[0], 's')
    row('100,000 calls', pace[3], pace[2], 's')


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for part in capture, check, scale, guest:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
