# SPDX-License-Identifier: GPL-2.0
"""Verdicts, and what a failure says."""
import errno
import os
import pty
import struct
import subprocess
import sys

from attrs import DUMMY, RAW, SOFTWARE
from captures import HYBRID, LOST, Capture
from harness import TOP, equal, has, lacks, main, perfattr, run, verdicts, write

CLOCK = dict(type=SOFTWARE, config=1)


def check(capture, spec, status, *options, exit_status=0):
    return perfattr(
        'check', *options, capture.save(status=exit_status), write('spec', spec), status=status
    )


def test_every_key_is_compared():
    for key in (
        'pid = 1',
        'mmap2 = 1',
        'sample_freq = 5',
        'cpu = 0',
        'flags = FD_CLOEXEC',
        'config4 = 1',
    ):
        has(check(Capture().also(**CLOCK), f'[event]\n{key}', 1), key.split()[0] + ':', '(spec:2)')


def test_misspelt_key_is_an_error():
    has(
        check(Capture().also(**CLOCK), '[event]\ntype = 1\nexclude_kernal = 0', 2),
        'spec:3',
        "nearest is 'exclude_kernel'",
    )


def test_two_sections_need_two_events():
    spec = '[event1]\ntype = 1\n[event2]\ntype = 1'
    has(check(Capture().also(cpu=0, **CLOCK).also(cpu=1, **CLOCK), spec, 1), 'too few events')
    has(
        check(Capture().also(cpu=0, **CLOCK).also(cpu=0, **CLOCK), spec, 0),
        '2 of 2 sections matched',
    )


def test_optional_sections_do_not_pass_on_nothing():
    has(check(Capture(), '[event]\ntype = 1\noptional = 1', 1), 'nothing was checked')


def test_all_skipped_and_no_specs_are_no_pass():
    has(
        check(Capture().also(**CLOCK), '[config]\narch = !x86_64,s390x\n[event]', 4),
        'SKIP not for x86_64',
    )
    os.mkdir('empty')
    has(perfattr('check', 'capture', 'empty', status=2), 'no specs here')


def test_unknown_leader_is_not_ungrouped():
    has(
        check(Capture().also(group_fd=9, **CLOCK), '[event]\ngroup_fd = -1', 1),
        'wrong group',
        'group_fd 9',
    )


def test_values_are_numbers_names_and_ranges():
    capture = Capture().also(sample_type=7, sample_period=5, clockid=1, **CLOCK)
    check(
        capture,
        '[event]\ntype = PERF_TYPE_SOFTWARE\nconfig = task_clock\nread_format = 0x0\n'
        'sample_type = 1 | IP+PERF_SAMPLE_TID+TIME\nsample_period = 1..8\nclockid = MONOTONIC\nsize = VER7',
        0,
    )
    has(check(capture, '[event]\nsample_type = IP+TDI', 2), 'nearest is TID')
    has(check(capture, '[event]\nprecise_ip = 4', 2), 'does not fit')


def test_refused_sections_are_counted_and_strict_fails_on_them():
    capture = Capture().also(**CLOCK).also(errno=errno.ENOENT)
    spec = '[event1]\ntype = 1\n[event2]\ntype = 0\noptional = 1'
    has(check(capture, spec, 0), '1 of 2 sections matched, 1 refused')
    has(check(capture, spec, 1, '--strict'), 'refused: cycles: ENOENT')
    has(check(capture, '[config]\nrefused = fail\n[event]\ntype = 1', 1), 'unexpected call: cycles')
    check(capture, '[config]\nrefused = fail\n[event1]\ntype = 1\n[event2]\nerrno = ENOENT', 0)


def test_only_refused_is_a_skip_but_not_when_strict():
    has(
        check(Capture().also(errno=errno.ENOENT), '[event]\ntype = 0', 4),
        'SKIP [event] was refused: cycles: ENOENT',
    )
    check(Capture().also(errno=errno.ENOENT), '[event]\ntype = 0', 1, '--strict')
    check(Capture(), '[config]\nkernel_until = 6.12\n[event]', 4, '--strict')


