# SPDX-License-Identifier: GPL-2.0
"""Specs that gen makes of real programs, and diff on the same captures."""
import os

from attrs import SOFTWARE, opening
from guest import PARANOID, PERF_RECORD, record_program, setting
from harness import has, main, perfattr, read, write

LAST_CPU_ONLINE = f'/sys/devices/system/cpu/cpu{os.cpu_count() - 1}/online'
# More than any core PMU has counters for.
TOO_MANY = ','.join(['branches'] * 14)


def compare(old, new, status):
    """Returns what diff says. The spec that gen makes of @old must give the same verdict."""
    perfattr('check', new, write('spec', perfattr('gen', old)), status=status)
    return perfattr('diff', old, new, status=status)


def test_programs_pass_again_and_on_fewer_cpus():
    commands = [
        'perf stat true',
        'perf stat -a -r 2 -e {cycles,instructions},cs true',
        f'perf stat -a -e {{{TOO_MANY}}}:W true',
        f'{PERF_RECORD} -e {{cycles:p,instructions}} true',
        'papi_command_line perf::TASK-CLOCK perf::PAGE-FAULTS',
        'bpftrace -e "profile:hz:49 { exit(); }"',
    ]
    with setting(PARANOID, 2):
        for number, command in enumerate(commands):
            compare(record_program(command, f'first{number}'), record_program(command), 0)
        with setting(LAST_CPU_ONLINE, 0):
            for number, command in enumerate(commands):
                compare(f'first{number}', record_program(command), 0)


def test_repeats_and_addresses_differ():
    for old, new, change in (
        ('-r 3 -e cs', '-r 5 -e cs', 'targets: 3 -> 5'),
        ('-e mem:0x401000:w', '-e mem:0x402000:w', 'bp_addr: 0x401000 -> 0x402000'),
    ):
        record_program(f'perf stat {old} true', 'old')
        has(compare('old', record_program(f'perf stat {new} true'), 1), change)


def test_perfs_probes_are_set_aside_beside_another_caller():
    workload = f'caller "{opening(type=SOFTWARE, config=2)}" "close @0" "{opening()}"'
    # perf opens one of its probes on whichever CPU it is running on.
    for cpu in 0, 1:
        record_program(f'taskset -c {cpu} {PERF_RECORD} {workload}', f'on{cpu}')
    has(compare('on0', 'on1', 0), 'feature probes set aside')
    has(read('spec'), 'event = page-faults')


def test_weak_group_that_overflows_is_shown():
    report = perfattr('show', record_program(f'perf stat -e {{{TOO_MANY}}}:W true'))
    has(report, '+- branches', 'EINVAL')


main()
