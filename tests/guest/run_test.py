# SPDX-License-Identifier: GPL-2.0
"""run: known results, reports, and leaving the machine as it was."""
import contextlib
import glob
import os
import signal
import xml.etree.ElementTree as xml

from attrs import DUMMY, opening
from guest import PARANOID, setting
from harness import equal, has, lacks, main, perfattr, read, records, run, verdicts, write
from waiting import started, wait_for

OPEN_DUMMY = opening(**DUMMY)
CPU_1 = '/sys/devices/system/cpu/cpu1/online'
HANG = 'touch started; exec sleep 7777'
SET_PARANOID = 'sysctl = kernel.perf_event_paranoid={}\n[event]'


def spec(name, command, rest='[event]\nevent = dummy'):
    return write(name, f'[config]\nexec = {command}\n{rest}')


def calling(*commands):
    return 'caller ' + ' '.join(f'"{command}"' for command in commands)


def processes(text):
    found = []
    for path in glob.glob('/proc/[0-9]*/cmdline'):
        with contextlib.suppress(OSError):
            if text in read(path):
                found.append(int(path.split('/')[2]))
    return found


def test_known_failure_hides_no_other():
    def sampled(**fields):
        return opening(**{**DUMMY, 'sample_type': 1, **fields})

    def extra(config=2, **fields):
        return opening(type=1, config=config, **fields)

    many = [extra(sample_period=period) for period in range(1, 31)]
    # The calls of the known failure, and of another with the same one-line reason.
    cases = {
        'value': ([sampled(sample_type=3)], [sampled(sample_type=5)]),
        'event': ([sampled(), extra()], [sampled(), extra(3)]),
        'field': ([sampled(), extra()], [sampled(), extra(pinned=1)]),
        'repeat': ([sampled(), extra()], [sampled(), extra(), extra()]),
        'late': ([sampled(), *many], [sampled(), *many[:-1], extra(3)]),
        'status': ([sampled(), 'nonsense'], [sampled(sample_type=3), 'nonsense']),
    }

    def run_with(side, *options, status, lines=''):
        for name, calls in cases.items():
            spec(
                f'test-{name}',
                calling(*calls[side]),
                f'{lines}[event]\nconfig = 9\nsample_type = 1',
            )
        return perfattr('run', *options, '.', status=status)

    run_with(0, '--save-expect', 'known', status=1)
    same = run_with(0, '--expect', 'known', status=0, lines='# lines move\n')
    equal(list(verdicts(same).values()), ['xfail'] * len(cases))
    changed = run_with(1, '--expect', 'known', status=1)
    equal(changed.count('FAIL not the known failure'), len(cases))
    has(
        changed,
        'known failure has: [event] sample_type=IP+TID # this one has: [event] sample_type=IP+TIME',
    )
    # Without the last column, as version 0.1 wrote it, only the reason is compared.
    write('known', ''.join(line.rsplit('#', 1)[0] + '\n' for line in read('known').splitlines()))
    run_with(1, '--expect', 'known', status=0)


def test_listed_spec_that_is_gone_fails():
    for name in 'test-a', 'test-b':
        spec(name, calling(OPEN_DUMMY))
    write('known', 'pass test-a\npass test-b\n')
    equal(verdicts(perfattr('run', '--expect', 'known', 'test-a')), {'test-a': 'pass'})
    os.remove('test-b')
    report = perfattr('run', '--expect', 'known', '--save-expect', 'known', '.', status=1)
    has(report, '1..2', 'not ok 2 test-b # FAIL known lists this spec, but it is gone')
    equal(read('known'), 'pass test-a\n')


def test_known_results_as_people_save_them():
    spec('test-a', calling(OPEN_DUMMY))
    clean = '# known\nfail test-a # [event] is missing\n'
    for text in clean.replace('\n', '\r'), '\ufeff' + clean.replace('\n', '\r\n').replace(
        ' ', '\xa0'
    ):
        has(perfattr('run', '--expect', write('known', text), '.', status=1), 'expected a fail')
    has(
        perfattr('run', '--expect', write('known', clean.encode('utf-16-be')), '.', status=2),
        'UTF-16',
    )


def test_perf_that_only_exits_fails():
    write('test-a', '[config]\ncommand = stat\nargs = true\n[event]')
    has(perfattr('run', '--perf', '/bin/false', '.', status=1), 'perf exited with 1')


def junit_counts():
    report = xml.parse('junit.xml').getroot()
    return int(report.get('tests')), int(report.get('errors'))


def test_junit_of_an_earlier_run_never_survives():
    spec('test-a', calling(OPEN_DUMMY))
    spec('test-b', HANG)
    for stop, counts in (signal.SIGTERM, (2, 1)), (signal.SIGKILL, (1, 1)):
        perfattr('run', '--junit', 'junit.xml', 'test-a')
        equal(junit_counts(), (1, 0))
        write('known', 'precious')
        with started(
            'perfattr', 'run', '--junit', 'junit.xml', '--save-expect', 'known', '.'
        ) as runner:
            wait_for(lambda: os.path.exists('started'))
            runner.send_signal(stop)
            equal((runner.wait(), junit_counts(), read('known')), (-stop, counts, 'precious'))
        wait_for(lambda: not processes('sleep\0007777'))
        os.remove('started')
    perfattr('run', '--junit', 'junit.xml', 'test-a')
    perfattr('run', '--junit', 'junit.xml', '--expect', 'absent', 'test-a', status=2)
    has(read('junit.xml'), 'errors="1"', 'absent: No such file')


