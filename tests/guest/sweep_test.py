# SPDX-License-Identifier: GPL-2.0
"""
Saves a real driver's answers to every generic event, and to each way to sample, for
agreement_test.py to hold the simulated PMU to.

Runs on: icelake hybrid skylake bonnell zen
"""
import itertools
import os

from attrs import CACHE, HARDWARE, RAW, opening
from guest import CORE_PMUS, WORK, first_cpu, pmu_type, record
from harness import main, records

BRANCH_STACK = 1 << 11
SAMPLER = dict(sample_period=1 << 20)


def single_events(pmu):
    upper = pmu_type(pmu) << 32 if len(CORE_PMUS) > 1 else 0
    for config in range(11):
        yield dict(type=HARDWARE, config=upper | config)
    for cache, op, result in itertools.product(range(8), range(4), range(3)):
        yield dict(type=CACHE, config=upper | result << 16 | op << 8 | cache)
    for precise, config, sampler in itertools.product(range(4), (0, 1), ({}, SAMPLER)):
        yield dict(config=upper | config, precise_ip=precise, **sampler)
    for (
        bit
    ) in 'exclude_user exclude_kernel exclude_hv exclude_idle exclude_host exclude_guest'.split():
        yield dict(config=upper, **{bit: 1})
        yield dict(config=upper, precise_ip=1, **{bit: 1}, **SAMPLER)
    for kind, precise in itertools.product(range(3, 19), (0, 2)):
        branches = dict(sample_type=BRANCH_STACK, branch_sample_type=1 << kind, precise_ip=precise)
        yield dict(config=upper, exclude_kernel=1, **branches, **SAMPLER)
    for config in 0x300, 0x400, 0x8000, 0x8400:
        yield dict(type=pmu_type(pmu), config=config)


def groups(pmu):
    raw = dict(type=pmu_type(pmu), pid=-1, cpu=first_cpu(pmu))
    for config in 0xC5, 0xC0, 0x3C:
        yield [dict(raw, config=config)] * 11
    if raw['type'] == RAW:
        yield [dict(raw, config=config) for config in (0x400, *range(0x8000, 0x8400, 0x100))]


def test_save_the_sweep():
    script, nr_calls = [], 0
    for pmu in CORE_PMUS:
        for group in [[event] for event in single_events(pmu)] + list(groups(pmu)):
            script.append(opening(disabled=1, **group[0]))
            script += [opening(group_fd=f'@{nr_calls}', **event) for event in group[1:]]
            script += [f'close @{nr_calls + i}' for i in range(len(group))]
            nr_calls += len(group)
    os.makedirs(f'{WORK}/captures-sweep')
    calls = records(record(*script, path=f'{WORK}/captures-sweep/sweep.data'))
    assert len(calls) == nr_calls
    assert {None, 'ENOENT', 'EINVAL'} <= {call['errno'] for call in calls}


main()
