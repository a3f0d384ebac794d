// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/kstrtox.h>
#include <linux/mutex.h>
#include <linux/sysctl.h>

#include "call.h"
#include "compat.h"
#include "lifetime.h"
#include "probes.h"
#include "scratch.h"

/* A task that sleeps in a call keeps its kretprobe instance, so one for each CPU is too few. */
#define MAX_CALLS_IN_FLIGHT 2048

static DEFINE_PER_CPU(bool, canary_hit);
static atomic_t times_switched_off;

/*
 * Root can switch all kprobes off, in debugfs or with kernel.ftrace_enabled. Registration still
 * succeeds then, and nothing counts the missed hits. So this function has a kprobe, and is called
 * on each read to see whether that fires.
 */
static noinline void perfattr_canary(void)
{
	barrier();
}

static int canary_enter(struct kprobe *probe, struct pt_regs *regs)
{
	__this_cpu_write(canary_hit, true);
	return 0;
}

/* The switches have probes too, because one may go off and on again between two reads. */
static int kprobes_switch_enter(struct kprobe *probe, struct pt_regs *regs)
{
	/* kstrtobool() needs two characters to tell "on" from "off". */
	char text[sizeof("of")] = {};
	bool on;

	peek_user(text, (const void __user *)regs_get_kernel_argument(regs, 1), sizeof(text) - 1);
	if (kstrtobool(text, &on) || !on)
		atomic_inc(&times_switched_off);
	return 0;
}

static int kprobes_setter_enter(struct kprobe *probe, struct pt_regs *regs)
{
	if (!regs_get_kernel_argument(regs, 1))
		atomic_inc(&times_switched_off);
	return 0;
}

/*
 * This probe does not depend on ftrace, so it also sees the write that switches ftrace back on.
 * Asking at that point whether it is off is right even on a kernel that refuses to switch it off.
 */
static int __maybe_unused ftrace_switch_enter(struct kprobe *probe, struct pt_regs *regs)
{
	const struct ctl_table *sysctl = (void *)regs_get_kernel_argument(regs, 0);
	const int writes = regs_get_kernel_argument(regs, 1);
	const int *enabled = sysctl->data;

	if (writes && !READ_ONCE(*enabled))
		atomic_inc(&times_switched_off);
	return 0;
}

/*
 * A kprobe with a post handler is not optimised. Optimising one waits for an RCU tasks grace
 * period, during which no other kprobe can be registered.
 */
static void __maybe_unused stay_unoptimised(struct kprobe *probe, struct pt_regs *regs,
					    unsigned long flags)
{
}

#define RETURN_PROBE(symbol, enter, leave, entry_type)                              \
	{                                                                           \
		.kp.symbol_name = symbol, .entry_handler = enter, .handler = leave, \
		.data_size = sizeof(entry_type), .maxactive = MAX_CALLS_IN_FLIGHT,  \
	}

/* An unregistered kprobe keeps its address and its DISABLED flag, so each arming copies these. */
static const struct kretprobe return_probe_templates[] = {
	RETURN_PROBE("perf_mmap", mmap_enter, operation_return, struct operation_entry),
	RETURN_PROBE("perf_ioctl", ioctl_enter, operation_return, struct operation_entry),
#ifdef CONFIG_COMPAT
	RETURN_PROBE("perf_compat_ioctl", compat_ioctl_enter, operation_return,
		     struct operation_entry),
#endif
	RETURN_PROBE(OPEN_SYMBOL, call_enter, call_return, struct call_entry),
#ifdef OPEN_COMPAT_SYMBOL
	RETURN_PROBE(OPEN_COMPAT_SYMBOL, call_enter, call_return, struct call_entry),
#endif
};

