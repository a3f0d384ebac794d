# SPDX-License-Identifier: GPL-2.0
"""Runs a file's test_* functions, or those that the arguments name, and prints KTAP."""
import glob
import json
import os
import subprocess
import sys
import tempfile
import traceback

TOP = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
SPECS = f'{TOP}/specs'
PERF_TESTS = next(iter(glob.glob('/usr/lib*/perf-core/tests')), '/usr/lib/perf-core/tests')
PERF_SPECS = PERF_TESTS + ('/attr' if os.path.isdir(PERF_TESTS + '/attr') else '/shell/attr')
ATTR_PY = next(iter(glob.glob(f'{PERF_TESTS}/**/attr.py', recursive=True)), None)
MACHINE = os.environ.get('PERFATTR_MACHINE')
THOROUGH = bool(os.environ.get('PERFATTR_TEST_ALL'))


def run(*command, status=0, **options):
    """Fails unless the exit status is @status; None allows any."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors='surrogateescape',
        **options,
    )
    assert status in (
        None,
        done.returncode,
    ), f'{command} exited with {done.returncode}, not {status}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}'
    return done


def perfattr(*arguments, **options):
    """Returns both outputs."""
    done = run('perfattr', *arguments, **options)
    return done.stdout + done.stderr


def records(capture, kind='call', *options, status=0):
    lines = run('perfattr', 'show', '--json', *options, capture, status=status).stdout.splitlines()
    return [record for record in map(json.loads, lines) if record['kind'] == kind]


def has(text, *parts):
    """Lines may be wrapped anywhere."""
    flat = ' '.join(text.replace('\n  |', '\n').split())
    for part in parts:
        assert part in flat, f'no "{part}" in:\n{text}'


def lacks(text, *parts):
    for part in parts:
        assert part not in text, f'"{part}" in:\n{text}'


def equal(got, expected):
    assert got == expected, f'got {got!r},\nexpected {expected!r}'


def write(path, content):
    os.makedirs(os.path.dirname(path) or '.', exist_ok=True)
    with open(path, 'wb') as file:
        file.write(content if isinstance(content, bytes) else content.encode())
    return path


def read(path):
    with open(path, errors='surrogateescape') as file:
        return file.read()


def verdicts(ktap):
    """Each spec's name, to pass, fail, skip, xfail or error."""
    found = {}
    for words in (line.replace('not ok', 'not-ok').split() for line in ktap.splitlines()):
        if words and words[0] in ('ok', 'not-ok'):
            found[words[2]] = (
                words[4].lower() if words[4] in ('SKIP', 'FAIL', 'XFAIL', 'ERROR') else 'pass'
            )
    return found


def only(*machines):
    """Leaves a test out on the other machines that its file runs on."""
    return lambda test: test if MACHINE in machines else None


def main():
    tests = {
        name[5:]: test
        for name, test in vars(sys.modules['__main__']).items()
        if name.startswith('test_') and test
    }
    names = sys.argv[1:] or list(tests)
    failed = False
    print(f'KTAP version 1\n1..{len(names)}', flush=True)
    for number, name in enumerate(names, 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chmod(folder, 0o755)
            os.chdir(folder)
            try:
                tests[name]()
                print(f'ok {number} {name}', flush=True)
            except Exception:
                for line in traceback.format_exc().encode(errors='replace').decode().splitlines():
                    print('#', line)
                print(f'not ok {number} {name}', flush=True)
                failed = True
            os.chdir('/')
    sys.exit(failed)
