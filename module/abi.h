/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface between perfattr.ko and its readers.
 *
 * Each file in <debugfs>/perfattr/ is a byte stream of records, and a read may end inside one:
 *
 *   all      every call on the system, from open() on
 *   tree     the calls of the opener's descendants (and its own), from open() on
 *   holders  the events that are open now, then end of file
 *
 * "all" and "tree" block, or fail with EAGAIN, while they are empty. They poll as POLLIN when there
 * is anything to read, and as POLLPRI when the ring is a quarter full.
 *
 * Captures store these records as they are. A record is a struct, its fixed part, and then its
 * variable parts, and it carries the sizes of both. So the format grows without a new version:
 *
 *   a field          goes at the end of its struct, whose size stays a multiple of 8
 *   a variable part  goes after the others, and its length is a new field
 *   a flag or kind   takes a free number
 *
 * A reader passes over what it does not know. A field that lies beyond a record's fixed_size is
 * unknown, not zero. A field that was released keeps its place, its meaning and its set of values.
 */
#ifndef PERFATTR_ABI_H
#define PERFATTR_ABI_H

#include <linux/types.h>

#define PERFATTR_ABI_VERSION 2

#define PERFATTR_RECORD_ALIGN 8
#define PERFATTR_RECORD_MAX (128UL * 1024)
#define PERFATTR_COMM_LEN 16

enum perfattr_kind {
	PERFATTR_HELLO = 1,
	PERFATTR_CALL = 2,
	PERFATTR_RELEASE = 3,
	PERFATTR_OPERATION = 4,
	PERFATTR_LOST = 5,
	PERFATTR_HOLDER = 6,
	/* The kinds from here on are written by the command: see user/capture/format.h. */
	PERFATTR_FACT = 0x100,
	PERFATTR_ARGUMENT = 0x101,
	PERFATTR_END = 0x102,
};

struct perfattr_header {
	__u32 size; /* of the whole record; a multiple of PERFATTR_RECORD_ALIGN */
	__u16 kind;
	__u16 fixed_size; /* of its struct, this header included: where the variable parts begin */
	__u64 time; /* CLOCK_MONOTONIC, in nanoseconds */
	__u64 flags; /* their meaning depends on the kind */
};

/* Initialises the header of a record that has no variable part yet. */
#define PERFATTR_HEADER(record_kind, type)                                              \
	{                                                                               \
		.size = sizeof(type), .kind = (record_kind), .fixed_size = sizeof(type) \
	}

/*
 * The first record of every stream. attr_len bytes follow: the kernel's struct perf_event_attr,
 * with each bit set that the kernel does not refuse as unknown.
 */
struct perfattr_hello {
	struct perfattr_header header;
	__u32 abi_version;
	__u32 ring_size;
	__u32 attr_len;
	__u32 reserved;
};

/* This cannot grow, because fields follow it. */
struct perfattr_task {
	__u32 pid; /* in the reader's pid namespace; 0 if not visible there */
	__u32 tid;
	__u32 own_pid; /* as the task sees itself */
	__u32 own_tid;
	__u32 uid; /* real, in the initial user namespace */
	__u32 gid;
	__u64 cgroup; /* id in the unified hierarchy */
	char comm[PERFATTR_COMM_LEN]; /* any bytes, padded with NULs */
};

enum perfattr_call_flag {
	PERFATTR_CALL_COMPAT = 1 << 0, /* a 32-bit call */
	PERFATTR_CALL_ATTR_UNREADABLE = 1 << 1, /* no byte of the attr could be read */
	PERFATTR_CALL_ATTR_TRUNCATED = 1 << 2, /* it ran into memory that could not be read */
	PERFATTR_CALL_ATTR_LATE = 1 << 3, /* some of it was read only after the call */
	PERFATTR_CALL_ATTR_CHANGED = 1 << 4, /* another thread changed it during the call */
	PERFATTR_CALL_SIZE_UNKNOWN = 1 << 5, /* E2BIG overwrote attr.size before it was read */
	PERFATTR_CALL_EVENT_UNSEEN = 1 << 6, /* accepted, but closed before we could look at it */
	PERFATTR_CALL_HW_CONFIG = 1 << 7, /* hw_config is valid */
	PERFATTR_CALL_CPU_OFFLINE = 1 << 8, /* the cpu argument is a possible CPU, but offline */
	PERFATTR_CALL_USER_NS = 1 << 9, /* the caller is outside the initial user namespace */
	PERFATTR_CALL_SECCOMP = 1 << 10, /* the caller runs under a seccomp filter */
	PERFATTR_CALL_GROUP_FD_CLOSED = 1 << 11, /* group_fd is not -1, and is not open at all */
	PERFATTR_CALL_LIMITS = 1 << 12, /* refused, and the three sysctls below are valid */
	PERFATTR_CALL_NO_DESCRIPTOR = 1 << 13, /* a holder that was found as the event's opener */
};

/* What the pid argument named. */
enum perfattr_target {
	PERFATTR_TARGET_NONE = 0, /* no such task, or no cgroup behind the descriptor */
	PERFATTR_TARGET_SELF = 1, /* a thread of the calling process */
	PERFATTR_TARGET_CHILD = 2, /* a thread of a descendant of it */
	PERFATTR_TARGET_OTHER = 3, /* any other task */
	PERFATTR_TARGET_ALL = 4, /* whatever runs on the CPU */
	PERFATTR_TARGET_CGROUP = 5,
};

