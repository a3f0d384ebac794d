# SPDX-License-Identifier: GPL-2.0
"""For tests that run a program beside themselves."""
import contextlib
import subprocess
import time

PATIENCE = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def started(*command, **options):
    """In a process group of its own, with pipes for its outputs. It is killed at the end."""
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen(command, start_new_session=True, **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()
