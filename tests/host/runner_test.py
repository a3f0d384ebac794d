# SPDX-License-Identifier: GPL-2.0
"""tests/vm/run behaves like a local command, and fails when the guest's kernel is in trouble."""
import os

from harness import TOP, equal, has, main, read, run, write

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


main()