/* Effective capabilities, in the caller's own user namespace, that perf_event_open() asks for. */
enum perfattr_cap {
	PERFATTR_CAP_SYS_ADMIN = 1 << 0,
	PERFATTR_CAP_PERFMON = 1 << 1,
	PERFATTR_CAP_SYS_PTRACE = 1 << 2,
	PERFATTR_CAP_KILL = 1 << 3,
	PERFATTR_CAP_IPC_LOCK = 1 << 4,
};

/* Eight bytes of the attr that the kernel changed in its own copy. */
struct perfattr_rewrite {
	__u64 offset;
	__u64 value;
};

/*
 * One perf_event_open(). Three parts follow it, each padded with NULs to PERFATTR_RECORD_ALIGN:
 *
 *   attr_len bytes of the attr as the caller sent it, less trailing words of zeros
 *   nr_rewrites of struct perfattr_rewrite; attr.size alone makes none
 *   name_len bytes of the kprobe's function or the uprobe's path, without a NUL
 *
 * A holder has the same layout: the caller is the holder, the result its descriptor, and the attr
 * the kernel's copy. An event comes once for each table of descriptors that has it, with the lowest
 * descriptor, and once for its opener.
 */
struct perfattr_call {
	struct perfattr_header header; /* flags: enum perfattr_call_flag; time: of the return */
	struct perfattr_task caller;
	__s32 pid;
	__s32 cpu;
	__s32 group_fd;
	__s32 result; /* the descriptor, or a negative errno */
	__u64 flags;
	__u64 id; /* of the new event; 0 if refused or unseen */
	__u64 group_id; /* of the event behind group_fd; 0 if there is none */
	__u64 hw_config; /* what the driver programmed */
	__u64 target_id; /* a thread's id in the reader's pid namespace, or a cgroup's id */
	__u32 target_uid; /* real uid of a target thread */
	__u32 pmu_type; /* of the PMU that took it, if that has a type; else PERFATTR_NO_PMU */
	__u32 max_files; /* RLIMIT_NOFILE */
	__u32 max_sample_rate; /* kernel.perf_event_max_sample_rate */
	__u32 max_stack; /* kernel.perf_event_max_stack */
	__u32 attr_len;
	__u16 name_len;
	__u8 nr_rewrites;
	__u8 target; /* enum perfattr_target */
	__u8 caps; /* enum perfattr_cap */
	__s8 paranoid; /* kernel.perf_event_paranoid, clamped */
	__u8 state; /* of a holder's event: enum perfattr_state_flag */
	__u8 reserved;
	/* These tell apart tasks that had the same id. They are on the header's clock. */
	__u64 caller_start; /* when the calling process was created */
	__u64 target_start; /* when the target thread was; 0 if the target is not a thread */
};

#define PERFATTR_NO_PMU 0xffffffffU
/* Set in a target_id that is of a version 1 hierarchy. */
#define PERFATTR_CGROUP_V1 (1ULL << 63)

enum perfattr_state_flag {
	PERFATTR_STATE_ENABLED = 1 << 0, /* it and its leader are switched on */
	PERFATTR_STATE_ACTIVE = 1 << 1, /* on the PMU right now: count and times lag behind */
	PERFATTR_STATE_ERROR = 1 << 2, /* pinned, and could not be scheduled */
	PERFATTR_STATE_AWAITS_EXEC = 1 << 3, /* enable_on_exec is set and has not fired */
	PERFATTR_STATE_CHILDREN = 1 << 4, /* it has live inherited copies, not counted here */
	PERFATTR_STATE_AT_EXIT = 1 << 5, /* of a release: its holder kept it until it exited */
};

/* The last reference to an event's file is gone. Figures include inherited copies that ended. */
struct perfattr_release {
	struct perfattr_header header; /* flags: enum perfattr_state_flag */
	__u64 id;
	__u64 count;
	__u64 time_enabled;
	__u64 time_running;
};

/* The request of an operation that is an mmap(), and not an ioctl(). */
#define PERFATTR_REQUEST_MMAP 0

/*
 * Something done to an open event: any mmap(), any ioctl() that failed, and the ioctls that change
 * what is measured (PERIOD, SET_FILTER, SET_OUTPUT, SET_BPF, MODIFY_ATTRIBUTES, and ENABLE or
 * REFRESH until the event has run). text_len bytes of a filter follow, padded like a call's.
 */
struct perfattr_operation {
	struct perfattr_header header;
	__u64 id;
	/* mmap: the length in bytes; PERIOD: the new period; a plain number as it is; else 0 */
	__u64 argument;
	__u32 request;
	__s32 result; /* 0 or more, or a negative errno */
	__u32 pid; /* of the caller, in the reader's pid namespace */
	__u32 text_len;
};

enum perfattr_lost_flag {
	PERFATTR_LOST_DISARMED = 1 << 0, /* kprobes or ftrace were switched off */
};

/* What this reader has missed since the previous record of this kind. */
struct perfattr_lost {
	struct perfattr_header header; /* flags: enum perfattr_lost_flag */
	__u64 calls; /* an exact count of those dropped because the ring was full */
	__u64 others; /* releases and operations dropped; events and tasks too many to follow */
	__u64 probe_misses; /* a lower bound on kprobe hits that the kernel skipped, system-wide */
};

_Static_assert(sizeof(struct perfattr_header) == 24, "ABI");
_Static_assert(sizeof(struct perfattr_hello) == 40, "ABI");
_Static_assert(sizeof(struct perfattr_call) == 176, "ABI");
_Static_assert(sizeof(struct perfattr_release) == 56, "ABI");
_Static_assert(sizeof(struct perfattr_operation) == 56, "ABI");
_Static_assert(sizeof(struct perfattr_lost) == 48, "ABI");

#endif /* PERFATTR_ABI_H */
