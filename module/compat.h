/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the kernels and the architectures that the modules support. */
#ifndef PERFATTR_COMPAT_H
#define PERFATTR_COMPAT_H

#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "features.h" /* made by Kbuild from features.c */

#if !defined(CONFIG_KRETPROBES) || !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_DEBUG_FS)
#error "perfattr needs a kernel with CONFIG_KPROBES, CONFIG_PERF_EVENTS and CONFIG_DEBUG_FS"
#endif

/*
 * One branch for each architecture: the entry point of the system call, and a second one if 32-bit
 * calls have their own. The command's side of a port is read_cpuid() in user/machine/snapshot.c.
 */
#if defined(CONFIG_X86_64)
#define OPEN_SYMBOL "__x64_sys_perf_event_open"
#ifdef CONFIG_IA32_EMULATION
#define OPEN_COMPAT_SYMBOL "__ia32_sys_perf_event_open"
#endif
#elif defined(CONFIG_ARM64)
#define OPEN_SYMBOL "__arm64_sys_perf_event_open"
#else
#error "perfattr does not support this architecture yet"
#endif

#if !defined(CONFIG_64BIT) || defined(CONFIG_CPU_BIG_ENDIAN)
#error "perfattr needs a 64-bit little-endian kernel"
#endif

/* What a write to kprobes/enabled calls: with the text, or in later kernels with its value. */
#define KPROBES_SWITCH_SYMBOL "write_enabled_file_bool"
#define KPROBES_SETTER_SYMBOL "kprobes_enabled_set"

/* What a write to kernel.ftrace_enabled calls. */
#define FTRACE_SWITCH_SYMBOL "ftrace_enable_sysctl"

/* A kernel that revokes events can unregister a PMU, and free it, while they are open. */
#ifdef HAVE_REVOKED_EVENTS
#define read_pmu_member(value, pmu, member) \
	((pmu) && !copy_from_kernel_nofault(value, &(pmu)->member, sizeof(*(value))))
#else
#define read_pmu_member(value, pmu, member) (*(value) = (pmu)->member, true)
#endif

/* Where all hardware PMUs share one context, a second or reloaded one has to say so. */
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
#define PMU_CAP_SHARES_CONTEXT PERF_PMU_CAP_HETEROGENEOUS_CPUS
#else
#define PMU_CAP_SHARES_CONTEXT 0
#endif

/* filter_match() returns true on a CPU that the PMU covers; its successor filter(), false. */
#ifdef HAVE_PMU_FILTER_MATCH
#define PMU_FILTER_MEMBER filter_match
#define PMU_FILTER_SIGNATURE(name) int name(struct perf_event *event)
#define PMU_FILTER_ANSWER(covers) covers(event->pmu, smp_processor_id())
#else
#define PMU_FILTER_MEMBER filter
#define PMU_FILTER_SIGNATURE(name) bool name(struct pmu *pmu, int cpu)
#define PMU_FILTER_ANSWER(covers) (!covers(pmu, cpu))
#endif

#endif /* PERFATTR_COMPAT_H */
