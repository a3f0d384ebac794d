# SPDX-License-Identifier: GPL-2.0
"""
Arm's core PMU.

Runs on: arm64
"""
import shutil

from attrs import opening
from guest import WORK, record
from harness import SPECS, equal, has, main, perfattr, records, verdicts, write

CONFORMANCE = f'{SPECS}/conformance'


def test_arm_driver_conforms():
    results = verdicts(perfattr('run', CONFORMANCE))
    equal(
        {
            results[f'test-{name}']
            for name in ('own-event', 'foreign-type', 'large-group', 'software-leader')
        },
        {'pass'},
    )


def test_why_finds_that_it_refuses_exclude_idle():
    has(
        perfattr('why', record(opening(exclude_idle=1), opening())),
        'accepted if you set exclude_idle = 0',
    )
    assert int(records('capture')[1]['hw_config'], 16) & 0xFFFF == 0x11
    # For the host, which must read it the same.
    shutil.copy('capture', f'{WORK}/arm64.capture')
    write(f'{WORK}/arm64.json', perfattr('show', '--json', 'capture'))


main()
