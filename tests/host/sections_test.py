# SPDX-License-Identifier: GPL-2.0
"""Keys by which a section depends on the machine, on its event data or on another section."""
from attrs import SOFTWARE
from captures import Capture
from harness import has, lacks, main, perfattr, write

FAULTS, SWITCHES = dict(type=SOFTWARE, config=2), dict(type=SOFTWARE, config=3)


def check(spec, status, *calls):
    capture = Capture()
    for call in calls:
        capture.call(**call)
    return perfattr('check', capture.save(), write('spec', spec), status=status)


def test_unless_metric_drops_a_section_and_its_members():
    spec = '[event-a]\nevent = page-faults\n[event-b]\nevent = context-switches\nunless_metric = '
    member = '\n[event-c]\nevent = dummy\ngroup = event-b'
    check(spec + 'IPC' + member, 0, FAULTS)
    has(check(spec + 'IPC', 1, FAULTS, SWITCHES), 'unexpected call: context-switches')
    check(spec + 'NoSuchGroup', 0, FAULTS, SWITCHES)
    has(check(spec + 'NoSuchGroup', 1, FAULTS), '[event-b] is missing')


def test_strict_allows_a_refusal_that_another_section_expects():
    spec = '[event-a]\nevent = page-faults\nerrno = ENOENT\n[event-b]\nevent = page-faults\noptional = 1'
    capture = Capture().also(errno=2, **FAULTS).save()
    perfattr('check', '--strict', capture, write('spec', spec))


def test_refused_member_of_an_accepted_leader_is_a_failure_and_no_skip():
    spec = '[event-a]\nevent = page-faults\n[event-b]\nevent = context-switches\ngroup = event-a'
    has(check(spec, 1, FAULTS, dict(SWITCHES, leader=1, errno=2)), '[event-b] was refused')
    check(spec, 4, dict(FAULTS, errno=2), SWITCHES)


def test_inherited_group_fd_holds_unless_the_read_format_allows_a_group():
    group = dict(FAULTS, read_format=15), dict(SWITCHES, read_format=15, leader=1)
    spec = '[event1:base]\nfd=1\nconfig=2\n[event2:base]\nfd=2\nconfig=3\n'
    write('base', '[event]\ngroup_fd=-1\ntype=1\nread_format=3|15')
    check(spec, 0, *group)
    has(check(spec + 'group_fd=-1', 1, *group), 'group')
    write('base', '[event]\ngroup_fd=-1\ntype=1\nread_format=15')
    has(check(spec, 1, *group), 'group')


def test_name_that_if_present_drops_is_listed():
    spec = '[event]\nevent = page-faults, inst_retired.anny\nif_present = 1\n'
    has(check(spec, 0, FAULTS), 'unknown on this machine: inst_retired.anny')
    has(check(spec + '[event-2]\nmetric = IPK\nif_present = 1', 0, FAULTS), '.anny, IPK')
    lacks(check('[event]\nevent = page-faults\nif_present = 1', 0, FAULTS), 'unknown')


def test_known_cpu_skips_only_a_cpu_that_the_data_lack():
    def strictly(cpuid, config, status):
        capture = Capture({'cpuid': cpuid}).also(type=4, config=0x3C).save()
        spec = write('spec', f'[config]\n{config}\n[event]\nevent = inst_retired.any_p')
        return perfattr('check', '--strict', capture, spec, status=status)

    has(strictly('GenuineIntel-6-1-1', 'known_cpu = true', 4), 'SKIP not for GenuineIntel-6-1-1')
    has(strictly('GenuineIntel-6-1-1', '', 1), 'does not know the CPU')
    has(strictly('GenuineIntel-6-5E-3', 'known_cpu = true', 1), '[event]')


def test_ignore_covers_the_keys_that_a_name_implies():
    capture = Capture().also(type=4, config=0xC0, freq=1, sample_period=2000003).save()
    spec = write('spec', '[event]\nevent = inst_retired.any_p\nsample_period = auto')
    perfattr('check', capture, spec, status=1)
    perfattr('check', '--ignore', 'freq', capture, spec)


main()
