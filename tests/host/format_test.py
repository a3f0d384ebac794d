# SPDX-License-Identifier: GPL-2.0
"""Captures of an earlier format, and of a later perfattr whose records have grown."""
import errno
import struct

from captures import ARGUMENT, CALL, END, FACT, HELLO, LOST, OPERATION, RELEASE, Capture
from harness import TOP, equal, has, main, perfattr, records, write

STORED = f'{TOP}/tests/data/v2-x86_64'
FILE_HEADER_LEN, HEADER_LEN = 16, 24
LATER = b'\xa5' * 8


def split(path):
    """Yields each record of a version 2 file as kind, fixed part and variable parts."""
    with open(path, 'rb') as file:
        rest = file.read()[FILE_HEADER_LEN:]
    while rest:
        size, kind, fixed_size = struct.unpack_from('<IHH', rest)
        yield kind, rest[:fixed_size], rest[fixed_size:size]
        rest = rest[size:]


def join(pieces):
    joined = b'PERFATTR' + struct.pack('<II', 2, 0)
    for kind, fixed, parts in pieces:
        joined += struct.pack('<IHH', len(fixed + parts), kind, len(fixed)) + fixed[8:] + parts
    return joined


def outputs(path):
    commands = ['show'], ['show', '--json'], ['gen'], ['replay', '--c']
    return [perfattr(*command, path) for command in commands]


def test_later_fields_parts_flags_and_kinds_change_nothing():
    def grown():
        for kind, fixed, parts in split(f'{STORED}.capture'):
            with_flag = fixed[: HEADER_LEN - 1] + b'\x80' + fixed[HEADER_LEN:]
            yield kind, with_flag + LATER, parts + LATER
            yield 0x77, fixed[:HEADER_LEN] + LATER, LATER

    kinds = {kind for kind, _, _ in split(f'{STORED}.capture')}
    equal(kinds, {HELLO, CALL, RELEASE, OPERATION, FACT, ARGUMENT, END})
    expected = outputs(write('capture', join(split(f'{STORED}.capture'))))
    equal(outputs(write('capture', join(grown()))), expected)


def test_sizes_that_do_not_add_up_are_damage():
    pieces = list(split(f'{STORED}.capture'))
    at = next(at for at, piece in enumerate(pieces) if piece[0] == CALL)
    offset = len(join(pieces[:at]))
    _, fixed, parts = pieces[at]
    size = len(fixed + parts)
    for fixed_size in 0, HEADER_LEN, len(fixed) - 4, size, size + 8:
        damaged = bytearray(join(pieces))
        struct.pack_into('<H', damaged, offset + 6, fixed_size)
        has(
            perfattr('show', write('damaged', bytes(damaged)), status=2),
            f'the record at byte {offset} is damaged',
        )


def example(version):
    capture = Capture({'pmu/kprobe/type': 8}, [b'prog', b'an argument'], version=version)
    leader = capture.call()
    capture.also(leader=leader, errno=errno.EINVAL).also(type=8, config1=1, name=b'do_exit')
    capture.add(OPERATION, struct.pack('<QQIiII', leader, 0, 0x40082406, 0, 5, 3) + b'a>1')
    return capture.release(leader, 12)


def test_version_1_reads_as_version_2_does():
    old, new = (outputs(example(version).save()) for version in (1, 2))
    has(old[1], '"text":"a>1"')
    equal(old, [text.replace('"start_time":1,', '') for text in new])


def test_version_1_does_not_know_start_times():
    for version, known in (1, False), (2, True):
        call = records(Capture(version=version).also(caller_start=0).save())[0]
        equal('start_time' in call['caller'], known)


def test_version_1_losses_and_damage_are_reported():
    lossy = example(1).add(LOST, struct.pack('<3Q', 3, 2, 0))
    has(perfattr('show', lossy.save(), status=2), 'lost 3 calls and 2 other records')
    capture = example(1)
    offset = len(capture.bytes)
    capture.add(CALL, bytes(8)).save()
    has(perfattr('show', 'capture', status=2), 'do_exit', f'the record at byte {offset} is damaged')


def test_version_1_longer_than_one_read():
    capture = Capture(version=1)
    for period in range(3000):
        capture.call(sample_period=period)
    equal([call['attr']['sample_period'] for call in records(capture.save())], list(range(3000)))


def test_reused_pid_is_shown_as_two_processes():
    for second_start, nr_processes in (1000, 1), (2000, 2):
        capture = Capture().also(caller_start=1000).also(caller_start=second_start)
        equal(perfattr('show', capture.save()).count('prog[5]'), nr_processes)


main()
