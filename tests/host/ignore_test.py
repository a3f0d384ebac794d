# SPDX-License-Identifier: GPL-2.0
"""--ignore leaves out the key that it names, and no more."""
from attrs import RAW, SOFTWARE
from captures import Capture
from harness import has, main, perfattr, write


def test_ignored_event_still_gives_its_period():
    def check(status, *options, **call):
        return perfattr('check', *options, Capture().also(**call).save(), 'spec', status=status)

    write('spec', '[event]\nevent = inst_retired.any_p\nsample_period = auto')
    check(1, type=RAW, config=0x3C, sample_period=2000003)
    for kind in RAW, SOFTWARE:
        check(0, '--ignore', 'event', type=kind, config=1, sample_period=2000003)
    has(check(1, '--ignore', 'event', type=RAW, sample_period=5), 'expected 2000003, got 5')
    check(0, '--ignore', 'event', '--ignore', 'sample_period', type=RAW, sample_period=5)


main()
