# SPDX-License-Identifier: GPL-2.0
"""
Each rule, provoked on a real driver; and what show says of the cases that people run into.

Runs on: icelake
"""
import glob
import os
import random
import re
import shutil

from attrs import BREAKPOINT, DUMMY, FIELDS, GROUP, RAW, SOFTWARE, TRACEPOINT, opening
from guest import KERNEL, NOBODY, PARANOID, PERF_RECORD, pmu_type, record
from guest import record_program, setting
from harness import TOP, equal, has, lacks, main, perfattr, read, records, write

KPROBE, UPROBE, UNCORE = map(pmu_type, ('kprobe', 'uprobe', 'uncore_cbox_0'))
SWITCH = int(read('/sys/kernel/tracing/events/sched/sched_switch/id'))
RATE = '/proc/sys/kernel/perf_event_max_sample_rate'
# While this is 0, as in the guest, the kernel refuses a new rate.
THROTTLE = '/proc/sys/kernel/perf_cpu_time_max_percent'
CPU_1 = '/sys/devices/system/cpu/cpu1/online'
CYCLES = dict(type=0, config=0)
USER = dict(exclude_kernel=1, exclude_hv=1)
WATCH = dict(type=BREAKPOINT, config=0, bp_type=2, bp_addr=0x10000, bp_len=8, **USER)


def as_nobody(level):
    return dict(
        before=[f'write {PARANOID} {level}', f'uid {NOBODY}'],
        after=['uid 0', f'write {PARANOID} 2'],
    )


