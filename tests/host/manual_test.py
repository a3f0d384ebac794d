# SPDX-License-Identifier: GPL-2.0
"""Help, the man pages, completion and the docs agree with each other and with the code."""
import glob
import os
import re

from harness import TOP, equal, has, main, perfattr, read, run

OPTION = r'--[a-z][a-z-]*'
COMMANDS = re.findall(r'^  ([a-z]+) ', perfattr('--help'), re.M)


def complete(*words):
    script = f'. {TOP}/user/completion.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _perfattr perfattr; echo "${{COMPREPLY[@]}}"'
    return run('bash', '-c', script, '-', 'perfattr', *words).stdout.split()


def test_help_man_page_and_completion_agree():
    page = read(f'{TOP}/docs/perfattr.1').replace('\\-', '-').split('.SH SHARED')[0]
    sections = dict(re.findall(r'^\.SS (\w+)(.*?)(?=^\.SS|\Z)', page, re.M | re.S))
    assert len(COMMANDS) > 10
    equal((list(sections), complete('')), (COMMANDS, COMMANDS))
    for command in COMMANDS:
        text = perfattr(command, '--help')
        options = set(re.findall(rf'^  (?:-., |    )({OPTION})', text, re.M))
        has(text, f'perfattr {command}', 'Example:')
        equal((command, set(complete(command, '--'))), (command, options))
        equal(
            (command, set(re.findall(OPTION, sections[command]))), (command, options - {'--help'})
        )
        assert max(map(len, text.splitlines())) <= 80, text


def test_every_key_is_documented():
    source = ''.join(
        read(f'{TOP}/user/spec/{name}.c') for name in ('config', 'constraint', 'section')
    )
    keys = set(re.findall(r'\{ (?:KEPT\(|")(\w+)[)"],? ?(?:NOT_KEPT|SUBJECT|parse|\.|\})', source))
    assert len(keys) > 30, keys
    for page in 'perfattr-spec.5', 'specs.md':
        equal(
            {key for key in keys if not re.search(rf'\b{key}\b', read(f'{TOP}/docs/{page}'))}, set()
        )


def test_man_pages_render_cleanly():
    for page in 'perfattr.1', 'perfattr-spec.5':
        equal(run('man', '--warnings', '-l', f'{TOP}/docs/{page}').stderr, '')


def test_links_lead_somewhere():
    for page in glob.glob(f'{TOP}/*.md') + glob.glob(f'{TOP}/docs/*.md'):
        for path, anchor in re.findall(r'\]\(([^)#]*)#?([^)]*)\)', read(page)):
            target = os.path.join(os.path.dirname(page), path) if path else page
            headings = [
                re.sub(r'[^\w -]', '', text).lower().replace(' ', '-')
                for text in re.findall(r'^#+ (.*)', read(target), re.M)
            ]
            assert not anchor or anchor in headings, (page, anchor)


def test_version_is_the_same_everywhere():
    version = perfattr('--version').split()[1]
    has(read(f'{TOP}/CHANGELOG.md'), f'## {version}')
    has(read(f'{TOP}/debian/changelog').splitlines()[0], f'({version})')


def test_bad_usage_is_named():
    has(perfattr('shwo', status=2), "nearest is 'show'")
    has(perfattr('show', '--nonsense', 'x', status=2), 'unknown option --nonsense')
    has(perfattr('diff', 'one', status=2), 'usage: perfattr diff')


def test_includes_point_one_way():
    order = [
        re.findall(r'`(\w+)`', row)
        for row in re.findall(
            r'^\| (`.*?) \|', read(f'{TOP}/docs/architecture.md').split('## user/')[1], re.M
        )
    ]
    order = [folder for row in order for folder in row]
    for path in glob.glob(f'{TOP}/user/*/*.[ch]'):
        for folder in re.findall(r'#include "(\w+)/', read(path)):
            assert folder == 'module' or order.index(folder) <= order.index(path.split('/')[-2]), (
                path,
                folder,
            )


main()
