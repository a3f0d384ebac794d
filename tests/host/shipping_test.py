# SPDX-License-Identifier: GPL-2.0
"""Each way to get perfattr, tried from outside the checkout."""
import glob
import os
import re
import shutil

from harness import TOP, equal, has, lacks, main, read, run, write

GUEST = f'{TOP}/tests/vm/run'
KERNEL = run(f'{TOP}/tests/vm/kernel', '6.12').stdout.strip()
os.environ['PERFATTR_CACHE'] = os.path.dirname(KERNEL)
os.environ.pop('MAKEFLAGS', None)


def top_level(output):
    return dict(
        (name, 'skip' if skipped else status)
        for status, name, skipped in re.findall(
            r'^(ok|not ok) \d+ selftests: perfattr: (\S+)( # SKIP)?', output, re.M
        )
    )


def test_install():
    run('make', '-C', TOP, 'install', 'install-events', 'PREFIX=/opt/p', f'DESTDIR={os.getcwd()}')
    has(
        run('opt/p/bin/perfattr', 'event', '--cpuid', 'GenuineIntel-6-1C', 'icache.hit').stdout,
        'config=0x180',
    )
    assert os.path.exists('opt/p/share/man/man5/perfattr-spec.5') and os.path.exists(
        'opt/p/share/perfattr/specs/conformance/base-case'
    )


def test_clone_and_make_run():
    run('git', 'clone', f'file://{TOP}', 'a-clone')
    has(run('make', '-C', 'a-clone', 'run').stdout, 'fail:0')


def test_missing_library_is_named():
    os.mkdir('packages')
    for name in 'json-c', 'libkmod', 'libxxhash':
        write(f'packages/{name}.pc', f'Name: {name}\nDescription: made up\nVersion: 1\n')
    environment = dict(os.environ, PKG_CONFIG_LIBDIR=os.path.abspath('packages'))
    errors = run('make', '-C', TOP, f'O={os.getcwd()}/out', env=environment, status=2).stderr
    equal(re.findall(r"Package '(\S+)'.* not found", errors), ['inih'])


def test_product_builds_and_installs_without_tests_apt_or_sudo():
    os.mkdir('bin')
    for path in glob.glob('/usr/bin/*'):
        if not re.match('apt|dpkg|sudo', os.path.basename(path)):
            os.symlink(path, f'bin/{os.path.basename(path)}')
    run('git', 'clone', f'file://{TOP}', 'a-clone')
    here = os.getcwd()
    make = 'env', '-u', 'PERFATTR_CACHE', f'PATH={here}/bin', 'make', '-j2', '-C', 'a-clone'
    os.remove('bin/cpio')
    has(run(*make, 'run', status=2).stderr, 'install what provides these: cpio')

    run('git', '-C', 'a-clone', 'rm', '-rq', 'tests')
    make += f'O={here}/out', f'DESTDIR={here}/root', f'KDIR={KERNEL}/kdir', 'CC=env gcc -m64'
    has(run(*make, 'install-events', status=2).stderr, 'EVENTS=')
    events = f'EVENTS={TOP}/build/pmu-events'
    run(*make, events, 'all', 'install', 'install-modules', 'install-events')
    equal(len(glob.glob('root/lib/modules/*/updates/perfattr*.ko')), 2)
    event = 'event', '--cpuid', 'GenuineIntel-6-1C', 'icache.hit'
    has(run('root/usr/local/bin/perfattr', *event).stdout, 'config=0x180')
    equal(run('git', '-C', 'a-clone', 'ls-files', '--others').stdout, '')


def test_missing_debugfs_is_named():
    done = run(GUEST, '--append', 'debugfs=off', '--', 'perfattr', 'trace', 'true', status=2)
    has(done.stderr, 'debugfs', 'without debugfs=off')


def test_kselftest_tree():
    run('make', '-C', TOP, 'kselftest', f'KDIR={KERNEL}/kdir')
    shutil.copytree(f'{TOP}/build/kselftest', 'tree')
    output = run(
        GUEST,
        '--',
        'sh',
        '-c',
        'cd tree; ./run_kselftest.sh; echo @@; chmod -R a+rwX . /tmp; setpriv --reuid=65534 ./run_kselftest.sh',
    ).stdout
    as_root, as_nobody = map(top_level, output.split('@@'))
    # The specs of Debian's perf 6.1 have one that it really fails.
    equal(as_root.pop('perf_specs.sh'), 'not ok' if 'not ok 1 test-record-C0' in output else 'ok')
    equal((len(as_root), set(as_root.values())), (7, {'ok'}))
    equal((len(as_nobody), set(as_nobody.values())), (8, {'skip'}))
    has(output, 'needs root')


def test_kselftest_in_a_kernel_tree():
    source = run(f'{TOP}/tests/vm/source', '--whole').stdout.strip()
    run('cp', '-as', source, 'linux')
    run('make', '-C', TOP, 'export', f'KSRC={os.getcwd()}/linux')
    selftests = (
        'make',
        '-C',
        'linux/tools/testing/selftests',
        'TARGETS=perfattr',
        f'KDIR={KERNEL}/kdir',
    )
    run(*selftests)
    run(*selftests, 'install', f'INSTALL_PATH={os.getcwd()}/installed')
    equal(
        top_level(
            run(
                GUEST,
                '--',
                'installed/run_kselftest.sh',
                '-t',
                'perfattr:abi_test',
                '-t',
                'perfattr:conformance.sh',
            ).stdout
        ),
        {'abi_test': 'ok', 'conformance.sh': 'ok'},
    )
    results = top_level(run(GUEST, '--', *selftests, 'run_tests').stdout)
    del results['perf_specs.sh']
    equal((len(results), set(results.values())), (7, {'ok'}))


def test_packages():
    run('make', '-C', TOP, 'deb')
    equal(
        run('lintian', '--fail-on', 'warning', *glob.glob(f'{TOP}/build/deb/*.changes')).stdout, ''
    )
    for package in glob.glob(f'{TOP}/build/deb/perfattr*.deb'):
        if 'dbgsym' not in package:
            shutil.copy(package, '.')
    run('apt-get', 'download', 'dkms')
    release = read(f'{KERNEL}/release').strip()
    write(
        'script',
        f'''set -e
        mkdir -p /kernel /lib/modules/{release}; mount --bind {KERNEL} /kernel; mount -t tmpfs tmpfs {TOP}
        mkdir -p {KERNEL}; mount --bind /kernel {KERNEL}; ln -s {KERNEL}/kdir /lib/modules/{release}/build
        dpkg --force-depends -i dkms_*.deb
        dpkg -i perfattr*.deb
        perfattr trace -- perf stat true
        perfattr run --strict /usr/share/perfattr/specs
        dpkg --purge perfattr perfattr-dkms perfattr-simpmu-dkms perfattr-events
        echo "left: $(find /usr/bin /usr/src /usr/share/perfattr* /usr/share/man /lib/modules /var/lib/dkms /etc/dkms -maxdepth 4 -name '*perfattr*' 2>/dev/null)."''',
    )
    done = run(GUEST, '--timeout', 3000, '--', 'bash', 'script')
    has(done.stdout + done.stderr, 'task-clock: child', 'fail:0', 'left: .')
    lacks(done.stderr, 'lost')


main()
