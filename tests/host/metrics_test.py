# SPDX-License-Identifier: GPL-2.0
"""
Every model's metrics. The event data are those of PERFATTR_PMU_EVENTS, or else the build's, and
the perf in PATH must be built from the same.
"""
import errno
import glob
import json
import os
import re

from attrs import CACHE, HARDWARE
from captures import AMD_FORMATS, INTEL_FORMATS, Capture
from event_data import read_entries
from harness import THOROUGH, TOP, equal, has, main, perfattr, read, run, write
from sysfs import write_sysfs, pmu_files

DATA = os.path.realpath(os.environ.get('PERFATTR_PMU_EVENTS') or f'{TOP}/build/pmu-events')
HAS_COMMON = os.path.exists(f'{DATA}/common/common/metrics.json')
ARCHITECTED = {
    'cpu-cycles': 'event=0x3c',
    'instructions': 'event=0xc0',
    'branch-instructions': 'event=0xc4',
    'branch-misses': 'event=0xc5',
}
TOPDOWN = {
    'slots': 'event=0x00,umask=0x4',
    **{
        f'topdown-{name}': f'event=0x00,umask={umask:#x}'
        for umask, name in enumerate(
            'retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound'.split(),
            0x80,
        )
    },
}
N2, V1, V2 = '0x00000000410fd490', '0x00000000411fd401', '0x00000000410fd4f0'
A53, A76 = '0x00000000410fd034', '0x00000000414fd0b1'
FIRST_TOOL_TYPE = 1 << 31
ARM_FORMATS = {'event': 'config:0-15'}


def entries(folder):
    return read_entries(f'{DATA}/{folder}')


def x86_models():
    rows = [line.split(',') for line in read(f'{DATA}/x86/mapfile.csv').splitlines()[1:]]
    families = {'-'.join(pattern.split('-')[:2]) for pattern, *_ in rows}
    found = {}
    for family in sorted(families):
        for model in range(256):
            for cpuid in f'{family}-{model:X}-4', f'{family}-{model:X}-7':
                for pattern, _, folder, _ in rows:
                    text = cpuid if pattern.count('-') == 3 else cpuid.rpartition('-')[0]
                    if re.fullmatch(pattern.replace('[:xdigit:]', '0-9A-F'), text):
                        found.setdefault(f'x86/{folder}', cpuid)
                        break
    equal(set(found), {f'x86/{row[2]}' for row in rows})
    return found


def arm_models():
    rows = [line.split(',') for line in read(f'{DATA}/arm64/mapfile.csv').splitlines()]
    return {f'arm64/{row[2]}': row[0] for row in rows if row[0].startswith('0x')}


def metric_names(folder):
    events = {entry.get('EventName', '').lower() for entry in entries(folder.split('/')[0])}
    return sorted(
        {
            entry.get('MetricName') or entry['ArchStdEvent']
            for entry in entries(folder) + entries('common/common')
            if 'MetricName' in entry or entry.get('ArchStdEvent', '').lower() not in events | {''}
        }
    )


def defines(folder, name):
    keys = 'EventName', 'MetricName', 'ArchStdEvent'
    return any(
        entry.get(key, '').lower() == name.lower() for entry in entries(folder) for key in keys
    )


def arm_sysfs(root):
    """Some models leave the architecture's common events to sysfs."""
    events = {
        entry['EventName'].lower(): f'event={int(entry["EventCode"], 0):#x}'
        for entry in json.loads(read(f'{DATA}/arm64/common-and-microarch.json'))
    }
    pmu = pmu_files(8, ARM_FORMATS, events, cpus='0-1', **{'caps/slots': '0x5'})
    return write_sysfs(root, {'armv8_pmuv3_0': pmu})


def is_excused(folder, error):
    """The metric needs an uncore PMU, or has a name that is nowhere in the model's data."""
    if re.search(r"needs a PMU of the kind '(?!cpu|core)|is no PMU '(?!cpu|msr|soft)", error):
        return True
    unknown = re.search(r"has no event '([A-Z0-9_.]+)'", error)
    return unknown and not HAS_COMMON and not defines(folder, unknown[1])


def test_every_metric_of_every_model_resolves():
    total, failures, arm = 0, [], arm_sysfs('arm')
    for folder, cpuid in {**x86_models(), **arm_models()}.items():
        names = metric_names(folder)
        if not names:
            continue
        sysfs = ['--sysfs', arm] if folder.startswith('arm64') else []
        done = run('perfattr', 'metric', '--cpuid', cpuid, *sysfs, *names, status=None)
        errors = done.stderr.splitlines()
        resolved = re.findall(r'^\S', done.stdout, re.M)
        equal((folder, len(resolved) + len(errors)), (folder, len(names)))
        total += len(resolved)
        failures += [f'{folder}: {line}' for line in errors if not is_excused(folder, line)]
    print(f'# {total} metrics')
    assert not failures, '\n'.join(failures)
    assert total > 2000