static const struct kprobe entry_probe_templates[] = {
	{ .symbol_name = "perf_release", .pre_handler = release_enter },
	{ .addr = (kprobe_opcode_t *)perfattr_canary, .pre_handler = canary_enter },
	/* Each of these is on some kernels only. */
	{ .symbol_name = KPROBES_SWITCH_SYMBOL, .pre_handler = kprobes_switch_enter },
	{ .symbol_name = KPROBES_SETTER_SYMBOL, .pre_handler = kprobes_setter_enter },
#ifdef CONFIG_KPROBES_ON_FTRACE
	{ .symbol_name = FTRACE_SWITCH_SYMBOL,
	  .pre_handler = ftrace_switch_enter,
	  .post_handler = stay_unoptimised },
#endif
};

#define NR_RETURN_PROBES ARRAY_SIZE(return_probe_templates)
#define NR_REQUIRED_ENTRY_PROBES 2
#define NR_ENTRY_PROBES ARRAY_SIZE(entry_probe_templates)

static DEFINE_MUTEX(arming_lock); /* protects the variables below */
static unsigned int nr_users, nr_entry_probes;
static struct kretprobe return_probes[NR_RETURN_PROBES], *return_list[NR_RETURN_PROBES];
static struct kprobe entry_probes[NR_ENTRY_PROBES], *entry_list[NR_ENTRY_PROBES];

static int arm(void)
{
	int error;

	for (size_t i = 0; i < NR_ENTRY_PROBES; i++) {
		entry_probes[i] = entry_probe_templates[i];
		entry_list[i] = &entry_probes[i];
	}
	for (size_t i = 0; i < NR_RETURN_PROBES; i++) {
		return_probes[i] = return_probe_templates[i];
		return_list[i] = &return_probes[i];
	}

	error = register_kprobes(entry_list, NR_REQUIRED_ENTRY_PROBES);
	if (error)
		goto err;
	nr_entry_probes = NR_REQUIRED_ENTRY_PROBES;
	for (size_t i = NR_REQUIRED_ENTRY_PROBES; i < NR_ENTRY_PROBES; i++)
		if (!register_kprobe(&entry_probes[i]))
			entry_list[nr_entry_probes++] = &entry_probes[i];
	error = register_kretprobes(return_list, NR_RETURN_PROBES);
	if (error)
		goto err_entry_probes;
	return 0;

err_entry_probes:
	unregister_kprobes(entry_list, nr_entry_probes);
err:
	pr_err("cannot place the probes: %pe\n", ERR_PTR(error));
	/* To a reader, ENOENT would mean that the module is not loaded. */
	if (error != -ENOMEM)
		error = -EOPNOTSUPP;
	return error;
}

int probes_get(void)
{
	int error = 0;

	mutex_lock(&arming_lock);
	if (!nr_users)
		error = arm();
	if (!error)
		nr_users++;
	mutex_unlock(&arming_lock);
	return error;
}

void probes_put(void)
{
	mutex_lock(&arming_lock);
	if (!--nr_users) {
		unregister_kretprobes(return_list, NR_RETURN_PROBES);
		unregister_kprobes(entry_list, nr_entry_probes);
	}
	mutex_unlock(&arming_lock);
}

struct probe_health probes_check(void)
{
	/* Through a pointer, so that the compiler calls the very function that is probed. */
	void (*canary)(void) = perfattr_canary;
	struct probe_health health = {};

	for (size_t i = 0; i < NR_RETURN_PROBES; i++)
		health.misses += READ_ONCE(return_probes[i].nmissed) +
				 READ_ONCE(return_probes[i].kp.nmissed);
	for (size_t i = 0; i < NR_ENTRY_PROBES; i++)
		health.misses += READ_ONCE(entry_probes[i].nmissed);

	OPTIMIZER_HIDE_VAR(canary);
	preempt_disable();
	__this_cpu_write(canary_hit, false);
	canary();
	health.working = __this_cpu_read(canary_hit);
	preempt_enable();
	/* If the canary works again, the write that switched ftrace back on has been counted. */
	smp_rmb();
	health.times_switched_off = atomic_read(&times_switched_off);
	return health;
}