def test_grown_attr_differs_only_in_size():
    report = check(Capture().also(size=176, **CLOCK), '[event]\ntype = 1\nsize = 136', 1)
    has(report, 'differs in size', '136 is VER8 and 176 is VER10; the extra bytes are zero')
    lacks(report, 'type:')
    has(
        check(Capture().also(size=176, **CLOCK), '[event]\nsize = 136', 0, '--ignore', 'size'),
        'ignored: size',
    )


def test_one_new_bit_is_named():
    has(
        check(Capture().also(read_format=20), '[event]\nread_format = 0|4', 1),
        'read_format: +LOST (spec:2)',
    )


def test_member_opened_by_raw_code_is_named():
    capture = Capture()
    capture.also(type=0, config=4).call(leader=capture.call(), type=RAW, config=0x412E)
    has(
        check(
            capture,
            '[event1]\nfd = 1\ntype = 0\nconfig = 0\n[event2]\ngroup_fd = 1\ntype = 0\nconfig = 3',
            1,
        ),
        '[event2] differs # call: longest_lat_cache.miss (cpu 0x412e), child, any CPU, member 1 of cycles',
        'unexpected call: branches',
    )


def test_skip_names_the_refusal_and_still_compares():
    capture = Capture().also(errno=errno.EOPNOTSUPP, sample_type=2048).also(**CLOCK)
    has(
        check(
            capture, '[config]\ncommand = record\n[event]\ntype = 1\nconfig = 0', 1, exit_status=255
        ),
        'perf exited with 255, not 0; its last refused call was cycles: EOPNOTSUPP',
        'config: expected CPU_CLOCK',
    )
    for config, status in (
        ('exec = x', 3),
        ('command = x\ntest_ret = true', 3),
        ('command = x', 127),
        ('command = x', 139),
    ):
        check(Capture().also(**CLOCK), f'[config]\n{config}\n[event]', 1, exit_status=status)


def test_clamped_rate_is_explained():
    has(
        check(Capture().also(freq=1, sample_freq=600), '[event]\nsample_period = 4000', 1),
        'probably clamped',
    )


def test_count_target_and_pmu():
    capture = Capture({'cgroup/8': '/a'})
    for cpu in 0, 1:
        capture.also(cpu=cpu, pid=3, cgroup=8, **CLOCK).also(cpu=cpu, pid=7).also(cpu=cpu, pid=8)
    spec = '[event1]\ntarget = cgroup:/a\ncount = cpus\n[event2]\ntarget = child\npmu = cpu\ncount = cpus*targets'
    check(capture, spec, 0)
    for old, new in (
        ('/a', '/b'),
        ('cpus\n', '1\n'),
        ('*targets', ''),
        ('= cpu\n', '= software\n'),
        ('child', 'self'),
    ):
        check(capture, spec.replace(old, new), 1)


def test_missing_fact_is_an_error():
    has(
        check(Capture({'cpu/online': None}).also(cpu=0), '[event]\ncount = cpus', 2),
        'lacks the list of online CPUs',
    )
    has(check(Capture().also(), '[config]\nauxv = auxv["AT_HWCAP2"] == 0\n[event]', 2), 'AT_HWCAP2')


def test_auxv_has_pythons_precedence():
    for expression in (
        'auxv["AT_HWCAP"] & 0x4 == 0',
        'auxv["AT_HWCAP"] & 3 == 0',
        '1 < 3 < 2',
        'not 1 | 2 == 3 or 1 << 2 ^ 4',
    ):
        holds = eval(expression, {'auxv': {'AT_HWCAP': 4}})
        check(Capture().also(), f'[config]\nauxv = {expression}\n[event]', 0 if holds else 4)


def test_lost_records_are_never_a_pass():
    has(
        check(Capture().also().add(LOST, struct.pack('<3Q', 3, 0, 0)), '[event]', 2),
        'lost 3 calls',
        'ring_kib',
    )
    has(
        check(Capture().also().add(LOST, struct.pack('<3Q', 0, 0, 2)), '[event]', 2),
        'at least 2 probe hits',
    )


def test_every_spec_is_checked_and_errors_outrank_failures():
    specs = [
        write(f'test-{name}', text)
        for name, text in dict(a='[event]\ntype = 9', b='junk', c='[event]').items()
    ]
    equal(
        verdicts(perfattr('check', Capture().also().save(), *specs, status=2)),
        {'test-a': 'fail', 'test-b': 'error', 'test-c': 'pass'},
    )