def x86_pmus(folder, cpuid):
    known = entries(folder)
    events = dict(ARCHITECTED)
    formats = dict(INTEL_FORMATS, umask='config:8-15,40-47', eq='config:36')
    if cpuid.startswith('AuthenticAMD'):
        formats, events = AMD_FORMATS, dict(events, **{'stalled-cycles-frontend': 'event=0xa9'})
    has_slots = any(entry.get('EventName') == 'TOPDOWN.SLOTS' for entry in known)
    big = {**events, **(TOPDOWN if has_slots else {})}
    small = sorted({entry.get('Unit') for entry in known} & {'cpu_atom', 'cpu_lowpower'})
    # No kernel has these types, so perf counts nothing.
    pmus = {'msr': pmu_files(9000, {'event': 'config:0-63'}, {'tsc': 'event=0x00'})}
    if not small:
        return {**pmus, 'cpu': pmu_files(4, formats, big)}
    for cpu, name in enumerate(small, 1):
        pmus[name] = pmu_files(9000 + cpu, formats, events, cpus=cpu)
    return {**pmus, 'cpu_core': pmu_files(4, formats, big, cpus=0)}


def perfs_events(cpuid, sysfs, *arguments):
    """(type, config, config1) of each event that perf stat sets up, whether or not it opens."""
    environment = {**os.environ, 'PERF_CPUID': cpuid, 'SYSFS_PATH': sysfs}
    log = run('perf', 'stat', '-vv', *arguments, 'true', status=None, env=environment).stderr
    # perf may test a feature while it is halfway through printing an attr.
    log = re.sub(
        r'^-+\nperf_event_attr:\n(  .*\n)+-+\n.*: pid 0 .*\n(.*failed.*\n)?', '', log, flags=re.M
    )
    found = set()
    for block in log.split('perf_event_attr:')[1:]:
        attr = dict(re.findall(r'^  (?:\{.* )?(\w+)(?: \})? +(\S+)', block.split('-----')[0], re.M))
        type, config, config1 = (
            int(attr.get(key, '0'), 0) for key in ('type', 'config', 'config1')
        )
        if 'sample_type' in attr and type < FIRST_TOOL_TYPE:
            # Whether perf names the PMU in a generic config depends on the running kernel.
            found.add((type, config & 0xFFFFFFFF if type in (HARDWARE, CACHE) else config, config1))
    return found


def our_events(cpuid, sysfs, *arguments):
    """For each event of the metrics, the set of forms that it may be sent in."""
    pmu_types = {
        os.path.basename(folder): int(read(f'{folder}/type'))
        for folder in glob.glob(f'{sysfs}/bus/event_source/devices/*')
    }
    needs = []
    for line in perfattr('metric', '--cpuid', cpuid, '--sysfs', sysfs, *arguments).splitlines():
        if not line.startswith(' ') or 'threshold' in line:
            continue
        values = dict(re.findall(r'(\w+)=(\S+)', line.split(': ', 1)[1]))
        forms = {tuple(int(values.get(key, '0'), 0) for key in ('type', 'config', 'config1'))}
        for raw in re.findall(r'or raw (\w+)', line):
            forms.add((pmu_types[values['pmu']], int(raw, 0), 0))
        needs.append((line, forms))
    return needs


def compare(folder, cpuid, sysfs, perf_options, arguments):
    theirs = perfs_events(cpuid, sysfs, *perf_options)
    needs = our_events(cpuid, sysfs, *arguments)
    missing = [line for line, forms in needs if not forms & theirs]
    extra = theirs.difference(*(forms for _, forms in needs))
    equal((folder, perf_options, missing, extra), (folder, perf_options, [], set()))
    assert theirs


def test_default_groups_agree_with_perf():
    """Older perfs have their default events in code, and only the topdown metrics in the data."""
    if not HAS_COMMON:
        has(perfattr('metric', '--cpuid', 'GenuineIntel-6-5E-3', 'Default2', status=2), 'no metric')
        return
    models = x86_models()
    some = 'alderlake amdzen4 arrowlake bonnell icelake lunarlake sapphirerapids skylake'.split()
    for folder in models if THOROUGH else (f'x86/{name}' for name in some):
        cpuid = models[folder]
        sysfs = write_sysfs(folder, x86_pmus(folder, cpuid), nr_cpus=4)
        compare(folder, cpuid, sysfs, [], ['Default'])
        compare(folder, cpuid, sysfs, ['-ddd'], ['Default', 'Default2', 'Default3', 'Default4'])
        groups = {
            group for entry in entries(folder) for group in entry.get('MetricGroup', '').split(';')
        }
        for group in groups & {'TopdownL1', 'TopdownL2', 'PipelineL1', 'Ret', 'Branches'}:
            compare(folder, cpuid, sysfs, ['--metric-no-threshold', '-M', group], [group])

    sysfs = write_sysfs('unknown', {'cpu': pmu_files(4, INTEL_FORMATS, ARCHITECTED)})
    compare('an unknown model', 'GenuineIntel-6-1-1', sysfs, ['-d'], ['Default', 'Default2'])


