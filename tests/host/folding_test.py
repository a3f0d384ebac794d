# SPDX-License-Identifier: GPL-2.0
"""What folding calls into events must not hide, and what it must ignore."""
import errno
import struct

from attrs import BREAKPOINT, DUMMY, RAW, SOFTWARE
from captures import CPU_OFFLINE, HYBRID, RELEASE, Capture
from harness import TOP, equal, has, lacks, main, perfattr, run, write

CYCLES, INSTRUCTIONS, BRANCHES = 0, 1, 4
UNSEEN, HW_CONFIG = 1 << 6, 1 << 7


def check(capture, spec, status):
    return perfattr('check', capture.save(), write('spec', spec), status=status)


def compare(old, new, status):
    """Returns what diff says. The spec that gen makes of @old must give the same verdict."""
    spec = write('spec', perfattr('gen', old.save('old')))
    perfattr('check', 'old', spec)
    perfattr('check', new.save('new'), spec, status=status)
    return perfattr('diff', 'old', 'new', status=status)


def groups(*threads, **arguments):
    """Each thread opens one group, given as its configs."""
    capture = Capture()
    for pid, (first, *rest) in enumerate(threads, 100):
        leader = capture.call(pid=pid, config=first, **arguments)
        for config in rest:
            capture.call(pid=pid, config=config, leader=leader, **arguments)
    return capture


def on(*places, cpus=2):
    """One event, on each pair of a thread and a CPU."""
    capture = Capture({'cpu/online': f'0-{cpus - 1}'})
    for pid, cpu in places:
        capture.call(pid=pid, cpu=cpu)
    return capture


def everywhere(threads, cpus):
    return on(*[(100 + i, cpu) for i in range(threads) for cpu in range(cpus)], cpus=cpus)


def answered(capture, hw_config=0, seen=True, **call):
    """Adds a call, then patches the answer into its record, at the offsets of module/abi.h."""
    start = len(capture.bytes)
    capture.call(marks=HW_CONFIG if seen else UNSEEN, **call)
    struct.pack_into('<Q', capture.bytes, start + 112, hw_config)
    if not seen:
        struct.pack_into('<Q', capture.bytes, start + 96, 0)
        struct.pack_into('<I', capture.bytes, start + 132, 0xFFFFFFFF)
    return capture


def test_groups_with_different_members_stay_apart():
    def two_groups():
        return groups([CYCLES, INSTRUCTIONS], [CYCLES, BRANCHES])

    first = '[event-a]\nevent = cycles\n[event-b]\nevent = instructions\ngroup = event-a\n'
    second = '[event-c]\nevent = cycles\n[event-d]\nevent = branches\ngroup = event-c'
    check(two_groups(), first + second, 0)
    check(two_groups(), first + '[event-d]\nevent = branches\ngroup = event-a', 1)
    equal(perfattr('show', 'capture').count('  cycles: child, any CPU'), 2)


def test_members_lost_on_some_threads():
    whole = [CYCLES, INSTRUCTIONS, BRANCHES]
    has(
        compare(groups(*[whole] * 4), groups(whole, *[[CYCLES]] * 3), 1),
        'targets: 4 -> 1',
        'appeared: cycles, child (3 threads)',
    )
    spec = '[event]\nevent = cycles\n[event-member]\nevent = instructions\ngroup = event'
    has(
        check(groups(whole[:2], [CYCLES], [CYCLES]), spec, 1),
        '[event-member] is missing # from the group of: cycles, child (2 threads)',
    )


def test_members_exchanged_between_groups():
    def program(*members):
        capture = Capture()
        for leader, member in enumerate(members):
            capture.call(leader=capture.call(exclude_hv=leader), config=1, exclude_hv=member)
        return capture

    has(compare(program(0, 1), program(1, 0), 1), 'exclude_hv: 0 -> 1', 'exclude_hv: 1 -> 0')


