# SPDX-License-Identifier: GPL-2.0
"""What replay, its reproducer and why make of unusual captures. It needs a core PMU."""
import contextlib
import ctypes
import fcntl
import mmap
import os
import random
import resource
import sys

from attrs import BREAKPOINT, DUMMY, RAW, SOFTWARE, TRACEPOINT, encode, opening
from captures import Capture
from guest import NOBODY, PARANOID, pmu_type, record, record_program, setting
from harness import THOROUGH, equal, has, lacks, main, perfattr, read, records, run, write

SELF = os.path.abspath(__file__)
PMUS = '/sys/bus/event_source/devices'
FD_NO_GROUP, FD_OUTPUT, PID_CGROUP = 1, 2, 4
SET_OUTPUT = 0x2405
CLOCK = dict(type=SOFTWARE, config=0)
# It has no fixed counter, and any general one will do.
BRANCH_MISSES = dict(config=5)
WATCH = dict(type=BREAKPOINT, bp_type=2, bp_addr=0x10000, bp_len=8, exclude_kernel=1)


def open_event(pid=0, cpu=-1, group_fd=-1, flags=0, **fields):
    number = {'x86_64': 298, 'aarch64': 241}[os.uname().machine]
    attr = ctypes.create_string_buffer(encode(**fields))
    arguments = map(ctypes.c_long, (pid, cpu, group_fd, flags))
    return ctypes.CDLL(None).syscall(ctypes.c_long(number), attr, *arguments)


def record_function(function, *arguments):
    """For what the program 'caller' cannot do."""
    return record_program(
        f'{sys.executable} {SELF} --call {function.__name__} ' + ' '.join(arguments)
    )


def errnos(capture):
    return [call['errno'] for call in records(capture)]


def assert_both_replays_agree(capture):
    """The oracle is the kernel: what it answered to the program, to replay and to the reproducer."""
    recorded = errnos(capture)
    has(perfattr('replay', '--all', '-o', 'again', capture), ' 0 left out; 0 differences')
    equal(errnos('again'), recorded)

    write('reproducer.c', perfattr('replay', '--all', '--c', capture))
    run('cc', '-Wall', '-Wextra', '-Werror', '-o', 'reproducer', 'reproducer.c')
    with soft_file_limit(1024):
        equal(errnos(record_program('./reproducer', 'reproduced')), recorded)
    return recorded


@contextlib.contextmanager
def soft_file_limit(limit):
    old = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, old)


def mount_point(kind):
    found = [
        line.split()[1] for line in read('/proc/mounts').splitlines() if line.split()[2] == kind
    ]
    if not found:
        os.makedirs(f'/tmp/{kind}', exist_ok=True)
        run('mount', '-t', kind, kind, f'/tmp/{kind}')
    return found[0] if found else f'/tmp/{kind}'


def make_random_calls(seed, nr_calls):
    chosen = random.Random(int(seed))
    switch = int(read(mount_point('tracefs') + '/events/sched/sched_switch/id'))
    cgroup = os.open(mount_point('cgroup2'), os.O_RDONLY)
    plain, closed = os.open('/dev/null', os.O_RDONLY), 999
    events = [
        DUMMY,
        CLOCK,
        BRANCH_MISSES,
        BRANCH_MISSES,
        WATCH,
        dict(config=0),
        dict(type=RAW, config=0xC4),
        dict(type=TRACEPOINT, config=switch),
        dict(type=pmu_type('msr')) if os.path.exists(f'{PMUS}/msr') else DUMMY,
        dict(type=4321),
        dict(DUMMY, size=8),
        dict(DUMMY, size=184, beyond=1),
    ]
    targets = [dict(pid=0)] * 6 + [
        dict(pid=0, cpu=1),
        dict(pid=1),
        dict(pid=-1, cpu=0),
        dict(pid=-1),
        dict(pid=-7),
        dict(pid=4000000),
        dict(pid=cgroup, cpu=0, flags=PID_CGROUP),
        dict(pid=plain, cpu=0, flags=PID_CGROUP),
    ]
    opened, buffers = [], {}
    for _ in range(int(nr_calls)):
        call = {**chosen.choice(events), **chosen.choice(targets)}
        for field in 'disabled', 'inherit', 'exclude_kernel', 'pinned':
            if chosen.random() < 0.15:
                call[field] = 1
        if opened and chosen.random() < 0.6:
            call['group_fd'] = chosen.choice(opened[-3:] * 4 + [plain, closed])
            call['flags'] = call.get('flags', 0) | chosen.choice([0, 0, FD_OUTPUT | FD_NO_GROUP])

        uid = NOBODY if chosen.random() < 0.15 else 0
        os.setresuid(uid, uid, 0)
        fd = open_event(**call)
        os.setresuid(0, 0, 0)

        if fd >= 0:
            opened.append(fd)
        if fd >= 0 and chosen.random() < 0.4:
            with contextlib.suppress(OSError):
                buffers[fd] = mmap.mmap(fd, 2 * mmap.PAGESIZE)
        if opened and chosen.random() < 0.2:
            fd = opened.pop(chosen.randrange(len(opened)))
            if fd in buffers:
                buffers.pop(fd).close()
            os.close(fd)


def test_reproducer_and_replay_get_the_recorded_errnos():
    seen = set()
    with setting(PARANOID, 2):
        for seed in range(8 if THOROUGH else 2):
            print(f'# seed {seed}')
            seen.update(
                assert_both_replays_agree(record_function(make_random_calls, str(seed), '250'))
            )
    assert seen >= {None, 'EINVAL', 'EBADF', 'EACCES', 'ENOENT', 'ESRCH', 'E2BIG'}, seen