def test_hybrid_relaxations_are_named_and_only_for_perfs_specs():
    def capture(facts):
        return (
            Capture(facts).also(config=4 << 32).also(config=10 << 32, pmu=10).also(mmap=1, **DUMMY)
        )

    spec = '[event]\ntype = 0\nconfig = 0\nmmap = 1'
    report = check(capture(HYBRID), spec, 0)
    has(report, 'relaxed for a hybrid CPU: the PMU bits of config, the tracking dummy')
    lacks(report, 'GROUP')
    check(capture({}), spec, 1)
    check(capture(HYBRID), spec + '\ntarget = child', 1)


def test_specs_as_people_save_them():
    clean = '[config]\nret = 0|1\n[event]\ntype = 0|1\nconfig = 2\n'
    expected = check(Capture().also(**CLOCK), clean, 1)
    for variant in (
        clean.replace('\n', '\r\n'),
        '\ufeff' + clean,
        clean.replace('config =', 'CONFIG='),
        clean[:-1],
        clean.replace('0|1', '0 | 1'),
        clean.replace(' = ', '\xa0=\xa0'),
        clean.replace('= 2', '= "2"'),
        clean.replace('= 2', '= 2  # faults'),
        clean.replace('\n', ' \t\n'),
    ):
        equal(check(Capture().also(**CLOCK), variant, 1), expected)
    check(Capture().also(**CLOCK), '[event]\ntype = 0 |\n\t' + '0|' * 200 + '1', 0)
    for text, line in (
        ('[event]\ntype = 1\ntype = 1', 3),
        ('[event]\n[event]', 2),
        ('type = 1', 1),
        ('[event]\na\n', 2),
    ):
        has(check(Capture().also(**CLOCK), text, 2), f'spec:{line}:')
    has(check(Capture(), clean.encode('utf-16'), 2), 'UTF-16')


def test_base_files():
    write('elsewhere/base', '[event]\ntype = 1\nconfig = 5')
    has(
        check(Capture().also(**CLOCK), '[event:base]', 2, '--base-dir', 'nowhere'),
        "no base file 'base' in ., nowhere",
    )
    has(check(Capture().also(**CLOCK), '[event:base]', 1, '--base-dir', 'elsewhere'), '(base:3)')
    check(Capture().also(**CLOCK), '[event:base]\nconfig = 1', 0, '--base-dir', 'elsewhere')
    write('a', '[event:b]')
    write('b', '[event:a]')
    has(check(Capture(), '[event:a]', 2), 'includes itself')


def test_limits_are_refused_under_a_memory_cap():
    os.truncate(write('huge', ''), 1 << 40)
    write('deep', '[config]\nauxv = ' + '(' * 30000 + '\n[event]')
    write('many', ''.join(f'[event{i}]\n' for i in range(200000)))
    for spec in 'huge', 'deep', 'many':
        has(
            run(
                'prlimit',
                f'--as={256 << 20}',
                f'{TOP}/build/perfattr',
                'check',
                Capture().save(),
                spec,
                status=2,
            ).stdout,
            'limit',
        )


def test_colour_only_on_a_terminal():
    lacks(check(Capture(), '[event]', 1), '\033')
    for no_color in '', '1':
        master, slave = pty.openpty()
        subprocess.run(
            ['perfattr', 'check', 'capture', 'spec'],
            stdout=slave,
            env={**os.environ, 'TERM': 'xterm', 'NO_COLOR': no_color},
        )
        equal(b'\033[31m' in os.read(master, 4096), not no_color)


def test_prove_and_kunit_count_the_same():
    specs = [
        write('test-a # SKIP', '[event]\ntype = 9'),
        write('test-b', '[event]'),
        write('test-c', '[config]\narch = vax\n[event]'),
        write('test-d', '[event # TODO]\ntype = 9'),
    ]
    write('out.tap', perfattr('check', Capture().also().save(), *specs, status=1))
    has(run('prove', '-e', 'cat', 'out.tap', status=1).stdout, 'Failed 2/4 subtests', '1 skipped')
    kunit = run(f'{TOP}/tests/vm/source').stdout.strip() + '/tools/testing/kunit/kunit.py'
    has(
        run(sys.executable, '-B', kunit, 'parse', os.path.abspath('out.tap'), status=1).stdout,
        'passed: 1, failed: 2, skipped: 1',
    )


main()
