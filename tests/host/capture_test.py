# SPDX-License-Identifier: GPL-2.0
"""Capture files, and show, gen and diff on them."""
import errno
import glob
import os

from attrs import BREAKPOINT, DUMMY, GROUP, RAW, SOFTWARE, TRACEPOINT
from captures import CPU_OFFLINE, Capture
from harness import TOP, equal, has, lacks, main, perfattr, read, records, run, write

NASTY = b'\033[2J"\\\n\xff#]'


def test_stored_captures_open_whole():
    stored = glob.glob(f'{TOP}/tests/data/*.capture')
    assert len(stored) >= 2
    for path in stored:
        # The JSON was printed on the machine that made the capture.
        expected = read(path.replace('.capture', '.json')).splitlines()
        equal(perfattr('show', '--json', path).splitlines(), expected)


def test_newer_version_and_other_files_are_refused():
    has(
        perfattr('show', write('new', b'PERFATTR\x63\0\0\0\0\0\0\0'), status=2), 'format version 99'
    )
    has(perfattr('show', write('text', 'hello'), status=2), 'not a capture')
    has(records('absent', 'error', status=2)[0]['text'], 'No such file')


def test_unknown_records_are_skipped():
    equal(len(records(Capture().also().add(0x777, b'from the future').also().save())), 2)


def test_truncated_capture_gives_its_whole_records_and_cannot_pass():
    capture = Capture().also(config=1)
    first = len(capture.bytes)
    capture.also(config=2).save()
    for size in first, first + 9, first + 100, len(capture.bytes) - 1:
        write('cut', bytes(capture.bytes[:size]))
        equal(len(records('cut', status=2)), 1 + (size == len(capture.bytes) - 1))
        has(perfattr('show', 'cut', status=2), 'instructions', 'incomplete')
        has(perfattr('check', 'cut', write('spec', '[event]'), status=2), 'incomplete')


def test_json_of_a_call():
    capture = Capture()
    capture.call(
        leader=capture.call(freq=1, sample_freq=9),
        errno=errno.EINVAL,
        type=BREAKPOINT,
        bp_addr=1 << 63,
        beyond=0x2A,
    )
    leader, member = records(capture.save())
    equal(
        (
            leader['attr']['sample_freq'],
            leader['fd'],
            leader['errno'],
            leader['leader'],
            leader['pmu'],
        ),
        (9, 3, None, None, 'cpu'),
    )
    equal(
        (
            member['attr']['bp_addr'],
            member['attr']['tail'],
            member['fd'],
            member['errno'],
            member['id'],
            member['leader'],
        ),
        ('0x8000000000000000', '2a', -1, 'EINVAL', None, leader['id']),
    )
    assert 'sample_period' not in leader['attr'] and 'config1' not in member['attr']


def test_json_texts_may_grow_and_vanish():
    names = ['a', 'a-longer-name', '', 'b']
    capture = Capture()
    for name in names:
        capture.call(caller_name=name.encode())
    equal([call['caller']['comm'] for call in records(capture.save())], names)


def test_a_burst_is_six_lines():
    capture = Capture({'cpu/online': '0-223'})
    for config in range(6):
        for cpu in range(224):
            capture.call(config=config, cpu=cpu, pid=-1)
    equal(perfattr('show', capture.save()).count('CPUs 0-223'), 6)


def test_offline_cpu_folds_into_its_loop():
    capture = Capture()
    for cpu in range(12):
        capture.call(cpu=cpu, pid=-1)
    capture.call(cpu=12, pid=-1, errno=errno.ENODEV, marks=CPU_OFFLINE)
    has(perfattr('show', capture.save()), 'CPUs 0-11 ok; ENODEV on 12, which is offline')


def test_member_of_a_repeated_group_stands_for_every_repeat():
    capture = Capture()
    for count in 1, 20, 300:
        leader = capture.call()
        capture.release(capture.call(leader=leader, config=1), 2 * count).release(leader, count)
    has(perfattr('show', capture.save()), '3 times', 'count 321,', 'count 642,')

    capture = Capture()
    for cpu in 0, 1:
        capture.call(leader=capture.call(), cpu=cpu, errno=errno.EINVAL)
    spec = perfattr('gen', capture.save())
    has(spec, 'cpu = 0 ', 'cpu = 1 ')
    perfattr('check', 'capture', write('spec', spec))
    perfattr('check', 'capture', write('spec', spec.replace('cpu = 1', 'cpu = 0')), status=1)


def test_order_holds_on_a_coarse_clock():
    def outputs(tick):
        capture = Capture(tick=tick)
        capture.release(capture.call(config=1), 0).also(config=2).save()
        return perfattr('gen', '--probes', 'drop', 'capture'), perfattr('replay', '--c', 'capture')

    spec, program = outputs(0)
    lacks(spec, 'instructions')
    assert program.index('.event = 0, .closes') < program.index('.event = 1,'), program
    equal((spec, program), outputs(1000))