def open_many_and_redirect():
    resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
    first, second, unmapped, *_ = (open_event(**DUMMY) for _ in range(1100))
    with mmap.mmap(first, 2 * mmap.PAGESIZE):
        fcntl.ioctl(second, SET_OUTPUT, first)
        for output in first, second, unmapped:
            open_event(group_fd=output, flags=FD_OUTPUT | FD_NO_GROUP, **DUMMY)


def test_reproducer_has_many_descriptors_and_buffers():
    recorded = assert_both_replays_agree(record_function(open_many_and_redirect))
    equal(recorded, [None] * 1102 + ['EINVAL'])


def test_thread_keeps_its_group_when_it_changes_its_user():
    event = dict(DUMMY, exclude_kernel=1)
    with setting(PARANOID, 2):
        record(opening(**event), f'uid {NOBODY}', opening(group_fd='@0', **event))
        equal(assert_both_replays_agree('capture'), [None, None])


def test_vanished_pmu_is_a_difference():
    def made_up(**call):
        facts = {'pmu/lost/type': '77', 'pmu/lost/cpumask': '0'}
        capture = Capture({**facts, 'cpu/online': '0-999', 'cpu/possible': '0-999'})
        return capture.also(**CLOCK).also(pid=-1, **call).save()

    text = perfattr('replay', made_up(type=77, cpu=0), status=1)
    has(text, 'pmu: lost is not here', '1 of 2 calls replayed', '1 difference')
    has(perfattr('replay', made_up(type=77, cpu=0, errno=22)), 'left out', 'its PMU is not here')
    has(perfattr('replay', made_up(type=RAW, cpu=999), status=4), 'the PMU cpu was not tested')


@contextlib.contextmanager
def counters_taken(nr_left):
    """By pinned events on every CPU, as the watchdog takes one."""
    nr = nr_general_counters() - nr_left
    fds = [
        open_event(-1, cpu, pinned=1, **BRANCH_MISSES)
        for cpu in range(os.cpu_count())
        for _ in range(nr)
    ]
    try:
        assert min(fds) >= 0
        yield
    finally:
        for fd in fds:
            os.close(fd)


def nr_general_counters():
    fds = [open_event(**BRANCH_MISSES)]
    while fds[-1] >= 0:
        fds.append(open_event(group_fd=fds[0], **BRANCH_MISSES))
    for fd in fds[:-1]:
        os.close(fd)
    return len(fds) - 1


def full_group(**fields):
    members = [opening(group_fd='@0', **BRANCH_MISSES, **fields)] * (nr_general_counters() - 1)
    return [opening(**BRANCH_MISSES), *members]


def test_group_that_did_not_run_in_the_recording():
    with counters_taken(nr_left=1):
        record(*full_group(), 'spin 5')
        has(perfattr('replay', '--enable', 'capture'), ' 0 left out; 0 differences')
    # The driver takes one disabled member too many, and nothing ever enables it.
    record(*full_group(disabled=1), opening(group_fd='@0', disabled=1, **BRANCH_MISSES), 'spin 5')
    equal(set(errnos('capture')), {None})
    has(perfattr('replay', '--enable', 'capture'), ' 0 left out; 0 differences')


def test_group_that_others_keep_off_the_pmu():
    # An enabled leader could run alone, before its members have joined.
    record(opening(disabled=1, **BRANCH_MISSES), *full_group()[1:], 'enable @0', 'spin 5')
    has(perfattr('replay', '--enable', 'capture'), ' 0 left out; 0 differences')
    with counters_taken(nr_left=1):
        text = perfattr('replay', '--enable', 'capture', status=4)
    has(text, 'other events kept it off the PMU', '0 differences')
    lacks(text, 'never scheduled')


def test_running_a_group_does_not_make_room_in_it():
    member = opening(group_fd='@0', **BRANCH_MISSES)
    record(*full_group(), 'spin 5', 'close @1', member, member)
    equal(errnos('capture')[-2:], [None, 'EINVAL'])
    has(perfattr('replay', '--enable', 'capture'), ' 0 left out; 0 differences')


def test_workload_that_may_not_use_its_cpu():
    record(opening(cpu=1), opening(cpu=0), 'spin 5')
    root = mount_point('cgroup2')
    write(f'{root}/cgroup.subtree_control', '+cpuset')
    write(f'{root}/first-cpu/cpuset.cpus', '0')
    try:
        script = f'echo $$ > {root}/first-cpu/cgroup.procs && perfattr replay --enable capture'
        text = run('sh', '-c', script).stdout
    finally:
        os.rmdir(f'{root}/first-cpu')
    has(text, 'may not run the workload on its CPU', '1 left out; 0 differences')


def test_why_makes_no_cpu_wide_breakpoint_unasked():
    capture = record(opening(cpu=0, **dict(WATCH, bp_type=0x70, bp_len=3, bp_addr=1)))

    def nr_cpu_wide(*options):
        run(
            'perfattr',
            'record',
            '-o',
            'trials',
            '--',
            'perfattr',
            'why',
            *options,
            capture,
            status=None,
        )
        calls = records('trials')
        assert len(calls) > 10
        return sum(call['pid'] == -1 for call in calls)

    equal(nr_cpu_wide(), 0)
    assert nr_cpu_wide('--all')


if sys.argv[1:2] == ['--call']:
    globals()[sys.argv[2]](*sys.argv[3:])
else:
    main()