# For each rule: what breaks it. "group" is opened first, and so is "held", as events of their own.
# "mend" follows the advice where no field can.
FAULTS = {
    'unknown-flags': dict(flags=0x40),
    'size': dict(size=40),
    'newer-fields': dict(size=184, beyond=1),
    'unknown-bits': dict(read_format=1 << 40),
    'branch-type': dict(sample_type=1 << 11),
    'registers': dict(sample_type=1 << 12, sample_regs_user=0x1001),
    'user-stack': dict(sample_type=1 << 13, sample_stack_user=1001),
    'two-weights': dict(sample_type=1 << 14 | 1 << 24),
    'inherit-thread': dict(inherit_thread=1),
    'exec-conflict': dict(remove_on_exec=1, enable_on_exec=1),
    'sigtrap-exec': dict(sigtrap=1),
    'paranoid-any': dict(**USER, **as_nobody(3), mend=as_nobody(2)),
    'paranoid-kernel': as_nobody(2),
    'paranoid-branches': dict(
        sample_type=1 << 11, branch_sample_type=10, **CYCLES, **USER, **as_nobody(2)
    ),
    'namespaces': dict(namespaces=1, **USER, **as_nobody(2)),
    'sample-rate': dict(
        freq=1,
        sample_freq=700,
        before=[f'write {THROTTLE} 25', f'write {RATE} 600'],
        after=[f'write {RATE} 100000', f'write {THROTTLE} 0'],
    ),
    'period': dict(sample_period=1 << 63),
    'paranoid-physical': dict(sample_type=1 << 19, **USER, **as_nobody(2)),
    'descriptors': dict(before=['files 3'], after=['files 1024'], mend=dict(before=[])),
    'no-such-task': dict(pid=0x7FFFFFF0),
    'no-cpu': dict(pid=-1, cpu=-1),
    'no-such-cpu': dict(cpu=500),
    'sigtrap-task': dict(sigtrap=1, remove_on_exec=1, pid=-1, cpu=0),
    'inherited-read': dict(inherit=1, sample_type=16),
    'paranoid-raw': dict(type=TRACEPOINT, config=SWITCH, sample_type=1 << 10, **as_nobody(1)),
    'not-a-cgroup': dict(flags=4, pid=0, cpu=0, mend=dict(flags=0)),
    'stack-depth': dict(sample_type=32, sample_max_stack=5000),
    'foreign-task': dict(pid=1, **as_nobody(1)),
    'paranoid-cpu': dict(pid=-1, cpu=0, **as_nobody(1)),
    'offline-cpu': dict(pid=-1, cpu=1, before=[f'write {CPU_1} 0'], after=[f'write {CPU_1} 1']),
    'paranoid-callchain': dict(text_poke=1, **USER, **as_nobody(2)),
    'no-such-pmu': dict(type=999, mend=dict(type=SOFTWARE)),
    'no-such-software-event': dict(config=77),
    'no-such-hardware-event': dict(type=0, config=77),
    'probe-privilege': dict(
        type=KPROBE, config=0, name='do_exit', **as_nobody(1), mend=dict(before=[])
    ),
    'no-such-probe-site': dict(
        type=UPROBE, config=0, name='/absent', mend=dict(name=shutil.which('caller'))
    ),
    'software-branches': dict(sample_type=1 << 11, branch_sample_type=8),
    'breakpoint': {**WATCH, 'bp_len': 3},
    'breakpoint-slots': dict(held=[WATCH] * 4, **WATCH, mend=dict(held=[])),
    'precise-counting': dict(precise_ip=1, sample_period=0, **CYCLES),
    'topdown': dict(
        type=RAW, config=0x8000, sample_period=0, mend=dict(group=[dict(type=RAW, config=0x400)])
    ),
    'clock': dict(use_clockid=1, clockid=2),
    'no-such-tracepoint': dict(type=TRACEPOINT, config=0x7FFFFFFF, mend=dict(config=SWITCH)),
    'unmapped-event': dict(type=0, config=7, mend=dict(config=0)),
    'uncore-task': dict(type=UNCORE, sample_period=0, cpu=-1),
    'uncore-features': dict(type=UNCORE, pid=-1, cpu=0, exclude_user=1),
    # Branch tracing and the last branch records cannot be used at once.
    'busy': dict(
        held=[dict(type=pmu_type('intel_bts'), disabled=1)],
        sample_type=1 << 11,
        branch_sample_type=8,
        mend=dict(held=[]),
        **CYCLES,
    ),
    'group-descriptor': dict(group_fd=999),
    'group-inherit': dict(group=[DUMMY], inherit=1),
    'group-nested': dict(group=[DUMMY, DUMMY], joins=1),
    'group-clock': dict(group=[DUMMY], use_clockid=1, clockid=1),
    'group-cpu': dict(group=[DUMMY], cpu=1),
    'group-target': dict(group=[DUMMY], pid=1),
    'group-pinned': dict(group=[DUMMY], pinned=1),
    'group-pmus': dict(group=[dict(pid=-1, cpu=0)], type=UNCORE, pid=-1, cpu=0, sample_period=0),
    'group-counters': dict(group=[dict(config=4)] * 8, type=0, config=4),
}
# These have tests of their own, here or on another profile.
ELSEWHERE = {'unreadable', 'cgroup-controller', 'no-core-pmu', 'precision', 'other-pmus-cpu'}


def make_calls(cases):
    """Returns the record of each case's own call."""
    script, indexes, count = [], [], 0
    for case in map(dict, cases):
        before, after, group, joins = (
            case.pop(key, default)
            for key, default in (('before', []), ('after', []), ('group', []), ('joins', 0))
        )
        case.pop('mend', None)
        grouped = bool(group)
        group = group or case.pop('held', [])
        script += before + [
            opening(group_fd=f'@{count}' if i and grouped else -1, **event)
            for i, event in enumerate(group)
        ]
        script += [opening(**{'group_fd': f'@{count + joins}' if grouped else -1, **case})]
        script += [f'close @{count + i}' for i in range(len(group) + 1)] + after
        count += len(group) + 1
        indexes.append(count - 1)
    with setting(PARANOID, 2):
        calls = records(record(*script))
    return [calls[index] for index in indexes]


