# SPDX-License-Identifier: GPL-2.0
"""A spec's [config] section: a typing mistake is an error, and never a skip."""
import glob

from captures import Capture
from harness import TOP, equal, has, main, perfattr, read, run, verdicts, write


def check_each(key, values, expected):
    """On a Skylake, GenuineIntel-6-5E-3, with Linux 6.12."""
    specs = [
        write(f'test-{number}', f'[config]\n{key} = {value}\n[event]')
        for number, value in enumerate(values)
    ]
    report = perfattr('check', Capture().also().save(), *specs, status=None)
    equal(dict(zip(values, verdicts(report).values())), dict.fromkeys(values, expected))
    return report


def test_misspelt_arch_is_an_error():
    mistakes = ['X86_64', 'x86_64 aarch64', 'x86-64', 'amd64', 'x86', 'arm64', 'x86_64|aarch64']
    mistakes += ['x86_64;aarch64', '!s390x,!aarch64', '!', ',', 'x86_46', '*', 'x86_64,aarch46']
    has(check_each('arch', mistakes, 'error'), "test-0:2: arch: 'X86_64'", 'uname -m')
    check_each('arch', ['x86_64', 'aarch64, x86_64', '! aarch64,s390x', 'x86_64,', ''], 'pass')
    check_each('arch', ['aarch64', '!x86_64', 'ppc64le,armv7l,i686,riscv64,loongarch64'], 'skip')


def test_cpuid_that_can_match_no_cpu_is_an_error():
    mistakes = [
        'GenuineIntel-6-' + rest for rest in ('(4E|5E', '[5', '5e', '0x5E', '*', '(4E | 5E)')
    ]
    mistakes += ['genuineintel-6-5E', 'GenuineIntle-6-5E', 'Intel-6-5E', 'GenuineIntel']
    mistakes += ['GenuineIntel-06-5E', 'GenuineIntel-6-4E,GenuineIntel-6-5E', 'GenuineIntel-6-5E (']
    mistakes += ['0x410fd0c0,0x410fd490', '!AuthenticAMD-.*', '*']
    has(
        check_each('cpuid', mistakes, 'error'),
        "test-0:2: cpuid: bad pattern 'GenuineIntel-6-(4E|5E'",
    )
    mine = ['GenuineIntel-6-' + rest for rest in ('5[A-F]', '5E-[0-4]', '.{1,2}')]
    check_each('cpuid', mine + ['.*', 'AuthenticAMD-.*  ^GenuineIntel-.*$'], 'pass')
    others = ['GenuineIntel-6-5E-4', 'GenuineIntel-18-1', 'AuthenticAMD-25-.*', 'HygonGenuine-.*']
    check_each('cpuid', others + ['0x410fd0c0'], 'skip')


def test_every_pattern_of_perfs_mapfiles_is_valid():
    patterns = [
        line.rsplit(',', 3)[0]
        for path in glob.glob(f'{TOP}/build/pmu-events/*/mapfile.csv')
        for line in read(path).splitlines()[1:]
        if line and line[0] != '#'
    ]
    assert len(patterns) > 50
    check_each('cpuid', [f'{pattern} .*' for pattern in patterns], 'pass')


def test_costly_patterns_are_refused_under_a_memory_cap():
    def check(pattern):
        spec = write('spec', f'[config]\ncpuid = {pattern}\n[event]')
        command = f'{TOP}/build/perfattr', 'check', Capture().also().save(), spec
        return run('prlimit', f'--as={32 << 20}', '--cpu=10', *command, status=2).stdout

    for pattern in (
        'a{1,4000}',
        'a{,4000}',
        'a{1}b{1,4000}',
        '(abc){1,200}',
        'a' * 300,
        '(a|)' * 70,
    ):
        has(check(pattern), 'limit of 256')
    for pattern in 'a{99}{99}{99}', '(' * 30 + 'a' + ')+' * 30, 'a' + '*+' * 50, '(a?){99}':
        has(check(pattern), 'repeats a repetition')
    has(check(r'(.*)(.*)\1\2'), 'backslash')
    has(check('(|)(){0,30}$(){0,30}(|){0,30}'), 'only at its ends')
    has(check('a ' * 100), 'limit of 64')


def test_kernel_range_that_holds_no_kernel_is_an_error():
    bounds = ['6.12\nkernel_until = 6.12', '6.12\nkernel_until = 6.2', '6', 'v6.1', '6,1']
    check_each('kernel_since', bounds, 'error')
    check_each('kernel_since', ['6.2\nkernel_until = 6.13'], 'pass')
    check_each('kernel_until', [f'{2**32 + 6}.1'], 'pass')


def test_misspelt_requirement_is_an_error():
    mistakes = ['pmu:CPU', 'pmu:cpu|pmu:cpu_core', 'pmu:cpu;program:sh', 'pmu:cpu*', 'core_pmu']
    has(check_each('requires', mistakes, 'error'), 'spelt cpu, not CPU')
    check_each('requires', ['core-pmu, pmu:cpu pmu:software'], 'pass')
    check_each('requires', ['pmu:cpu_core'], 'skip')


def test_long_values_and_semicolons_survive_inih():
    """Its buffer ends near byte 200. An error shows the value as it was read."""
    values = ['x' * length + '  y;z  end' for length in range(175, 200)]
    report = check_each('timeout', values, 'error')
    for value in values:
        assert f"not '{value}'" in report, value
    check_each('arch', ['aarch64, ; one\n  ; two\n  x86_64 # three'], 'pass')
    name = 'event;' + 'e' * 300
    has(perfattr('check', 'capture', write('spec', f'[{name}]\ntype = 9'), status=1), f'[{name}]')


main()
