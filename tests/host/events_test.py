# SPDX-License-Identifier: GPL-2.0
"""Event and metric names, with perf itself as the reference."""
import glob
import json
import os
import random
import re

from attrs import RAW
from captures import AMD_FORMATS, INTEL_FORMATS, Capture
from event_data import read_entries
from harness import THOROUGH, TOP, equal, has, lacks, main, perfattr, read, run, write
from sysfs import pmu_files, write_sysfs

DATA = os.path.realpath(f'{TOP}/build/pmu-events')
TOPDOWN = {
    'slots': 4,
    'topdown-retiring': 0x80,
    'topdown-bad-spec': 0x81,
    'topdown-fe-bound': 0x82,
    'topdown-be-bound': 0x83,
}
# No kernel has this type, so perf ends as soon as it has printed the attr.
NO_PMU = 9999
BONNELL, SKYLAKE, ICELAKE = 'GenuineIntel-6-1C-A', 'GenuineIntel-6-5E-3', 'GenuineIntel-6-7E-5'


def make_sysfs(root, formats=INTEL_FORMATS, topdown=False, smt=False, pmu_type=4):
    events = {name: f'event=0x00,umask={umask:#x}' for name, umask in TOPDOWN.items() if topdown}
    return write_sysfs(root, {'cpu': pmu_files(pmu_type, formats, events)}, smt=smt)


def entries(model):
    return read_entries(f'{DATA}/x86/{model}')


def models():
    """Each model's folder, to a CPU id that mapfile.csv gives it first."""
    rows = [line.split(',') for line in read(f'{DATA}/x86/mapfile.csv').splitlines()[1:]]
    found = {}
    for cpuid in (
        f'{family}-{model:X}-{stepping}'
        for family in ('GenuineIntel-6', 'AuthenticAMD-23', 'AuthenticAMD-25', 'AuthenticAMD-26')
        for model in range(256)
        for stepping in (4, 7)
    ):
        for pattern, _, folder, _ in rows:
            if re.fullmatch(
                pattern.replace('[:xdigit:]', '0-9A-F'),
                cpuid if pattern.count('-') == 3 else cpuid.rpartition('-')[0],
            ):
                found.setdefault(folder, cpuid)
                break
    return found


def ours(line):
    values = dict(
        word.split('=') for word in line.split() if '=' in word and not word.endswith(':')
    )
    return tuple(int(values.get(key, '0'), 0) for key in ('config', 'config1', 'period'))


def perfs(cpuid, sysfs, *arguments):
    """The attrs that perf prints for the PMU that is not there."""
    text = run(
        'perf',
        *arguments,
        'true',
        status=None,
        env={**os.environ, 'PERF_CPUID': cpuid, 'SYSFS_PATH': sysfs},
    ).stderr
    attrs = [
        dict(re.findall(r'^  (?:\{.* )?(\w+)(?: \})? +(\S+)', block.split('-----')[0], re.M))
        for block in text.split('perf_event_attr:')[1:]
    ]
    return [
        (
            int(attr.get('config', '0'), 0),
            int(attr.get('config1', '0'), 0),
            0 if 'freq' in attr else int(attr.get('sample_freq', '0')),
        )
        for attr in attrs
        if attr.get('type') == str(NO_PMU)
    ], text


def by_record(cpuid, sysfs, names):
    options = 'record', '-vv', '--no-bpf-event', '-o', '/dev/null', '-e'
    return [perfs(cpuid, sysfs, *options, name)[0][0] for name in names]


def by_stat(cpuid, sysfs, names):
    """Hundreds at once. perf stat sends no period, but logs the one that it found for each name."""
    found = []
    for start in range(0, len(names), 300):
        attrs, log = perfs(
            cpuid, sysfs, 'stat', '-vv', '--all-user', '-e', ','.join(names[start : start + 300])
        )
        periods = re.findall(r'^\S+ -> cpu/(?:.*period=(\w+))?', log, re.M)
        found += [(*attr[:2], int(period or '0', 0)) for attr, period in zip(attrs, periods)]
    return found


def test_core_events_agree_with_perf():
    sysfs = {
        'G': make_sysfs('intel', pmu_type=NO_PMU),
        'A': make_sysfs('amd', AMD_FORMATS, pmu_type=NO_PMU),
    }
    chosen = random.Random(1)
    total = 0
    for model, cpuid in models().items():
        names = [
            entry['EventName']
            for entry in entries(model)
            if 'EventName' in entry and 'Unit' not in entry
        ]
        if not names:
            continue
        root = sysfs[cpuid[0]]
        encoded = dict(
            zip(
                names,
                map(
                    ours, perfattr('event', '--cpuid', cpuid, '--sysfs', root, *names).splitlines()
                ),
            )
        )
        for ask, some in (by_stat, names), (by_record, chosen.sample(names, 30 if THOROUGH else 2)):
            theirs = dict(zip(some, ask(cpuid, root, some)))
            equal(
                {
                    name: (encoded[name], theirs.get(name))
                    for name in some
                    if encoded[name] != theirs.get(name)
                },
                {},
            )
        total += len(names)
    print(f'# {total} events')
    assert total > 13000