def test_each_spec_sees_the_cpus_as_they_are():
    stat = (
        'perf stat -a -e cpu-clock true',
        'probes = drop\n[event]\nevent = cpu-clock\ncount = cpus',
    )
    spec('test-1', f'echo 0 >{CPU_1}', '')
    spec('test-2', *stat)
    spec('test-3', f'echo 1 >{CPU_1}', '')
    spec('test-4', *stat)
    with setting(CPU_1, 1):
        perfattr('run', '.')


def test_requirement_is_checked_after_the_spec_before():
    spec('test-1', 'sleep 1; cp /bin/true new', '')
    spec('test-2', './new', 'requires = program:./new')
    equal(verdicts(perfattr('run', '.')), {'test-1': 'pass', 'test-2': 'pass'})


def test_overlapping_runs_keep_their_sysctls_apart():
    def sees(value):
        return f'{calling(OPEN_DUMMY)} && test $(cat {PARANOID}) = {value}'

    spec(
        'test-a',
        f'touch started; until test -e go; do sleep 0.1; done; {sees(-1)}',
        SET_PARANOID.format(-1),
    )
    spec('test-b', sees(0), SET_PARANOID.format(0))
    spec('test-c', sees(2))
    with setting(PARANOID, 2), started('perfattr', 'run', 'test-a') as first:
        wait_for(lambda: os.path.exists('started'))
        with started('perfattr', 'run', 'test-b') as second, started(
            'perfattr', 'run', 'test-c'
        ) as third:
            try:
                for runner in second, third:
                    has(runner.stderr.readline().decode(), 'waiting for another run')
            finally:
                write('go', '')
            equal([runner.wait() for runner in (first, second, third)], [0, 0, 0])
        equal(read(PARANOID), '2\n')


def test_run_within_a_spec_does_not_wait_for_itself():
    spec('inner', calling(OPEN_DUMMY), SET_PARANOID.format(0))
    perfattr('run', spec('test-a', '$PERFATTR run inner', 'timeout = 60\n[event]'))


def test_sysctl_is_put_back_after_sigkill():
    spec('test-a', HANG, SET_PARANOID.format(-1))
    for kill in os.kill, os.killpg:
        with setting(PARANOID, 2), started('perfattr', 'run', 'test-a') as runner:
            wait_for(lambda: os.path.exists('started'))
            kill(runner.pid, signal.SIGKILL)
            # The guard has the pipes open too.
            runner.communicate()
            equal(read(PARANOID), '2\n')
        os.remove('started')
    for pid in processes('sleep\0007777'):
        os.kill(pid, signal.SIGKILL)


def test_next_run_puts_back_what_a_killed_guard_could_not():
    spec('test-a', HANG, SET_PARANOID.format('0x0'))
    spec('test-b', calling(OPEN_DUMMY))
    for chosen_since, expected in (0, '2\n'), (1, '1\n'):
        with setting(PARANOID, 2), started('perfattr', 'run', 'test-a') as runner:
            wait_for(lambda: os.path.exists('started'))
            children = read(f'/proc/{runner.pid}/task/{runner.pid}/children').split()
            os.kill(int(children[0]), signal.SIGKILL)
            runner.kill()
            runner.communicate()
            equal(read(PARANOID), '0\n')
            write(PARANOID, str(chosen_since))
            perfattr('run', 'test-b')
            equal(read(PARANOID), expected)
        os.remove('started')


def test_sysctls_are_put_back_if_one_cannot_be_set():
    with setting(PARANOID, 2):
        spec('test-a', 'true', SET_PARANOID.format('0, kernel.perf_event_max_stack=x'))
        has(perfattr('run', 'test-a', status=2), 'cannot set kernel.perf_event_max_stack=x')
        equal(read(PARANOID), '2\n')


def test_captures_get_a_folder_and_names_of_their_own():
    specs = ['a/test-x', 'b/test-x', 'b/test-x.1', 'b/test-y']
    for config, name in enumerate(specs):
        spec(name, calling(opening(type=1, config=config)), '[event]')
    perfattr('run', '--captures', 'new/folder/', 'a', 'b')
    equal(
        {
            name: records(f'new/folder/{name}')[0]['attr']['config']
            for name in os.listdir('new/folder')
        },
        {
            'test-x.1.1.data': '0x0',
            'test-x.2.data': '0x1',
            'test-x.1.data': '0x2',
            'test-y.data': '0x3',
        },
    )


def test_temporary_folder_is_removed_but_not_through_a_mount():
    for name in 'lower', 'upper', 'merged':
        os.mkdir(name)
    write('outside/file', 'precious')
    spec(
        'test-a', 'mkdir -p $TMPDIR/a/b && touch $TMPDIR/a/b/c && ln -s $PWD/outside $TMPDIR/l', ''
    )
    spec('test-b', 'mkdir $TMPDIR/m && mount --bind outside $TMPDIR/m', '')
    # With layers on two file systems, files and folders differ in st_dev.
    script = '''mount -t tmpfs none lower; mount -t tmpfs none upper; mkdir upper/files upper/work
        mount -t overlay -o lowerdir=lower,upperdir=upper/files,workdir=upper/work,xino=off none merged
        TMPDIR=$PWD/merged perfattr run test-a >&2; ls merged; TMPDIR=. perfattr run test-b >&2'''
    equal(
        (run('unshare', '-m', 'sh', '-ec', script).stdout, read('outside/file')), ('', 'precious')
    )


def test_timeout_kills_in_a_pid_namespace_without_its_own_proc():
    spec('test-a', 'setsid sleep 30 && touch survived & wait', 'timeout = 1\n[event]')
    script = 'perfattr run test-a; kill -0 -1 2>/dev/null && echo survivors'
    report = run('unshare', '--pid', '--fork', 'sh', '-c', script, status=None).stdout
    has(report, 'the whole tree was killed')
    lacks(report, 'survivors')
    assert not os.path.exists('survived')


main()
