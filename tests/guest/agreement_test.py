# SPDX-License-Identifier: GPL-2.0
"""
The simulated PMU answers as the real driver did, to every call that the guest before has saved.

Runs on: simulated-*
"""
import glob

from guest import WORK
from harness import main, perfattr, records


def test_replayed_calls_get_the_same_errno():
    nr_calls, differences = 0, set()
    for path in glob.glob(f'{WORK}/captures-*/*.data'):
        real = records(path)
        # The two program other bits, so the status says nothing here.
        report = perfattr('replay', '--all', '-o', 'again', path, status=None)
        simulated = records('again')
        assert len(simulated) == len(real), (path, report)
        nr_calls += len(real)
        differences |= {
            f'{theirs["attr"]}: {theirs["errno"]} -> {ours["errno"]}'
            for theirs, ours in zip(real, simulated)
            if theirs['errno'] != ours['errno']
        }
    assert not differences, '\n'.join(sorted(differences))
    assert nr_calls > 300, nr_calls
    print(f'# {nr_calls} calls')


main()
