# SPDX-License-Identifier: GPL-2.0
"""The files that record, trace and run write, and what happens when a reader stalls."""
import contextlib
import os
import pty
import signal
import subprocess

from attrs import DUMMY, opening
from guest import NOBODY, PARANOID, setting
from harness import equal, has, lacks, main, perfattr, read, records, run, write
from waiting import PATIENCE, started, wait_for

OPEN_DUMMY = opening(**DUMMY)
CALLER = f'caller "{OPEN_DUMMY}"'
SUDO = {**os.environ, 'SUDO_UID': str(NOBODY), 'SUDO_GID': str(NOBODY)}


def ownership(path):
    file = os.stat(path)
    return file.st_uid, file.st_gid, file.st_mode & 0o777


def names(capture):
    return [call['name'] for call in records(capture)]


def test_files_belong_to_the_user_behind_sudo():
    write('test-a', f'[config]\nexec = {CALLER}\n[event]')
    write('old', 'left by root')
    script = f'''perfattr record -o capture -- {CALLER}; perfattr record -o old -- {CALLER}
        perfattr trace -o log -- {CALLER}; perfattr replay -o replayed capture
        perfattr run --junit junit --save-expect known --captures a/b test-a'''
    run('sh', '-ec', script, env=SUDO)
    for path in 'capture', 'old', 'log', 'replayed', 'junit', 'known', 'a/b/test-a.data':
        equal((path, ownership(path)), (path, (NOBODY, NOBODY, 0o600)))
    equal((os.stat('a').st_uid, os.stat('a/b').st_uid), (NOBODY, NOBODY))
    has(perfattr('gen', 'capture', user=NOBODY), '[event')


def test_sudo_gives_away_no_link_target_and_no_device():
    os.symlink(write('target', ''), 'link')
    for path in 'link', '/dev/null':
        perfattr('record', '-o', path, '--', 'caller', OPEN_DUMMY, env=SUDO)
    equal((ownership('target'), ownership('/dev/null')), ((0, 0, 0o600), (0, 0, 0o666)))
    equal((os.readlink('link'), names('target')), ('target', ['dummy']))


def test_descriptors_are_appended_to():
    write('test-a', f'[config]\nexec = {CALLER}\n[event]')
    os.symlink('/dev/stdout', 'link')
    for command, text in (
        (f'trace -o /dev/stdout -- {CALLER} >>log', 'dummy'),
        (f'trace -o - -- {CALLER} >>log', 'dummy'),
        (f'trace -o link -- {CALLER} >>log', 'dummy'),
        (f'trace -o /dev/fd/5 -- {CALLER} 5>>log', 'dummy'),
        ('record -o /dev/stderr -- true 2>>log', 'PERFATTR'),
        ('run --junit /dev/stdout --save-expect - test-a >>log', '</testsuite> pass test-a'),
    ):
        before = ownership(write('log', 'earlier\n'))
        run('sh', '-c', f'perfattr {command}', env=SUDO)
        has(read('log'), 'earlier', text)
        equal(ownership('log'), before)
    lacks(read('log'), 'did not finish')
    assert not os.path.exists('-')


def test_capture_goes_through_a_pipe_without_the_commands_output():
    done = run('sh', '-c', f"perfattr record -o - -- sh -c 'echo said; {CALLER}' | perfattr show -")
    has(done.stdout, 'dummy')
    has(done.stderr, 'said')
    master, slave = pty.openpty()
    equal(
        subprocess.run(
            ['perfattr', 'record', '-o', '-', 'true'], stdout=slave, stderr=slave
        ).returncode,
        2,
    )
    has(os.read(master, 4096).decode(), 'is a terminal')


def test_output_may_be_a_bind_mount():
    write('real', 'x' * 100000)
    write('mounted', '')
    run(
        'unshare',
        '-m',
        'sh',
        '-ec',
        f'mount --bind real mounted; perfattr record -o mounted -- {CALLER}',
    )
    equal((names('real'), sorted(os.listdir())), (['dummy'], ['mounted', 'real']))


def test_failed_start_leaves_no_file_and_spares_an_old_one():
    write('old', 'precious')
    for command in 'record', 'trace':
        for path in 'old', 'new':
            perfattr(command, '-o', path, '--', './absent', status=2)
    equal((os.listdir(), read('old')), (['old'], 'precious'))


@contextlib.contextmanager
def full_pipe():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, bytes(4096))
    os.set_blocking(writer, True)
    yield writer
    os.close(reader)
    os.close(writer)


def test_sigterm_ends_a_write_to_a_stalled_pipe():
    write('test-a', f'[config]\nexec = {CALLER}\nsysctl = kernel.perf_event_paranoid=0\n[event]')
    sleeper = 'caller', OPEN_DUMMY, 'sleep 7777000'
    for command in ('trace', '--', *sleeper), ('record', '-a', '-o', '-'), ('run', 'test-a'):
        with setting(PARANOID, 2), full_pipe() as pipe:
            with started('perfattr', *command, stdout=pipe, stderr=pipe) as process:
                wait_for(lambda: 'pipe_write' in read(f'/proc/{process.pid}/wchan'))
                process.terminate()
                assert process.wait(PATIENCE) in (2, -signal.SIGTERM)
            equal(read(PARANOID), '2\n')
    assert not os.path.exists('/sys/module/perfattr')


main()
