# SPDX-License-Identifier: GPL-2.0
"""tests/vm/run behaves like a local command, and fails when the guest's kernel is in trouble."""
import os
import shutil

from harness import TOP, equal, has, lacks, main, read, run, write

RUN = f'{TOP}/tests/vm/run'


def test_like_a_local_command():
    os.mkdir('shared')
    write('a file', 'from the host')
    done = run(
        RUN,
        '--share',
        'shared',
        '--cpus',
        3,
        '--',
        'sh',
        '-c',
        'cat "$1" -; nproc; pwd; echo err >/dev/stderr; echo lost >private; echo kept >shared/file; sleep 999 & exit 5',
        '-',
        'a file',
        input=' and stdin\n',
        status=5,
    )
    equal((done.stdout, done.stderr), (f'from the host and stdin\n3\n{os.getcwd()}\n', 'err\n'))
    equal((read('shared/file'), os.path.exists('private')), ('kept\n', False))


def test_warning_silence_and_timeout_fail():
    has(
        run(RUN, '--', 'sh', '-c', 'echo "<2>WARNING: made up" >/dev/kmsg', status=2).stderr,
        'WARNING: made up',
        'reported a problem',
    )
    has(
        run(RUN, '--', 'sh', '-c', 'echo b >/proc/sysrq-trigger', status=2).stderr,
        'without a verdict',
    )
    has(run(RUN, '--timeout', 2, '--', 'sleep', 999, status=2).stderr, 'still running')


def test_hardware_that_does_not_exist_is_refused():
    for options, message in (
        ('--pmu pentium', "no PMU profile 'pentium'"),
        ('--pmu uncore', 'for an arm64 kernel'),
        ('--pmu zen4 --simulated', 'has only these profiles'),
        ('--pmu lunar --cpus 1', 'needs two CPUs'),
    ):
        has(run(RUN, *options.split(), '--', 'true', status=2).stderr, message)


def test_instructions_count_with_icount():
    done = run(RUN, '--icount', '--', *'perf stat -x, -e instructions:u loops 1000000'.split())
    assert 8000000 < int(done.stderr.split(',')[0]) < 8100000, done.stderr


def cache_without_qemu():
    """The environment for a cache that has everything else, and a mirror that has nothing."""
    cache = os.path.dirname(run(f'{TOP}/tests/vm/kernel', '6.12').stdout.strip())
    os.makedirs('cache')
    for name in os.listdir(cache):
        if not name.startswith(('qemu', 'apt-backports')):
            os.symlink(f'{cache}/{name}', f'cache/{name}')
    return dict(
        os.environ, PERFATTR_CACHE=os.path.abspath('cache'), DEBIAN_MIRROR=f'file:{os.getcwd()}'
    )


def test_without_a_new_qemu_the_real_drivers_are_left_out():
    environment = cache_without_qemu()
    old = shutil.which('qemu-system-x86_64')
    script = (
        f'#!/bin/sh\n[ "$1" = --version ] || exec {old} "$@"\necho QEMU emulator version 7.2.0\n'
    )
    os.chmod(write('bin/qemu-system-x86_64', script), 0o755)
    environment['PATH'] = f'{os.getcwd()}/bin:{environment["PATH"]}'
    environment.pop('MAKEFLAGS', None)

    has(run(RUN, '--', 'true', env=environment, status=2).stderr, 'QEMU 11', '--simulated')
    done = run('make', '-C', TOP, 'run', 'SPECS=specs/test-stat-group', env=environment)
    has(done.stdout, 'going on with the simulated PMU', 'pass:1 fail:0')

    tests = f'{TOP}/tests/run', '--results', 'results', 'zen4'
    has(run(*tests, env=environment).stdout, '0 passed, 0 failed', 'no QEMU for the real drivers')
    has(read('results/zen4.log'), 'own_specs_pass_strictly # SKIP no QEMU')
    lacks(read('results/zen4.log'), 'hybrid')
    run(*tests, '--no-skips', env=environment, status=1)


main()
