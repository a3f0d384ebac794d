// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that gives the emulated x86 CPU a PMU, so that the kernel's own drivers can run.
 * Load it with "-plugin FILE,profile=NAME", and with a thread for each CPU: on a single thread,
 * QEMU compiles one CPU's index into code that all of them share.
 *
 * This file hooks the instructions that reach the PMU. Where a register is ours, the hook gives
 * the answer and steps over the instruction.
 */
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "apic.h"
#include "counters.h"
#include "cpuid.h"
#include "msr.h"
#include "package.h"

#define CR4_USER_RDPMC BIT(8)

#define PREFIX_DS 0x3e
#define OPCODE_ESCAPE 0x0f
#define OPCODE_WRMSR 0x30
#define OPCODE_RDMSR 0x32
#define OPCODE_RDPMC 0x33
#define OPCODE_CPUID 0xa2

/* mov disp32(BASE), %eax */
#define OPCODE_LOAD 0x8b
#define MODRM_EAX_FROM_DISP32 0x80
#define MODRM_BASE 0x7
/* Linux maps the APIC at a fixed page in the top 16 MiB, so the page is the displacement. */
#define FIXMAP_PAGE_MASK 0xff000fff
#define FIXMAP_PAGE 0xff000000

#define PAGE_SIZE 4096

/*
 * A hooked instruction. It is never freed, because QEMU does not say when it drops a block. A block
 * runs wherever its page is mapped, so a site knows addresses only from the start of that page.
 */
struct site {
	enum ring ring;
	uint32_t next_offset; /* of the next instruction; it may be on the next page */
	/* Of a load. */
	enum cpu_register base;
	int32_t displacement;
};

struct __attribute__((packed)) load_bytes {
	uint8_t opcode;
	uint8_t modrm;
	uint32_t displacement;
};

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static const struct profile *profile;
static struct cpu *cpus;
static unsigned int nr_cpus;

/* The offsets in a page that follow a CPUID at the end of a block. Any thread may translate. */
static atomic_bool may_follow_cpuid[PAGE_SIZE];

/* Within a block the instruction pointer lags behind, but it is on the block's page. */
static void step_over(struct cpu *cpu, const struct site *site)
{
	const uint64_t pc = cpu_read_register(cpu, RIP);

	qemu_plugin_set_pc(pc - pc % PAGE_SIZE + site->next_offset);
}

static void return_in_edx_eax(struct cpu *cpu, const struct site *site, uint64_t value)
{
	cpu_write_register(cpu, RAX, (uint32_t)value);
	cpu_write_register(cpu, RDX, value >> 32);
	step_over(cpu, site);
}

static void on_rdmsr(unsigned int index, void *site)
{
	struct cpu *cpu = &cpus[index];
	const uint32_t number = cpu_read_register(cpu, RCX);
	uint64_t value;

	if (msr_read(cpu, number, &value) || package_read_msr(number, &value))
		return_in_edx_eax(cpu, site, value);
}

static void on_wrmsr(unsigned int index, void *site)
{
	struct cpu *cpu = &cpus[index];
	const uint32_t number = cpu_read_register(cpu, RCX);
	const uint32_t low = cpu_read_register(cpu, RAX);
	const uint64_t value = cpu_read_register(cpu, RDX) << 32 | low;

	if (msr_write(cpu, number, value) || package_write_msr(number, value))
		step_over(cpu, site);
}

static void on_rdpmc(unsigned int index, void *data)
{
	const struct site *site = data;
	struct cpu *cpu = &cpus[index];
	uint64_t value;

	/* QEMU raises the fault. */
	if (site->ring == RING_USER && !(cpu_read_register(cpu, CR4) & CR4_USER_RDPMC))
		return;
	if (msr_read_pmc(cpu, cpu_read_register(cpu, RCX), &value))
		return_in_edx_eax(cpu, site, value);
}

static void on_cpuid(unsigned int index, void *data)
{
	const struct site *site = data;
	struct cpu *cpu = &cpus[index];

	cpu->cpuid_leaf = cpu_read_register(cpu, RAX);
	cpu->cpuid_subleaf = cpu_read_register(cpu, RCX);
	cpu->cpuid_next_offset = site->next_offset % PAGE_SIZE;
	cpu->cpuid_is_pending = true;
}

/* A jump may lead to this instruction too, and then there is nothing to amend. */
static void on_after_cpuid(unsigned int index, void *offset)
{
	struct cpu *cpu = &cpus[index];

	if (!cpu->cpuid_is_pending || cpu->cpuid_next_offset != GPOINTER_TO_SIZE(offset))
		return;
	cpu->cpuid_is_pending = false;
	cpuid_amend(cpu, cpu->cpuid_leaf, cpu->cpuid_subleaf);
}

/* QEMU's APIC has no extended vector table, and the IBS driver needs a free entry there. */
static void on_apic_load(unsigned int index, void *data)
{
	const struct site *site = data;
	struct cpu *cpu = &cpus[index];

	if (!apic_is_extended_lvt(cpu_read_register(cpu, site->base) + site->displacement))
		return;
	cpu_write_register(cpu, RAX, APIC_LVT_MASKED);
	step_over(cpu, site);
}

/* The guest spins for another CPU, whose thread may be waiting for this host CPU. */
static void on_pause(unsigned int index G_GNUC_UNUSED, void *site G_GNUC_UNUSED)
{
	sched_yield();
}

static void on_tally_limit(unsigned int index, void *unused G_GNUC_UNUSED)
{
	counters_advance(&cpus[index]);
	counters_rearm(&cpus[index]);
}

