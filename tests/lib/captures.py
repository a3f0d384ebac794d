# SPDX-License-Identifier: GPL-2.0
"""Writes capture files, going by docs/format.md alone."""
import struct

from attrs import encode
from harness import write

INTEL_FORMATS = dict(
    event='config:0-7',
    umask='config:8-15',
    edge='config:18',
    pc='config:19',
    any='config:21',
    inv='config:23',
    cmask='config:24-31',
    in_tx='config:32',
    in_tx_cp='config:33',
    offcore_rsp='config1:0-63',
    ldlat='config1:0-15',
    frontend='config1:0-23',
)
AMD_FORMATS = dict(
    event='config:0-7,32-35',
    umask='config:8-15',
    edge='config:18',
    inv='config:23',
    cmask='config:24-31',
)
HYBRID = {
    'pmu/cpu/type': None,
    'pmu/cpu_core/type': 4,
    'pmu/cpu_core/cpus': 0,
    'pmu/cpu_atom/type': 10,
    'pmu/cpu_atom/cpus': 1,
}
MACHINE = {
    'release': '6.12.0',
    'arch': 'x86_64',
    'cpuid': 'GenuineIntel-6-5E-3',
    'page_size': '4096',
    'cpu/online': '0-1',
    'cpu/possible': '0-1',
    'cpu/smt/active': '0',
    'auxv/AT_HWCAP': '4',
    'sysctl/perf_event_max_sample_rate': '600',
    'pmu/software/type': '1',
    'pmu/cpu/type': '4',
    'pmu/cpu/events/cpu-cycles': 'event=0x3c',
    **{f'pmu/cpu/format/{name}': text for name, text in INTEL_FORMATS.items()},
}
HELLO, CALL, RELEASE, OPERATION, LOST, FACT, ARGUMENT, END = 1, 2, 3, 4, 5, 0x100, 0x101, 0x102
# The length of each kind's fields after the header, as they were in version 1.
FIELDS_LEN = {HELLO: 8, CALL: 136, RELEASE: 32, OPERATION: 32, LOST: 24, END: 8}
CPU_OFFLINE = 1 << 8


class Capture:
    def __init__(self, facts={}, command=(), tick=1000, version=2):
        self.version = version
        self.bytes = bytearray(b'PERFATTR' + struct.pack('<II', version, 0))
        self.time, self.tick, self.ids = 1, tick, 0
        for name, value in {**MACHINE, **facts}.items():
            if value is not None:
                self.add(FACT, f'{name}\0{value}\0'.encode())
        for word in command:
            self.add(ARGUMENT, word + b'\0')

    def add(self, kind, body, flags=0, fields_len=None):
        """The body is the record's fields, then its variable parts."""
        if fields_len is None:
            fields_len = FIELDS_LEN.get(kind, 0)
        body += bytes(-len(body) % 8)
        self.time += self.tick
        if self.version == 1:
            header = struct.pack('<IHHQ', 16 + len(body), kind, flags, self.time)
        else:
            header = struct.pack('<IHHQQ', 24 + len(body), kind, 24 + fields_len, self.time, flags)
        self.bytes += header + body
        return self

    def call(
        self,
        cpu=-1,
        pid=7,
        leader=None,
        errno=0,
        flags=0,
        pmu=None,
        caller_name=b'prog',
        caller=5,
        marks=0,
        name=b'',
        cgroup=0,
        group_fd=None,
        caller_start=1,
        target_start=1,
        **fields,
    ):
        """Returns the event's id."""
        attr = encode(**fields)
        self.ids += 1
        kind = fields.get('type', 0)
        if cgroup or pid == -1:
            target_start = 0
        starts = struct.pack('<QQ', caller_start, target_start) if self.version > 1 else b''
        self.add(
            CALL,
            struct.pack(
                '<6IQ16s4i5Q6IH6B',
                caller,
                caller,
                caller,
                caller,
                0,
                0,
                1,
                caller_name,
                pid,
                cpu,
                group_fd or (3 if leader else -1),
                -errno or 3,
                flags,
                0 if errno else self.ids,
                leader or 0,
                0,
                cgroup or max(pid, 0),
                0,
                0xFFFFFFFF if errno else pmu or (4 if kind in (0, 3) else kind),
                1024,
                0,
                0,
                len(attr),
                len(name),
                0,
                5 if cgroup else 4 if pid == -1 else 2,
                3,
                0,
                0,
                0,
            )
            + starts
            + attr
            + name,
            marks,
            FIELDS_LEN[CALL] + len(starts),
        )
        return self.ids

    def release(self, id, count):
        return self.add(RELEASE, struct.pack('<4Q', id, count, 1000, 1000))

    def also(self, **call):
        self.call(**call)
        return self

    def save(self, path='capture', status=0):
        self.add(END, struct.pack('<iI', status << 8, 0), 1)
        return write(path, bytes(self.bytes))