def test_show_names_what_numbers_hide():
    capture = Capture(
        {
            'tracepoint/9': 'sched:sched_switch',
            'pmu/kprobe/type': 8,
            'cgroup/4': '/a',
            'pmu/msr/type': 11,
        }
    )
    first = capture.call(type=TRACEPOINT, config=9, cgroup=4, flags=4, cpu=0)
    capture.also(type=8, config=1, config1=5, name=b'do_exit').also(type=11, config=3)
    capture.also(type=BREAKPOINT, bp_type=2, bp_addr=64, bp_len=4).also(
        leader=first, flags=3, **DUMMY
    )
    has(
        perfattr('show', capture.save()),
        'sched:sched_switch: cgroup /a',
        'kretprobe do_exit',
        'msr 0x3',
        'breakpoint W at 0x40, length 4',
        'FD_NO_GROUP+FD_OUTPUT into #1',
    )


def test_filters():
    capture = (
        Capture({'cgroup/1': '/x/y'})
        .also(caller=1, caller_name=b'one')
        .also(caller=2, errno=errno.EINVAL, **DUMMY)
        .save()
    )
    for options, pids in (
        ('--pid=1', [1]),
        ('--comm=prog', [2]),
        ('--refused', [2]),
        ('--pmu=cpu', [1]),
        ('--cgroup=/x', [1, 2]),
        ('--cgroup=/x/y2', []),
    ):
        equal([call['caller']['pid'] for call in records(capture, 'call', options)], pids)
        equal(perfattr('show', options, capture).count(', uid 0'), len(pids))


def test_foreign_text_stays_text():
    words = [b'printf', b'%s|', NASTY, b"it's $(touch owned) `x`", b'', b'a\n']
    capture = (
        Capture({'pmu/uprobe/type': 8}, words)
        .also(type=8, config1=1, name=NASTY + b' | *', caller_name=NASTY)
        .save()
    )
    lacks(perfattr('show', capture), '\033', '\udcff')
    equal(records(capture)[0]['caller']['comm'], '\\x1b[2J"\\\\x0a\\xff#]')
    spec = perfattr('gen', capture)
    perfattr('check', capture, write('spec', spec))
    command = next(line for line in spec.splitlines() if line.startswith('exec = '))[
        len('exec = ') :
    ]
    equal(os.fsencode(run('sh', '-c', command).stdout), b'|'.join(words[2:]) + b'|')
    write('reproducer.c', perfattr('replay', '--c', '--all', capture))
    run('cc', '-Wall', '-Werror', '-c', 'reproducer.c')
    assert not os.path.exists('owned')


def test_reading_runs_nothing():
    capture = Capture(command=[b'touch', b'ran']).also().save()
    for arguments in (
        ['check', capture, write('spec', '[config]\nexec = touch ran\n[event]')],
        ['show', capture],
        ['gen', capture],
        ['diff', capture, capture],
    ):
        assert perfattr(*arguments)
    assert not os.path.exists('ran')


def program(cpus, box, tracepoint, pid, cgroup='/a'):
    capture = Capture(
        {
            'cpu/online': f'0-{cpus - 1}',
            'pmu/box/type': box,
            f'tracepoint/{tracepoint}': 'a:b',
            f'cgroup/{pid}': cgroup,
        }
    )
    for cpu in range(cpus):
        capture.call(
            leader=capture.call(type=RAW, config=0x412E, cpu=cpu, pid=pid, read_format=GROUP),
            type=SOFTWARE,
            cpu=cpu,
            pid=pid,
        )
        capture.call(type=TRACEPOINT, config=tracepoint, cpu=cpu, cgroup=pid, flags=4)
    return capture.also(type=box, config=1).also(type=BREAKPOINT, bp_addr=pid << 40)


def test_gen_and_diff_ignore_what_changes_between_machines():
    spec = write('spec', perfattr('gen', program(2, 9, 100, 50).save('old')))
    has(
        read(spec),
        'event = longest_lat_cache.miss',
        'type = pmu:box',
        'tracepoint = a:b',
        'count = cpus',
    )
    perfattr('check', program(16, 12, 333, 70).save('new'), spec)
    has(perfattr('diff', 'old', 'new'), '0 differences')
    perfattr('check', program(2, 9, 100, 50, '/b').save('new'), spec, status=1)
    has(perfattr('diff', 'old', 'new', status=1), 'target: cgroup /a -> cgroup /b')


def test_diff_names_each_kind_of_change():
    old, new = Capture(), Capture({'pmu/other/type': 9})
    old.also(leader=old.call(config=1), config=2).also(config=3).also(config=4).also(config=5).also(
        pinned=1, **DUMMY
    )
    new.also(config=1).also(config=2).also(config=3, errno=errno.EINVAL).also(config=4, pmu=9).also(
        config=5, read_format=16
    )
    new.also(type=BREAKPOINT, cpu=0)
    has(
        perfattr('diff', old.save('old'), new.save('new'), status=1),
        'group: member of instructions -> alone',
        'errno: accepted -> EINVAL',
        'pmu: cpu -> other',
        'read_format: +LOST',
        'vanished: dummy',
        'appeared: breakpoint',
    )


main()