def test_member_retried_on_the_first_cpu_is_still_one_group():
    capture = Capture()
    for cpu in 0, 1:
        leader = capture.call(cpu=cpu)
        if not cpu:
            capture.call(cpu=cpu, leader=leader, config=1, precise_ip=3, errno=errno.EINVAL)
        capture.call(cpu=cpu, leader=leader, config=1)
    check(capture, '[event]\ncount = cpus\n[event-member]\ngroup = event\ncount = cpus', 0)


def test_count_is_for_each_cpu_and_each_target():
    for count, right, wrong in (
        ('cpus', [(1, 0), (2, 1)], [(1, 0), (2, 0)]),
        ('cpus', [(1, 0), (1, 1)], [(1, -1), (2, -1)]),
        ('cpus*targets', [(1, 0), (1, 1)], [(1, 0), (1, -1)]),
        ('2*cpus', [(1, 0), (2, 0), (2, 1), (3, 1)], [(1, 0), (2, 0), (3, 0), (3, 1)]),
        ('2*targets', [(1, 0), (1, 1), (2, 0), (2, 1)], [(1, -1), (1, 0), (1, 1), (2, 0)]),
    ):
        check(on(*right), f'[event]\ncount = {count}', 0)
        has(check(on(*wrong), f'[event]\ncount = {count}', 1), f'count: expected {count}, got')


def test_targets_and_layout_keys():
    places = (1, 0), (1, 1), (2, 0), (2, 1), (3, 1)
    for key, status in (
        ('targets = 3', 0),
        ('targets = 1..2 | cpus', 1),
        ('layout = 1 2*0..1', 0),
        ('layout = 0,1 cpus 1', 0),
        ('layout = 2*cpus 0', 1),
        ('targets = targets', 2),
        ('layout = x*0', 2),
        ('layout = 0,,1', 2),
        ('layout = 1..0', 2),
    ):
        has(check(on(*places), f'[event]\n{key}', status), 'spec:2' if status else 'ok 1')


def test_threads_and_cpus_that_go_or_come():
    has(compare(everywhere(2, 2), on((1, 0), (2, 1)), 1), 'CPUs of each target: 2*0..1 -> 0 1')
    has(compare(everywhere(1, 2), on((1, 0), (2, 1)), 1), 'targets: 1 -> 2')
    has(compare(groups(*[[CYCLES]] * 3), groups(*[[CYCLES]] * 5), 1), 'targets: 3 -> 5')
    has(compare(on((1, 0), (1, 1)), on((1, 0), (1, 1), cpus=4), 1), '0-1 (all) -> CPUs 0-1')
    compare(on((1, 0), (1, 1), (2, 0)), on((1, 0), (1, 1), (2, 1)), 1)


def test_show_says_when_threads_are_on_different_cpus():
    has(perfattr('show', on((1, 0), (2, 1)).save()), 'CPUs 0-1 (one thread on each)')
    has(perfattr('show', on((1, 0), (1, 1), (2, 1)).save()), '(not the same for each thread)')
    lacks(perfattr('show', everywhere(2, 2).save()), 'each')


def test_loops_over_cpus_and_threads_suit_another_machine():
    compare(everywhere(3, 2), everywhere(3, 5), 0)
    compare(everywhere(2, 2), everywhere(5, 5), 0)
    compare(everywhere(1, 1), everywhere(1, 4), 0)
    compare(everywhere(1, 1), on((1, 0), cpus=4), 0)
    compare(everywhere(1, 1), on((1, 1), cpus=4), 1)
    compare(on((1, 0), (2, 1)), on((7, 2), (8, 1), (9, 0), cpus=3), 0)


def test_only_an_offline_cpu_is_excused():
    for marks, status in (CPU_OFFLINE, 0), (0, 1):
        new = everywhere(1, 2).also(pid=100, cpu=2, errno=errno.ENODEV, marks=marks)
        compare(everywhere(1, 2), new, status)