def test_each_rule_is_named_and_its_fix_is_accepted():
    rules = {
        name: certainty
        for path in glob.glob(f'{TOP}/user/diagnose/*_rules.c')
        for name, certainty in re.findall(r'\{ "(\S+)", E\w+, CAUSE_(\w+)', read(path))
    }
    equal(set(FAULTS) | ELSEWHERE, set(rules))
    chosen = random.Random(1)
    cases = {
        rule: {
            'type': SOFTWARE,
            'config': chosen.randrange(2, 7),
            'sample_period': chosen.choice([0, 1000000]),
            'read_format': chosen.randrange(8),
            'disabled': chosen.randrange(2),
            'comm': chosen.randrange(2),
            'task': chosen.randrange(2),
            **fault,
        }
        for rule, fault in FAULTS.items()
    }
    causes = {rule: call['cause'] for rule, call in zip(cases, make_calls(cases.values()))}
    if not causes['paranoid-callchain']:
        del causes['paranoid-callchain']  # this kernel lacks the check
    equal(
        {rule: cause and (cause['rule'], cause['certain']) for rule, cause in causes.items()},
        {rule: (rule, rules[rule] == 'CERTAIN') for rule in causes},
    )

    mended = []
    for rule, cause in causes.items():
        fix = {
            key: int(value, 16) if isinstance(value, str) else value
            for key, value in cause['fix'].items()
        }
        assert fix or cause['advice'], rule
        mended.append({**cases[rule], **(fix or cases[rule]['mend'])})
    equal(
        {rule: call['errno'] for rule, call in zip(causes, make_calls(mended)) if call['errno']}, {}
    )


def test_unreadable_attr():
    equal(records(record('open NULL 0 -1 -1 0'))[0]['cause']['rule'], 'unreadable')


def test_fields_agree_with_strace():
    chosen = random.Random(2)
    plain = [name for name, (at, _) in FIELDS.items() if at < 1024 and name != 'size']
    script = []
    for _ in range(1000):
        fields = {
            name: chosen.getrandbits(chosen.choice([1, 8, 64]))
            for name in plain
            if chosen.random() < 0.7
        }
        # Unknown flags have it refused before the attr can do anything.
        script.append(
            opening(
                **{**fields, 'type': chosen.randrange(6)},
                size=chosen.choice([64, 72, 80, 96, 104, 112, 120, 128]),
                flags=0x100,
            )
        )
    record_program(
        'strace -o log -v -X raw -e trace=perf_event_open caller', input='\n'.join(script)
    )
    lines = [line for line in read('log').splitlines() if line.startswith('perf_event_open')]
    calls = records('capture')
    equal((len(lines), len(calls)), (1000, 1000))
    compared = set()
    for line, call in zip(lines, calls):
        for name, text in re.findall(r'(\w+)=([-\w<|]+)', re.sub(r' /\*.*?\*/', '', line)):
            if name.startswith('__reserved') or name not in call['attr']:
                assert (
                    name.startswith(('__reserved', 'aux_action'))
                    or name in ('config1', 'config2')
                    and call['attr']['type'] == BREAKPOINT
                ), (name, line)
                continue
            value = call['attr'][name]
            theirs = eval(re.sub(r'\bNULL\b', '0', text))
            equal(
                (
                    name,
                    (int(value, 16) if isinstance(value, str) else value) % (1 << FIELDS[name][1]),
                ),
                (name, theirs % (1 << FIELDS[name][1])),
            )
            compared.add(name)
    assert len(compared) > 55, compared


def test_read_format_forms_no_group():
    has(
        perfattr('show', record(opening(read_format=GROUP), opening(config=1, read_format=GROUP))),
        'a group of one: the read format GROUP forms no group',
    )
    lacks(
        perfattr(
            'show',
            record(opening(read_format=GROUP), opening(config=1, read_format=GROUP, group_fd='@0')),
        ),
        'note:',
    )


