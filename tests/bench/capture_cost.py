# SPDX-License-Identifier: GPL-2.0
"""In a guest that counts instructions: what each tool adds to an open and a close. Prints JSON."""
import json
import os
import pathlib
import shutil
import subprocess
import time

PAIRS = 3000
STOPWATCH = f'{shutil.copy(shutil.which("stopwatch"), "/tmp/watch")} {PAIRS}'
IS_OLD = 'v0.1' in subprocess.run(['bpftrace', '-V'], capture_output=True, text=True).stdout
LIGHT = '''kretfunc:__x64_sys_perf_event_open { printf("%r\\n", buf(uptr(args->__unused->di), 128)); }'''
# The same 128 bytes as numbers, which bpftrace prints faster than it escapes bytes.
WORDS = (
    '''struct words { unsigned long at[16]; } kretfunc:__x64_sys_perf_event_open {
    $attr = *uptr((struct words *)args->__unused->di);
    printf("'''
    + '%llx ' * 16
    + '\\n", '
    + ', '.join(f'$attr.at[{i}]' for i in range(16))
    + '); }'
)
# Each printf is a record, so the cheapest form has one for each probe.
SAME = '''kretfunc:__x64_sys_perf_event_open { $regs = args->__unused;
    $event = (struct perf_event *)(*(curtask->files->fdt->fd + retval))->private_data;
    printf("%r %llu %d %d %d %s %llu %d %d %d %llu %d %llu %llu %d\\n", buf(uptr($regs->di), 128),
        nsecs, pid, tid, uid, comm, cgroup, $regs->si, $regs->dx, $regs->r10, $regs->r8, retval,
        $event->id, $event->group_leader->id, $event->pmu->type); }
    kfunc:perf_release { $event = (struct perf_event *)args->file->private_data;
    printf("%llu %llu %llu %llu %llu\\n", nsecs, $event->id, $event->count.a.a.counter,
        $event->total_time_enabled, $event->total_time_running); }'''


def bpftrace(script):
    if not IS_OLD:
        script = (
            script.replace('kretfunc', 'fexit')
            .replace('kfunc', 'fentry')
            .replace('args->', 'args.')
        )
    return ['bpftrace', '-q', '-B', 'full', '-o', '/tmp/out', '-e', script, '-c', STOPWATCH]


def measure(command, lines=0):
    environment = dict(
        os.environ,
        BPFTRACE_PERF_RB_PAGES='1024',
        **{'BPFTRACE_STRLEN' if IS_OLD else 'BPFTRACE_MAX_STRLEN': '136'},
    )
    launched = time.monotonic_ns()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    with open('/tmp/stopwatch') as file:
        started, pair, total, other = map(int, file.read().split())
    if lines:
        with open('/tmp/out', 'rb') as file:
            assert file.read().count(b'\n') >= lines, f'{command} lost records'
    return dict(start=started - launched, caller=pair, total=total / PAIRS, other=other)


def kernel_memory():
    with open('/proc/meminfo') as file:
        return sum(
            int(line.split()[1]) for line in file if line.startswith(('SUnreclaim', 'VmallocUsed'))
        )


def memory_of_record():
    """In KiB, with the ring and the probes, after some calls and after ten times as many."""
    before, sizes = kernel_memory(), []
    recorder = subprocess.Popen(['perfattr', 'record', '-a', '-o', '/dev/null'])
    while 'perf_event_open' not in pathlib.Path('/sys/kernel/debug/kprobes/list').read_text():
        time.sleep(0.1)
    time.sleep(3)
    kernel = kernel_memory() - before
    for calls in 10000, 100000:
        subprocess.run(['caller', f'loop {calls}'], check=True)
        time.sleep(3)
        with open(f'/proc/{recorder.pid}/status') as file:
            sizes.append(next(int(line.split()[1]) for line in file if line.startswith('VmHWM')))
    recorder.terminate()
    recorder.wait()
    return [size + kernel for size in sizes]


def ours(*arguments):
    return ['perfattr', *arguments, '-o', '/tmp/out', '--', *STOPWATCH.split()]


# Once each beforehand, so that no tool is timed while its files come from the host.
subprocess.run(['perfattr', 'trace', '-o', '/dev/null', '--', 'true'], check=True)
results = dict(
    bare=measure(STOPWATCH.split()),
    record=measure(ours('record')),
    trace=measure(ours('trace'), 2 * PAIRS),
    json=measure(ours('trace', '--json'), 2 * PAIRS),
    same=measure(bpftrace(SAME), 2 * PAIRS),
    light=measure(bpftrace(LIGHT), PAIRS),
    words=measure(bpftrace(WORDS), PAIRS),
    memory=memory_of_record(),
)
# An idle guest's clock jumps to its next timer, even if it only waits for one of the host's files.
spinner = subprocess.Popen(['chrt', '--idle', '0', 'sh', '-c', 'while :; do :; done'])
for tool, command in ('record', ours('record')), ('light', bpftrace(LIGHT)):
    results[tool]['start'] = min(measure(command)['start'] for _ in range(2))
spinner.kill()
subprocess.run(['insmod', f'build/modules/{os.uname().release}/perfattr.ko'], check=True)
results['unread'] = measure(STOPWATCH.split())
print(json.dumps(results))