def test_addresses_count_unless_they_are_random():
    def watch(address, caller):
        return Capture().also(type=BREAKPOINT, bp_type=2, bp_addr=address, caller_name=caller)

    for old, new, caller, status in (
        (0x401000, 0x402000, b'prog', 1),
        (0x401000, 0x55D0C0DE4010, b'prog', 1),
        (0x55D0C0DE4010, 0x401000, b'prog', 1),
        (0x55D0C0DE4010, 0x5612AB004010, b'prog', 0),
        (0x55D0C0DE4010, 0x5612AB004010, b'perf', 1),
    ):
        compare(watch(old, caller), watch(new, caller), status)


def test_size_and_unknown_leaders_are_demanded():
    has(compare(Capture().also(size=128), Capture().also(size=136), 1), 'size: 128 -> 136')
    has(compare(Capture().also(group_fd=9), Capture().also(), 1), 'unknown group -> alone')


def with_probe(*callers, config=0):
    """Each caller opens and closes one event at once, and then keeps another."""
    capture = Capture()
    for pid, name in enumerate(callers, 1):
        probe = capture.call(caller=pid, caller_name=name, type=SOFTWARE, config=config + pid)
        capture.release(probe, 0).call(caller=pid, caller_name=name, **DUMMY)
    return capture


def test_only_perf_is_taken_for_perf():
    for name in b'perf', b'perf_5.10', b'perf-6.12.0-rc1':
        has(perfattr('show', with_probe(name).save()), '1 feature probe set aside')
    for name in b'perf_test', b'perf-agent', b'perf_4k', b'perfmon':
        lacks(perfattr('show', with_probe(name).save()), 'set aside')
        compare(with_probe(name), with_probe(name, config=2), 1)


def test_probes_are_set_aside_for_each_process():
    report = perfattr('show', with_probe(b'perf', b'prog').save())
    has(report, '1 feature probe set aside', 'page-faults')
    lacks(report, 'task-clock')
    compare(with_probe(b'perf').also(), with_probe(b'perf', config=2).also(), 0)
    compare(with_probe(b'perf', b'prog'), with_probe(b'perf', b'prog', config=2), 1)


def test_perfs_refusals_count_unless_they_are_probes():
    def refused(error, **call):
        return with_probe(b'perf').also(caller=1, caller_name=b'perf', errno=error, **call)

    compare(refused(errno.EACCES, pid=-1, cpu=0), refused(errno.EACCES, pid=-1, cpu=1), 0)
    has(
        compare(refused(errno.ENOENT, read_format=3), refused(errno.EINVAL, read_format=3), 1),
        'errno: ENOENT -> EINVAL',
    )


def test_group_that_overflowed_is_no_probe():
    capture = Capture()
    leader = capture.call(caller_name=b'perf', disabled=1)
    capture.call(caller_name=b'perf', leader=leader, config=BRANCHES, errno=errno.EINVAL)
    capture.add(RELEASE, struct.pack('<4Q', leader, 0, 0, 0)).call(caller_name=b'perf', config=1)
    report = perfattr('show', capture.save())
    has(report, 'cycles: child', '`- branches')
    lacks(report, 'set aside')


def test_config_that_names_a_pmu_means_that_pmu():
    core, atom = dict(config=4 << 32), dict(config=10 << 32, pmu=10)
    spec = '[event]\ntype = 0\nconfig = 0x400000000'
    check(Capture(HYBRID).also(**core), spec, 0)
    check(Capture(HYBRID).also(**atom), spec, 1)
    check(Capture(HYBRID).also(**atom), spec + '\npmu = cpu_atom', 1)
    has(check(Capture(HYBRID).also(**core).also(**atom), spec, 0), 'the other core PMUs')
    compare(Capture(HYBRID).also(**core), Capture(HYBRID).also(**atom), 1)
    compare(Capture(HYBRID).also(**core), Capture(HYBRID).also(), 1)