def test_refused_member_in_its_place():
    members = [opening(type=RAW, config=0x1000 + i, group_fd='@0') for i in range(9)]
    has(
        perfattr('show', record(opening(), *members)),
        '+- cpu 0x1007',
        '(cpu 0x1008): self, any CPU: EINVAL',
        'no counter is left',
    )
    pinned = [opening(type=RAW, config=i << 8 | 0xC5, pinned=1) for i in range(8)]
    has(perfattr('show', record(*pinned, opening(config=4), 'spin 20')), 'opened, never scheduled')


def test_topdown_alone_is_told_to_use_slots():
    has(
        perfattr('trace', '--', 'caller', opening(type=RAW, config=0x8000)),
        'topdown-retiring',
        'needs slots as its leader',
    )


def test_size_0_hides_the_probe_offset():
    call = dict(type=UPROBE, probe_offset=0x1000, name=shutil.which('caller'), disabled=1)
    has(
        perfattr('show', record(opening(size=0, **call))),
        'size=0 means 64 bytes, so the kernel never read probe_offset',
    )
    lacks(perfattr('show', record(opening(**call))), 'note:')


def test_empty_capture_under_seccomp_names_it():
    has(
        perfattr('trace', '--', 'caller', 'seccomp', opening(**DUMMY)),
        'No call reached the kernel',
        'seccomp',
    )
    lacks(perfattr('trace', '--', 'true'), 'seccomp')


def test_multiplexed_without_times():
    def crowd(read_format):
        return perfattr(
            'show',
            record(
                *(opening(type=RAW, config=0x1000 + i, read_format=read_format) for i in range(20)),
                'spin 300',
                *(f'disable @{i}' for i in range(20)),
            ),
        )

    has(crowd(0), 'multiplexed, and the caller cannot scale')
    lacks(crowd(3), 'note:')


def test_a_burst_loses_nothing():
    text = perfattr(
        'show',
        record(
            'files 4096',
            *(
                opening(type=SOFTWARE, config=config, cpu=i % 2, pid=-1)
                for config in range(2, 8)
                for i in range(224)
            ),
        ),
    )
    equal(text.count('CPUs 0-1, 112 times'), 6)


def test_failures_after_the_open():
    with setting(PARANOID, 2):
        command = f'prlimit --memlock=65536 setpriv --reuid={NOBODY} {PERF_RECORD} -m 2048 true'
        text = perfattr('trace', '--', *command.split(), status=None)
    has(
        text,
        'EACCES',
        'did not recover from: mmap of 8196 KiB: EPERM, on cycles',
        'perf_event_mlock_kb',
    )
    record_program(
        f'{PERF_RECORD} -e sched:sched_switch --filter "nonsense == 1" true', status=None
    )
    has(
        perfattr('show', 'capture'),
        'did not recover from: ioctl SET_FILTER "nonsense == 1',
        'EINVAL, on sched:sched_switch',
    )
    has(
        perfattr(
            'show', record(opening(type=99), opening(sample_period=5, **DUMMY), 'period @1 77')
        ),
        'ENOENT (recovered)',
        'ioctl PERIOD 77',
    )


def test_cgroup_without_a_controller():
    os.mkdir('/sys/fs/cgroup/a')
    script = 'file /sys/fs/cgroup/a', opening(type=SOFTWARE, pid='@0', cpu=0, flags=4)
    call = records(record(*script))[0]
    if call['errno']:
        equal(
            (call['errno'], call['cause']['rule'], call['cause']['certain']),
            ('ENOENT', 'cgroup-controller', True),
        )
        has(perfattr('show', 'capture'), 'the PMU software exists, but the cgroup /a')
        write('/sys/fs/cgroup/cgroup.subtree_control', '+pids')
    else:
        assert KERNEL > (6, 12)
    has(perfattr('show', record(*script)), 'cpu-clock: cgroup /a, CPU 0 size')


main()
