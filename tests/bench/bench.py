# SPDX-License-Identifier: GPL-2.0
"""bench.py [PART...]: perfattr beside its peers. The parts are capture, check, scale and guest."""
import configparser
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)) + '/../lib')
from attrs import FIELDS
from captures import Capture
from harness import ATTR_PY, PERF_SPECS, TOP, run, write

GUEST = f'{TOP}/tests/vm/run'
DETAILED = 'test-stat-detailed-3'
SHAPES = 'alike', 'different', 'groups', 'processes', 'sections'
SIZES = 10, 100000, 1000000
os.environ['PATH'] = f'{TOP}/build:{os.environ["PATH"]}'


def seconds(*command, runs=1, status=0):
    """The best of some runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
        assert done.returncode == status, done
    return min(times)


def row(name, ours, theirs, digits=0):
    figures = f'{ours:>10,.{digits}f}{theirs:>12,.{digits}f}{ours / theirs:>9.3f}'
    print(f'  {name:<52}{figures}', flush=True)


def heading(title, peer):
    print(f'\n{title:<54}{"perfattr":>10}{peer:>12}{"ratio":>9}', flush=True)


def capture_on(kernel):
    options = '--kernel', kernel, '--pmu', 'none', '--icount'
    got = json.loads(run(GUEST, *options, 'python3', 'tests/bench/capture_cost.py', cwd=TOP).stdout)
    memory, bare = [round(kib / 1024, 1) for kib in got.pop('memory')], got.pop('bare')
    added = {tool: {key: got[tool][key] - bare[key] for key in bare} for tool in got}
    light = {key: min(added['light'][key], added['words'][key]) for key in bare}
    record, same = added['record'], added['same']

    heading(f'Instructions added to {bare["caller"]:,} a pair, on {kernel}', 'bpftrace')
    for name, key in ('record, reader included', 'total'), ('in the caller', 'caller'):
        row(f'{name}; raw attr only', record[key], light[key])
        row(f'{name}; the same fields', record[key], same[key])
    row('trace; raw attr only', added['trace']['total'], light['total'])
    row('trace --json; raw attr only', added['json']['total'], light['total'])
    row('start, in millions', got['record']['start'] / 1e6, got['light']['start'] / 1e6)
    print('  added to another syscall:', record['other'])
    print('  added to a pair while nobody reads:', added['unread']['caller'])
    print('  MiB of record -a, after 10,000 and 110,000 calls:', *memory)


def capture():
    capture_on('6.12')
    capture_on('latest')


def check():
    """What perf stat -ddd opens on 224 CPUs, as a capture and as the files of perf's hook."""
    spec, base = configparser.ConfigParser(), configparser.ConfigParser()
    spec.read(f'{PERF_SPECS}/{DETAILED}')
    base.read(f'{PERF_SPECS}/base-stat')
    events = [
        {key: text.split('|')[0] for key, text in {**base['event'], **spec[name]}.items()}
        for name in spec.sections()[1:]
    ]
    events = [event for event in events if event['group_fd'] == '-1' and event['type'] != '4']
    events = (events * 2)[:25]
    made = Capture({'cpu/online': '0-223'})
    for number, (event, cpu) in enumerate(itertools.product(events, range(224))):
        fields = {key: int(text) for key, text in event.items() if key in FIELDS}
        made.call(cpu=cpu, flags=int(event['flags']), **fields)
        lines = [f'{key}={text}\n' for key, text in {**event, 'fd': number, 'cpu': cpu}.items()]
        write(f'events/event-{number}', f'[event-{number}]\n' + ''.join(lines))
    # The files are moved into place, so that attr.py is timed on checking alone.
    write('perf', '#!/bin/sh\nrmdir "$PERF_TEST_ATTR" && mv events "$PERF_TEST_ATTR"; exit 1\n')
    os.chmod('perf', 0o755)

    ours = seconds('perfattr', 'check', made.save(status=1), f'{PERF_SPECS}/{DETAILED}', runs=10)
    theirs = seconds(sys.executable, ATTR_PY, '-d', PERF_SPECS, '-p', './perf', '-t', DETAILED)
    heading('Seconds to check', 'attr.py')
    row(f'5,600 events against {DETAILED}', ours, theirs, 3)
    for command, name in ('event', 'inst_retired.any'), ('metric', 'TopdownL1'):
        took = seconds('perfattr', command, '--cpuid', 'GenuineIntel-6-55-7', name, runs=10)
        print(f'  perfattr {command} on cascadelakex: {took * 1000:.0f} ms')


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
            spec = run('perfattr', 'gen', 'capture', status=None).stdout
            write('spec', spec or '[event]\nevent = dummy')
            for name, arguments in commands.items():
                status = 2 if name == 'gen' and not spec else 0
                times[name].append(f'{seconds("perfattr", *arguments, runs=3, status=status):.2f}')
        print(f'  {shape:<10}', *(f'{" ".join(row):>20}' for row in times.values()), flush=True)


def guest():
    # attr.py stops at the first failure, so both get the specs that pass.
    script = f'''cp -r {PERF_SPECS} /tmp/specs; rm /tmp/specs/test-record-C0; TIMEFORMAT=%R
        for round in 1 2; do
            time perfattr run /tmp/specs >/dev/null
            time perfattr run -j2 /tmp/specs >/dev/null
            time python3 {ATTR_PY} -d /tmp/specs -p /usr/bin/perf &>/dev/null
        done
        for calls in {" ".join(map(str, SIZES))}; do
            time perfattr record -o /tmp/capture -- caller "loop $calls"
            time perfattr replay /tmp/capture >/dev/null
        done'''
    done = run(GUEST, '--simulated', '--timeout', 3600, 'bash', '-ec', script)
    times = list(map(float, done.stderr.split()))
    # The first round also fetches each program's files from the host.
    one, two, theirs, *pace = times[3:]
    heading("Seconds for perf's suite, in a guest", 'attr.py')
    row('run', one, theirs, 1)
    row('run -j2', two, theirs, 1)
    heading('Seconds to replay, in a guest', 'recording')
    for size, recording, replay in zip(SIZES, pace[::2], pace[1::2]):
        row(f'{size:,} calls', replay, recording, 1)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for part in capture, check, scale, guest:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