def test_loop_that_gives_up_suits_another_hybrid_machine():
    def refused_on(cpu, core, atom):
        facts = {
            'cpu/online': f'0-{atom[-1]}',
            'pmu/cpu_core/cpus': core,
            'pmu/cpu_atom/cpus': atom,
        }
        return Capture({**HYBRID, **facts}).also(config=10 << 32, cpu=cpu, errno=errno.EINVAL)

    compare(refused_on(1, '0', '1'), refused_on(2, '0-1', '2-3'), 0)
    compare(refused_on(2, '0-1', '2-3'), refused_on(4, '0-3', '4-7'), 0)
    compare(refused_on(2, '0-1', '2-3'), refused_on(3, '0-1', '2-3'), 1)


def test_program_that_names_no_pmu_needs_no_second_one():
    def program(facts):
        return Capture(facts).also().also(type=RAW, config=0x77)

    plain = {'pmu/cpu/events/thing': 'event=0x77'}
    hybrid = dict(HYBRID)
    for pmu in 'cpu_core', 'cpu_atom':
        hybrid[f'pmu/{pmu}/format/event'] = 'config:0-7'
        hybrid[f'pmu/{pmu}/events/thing'] = 'event=0x77'
    has(perfattr('gen', program(plain).save()), 'event = cycles', 'event = thing')
    compare(program(plain), program(hybrid), 0)
    compare(program(hybrid), program(plain), 0)
    compare(Capture().also(), Capture().also(type=RAW, config=0x3C), 1)


def test_unseen_event_is_no_change():
    def loop(*seen):
        capture = Capture()
        for cpu, was_seen in enumerate(seen):
            answered(capture, 0x13003C * was_seen, was_seen, cpu=cpu)
        return capture

    compare(loop(True, True), loop(False, True), 0)
    compare(loop(False, False), loop(True, True), 0)
    has(perfattr('diff', 'new', 'old'), '0 differences')


def test_hw_config_counts_but_for_what_scheduling_changes():
    for before, after, fields, status in (
        (0x1300C0, 0x4000300C0, dict(precise_ip=2), 0),
        (0x1300C0, 0x4000300C4, dict(precise_ip=2), 1),
        (0x1300C0, 0x0300C0, {}, 1),
        (0x1301B7, 0x1301BB, dict(config1=0x10001), 0),
        (0x1301B7, 0x1301BB, {}, 1),
    ):
        old, new = (answered(Capture(), value, **fields) for value in (before, after))
        equal('hw_config:' in compare(old, new, status), bool(status))

    loop = answered(Capture(), 0x4000300C0, cpu=0, precise_ip=2)
    check(answered(loop, 0x1300C0, cpu=1, precise_ip=2), '[event]\ncount = cpus', 0)


def test_generated_spec_leaves_another_models_driver_alone():
    spec = perfattr('gen', answered(Capture(), 0x13003C).save())
    check(answered(Capture({'cpuid': 'AuthenticAMD-23-31-0'}), 0x130076), spec, 0)
    check(answered(Capture(), 0x130076), spec, 1)


def test_many_sections_that_match_many_events():
    capture = Capture()
    for period in range(10000):
        capture.call(sample_period=period)
    capture.save()

    def check_under_cap(sections, status):
        command = f'{TOP}/build/perfattr', 'check', 'capture', write('spec', ''.join(sections))
        return run('prlimit', f'--as={256 << 20}', *command, status=status).stdout

    has(check_under_cap((f'[event{i}]\n' for i in range(10000)), 0), '10000 of 10000 sections')
    has(check_under_cap((f'[event{i}]\n' for i in range(10001)), 1), 'too few events')
    has(check_under_cap((f'[event{i}]\npid = 0..{i}\n' for i in range(10000)), 2), 'limit')

    capture = Capture()
    leader = capture.call(**DUMMY)
    for period in range(10000):
        capture.call(leader=leader, sample_period=period)
    capture.save()
    members = (f'[event{i}]\ngroup = event\n' for i in range(10000))
    has(check_under_cap(['[event]\n', *members], 2), 'limit')


main()
