# SPDX-License-Identifier: GPL-2.0
"""
Runs the commands that the docs show after a $, in order. One that fails on purpose says how.

Runs on: icelake simulated-icelake
"""
import os
import re

from guest import planted
from harness import SPECS, TOP, has, main, only, perfattr, read, run, write


def run_page(name):
    """Returns what they print."""
    commands = re.findall(r'^\$ (.*)$', read(f'{TOP}/{name}'), re.M)
    output = ''
    assert commands
    os.symlink(SPECS, 'specs')
    for command in commands:
        status = re.search(r'# exits (\d)', command)
        done = run(
            'bash', '-c', command.replace('sudo ', ''), status=int(status[1]) if status else 0
        )
        output += done.stdout + done.stderr
    return output


@only('icelake')
def test_readme():
    has(
        run_page('README.md'),
        *re.findall(r'^ +((?:cause|fix): .*)', read(f'{TOP}/README.md'), re.M),
    )


@only('icelake')
def test_specs():
    has(run_page('docs/specs.md'), 'sections matched', 'fail:0')
    example = re.search(r'```ini\n(.*?)```', read(f'{TOP}/docs/specs.md'), re.S)[1]
    has(perfattr('run', write('test-example', example)), 'pass:1')


@only('icelake')
def test_tracing():
    has(run_page('docs/tracing.md'), 'needs slots as its leader', 'open for', 'Not seen:')


@only('simulated-icelake')
def test_drivers():
    shown = [
        line
        for block in re.findall(r'```\n(\$.*?)```', read(f'{TOP}/docs/drivers.md'), re.S)
        for line in block.splitlines()
        if line[0] != '$'
    ]
    with planted('none'):
        has(run_page('docs/drivers.md'), *(line.strip() for line in shown))


main()