static enum ring ring_of(uint64_t pc)
{
	return pc & BIT(63) ? RING_KERNEL : RING_USER;
}

static bool is_apic_load(const struct qemu_plugin_insn *insn, struct site *site)
{
	struct load_bytes load;

	if (!profile->ibs_capabilities || qemu_plugin_insn_size(insn) != sizeof(load))
		return false;
	qemu_plugin_insn_data(insn, &load, sizeof(load));
	site->base = load.modrm & MODRM_BASE;
	site->displacement = (int32_t)GUINT32_FROM_LE(load.displacement);
	return load.opcode == OPCODE_LOAD && (load.modrm & ~MODRM_BASE) == MODRM_EAX_FROM_DISP32 &&
	       (site->displacement & FIXMAP_PAGE_MASK) == FIXMAP_PAGE;
}

static bool is_pause(const struct qemu_plugin_insn *insn)
{
	static const uint8_t pause[] = { 0xf3, 0x90 };
	uint8_t bytes[sizeof(pause)];

	return qemu_plugin_insn_data(insn, bytes, sizeof(bytes)) == sizeof(bytes) &&
	       !memcmp(bytes, pause, sizeof(pause));
}

/* The second byte of a two-byte instruction, or 0. The kernel may pad one with a prefix. */
static uint8_t escaped_opcode(const struct qemu_plugin_insn *insn)
{
	const size_t size = qemu_plugin_insn_size(insn);
	uint8_t bytes[3];

	if (size < 2 || size > sizeof(bytes))
		return 0;
	qemu_plugin_insn_data(insn, bytes, size);
	if (bytes[size - 2] != OPCODE_ESCAPE || (size == 3 && bytes[0] != PREFIX_DS))
		return 0;
	return bytes[size - 1];
}

/* NULL for an instruction that is none of our business. */
static qemu_plugin_vcpu_udata_cb_t choose_hook(const struct qemu_plugin_insn *insn,
					       struct site *site)
{
	const uint8_t opcode = escaped_opcode(insn);

	if (opcode == OPCODE_CPUID)
		return on_cpuid;
	if (opcode == OPCODE_RDPMC)
		return on_rdpmc;
	if (site->ring != RING_KERNEL)
		return NULL;
	if (opcode == OPCODE_RDMSR)
		return on_rdmsr;
	if (opcode == OPCODE_WRMSR)
		return on_wrmsr;
	if (is_pause(insn))
		return on_pause;
	if (is_apic_load(insn, site))
		return on_apic_load;
	return NULL;
}

/* Counts the instructions from @first up to, but without, @end, as soon as @first is reached. */
static void count_run(struct qemu_plugin_tb *tb, size_t first, size_t end)
{
	const qemu_plugin_u64 tally = counters_tally(ring_of(qemu_plugin_tb_vaddr(tb)));

	if (first < end)
		qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
			qemu_plugin_tb_get_insn(tb, first), QEMU_PLUGIN_INLINE_ADD_U64, tally,
			end - first);
}

static TRANSLATE_CALLBACK(on_translate, tb)
{
	const uint64_t start = qemu_plugin_tb_vaddr(tb), page = start - start % PAGE_SIZE;
	const enum ring ring = ring_of(start);
	const size_t nr = qemu_plugin_tb_n_insns(tb);
	bool follows_cpuid = may_follow_cpuid[start % PAGE_SIZE];
	struct site site = { .ring = ring };
	size_t first_uncounted = 0;

	qemu_plugin_register_vcpu_tb_exec_cond_cb(tb, on_tally_limit, QEMU_PLUGIN_CB_NO_REGS,
						  QEMU_PLUGIN_COND_GE, counters_tally(ring),
						  TALLY_LIMIT, NULL);
	for (size_t i = 0; i < nr; i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);
		const uint64_t pc = qemu_plugin_insn_vaddr(insn);
		const qemu_plugin_vcpu_udata_cb_t hook = choose_hook(insn, &site);

		if (follows_cpuid)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, on_after_cpuid,
							       QEMU_PLUGIN_CB_RW_REGS,
							       GSIZE_TO_POINTER(pc % PAGE_SIZE));
		follows_cpuid = hook == on_cpuid;
		if (!hook)
			continue;

		/* A hook may leave the block, so what follows it is counted apart. */
		count_run(tb, first_uncounted, i + 1);
		first_uncounted = i + 1;
		site.next_offset = pc + qemu_plugin_insn_size(insn) - page;
		qemu_plugin_register_vcpu_insn_exec_cb(insn, hook, QEMU_PLUGIN_CB_RW_REGS_PC,
						       g_memdup2(&site, sizeof(site)));
	}
	count_run(tb, first_uncounted, nr);
	if (follows_cpuid)
		may_follow_cpuid[site.next_offset % PAGE_SIZE] = true;
}

static CPU_INIT_CALLBACK(on_cpu_init, index)
{
	cpu_init(&cpus[index], profile, index, nr_cpus);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	static const char option[] = "profile=";

	if (argc == 1 && g_str_has_prefix(argv[0], option))
		profile = profile_find(argv[0] + strlen(option));
	if (!profile) {
		fprintf(stderr, "The emulated PMU takes one option: profile=NAME, of profile.c\n");
		return -1;
	}
	nr_cpus = info->system.max_vcpus;
	cpus = g_new0(struct cpu, nr_cpus);
	counters_init();
	package_init(profile);
	register_cpu_init(id, on_cpu_init);
	register_translate(id, on_translate);
	return 0;
}
