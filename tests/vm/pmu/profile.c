// SPDX-License-Identifier: GPL-2.0
/* The profiles. Their family and model numbers, which QEMU itself reports, are in ../machine.sh. */
#include <glib.h>

#include "profile.h"

/* clang-format off */
#define ENERGY_UNITS(number) { number, 0xa0e03, 0, 32 }
/* The driver leaves out a domain that reads as 0. */
#define ENERGY(number) { number, 1, 1, 32 }
#define RESIDENCY(number) { number, 0, 50, 63 }

static const struct timed_msr intel_client_energy[] = {
	ENERGY_UNITS(0x606),
	ENERGY(0x611), /* package */
	ENERGY(0x619), /* DRAM */
	ENERGY(0x639), /* cores */
	ENERGY(0x641), /* graphics */
	ENERGY(0x64d), /* platform */
	{}
};

static const struct timed_msr intel_server_energy[] = {
	ENERGY_UNITS(0x606),
	ENERGY(0x611), /* package */
	ENERGY(0x619), /* DRAM */
	{}
};

static const struct timed_msr amd_energy[] = {
	ENERGY_UNITS(0xc0010299),
	ENERGY(0xc001029a), /* core */
	ENERGY(0xc001029b), /* package */
	{}
};

/* Those of every model: the driver knows which of them each one has. */
static const struct timed_msr intel_residencies[] = {
	/* core C1, C3, C6 and C7; module C6 */
	RESIDENCY(0x660), RESIDENCY(0x3fc), RESIDENCY(0x3fd), RESIDENCY(0x3fe), RESIDENCY(0x664),
	/* package C2, C3, and C6 to C10 */
	RESIDENCY(0x60d), RESIDENCY(0x3f8), RESIDENCY(0x3f9), RESIDENCY(0x3fa),
	RESIDENCY(0x630), RESIDENCY(0x631), RESIDENCY(0x632),
	{}
};

/* The cache boxes come first. Then the arbiter, and the clock. */
static const struct uncore_type skylake_uncore[] = {
	/* control, counter, counters, boxes, stride, width */
	{ 0x700,  0x706,  4, 8, 0x10, 44 },
	{ 0x3b2,  0x3b0,  2, 1, 0,    44 },
	{ 0x394,  0x395,  1, 1, 0,    48 },
	{}
};

static const struct uncore_type icelake_uncore[] = {
	{ 0x700,  0x702,  2, 4, 0x8,  44 },
	{ 0x3b3,  0x3b1,  1, 1, 0,    44 },
	{ 0x394,  0x395,  1, 1, 0,    48 },
	{}
};

static const struct uncore_type alderlake_uncore[] = {
	{ 0x2000, 0x2002, 2, 4, 0x8,  44 },
	{ 0x2fd0, 0x2fd2, 2, 2, 0x8,  44 },
	{ 0x2fde, 0x2fdf, 1, 1, 0,    48 },
	{}
};

#define SKYLAKE_CAPS (CAP_PEBS_TRAP | CAP_PEBS_REGISTERS | CAP_SMM_FREEZE | CAP_FULL_WIDTH_WRITE)
#define ICELAKE_CAPS (SKYLAKE_CAPS | CAP_PEBS_BASELINE | CAP_PEBS_FORMAT(4))
#define ALDERLAKE_CAPS (ICELAKE_CAPS | CAP_LBR_ARCHITECTURAL)
#define LUNARLAKE_CAPS (SKYLAKE_CAPS | CAP_PEBS_BASELINE | CAP_PEBS_FORMAT(6) | \
			CAP_PEBS_TIMING | CAP_LBR_ARCHITECTURAL)

static const struct profile profiles[] = {
	{
		.name = "bonnell", .vendor = VENDOR_INTEL, .version = 3, .width = 40,
		.core_types = { { .nr_general = 2, .fixed_mask = 0x7,
				  .capabilities = CAP_LBR_FORMAT(2) | CAP_PEBS_FORMAT(0) } },
	}, {
		/* With Hyper-Threading switched on, which halves the general counters. */
		.name = "skylake", .vendor = VENDOR_INTEL, .version = 4, .width = 48,
		.core_types = { { .nr_general = 4, .fixed_mask = 0x7,
				  .capabilities = SKYLAKE_CAPS | CAP_LBR_FORMAT(5) |
						  CAP_PEBS_FORMAT(3) } },
		.energy = intel_client_energy, .residencies = intel_residencies,
		.uncore = skylake_uncore,
	}, {
		.name = "icelake", .vendor = VENDOR_INTEL, .version = 5, .width = 48,
		.core_types = { { .nr_general = 8, .fixed_mask = 0xf, .slots_per_cycle = 5,
				  .capabilities = ICELAKE_CAPS | CAP_LBR_FORMAT(5) |
						  CAP_PERF_METRICS } },
		.energy = intel_client_energy, .residencies = intel_residencies,
		.uncore = icelake_uncore,
	}, {
		.name = "sapphire", .vendor = VENDOR_INTEL, .version = 5, .width = 48,
		.core_types = { { .nr_general = 8, .fixed_mask = 0xf, .slots_per_cycle = 6,
				  .capabilities = ALDERLAKE_CAPS | CAP_PERF_METRICS } },
		.lbr_depth = 32,
		.energy = intel_server_energy, .residencies = intel_residencies,
	}, {
		.name = "hybrid", .vendor = VENDOR_INTEL, .version = 5, .width = 48,
		.core_types = { { .hybrid_id = 0x40000001, .nr_general = 8, .fixed_mask = 0xf,
				  .slots_per_cycle = 6,
				  .capabilities = ALDERLAKE_CAPS | CAP_PERF_METRICS },
				{ .hybrid_id = 0x20000001, .nr_general = 6, .fixed_mask = 0x7,
				  .capabilities = ALDERLAKE_CAPS } },
		.lbr_depth = 32,
		.energy = intel_client_energy, .residencies = intel_residencies,
		.uncore = alderlake_uncore,
	}, {
		.name = "lunar", .vendor = VENDOR_INTEL, .version = 6, .width = 48,
		.core_types = { { .hybrid_id = 0x40000003, .nr_general = 10, .fixed_mask = 0xf,
				  .slots_per_cycle = 8,
				  .capabilities = LUNARLAKE_CAPS | CAP_PERF_METRICS },
				{ .hybrid_id = 0x20000003, .nr_general = 8, .fixed_mask = 0x77,
				  .capabilities = LUNARLAKE_CAPS } },
		.lbr_depth = 32, .lbr_counter_mask = 0xf,
		.energy = intel_client_energy, .residencies = intel_residencies,
	}, {
		.name = "zen", .vendor = VENDOR_AMD, .version = 1, .width = 48,
		.core_types = { { .nr_general = 6 } },
		.ibs_capabilities = 0x3ff,
		.energy = amd_energy,
	}, {
		.name = "zen4", .vendor = VENDOR_AMD, .version = 2, .width = 48,
		.core_types = { { .nr_general = 6 } },
		.lbr_depth = 16, .ibs_capabilities = 0xbff,
		.energy = amd_energy,
	},
};
/* clang-format on */

const struct profile *profile_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++)
		if (g_str_equal(profiles[i].name, name))
			return &profiles[i];
	return NULL;
}
