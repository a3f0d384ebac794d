# SPDX-License-Identifier: GPL-2.0
"""run, record, trace and holders on a real kernel."""
import contextlib
import json
import os
import pty
import shutil
import signal
import subprocess
import time
import xml.etree.ElementTree as xml

from attrs import DUMMY, opening
from guest import NOBODY, PARANOID, record, record_program, setting
from harness import TOP, equal, has, lacks, main, perfattr, read, records, run, verdicts, write

MODULE = f'{TOP}/build/modules/{os.uname().release}/perfattr.ko'
OPEN_DUMMY = opening(**DUMMY)


def spec(name, command, rest='[event]\nevent = dummy'):
    return write(name, f'[config]\nexec = {command}\n{rest}')


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_static_program_and_nothing_left_behind():
    mounts = read('/proc/mounts')
    equal([call['name'] for call in records(record(OPEN_DUMMY))], ['dummy'])
    equal(os.stat('capture').st_mode & 0o777, 0o600)
    assert not os.path.exists('/sys/module/perfattr')
    has(
        run(
            'unshare',
            '-m',
            'sh',
            '-c',
            f'umount /sys/kernel/debug; perfattr trace -- caller "{OPEN_DUMMY}"; ! grep debugfs /proc/mounts',
        ).stderr,
        'dummy',
    )
    equal(read('/proc/mounts'), mounts)


def test_no_module_and_no_permission_name_the_remedy():
    spec('test-a', 'true')
    shutil.copy(shutil.which('perfattr'), 'perfattr')
    has(run('./perfattr', 'run', 'test-a', status=2).stderr, 'there is no perfattr.ko', 'headers')
    has(run('./perfattr', 'run', 'test-a', status=2, user=NOBODY).stderr, 'needs root; use sudo')
    write(f'modules/{os.uname().release}/perfattr.ko', 'not a module')
    has(run('./perfattr', 'run', 'test-a', status=2).stderr, 'built for another kernel')
    write('kept', 'precious')
    run('./perfattr', 'record', '-o', 'kept', '--', 'true', status=2)
    perfattr('record', '-o', 'kept', '--', './absent', status=2)
    equal((read('kept'), len(os.listdir())), ('precious', 4))


def test_lost_records_are_an_error_and_a_loaded_module_stays():
    run('insmod', MODULE, 'ring_kib=256')
    try:
        flood = 'kill -STOP $PPID; caller "loop 3000"; kill -CONT $PPID'
        has(perfattr('run', spec('test-a', flood), status=2), 'ERROR lost', 'ring_kib')
        perfattr('record', '-o', 'capture', '--', 'sh', '-c', flood, status=2)
        equal(
            len(records('capture', status=2))
            + sum(lost['calls'] for lost in records('capture', 'lost', status=2)),
            3000,
        )
    finally:
        run('rmmod', 'perfattr')


def test_probes_switched_off_are_no_empty_pass():
    with setting('/sys/kernel/debug/kprobes/enabled', 0):
        has(perfattr('run', spec('test-a', f'caller "{OPEN_DUMMY}"', ''), status=2), 'switched off')


def test_full_disk():
    os.mkdir('small')
    run('mount', '-t', 'tmpfs', '-o', 'size=128k', 'tmpfs', 'small')
    try:
        has(
            perfattr('record', '-o', 'small/capture', '--', 'caller', 'loop 2000', status=2),
            'No space left',
        )
        assert len(records('small/capture', status=2)) > 100
    finally:
        run('umount', 'small')


def test_command_keeps_its_input_output_and_status():
    done = run(
        'perfattr',
        'trace',
        '-o',
        'log',
        '--',
        'sh',
        '-c',
        'cat; echo err >&2; ls /proc/$$/fd; grep -E "Sig(Blk|Ign)" /proc/self/status; exit 7',
        input='in\n',
        status=7,
    )
    equal(
        (done.stdout, done.stderr),
        (
            run(
                'sh', '-c', 'echo in; ls /proc/$$/fd; grep -E "Sig(Blk|Ign)" /proc/self/status'
            ).stdout,
            'err\n',
        ),
    )
    perfattr('trace', '--', 'sh', '-c', 'kill -TERM $$', status=-signal.SIGTERM)


def test_whole_system_until_ctrl_c():
    tracer = subprocess.Popen(
        ['perfattr', 'trace', '-a', '--json', '--comm', 'caller'], stdout=subprocess.PIPE, text=True
    )
    wait_for(
        lambda: 'perf_release' in read('/sys/kernel/debug/kprobes/list')
        and 'perf_event_open' in read('/sys/kernel/debug/kprobes/list')
    )
    time.sleep(1)
    run('unshare', '--pid', '--fork', 'caller', OPEN_DUMMY)
    first = json.loads(tracer.stdout.readline())
    assert first['caller']['own_pid'] == 1 < first['caller']['pid']
    run('caller', 'name other', OPEN_DUMMY, 'name caller', 'loop 300')
    tracer.send_signal(signal.SIGINT)
    kinds = [json.loads(line)['kind'] for line in tracer.stdout]
    equal((tracer.wait(), kinds.count('call'), kinds[-1]), (0, 300, 'end'))
    has(perfattr('trace', '--', 'unshare', '--pid', '--fork', 'caller', OPEN_DUMMY), ', 1 inside]')
    perfattr('record', '-a', '--duration', '0.2', '-o', 'capture')
    equal(len(records('capture', 'end')), 1)


