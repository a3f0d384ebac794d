# SPDX-License-Identifier: GPL-2.0
"""struct perf_event_attr as the man page gives it, apart from the product's own table."""

FLAGS = '''disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap
comm freq inherit_stat enable_on_exec task watermark precise_ip:2 mmap_data sample_id_all exclude_host
exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec use_clockid context_switch
write_backward namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread
remove_on_exec sigtrap defer_callchain defer_output __reserved_1:24'''
LAYOUT = f'''type:32 size:32 config:64 sample_period/sample_freq:64 sample_type:64 read_format:64 {FLAGS}
wakeup_events/wakeup_watermark:32 bp_type:32 config1/bp_addr:64 config2/bp_len/probe_offset:64
branch_sample_type:64 sample_regs_user:64 sample_stack_user:32 clockid:32 sample_regs_intr:64
aux_watermark:32 sample_max_stack:16 __reserved_2:16 aux_sample_size:32 aux_start_paused aux_pause aux_resume __reserved_3:29 sig_data:64
config3:64 config4:64 simd:256 beyond:64'''

FIELDS = {}
_at = 0
for _item in LAYOUT.split():
    _names, _, _width = _item.partition(':')
    for _name in _names.split('/'):
        FIELDS[_name] = (_at, int(_width or 1))
    _at += int(_width or 1)

HARDWARE, SOFTWARE, TRACEPOINT, CACHE, RAW, BREAKPOINT = range(6)
DUMMY = dict(type=SOFTWARE, config=9)
GROUP = 8


def encode(**fields):
    bits = 0
    for name, value in {'size': 128, **fields}.items():
        at, width = FIELDS[name]
        mask = (1 << width) - 1
        bits = bits & ~(mask << at) | (value & mask) << at
    return bits.to_bytes(_at // 8, 'little')


def opening(pid=0, cpu=-1, group_fd=-1, flags=0, name=None, **fields):
    """A command for tests/progs/caller."""
    return f'open {encode(**fields).hex()} {pid} {cpu} {group_fd} {flags}' + (
        f' {name}' if name else ''
    )