def test_metrics_agree_with_perf():
    """perf -v lists the events of a metric before it opens any, so this needs no PMU."""
    total = 0
    for model, cpuid in ('skylake', SKYLAKE), ('icelake', ICELAKE):
        names = sorted({entry['MetricName'] for entry in entries(model) if 'MetricName' in entry})
        for smt in False, True:
            sysfs = make_sysfs(f'{model}{smt}', topdown=model == 'icelake', smt=smt)
            for name in names if THOROUGH else random.Random(smt).sample(names, 8) + ['TopdownL1']:
                total += compare_metric(cpuid, sysfs, name)
    print(f'# {total} metrics')
    assert total > (600 if THOROUGH else 25)


def compare_metric(cpuid, sysfs, name):
    done = run('perfattr', 'metric', '--cpuid', cpuid, '--sysfs', sysfs, name, status=None)
    log = perfs(cpuid, sysfs, 'stat', '-v', '-M', name)[1]
    if done.returncode:
        # It needs a PMU that the made-up machine lacks, so perf cannot have counted it either.
        has(done.stderr, 'PMU')
        assert re.search('Cannot find PMU|event syntax error|[Cc]annot resolve', log), log
        return 0
    found = {
        event.lower().replace('@', '/') for event in re.findall(r'^found event (\S+)', log, re.M)
    } - {'duration_time'}
    # Two names may be one event, so both lists go through the encoder that the test above checks.
    theirs = (
        perfattr('event', '--cpuid', cpuid, '--sysfs', sysfs, *found).splitlines() if found else []
    )
    equal(len(theirs), len(found))
    equal(
        (
            name,
            {ours(line)[:2] for line in done.stdout.splitlines()[1:] if 'threshold' not in line},
        ),
        (name, {ours(line)[:2] for line in theirs}),
    )
    return 1


def test_reference_encodings():
    has(
        perfattr(
            'event',
            '--cpuid',
            BONNELL,
            'ICACHE.ACCESSES',
            'uops.ms_cycles',
            'inst_retired.any',
            '0xc0',
        ),
        'config=0x380 period=200000',
        'config=0x10001a9',
        'config=0xc0 period=2000003',
        'inst_retired.any_p:',
    )
    has(
        perfattr(
            'event',
            '--cpuid',
            SKYLAKE,
            'mem_trans_retired.load_latency_gt_4',
            'cpu/event=0xa,cmask=2,inv/k',
            '0x1cd,4',
        ),
        'config=0x1cd config1=0x4 period=100003',
        'config=0x280000a only=k',
    )
    has(
        perfattr('event', '--cpuid', 'AuthenticAMD-23-31-0', 'cpu/event=0x18e,umask=0x1f/'),
        'config=0x100001f8e',
    )
    has(perfattr('event', '--cpuid', '0x00000000414fd0c1', 'l1d_cache_refill'), 'config=0x3')
    has(
        perfattr('event', '--cpuid', 'GenuineIntel-6-97-2', 'inst_retired.any'),
        'pmu=cpu_core',
        'pmu=cpu_atom',
    )


def test_uncore_event_is_on_each_box():
    sysfs = make_sysfs('sys')
    for number, name in enumerate(['uncore_cbox_0', 'uncore_cbox_1', 'uncore_cbox_free_0']):
        for file, text in {
            'type': 20 + number,
            'cpumask': 0,
            'format/event': 'config:0-7',
            'format/umask': 'config:8-15',
        }.items():
            write(f'{sysfs}/bus/event_source/devices/{name}/{file}', str(text))
    for event in 'cbox/event=0x34,umask=0x11/', 'unc_cbo_cache_lookup.any_m':
        equal(
            re.findall(
                r'type=(\d+)', perfattr('event', '--cpuid', SKYLAKE, '--sysfs', sysfs, event)
            ),
            ['20', '21'],
        )