def test_filtered_record_keeps_the_group_of_a_refusal():
    perfattr(
        'record',
        '--refused',
        '-o',
        'capture',
        '--',
        'caller',
        opening(type=1, config=2),
        OPEN_DUMMY,
        opening(pinned=1, group_fd='@1', **DUMMY),
    )
    equal(
        [(call['name'], call['errno']) for call in records('capture')],
        [('dummy', None), ('dummy', 'EINVAL')],
    )


def test_hanging_tree_is_ended_and_the_next_spec_runs():
    spec('test-a', f'caller "{OPEN_DUMMY}"; setsid sleep 7777 & sleep 7777', 'timeout = 3\n[event]')
    spec('test-b', f'(sleep 1; setsid caller "{OPEN_DUMMY}") &')
    equal(verdicts(perfattr('run', '.', status=1)), {'test-a': 'fail', 'test-b': 'pass'})
    lacks(run('sh', '-c', 'cat /proc/[0-9]*/cmdline', status=None).stdout, 'sleep\0007777')


def test_jobs_see_only_their_own_calls_and_a_sysctl_runs_alone():
    before = read(PARANOID)
    for config in range(4):
        spec(
            f'test-{config}',
            f'caller "{opening(type=1, config=config)}" "sleep {900 - 300 * config}"; test $(cat {PARANOID}) != 1',
            f'[event]\nconfig = {config}',
        )
    spec(
        'test-2-alone',
        f'test $(id -u) = {NOBODY} && test $(cat {PARANOID}) = 1 && touch $TMPDIR/f && ./caller "{OPEN_DUMMY}"',
        'user = nobody\nsysctl = kernel.perf_event_paranoid=1\n[event]',
    )
    shutil.copy(shutil.which('caller'), 'caller')
    spec('test-4', 'true', 'requires = program:absent\n[event]')
    equal(
        list(verdicts(perfattr('run', '-j', 4, '.')).items()),
        [(f'test-{name}', 'pass') for name in (0, 1, 2, '2-alone', 3)] + [('test-4', 'skip')],
    )
    equal(read(PARANOID), before)


def test_interrupted_run_puts_everything_back():
    before = read(PARANOID)
    runner = subprocess.Popen(
        [
            'perfattr',
            'run',
            spec(
                'test-a',
                'touch started; sleep 7777',
                'sysctl = kernel.perf_event_paranoid=0\n[event]',
            ),
        ],
        stdout=subprocess.PIPE,
    )
    wait_for(lambda: os.path.exists('started'))
    runner.terminate()
    equal(
        (runner.wait(), read(PARANOID), os.path.exists('/sys/module/perfattr')),
        (-signal.SIGTERM, before, False),
    )


def test_progress_shows_only_on_a_terminal():
    for name in 'test-a', 'test-b':
        spec(name, f'caller "{OPEN_DUMMY}" "sleep 300"')
    piped = run('perfattr', 'run', '.')
    master, slave = pty.openpty()
    beside = subprocess.check_output(['perfattr', 'run', '.'], stderr=slave, text=True)
    os.close(slave)
    shown = ''
    # Once it is empty, a terminal with nobody at the other end gives EIO.
    with contextlib.suppress(OSError), open(master, 'rb', buffering=0) as terminal:
        while True:
            shown += terminal.read(4096).decode()
    equal((piped.stderr, beside), ('', piped.stdout))
    has(shown, '[1/2] test-a', '[2/2] test-b')
    assert shown.endswith('\r\033[K'), shown


def test_expect_and_junit():
    spec('test-good', f'caller "{OPEN_DUMMY}"')
    spec('test-known', f'caller "{OPEN_DUMMY}"; printf "<&\\033\\377"', '[event]\npinned = 1')
    perfattr('run', '--save-expect', 'known', '--junit', 'junit.xml', '.', status=1)
    suite = xml.parse('junit.xml').getroot()
    equal((suite.get('tests'), suite.get('failures')), ('2', '1'))
    has(suite[1].find('failure').text, 'pinned: expected 1', '<&\\x1b\\xff')
    equal(
        verdicts(perfattr('run', '--expect', 'known', '.')),
        {'test-good': 'pass', 'test-known': 'xfail'},
    )
    spec('test-good', 'true', 'arch = vax\n[event]')
    spec('test-known', f'caller "{OPEN_DUMMY}"', '[event]\ninherit = 1')
    equal(
        verdicts(perfattr('run', '--expect', 'known', '.', status=1)),
        {'test-good': 'fail', 'test-known': 'fail'},
    )


def test_generated_spec_runs():
    record_program('perf stat -a -e {cpu-clock,sched:sched_switch} true')
    has(perfattr('run', write('test-a', perfattr('gen', 'capture'))), '2 of 2 sections')


def test_holder_that_started_first():
    holder = subprocess.Popen(
        [
            'caller',
            'name hog',
            *(opening(pid=-1, cpu=cpu, pinned=1, type=1) for cpu in (0, 1)),
            'sleep 600000',
        ],
        stdout=subprocess.PIPE,
    )
    try:
        holder.stdout.readline()
        has(
            perfattr('holders'),
            f'software hog[{holder.pid}], uid 0 cpu-clock: all tasks, CPUs 0-1, pinned',
            'Not seen:',
        )
        equal(
            [json.loads(line)['cpu'] for line in perfattr('holders', '--json').splitlines()], [0, 1]
        )
    finally:
        holder.kill()
        holder.wait()


main()
