# SPDX-License-Identifier: GPL-2.0
"""
A stored capture finds what differs between two kernels.

Runs on: icelake
"""
from attrs import SOFTWARE, opening
from guest import KERNEL, record
from harness import TOP, equal, has, main, perfattr, records


def test_kernel_change_is_found():
    """
    6.12 accepts inherit with READ and TID. The stored capture was made there, on the simulated PMU,
    so what the driver programs differs on every kernel.
    """
    report = perfattr('replay', f'{TOP}/tests/data/v1-x86_64.capture', status=1)
    if KERNEL < (6, 12):
        has(report, 'sample_type=TID+READ inherit', 'accepted -> EINVAL', 'before Linux 6.12')
    equal(report.count('errno:'), KERNEL < (6, 12))
    equal(
        records(record(opening(type=SOFTWARE, inherit=1, sample_type=18)))[0]['errno'],
        'EINVAL' if KERNEL < (6, 12) else None,
    )


main()
