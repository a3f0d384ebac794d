# SPDX-License-Identifier: GPL-2.0
"""Each parser under libFuzzer: a short seeded run, or ten minutes."""
import glob
import os
import shutil

from captures import Capture
from harness import SPECS, THOROUGH, TOP, has, main, run, write

SECONDS = 600


def fuzz(target, runs, seeds=(), files=()):
    os.mkdir('corpus')
    for number, seed in enumerate(seeds):
        write(f'corpus/{number}', seed)
    for path in files:
        shutil.copy(path, 'corpus')
    limit = f'-max_total_time={SECONDS}' if THOROUGH else f'-runs={runs}'
    log = run(
        f'{TOP}/build/fuzzing/fuzz',
        '-seed=1',
        '-timeout=60',
        '-max_len=16384',
        f'-artifact_prefix={TOP}/build/fuzzing/',
        limit,
        'corpus',
        env={**os.environ, 'PERFATTR_FUZZ': target},
    ).stderr
    has(log, 'DONE')
    print('#', log.splitlines()[-1])


def test_capture():
    for version in 1, 2:
        capture = Capture({'pmu/kprobe/type': 8}, version=version)
        capture.also(leader=capture.call(), errno=22).also(type=8, name=b'f').save(f'v{version}')
    fuzz('capture', 4000, files=['v1', 'v2'] + glob.glob(f'{TOP}/tests/data/*.capture'))


def test_spec():
    seeds = [
        '[config]\nret = 1|2\nsysctl = a.b=1\ncpuid = A-(1|2)\n[event]\nevent = cycles, cpu/config=1/k\ncount = cpus*2\n'
        '[event2]\nfd = 1\ntype = 0..3\n[event3]\ngroup_fd = 1\nrepeat = 1..\ntarget = cgroup:/a\nothers = 0\nerrno = EINVAL'
    ]
    fuzz('spec', 10000, seeds, glob.glob(f'{SPECS}/base-*'))


def test_auxv():
    fuzz('auxv', 30000, ['not (auxv["AT_HWCAP"] & 0x400000 == 0 or 1 << 2 >= 3)'])


def test_format():
    fuzz(
        'format', 10000, ['config:0-7,32-35\ncpu/event=0x18e,period=5,named/kp', 'config1:3\nevent']
    )


def test_formula():
    fuzz(
        'formula',
        30000,
        [r'd_ratio(cpu@a\,cmask\=1@, 2e-3) if #SMT_on | has_event(b) else min(-c, 1) % 2'],
    )


main()