def test_every_json_file_loads():
    total = 0
    for version in '6.1', '6.12':
        for arch in glob.glob(
            run(f'{TOP}/tests/vm/source', version).stdout.strip() + '/tools/perf/pmu-events/arch/*'
        ):
            folders = {
                os.path.dirname(path) for path in glob.glob(f'{arch}/*/**/*.json', recursive=True)
            }
            # Any folder can be the model of a made-up x86 CPU, beside its own standard lists.
            for number, folder in enumerate(sorted(folders)):
                data = f'{version}-{os.path.basename(arch)}-{number}'
                write(f'{data}/x86/mapfile.csv', 'heading\nA-1-1,v1,model,core\n')
                for path in glob.glob(f'{arch}/*.json'):
                    os.symlink(path, f'{data}/x86/{os.path.basename(path)}')
                os.symlink(folder, f'{data}/x86/model')
                has(perfattr('event', '--pmu-events', data, '--cpuid', 'A-1-1', 'cycles'), 'type=0')
                total += len(glob.glob(f'{folder}/*.json'))
    assert total > 1200, total


def own_data(text):
    write('data/x86/mapfile.csv', 'heading\nA-1-1,v1,model,core\n')
    write('data/x86/model/all.json', text if isinstance(text, str) else json.dumps(text))
    return '--pmu-events', 'data', '--cpuid', 'A-1-1'


def test_errors_are_clear():
    has(
        perfattr('event', '--cpuid', SKYLAKE, 'inst_retird.any', status=2),
        'nearest are inst_retired.any',
    )
    has(perfattr('event', '--cpuid', SKYLAKE, 'cpu/event=0x100/', status=2), 'does not fit')
    has(perfattr('event', *own_data('[\n{"EventName": }]'), 'x', status=2), 'all.json:2: bad JSON')
    has(
        perfattr(
            'metric',
            *own_data([dict(MetricName=a, MetricExpr=f'1 + {b}') for a, b in ('ab', 'ba')]),
            'a',
            status=2,
        ),
        'cycle',
    )


def test_formulas_need_only_their_live_arms():
    events = [dict(EventName=name, EventCode=str(code)) for code, name in enumerate('abcdt', 1)]
    for formula, needed in (
        ('a if #SMT_on else b', 'b'),
        ('a if c > 1 else b', 'abc'),
        ('0 * a + d_ratio(b, 0)', 'a'),
        ('a if has_event(zz) else (b if #num_cores > 0 else c)', 'b'),
        ('min(a, 1e-3) - -other', 'ad'),
    ):
        data = own_data(
            events
            + [
                dict(MetricName='m', MetricExpr=formula, MetricThreshold='m > t'),
                dict(MetricName='other', MetricExpr='d'),
            ]
        )
        lines = perfattr('metric', *data, 'm').splitlines()[1:]
        equal(''.join(sorted(line.split(':')[0].strip() for line in lines)), needed + 't')
        has(lines[-1], 'for a threshold')


def test_period_and_freq_terms_are_compared():
    period, freq = dict(sample_period=7), dict(sample_period=7, freq=1)
    for name, call in (
        ('cpu/event=0xc0,{}/', dict(type=RAW, config=0xC0)),
        ('cpu/{},inst_retired.any/', dict(type=RAW, config=0xC0)),
        ('inst_retired.any/{}/', dict(type=RAW, config=0xC0)),
        ('cycles/{}/', dict(config=0)),
        ('cycles/{}/', dict(type=RAW, config=0x3C)),
        ('cpu/branches,{}/', dict(config=4)),
        ('task-clock/{}/', dict(type=1, config=1)),
    ):
        for term, sent, status in (
            ('period=7', period, 0),
            ('freq=7', freq, 0),
            ('period=8', period, 1),
            ('freq=8', freq, 1),
            ('period=7', freq, 1),
            ('freq=7', period, 1),
        ):
            spec = write('spec', f'[event]\nevent = {name.format(term)}\nothers = 0')
            perfattr('check', Capture().also(**call, **sent).save(), spec, status=status)

    capture = Capture().also(type=RAW, config=0xC0, **period).save()
    spec = write('spec', '[event]\nevent = inst_retired.any/period=8/')
    has(perfattr('check', capture, spec, status=1), 'sample_period is 7, not 8')
    # The period in the event data is only a default.
    perfattr('check', capture, write('spec', '[event]\nevent = inst_retired.any'))
    spec = write('spec', '[event]\nevent = cpu/inst_retired.any,cpu=1/')
    has(perfattr('check', capture, spec, status=2), "the key 'cpu'")


def test_spec_without_data_is_skipped_and_the_rest_works():
    capture = Capture().also(type=RAW, config=0xC0).save()
    has(
        perfattr(
            'check',
            '--pmu-events',
            'none',
            capture,
            write('named', '[event]\nevent = inst_retired.any'),
            status=4,
        ),
        '--pmu-events',
    )
    perfattr(
        'check',
        '--pmu-events',
        'none',
        capture,
        write('plain', '[event1]\nconfig = 0xc0\n[event2]\nevent = slots\nif_present = 1'),
    )
    perfattr('check', capture, 'named')
    lacks(perfattr('show', '--pmu-events', 'none', capture), 'inst_retired')


main()
