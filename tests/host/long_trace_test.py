# SPDX-License-Identifier: GPL-2.0
"""The memory of a long trace. show --json prints a file's records as trace prints live ones."""
import struct

from captures import Capture
from harness import TOP, equal, main, run

OPERATION = 4
IOC_RESET = 0x2403


def test_ioctls_on_one_event_do_not_pile_up():
    capture = Capture()
    event = capture.call()
    for _ in range(400000):
        capture.add(OPERATION, struct.pack('<2Q4I', event, 0, IOC_RESET, 0, 5, 0))
    command = f'prlimit --data={16 << 20} {TOP}/build/perfattr show --json {capture.save()}'
    equal(run('sh', '-c', f'{command} | grep -c RESET').stdout, '400000\n')


main()
