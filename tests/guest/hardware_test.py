# SPDX-License-Identifier: GPL-2.0
"""
The emulated PMU, as the kernel's own drivers and perf see it.

Runs on: x86
"""
import collections
import glob
import os
import re

from attrs import opening
from guest import CORE_PMUS, DEVICES, first_cpu, pmu_type, record
from harness import MACHINE, equal, has, lacks, main, only, read, records, run

Model = collections.namedtuple('Model', 'banner counters max_precise branches others')
INTEL_CLIENT = 'intel_bts power cstate_core cstate_pkg uncore_cbox_0'
# From the vendors' manuals. The counters are the general ones of each core PMU.
MODEL = {
    'bonnell': Model('PEBS fmt0-, Atom events', [2], 2, 8, 'intel_bts'),
    'skylake': Model('PEBS fmt3+, Skylake events', [4], 3, 32, INTEL_CLIENT),
    'icelake': Model('PEBS fmt4+-baseline, Icelake events', [8], 3, 32, INTEL_CLIENT),
    'sapphire': Model('Sapphire Rapids events', [8], 3, 32, 'power cstate_core cstate_pkg'),
    'hybrid': Model('Alderlake Hybrid events', [8, 6], 3, 32, INTEL_CLIENT),
    'lunar': Model('Lunarlake Hybrid events', [10, 8], 3, 32, INTEL_CLIENT),
    'zen': Model('Fam17h+ core perfctr', [6], 0, 0, 'ibs_op ibs_fetch power'),
    'zen4': Model('Fam17h+ 16-deep LBR, core perfctr', [6], 0, 16, 'ibs_op ibs_fetch power'),
}[MACHINE]
ROUNDS = 5000000
BRANCH_MISSES = 0xC3 if MACHINE.startswith('zen') else 0xC5


def on_pmu(pmu, *command):
    return 'taskset', '-c', first_cpu(pmu), *command


def counts(events, *command, pmu=CORE_PMUS[0]):
    output = run(*on_pmu(pmu, 'perf', 'stat', '-x,', '-e', ','.join(events), *command)).stderr
    found = [float(line.split(',')[0]) for line in output.splitlines() if line[:1].isdigit()]
    assert len(found) == len(events), output
    return found


def test_the_kernels_own_drivers_find_their_model():
    log = '\n'.join(
        re.findall('.*(?:Performance Events|MSR access error|Bug]).*', run('dmesg').stdout)
    )
    has(log, MODEL.banner)
    lacks(log, 'MSR access error', 'Bug]: cpu')
    assert not os.path.exists('/sys/module/perfattr_simpmu')
    equal(set(MODEL.others.split()) - set(os.listdir(DEVICES)), set())
    for pmu in CORE_PMUS:
        equal(int(read(f'{DEVICES}/{pmu}/caps/max_precise')), MODEL.max_precise)
        if MODEL.branches:
            equal(int(read(f'{DEVICES}/{pmu}/caps/branches')), MODEL.branches)


def test_a_group_holds_as_many_events_as_there_are_counters():
    sizes = []
    for pmu in CORE_PMUS:
        event = dict(type=pmu_type(pmu), config=BRANCH_MISSES)
        calls = records(record(opening(**event), *[opening(group_fd='@0', **event)] * 12))
        sizes.append(sum(not call['errno'] for call in calls))
    equal(sizes, MODEL.counters)


def test_instructions_and_cycles_count_what_ran():
    for pmu in CORE_PMUS:
        events = [
            f'{pmu}/{name}/{ring}' for name in ('instructions', 'cpu-cycles') for ring in 'uk'
        ]
        short, long = (counts(events[:2], 'loops', n, pmu=pmu) for n in (ROUNDS, 3 * ROUNDS))
        # The start of a program varies a little, and the timer runs in the kernel meanwhile.
        assert abs(long[0] - short[0] - 16 * ROUNDS) < ROUNDS / 100, (short, long)
        assert 10000 < long[1] < long[0] / 4, long
        cycles = counts(events[2:3], 'loops', ROUNDS, pmu=pmu)
        assert abs(cycles[0] - short[0]) < ROUNDS / 100, (short, cycles)


def test_a_program_reads_its_own_counter():
    """Each run is at another address, and QEMU reuses the code that it has translated."""
    for _ in range(3):
        count = int(run(*on_pmu(CORE_PMUS[0], 'self_count', 100000)).stdout)
        assert 200000 <= count < 200100, count


def test_samples_fall_where_the_time_goes():
    """The period is prime, so that it does not keep step with anything."""
    period = 199999
    events = ','.join(f'{pmu}/instructions/u' for pmu in CORE_PMUS)
    script = '; '.join(' '.join(map(str, on_pmu(pmu, 'loops', ROUNDS))) for pmu in CORE_PMUS)
    run(
        'perf',
        'record',
        '-o',
        'data',
        '--no-bpf-event',
        '-B',
        '-e',
        events,
        '-c',
        period,
        'sh',
        '-c',
        script,
    )
    samples = collections.Counter(
        run(
            'perf', 'script', '-i', 'data', '-F', 'ip,sym', '--kallsyms', '/dev/null'
        ).stdout.split()
    )
    for name, instructions in ('three_quarters', 6 * ROUNDS), ('one_quarter', 2 * ROUNDS):
        expected = len(CORE_PMUS) * instructions / period
        assert abs(samples[name] - expected) < 2 * len(CORE_PMUS), (name, expected, samples)
    lacks(run('dmesg').stdout, 'NMI received for unknown reason', 'irq loop stuck')


def test_precise_and_branch_sampling_are_accepted():
    # On 6.1, IBS cannot follow a task.
    sampler = dict(sample_period=1000000, disabled=1, pid=-1, cpu=0)
    calls = records(
        record(
            opening(precise_ip=2, **sampler),
            opening(sample_type=1 << 11, branch_sample_type=8, **sampler),
        )
    )
    equal([call['errno'] for call in calls], [None, None if MODEL.branches else 'EOPNOTSUPP'])
    equal(calls[0]['pmu'], 'ibs_op' if 'ibs_op' in MODEL.others else CORE_PMUS[0])


@only('skylake', 'icelake', 'sapphire', 'hybrid', 'lunar', 'zen', 'zen4')
def test_energy_residency_and_uncore_count():
    events = [
        '{}/{}/'.format(*path.split('/')[-3::2])
        for pmu in ('power', 'cstate_*')
        for path in glob.glob(f'{DEVICES}/{pmu}/events/*')
        if '.' not in os.path.basename(path) and 'psys' not in path
    ]
    if MACHINE in ('skylake', 'icelake', 'hybrid'):
        events.append('uncore_cbox_1/event=0x34/')
    assert all(counts(events, '-a', 'sleep', 0.1)) and events


@only('icelake', 'sapphire', 'hybrid', 'lunar')
def test_topdown_shares_out_the_slots():
    names = [f'topdown-{name}' for name in ('retiring', 'bad-spec', 'fe-bound', 'be-bound')]
    group = ','.join(f'{CORE_PMUS[0]}/{name}/' for name in ('slots', *names))
    slots, *shares = counts(f'{{{group}}}'.split(','), 'loops', ROUNDS)
    assert slots > 5 * 8 * ROUNDS and all(shares) and abs(sum(shares) / slots - 1) < 0.02, shares


main()