def own_data(common, **models):
    """x86 models by their names; the first is that of Capture()."""
    rows = [f'GenuineIntel-6-{0x5E + i:X},v1,{name},core' for i, name in enumerate(models)]
    write('data/x86/mapfile.csv', '\n'.join(['heading', *rows]))
    write('data/common/common/metrics.json', json.dumps(common))
    for name, content in models.items():
        write(f'data/x86/{name}/all.json', json.dumps(content))
    return '--pmu-events', 'data'


def metric(name, formula, **others):
    return dict(MetricName=name, MetricExpr=formula, **others)


def test_spec_of_common_metrics():
    clock = r'software@cpu\-clock\,name\=x@ if #target_cpu else software@task\-clock@'
    data = own_data(
        [
            metric('hz', rf'cpu\-cycles / ({clock}) / num_cores', MetricGroup='Default'),
            metric('idle', r'stalled\-cycles\-backend / duration_time', MetricGroup='Default'),
            metric('llc', r'LLC\-load\-misses / LLC\-loads', MetricGroup='Default2'),
        ],
        model=[metric('cpu-cycles', 'nonsense')],
    )

    def check(groups, status, *calls, facts={}):
        capture = Capture(facts)
        for call in calls:
            capture.call(**call)
        spec = f'[event]\nmetric = {groups}\nif_present = 1\nerrno = 0|ENOENT'
        perfattr('check', *data, capture.save(), write('spec', spec), status=status)

    generic, raw, task_clock = dict(config=0), dict(type=4, config=0x3C), dict(type=1, config=1)
    check('Default,Absent', 0, generic, task_clock)
    check('Default,Absent', 0, generic, task_clock, facts={'cpuid': 'GenuineIntel-6-1-1'})
    check('Default', 0, raw, task_clock)
    check('Default', 1, raw)
    check('Default', 1, task_clock)
    check('Default', 0, dict(raw, pid=-1, cpu=0), dict(type=1, config=0, pid=-1, cpu=0))
    check('Default', 1, dict(raw, pid=-1, cpu=0), dict(task_clock, pid=-1, cpu=0))

    loads, misses = dict(type=3, config=2), dict(type=3, config=0x10002)
    check('Default2', 0, loads, misses)
    check('Default2', 0, dict(loads, errno=errno.ENOENT))
    check('Default2', 1, loads)


def test_cpu_term_and_third_kind_of_core():
    events = [
        dict(EventName='e', EventCode=str(code), Unit=unit)
        for code, unit in enumerate(('cpu_core', 'cpu_atom', 'cpu_lowpower'), 1)
    ]
    data = own_data(
        [], model=events + [metric('m', r'e / msr@tsc\,cpu=cpu_core@', Unit='cpu_core')]
    )
    options = *data, '--cpuid', 'GenuineIntel-6-5E-0'
    has(
        perfattr('metric', *options, 'm'),
        'pmu=cpu_core type=4 config=0x1 e:',
        'pmu=cpu_lowpower config=0x3 (opened, but not used)',
        'pmu=msr config=0x0',
    )
    equal(perfattr('event', *options, '3'), 'e: pmu=cpu_lowpower config=0x3\n')


def test_neoverse_default_metrics():
    arm = arm_sysfs('arm')
    if not os.path.exists(f'{DATA}/arm64/sbsa.json'):
        has(perfattr('metric', '--cpuid', N2, '--sysfs', arm, 'Default', status=2), 'no metric')
        return
    topdown = 'op_retired op_spec stall_slot stall_slot_frontend stall_slot_backend cpu_cycles'
    for cpuid in N2, V1, V2:
        for group in 'Default', 'TopdownL1':
            text = perfattr('metric', '--cpuid', cpuid, '--sysfs', arm, group).lower()
            names = set(re.findall(r'^  (\w+): .* type=8 ', text, re.M))
            equal(names, {*topdown.split(), 'br_mis_pred'})


def test_each_kind_of_arm_core_has_its_own_names():
    sysfs = write_sysfs(
        'sys',
        {
            'little': pmu_files(8, ARM_FORMATS, {'l2d_cache': 'event=0x16'}, cpus='0-1'),
            'big': pmu_files(9, ARM_FORMATS, cpus='2-3'),
        },
        nr_cpus=4,
        midrs=(A53, A53, A76, A76),
    )

    def pmus(name):
        return set(re.findall(r'pmu=(\w+)', perfattr('event', '--sysfs', sysfs, name)))

    equal(pmus('ext_mem_req'), {'little'})
    equal(pmus('stall_backend'), {'big'})
    equal(pmus('l2d_cache'), {'little', 'big'})
    equal(pmus('0xc0'), {'little'})
    has(perfattr('event', '--sysfs', sysfs, 'big/ext_mem_req/', status=2), 'big', 'ext_mem_req')
    has(perfattr('event', '--sysfs', sysfs, '--cpuid', A76, 'stall_backend'), 'pmu=little')


main()
