# SPDX-License-Identifier: GPL-2.0
"""Writes sysfs trees of made-up machines, for perf's SYSFS_PATH and perfattr's --sysfs."""
import os

from harness import write


def write_sysfs(root, pmus, nr_cpus=2, smt=False, midrs=()):
    """@pmus maps each PMU's name to its files, and each file's path to its text."""
    cpus, everyone = f'{root}/devices/system/cpu', f'0-{nr_cpus - 1}'
    write(f'{cpus}/smt/active', f'{int(smt)}\n')
    for name in 'online', 'possible', 'present':
        write(f'{cpus}/{name}', f'{everyone}\n')
    for cpu in range(nr_cpus):
        core = cpu // 2 if smt else cpu
        siblings = f'{2 * core}-{2 * core + 1}' if smt else cpu
        for name, text in dict(
            core_id=core,
            physical_package_id=0,
            die_id=0,
            core_siblings_list=everyone,
            package_cpus_list=everyone,
            die_cpus_list=everyone,
            thread_siblings_list=siblings,
            core_cpus_list=siblings,
        ).items():
            write(f'{cpus}/cpu{cpu}/topology/{name}', f'{text}\n')
    for cpu, midr in enumerate(midrs):
        write(f'{cpus}/cpu{cpu}/regs/identification/midr_el1', f'{midr}\n')

    os.makedirs(f'{root}/bus/event_source/devices')
    for pmu, files in {'software': {'type': 1}, **pmus}.items():
        for name, text in files.items():
            write(f'{root}/devices/{pmu}/{name}', f'{text}\n')
        os.symlink(f'../../../devices/{pmu}', f'{root}/bus/event_source/devices/{pmu}')
    return os.path.abspath(root)


def pmu_files(type, formats, events={}, **others):
    return {
        'type': type,
        **{f'format/{name}': text for name, text in formats.items()},
        **{f'events/{name}': text for name, text in events.items()},
        **others,
    }
