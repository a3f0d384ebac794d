# SPDX-License-Identifier: GPL-2.0
"""What the tests that run in a guest have in common."""
import contextlib
import os
import re
import shlex
import sys

from harness import read, run, write

if not os.environ.get('PERFATTR_GUEST'):
    sys.exit('This test loads modules and changes settings: run it through tests/vm/run.')

KERNEL = tuple(map(int, os.uname().release.split('.')[:2]))
WORK = os.environ.get('PERFATTR_WORK', '/tmp')
PARANOID = '/proc/sys/kernel/perf_event_paranoid'
DEVICES = '/sys/bus/event_source/devices'
CORE_PMUS = [
    name for name in ('cpu', 'cpu_core', 'cpu_atom') if os.path.exists(f'{DEVICES}/{name}')
]
NOBODY = 65534
PERF_RECORD = 'perf record -o /dev/null --no-bpf-event'


def shorten_kallsyms():
    """perf record reads it three times, which is most of its time here, and needs only these."""
    if not os.path.exists('/dev/shm/kallsyms'):
        write(
            '/dev/shm/kallsyms',
            run('grep', '-wE', '_text|_stext|_etext|_edata', '/proc/kallsyms').stdout,
        )
        run('mount', '--bind', '/dev/shm/kallsyms', '/proc/kallsyms')


def pmu_type(name):
    return int(read(f'{DEVICES}/{name}/type'))


def first_cpu(pmu):
    path = f'{DEVICES}/{pmu}/cpus'
    return int(re.match(r'\d+', read(path))[0]) if os.path.exists(path) else 0


def record_program(command, path='capture', **options):
    """Records a command line, split as by a shell, and returns the capture's path."""
    run('perfattr', 'record', '-o', path, '--', *shlex.split(command), **options)
    return path


def record(*commands, path='capture', status=0):
    """Records tests/progs/caller, and returns the capture's path."""
    return record_program('caller', path, input='\n'.join(commands), status=status)


@contextlib.contextmanager
def setting(path, value):
    old = read(path)
    write(path, str(value))
    try:
        yield
    finally:
        write(path, old)


def planted(bug):
    return setting('/sys/module/perfattr_simpmu/parameters/bug', bug)


shorten_kallsyms()
