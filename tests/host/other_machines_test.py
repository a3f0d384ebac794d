# SPDX-License-Identifier: GPL-2.0
"""The project's own specs, on made-up captures of machines that no guest can be."""
from attrs import CACHE, HARDWARE, SOFTWARE
from captures import AMD_FORMATS, INTEL_FORMATS, Capture
from harness import SPECS, TOP, has, main, perfattr, run

FD_CLOEXEC = 8
NO_INTEL_PMU = {
    'pmu/cpu/events/cpu-cycles': None,
    **{f'pmu/cpu/format/{name}': None for name in INTEL_FORMATS},
}
ARM_TYPE, IBS_TYPE = 8, 11
# The numbers of the Arm architecture.
ARM_EVENTS = dict(inst_retired=0x8, br_mis_pred=0x10, cpu_cycles=0x11, br_retired=0x21)
TOPDOWN = [0x11, 0x10, 0x3A, 0x3B, 0x3D, 0x3E, 0x3F]
NEOVERSE = dict(V1='0x00000000411fd401', N2='0x00000000410fd490', V2='0x00000000410fd4f0')
STAT = dict(flags=FD_CLOEXEC, sample_type=1 << 16, read_format=3, inherit=1)
ALONE = dict(STAT, disabled=1, enable_on_exec=1)
IN_GROUP = dict(STAT, read_format=15)


def data_with_default_metrics():
    source = run(f'{TOP}/tests/vm/source', '6.12').stdout.strip()
    return '--pmu-events', f'{source}/tools/perf/pmu-events/arch'


def neoverse_stat(midr, topdown, caches=()):
    """The calls of perf 6.12's stat."""
    pmu = 'pmu/armv8_pmuv3_0'
    capture = Capture(
        {
            **NO_INTEL_PMU,
            'pmu/cpu/type': None,
            'arch': 'aarch64',
            'cpuid': midr,
            f'{pmu}/type': str(ARM_TYPE),
            f'{pmu}/cpus': '0-1',
            f'{pmu}/caps/slots': '0x5',
            f'{pmu}/format/event': 'config:0-15',
            **{f'{pmu}/events/{name}': f'event={code:#06x}' for name, code in ARM_EVENTS.items()},
        }
    )
    for config in 1, 3, 4, 2:
        capture.call(type=SOFTWARE, config=config, **ALONE)
    for config in 0, 1, 4, 5:
        capture.call(type=HARDWARE, config=config, pmu=ARM_TYPE, **ALONE)
    leader = capture.call(type=ARM_TYPE, config=topdown[0], **{**ALONE, **IN_GROUP})
    for config in topdown[1:]:
        capture.call(type=ARM_TYPE, config=config, leader=leader, **IN_GROUP)
    for config in caches:
        capture.call(type=CACHE, config=config, pmu=ARM_TYPE, **ALONE)
    return capture.save()


def test_stat_specs_on_neoverse():
    data = data_with_default_metrics()

    def check(capture, name, status):
        return perfattr('check', '--strict', *data, capture, f'{SPECS}/{name}', status=status)

    for midr in NEOVERSE.values():
        check(neoverse_stat(midr, TOPDOWN), 'test-stat-default', 0)
        check(neoverse_stat(midr, TOPDOWN, [0, 0x10000, 2, 0x10002]), 'test-stat-detailed-1', 0)
        has(check(neoverse_stat(midr, TOPDOWN[:-1]), 'test-stat-default', 1).lower(), 'stall_slot')
        has(check(neoverse_stat(midr, TOPDOWN + [0x4]), 'test-stat-default', 1), 'unexpected call')


def amd_record(pmu, precise_ip):
    capture = Capture(
        {
            **NO_INTEL_PMU,
            'cpuid': 'AuthenticAMD-26-2-1',
            'pmu/cpu/events/cpu-cycles': 'event=0x76',
            **{f'pmu/cpu/format/{name}': text for name, text in AMD_FORMATS.items()},
            'pmu/ibs_op/type': str(IBS_TYPE),
            'pmu/ibs_fetch/type': str(IBS_TYPE + 1),
        }
    )
    bits = dict.fromkeys('freq disabled inherit enable_on_exec sample_id_all'.split(), 1)
    sampler = dict(sample_freq=4000, sample_type=0x107, read_format=4, flags=FD_CLOEXEC, **bits)
    for cpu in 0, 1:
        capture.call(cpu=cpu, pmu=pmu, precise_ip=precise_ip, **sampler)
    return capture.save()


def test_record_default_on_amd_with_and_without_ibs():
    spec = f'{SPECS}/test-record-default'
    perfattr('check', '--strict', amd_record(IBS_TYPE, 2), spec)
    perfattr('check', '--strict', amd_record(4, 0), spec)
    has(perfattr('check', amd_record(IBS_TYPE + 1, 2), spec, status=1), 'got ibs_fetch')


main()
