// SPDX-License-Identifier: GPL-2.0
/* The PMUs of each simulated machine, as the real drivers of Linux 6.12 present them. */
#include "simpmu.h"

/* clang-format off */
#define FILES(...) ((const struct sysfs_file[]){ __VA_ARGS__, {} })

static const struct sysfs_file common_formats[] = {
	{ "umask", "config:8-15" },
	{ "edge", "config:18" },
	{ "inv", "config:23" },
	{ "cmask", "config:24-31" },
	{}
};

static const struct sysfs_file intel_formats[] = {
	{ "event", "config:0-7" },
	{ "pc", "config:19" },
	{}
};

static const struct sysfs_file big_core_formats[] = {
	{ "offcore_rsp", "config1:0-63" },
	{ "ldlat", "config1:0-15" },
	{ "frontend", "config1:0-23" },
	{}
};

static const struct sysfs_file intel_events[] = {
	{ "cpu-cycles", "event=0x3c" },
	{ "instructions", "event=0xc0" },
	{ "cache-references", "event=0x2e,umask=0x4f" },
	{ "cache-misses", "event=0x2e,umask=0x41" },
	{ "branch-instructions", "event=0xc4" },
	{ "branch-misses", "event=0xc5" },
	{ "bus-cycles", "event=0x3c,umask=0x01" },
	{ "ref-cycles", "event=0x00,umask=0x03" },
	{}
};

static const struct sysfs_file topdown_events[] = {
	{ "slots", "event=0x00,umask=0x4" },
	{ "topdown-retiring", "event=0x00,umask=0x80" },
	{ "topdown-bad-spec", "event=0x00,umask=0x81" },
	{ "topdown-fe-bound", "event=0x00,umask=0x82" },
	{ "topdown-be-bound", "event=0x00,umask=0x83" },
	{}
};

static const u64 intel_generic[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES] = RAW_CYCLES,
	[PERF_COUNT_HW_INSTRUCTIONS] = RAW_INSTRUCTIONS,
	[PERF_COUNT_HW_CACHE_REFERENCES] = 0x4f2e,
	[PERF_COUNT_HW_CACHE_MISSES] = 0x412e,
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0xc4,
	[PERF_COUNT_HW_BRANCH_MISSES] = 0xc5,
	[PERF_COUNT_HW_BUS_CYCLES] = 0x13c,
	[PERF_COUNT_HW_REF_CPU_CYCLES] = RAW_REF_CYCLES,
};

static const u64 zen_generic[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES] = 0x76,
	[PERF_COUNT_HW_INSTRUCTIONS] = 0xc0,
	[PERF_COUNT_HW_CACHE_REFERENCES] = 0xff60,
	[PERF_COUNT_HW_CACHE_MISSES] = 0x964,
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0xc2,
	[PERF_COUNT_HW_BRANCH_MISSES] = 0xc3,
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 0xa9,
};

#define INTEL_CORE .config_mask = 0xffacffff, .generic = intel_generic, .has_branch_stack = true

static const struct model bonnell = {
	.name = "cpu", INTEL_CORE, .nr_counters = 2, .nr_fixed = 3, .max_precise = 2,
	.has_early_lbr = true,
	.caches = { "y- y- --", "yy xx --", "yy yy --", "yy yy --", "yy xx xx", "yy xx xx", "-- -- --" },
	.formats = { common_formats, intel_formats, FILES({ "any", "config:21" }) },
	.events = { intel_events },
};

static const struct model skylake = {
	.name = "cpu", INTEL_CORE, .nr_counters = 4, .nr_fixed = 3, .max_precise = 3,
	.caches = { "yy y- --", "-y xx --", "yy yy --", "yy yy --", "yy xx xx", "yy xx xx", "yy yy --" },
	.formats = { common_formats, big_core_formats,
		     FILES({ "event", "config:0-7" }, { "pc", "config:19" }, { "any", "config:21" }) },
	.events = { intel_events },
};

static const struct model icelake = {
	.name = "cpu", INTEL_CORE, .nr_counters = 8, .nr_fixed = 4, .max_precise = 3,
	.nr_topdown = 4,
	.caches = { "yy y- --", "-y xx --", "yy yy --", "yy yy --", "xy xx xx", "yy xx xx", "yy yy --" },
	.formats = { common_formats, intel_formats, big_core_formats },
	.events = { intel_events, topdown_events },
};

static const struct model alderlake_core = {
	.name = "cpu_core", INTEL_CORE, .nr_counters = 8, .nr_fixed = 4, .max_precise = 3,
	.nr_topdown = 8, .coverage = COVERS_FIRST_HALF,
	.caches = { "yy y- --", "-y xx --", "yy yy --", "yy yy --", "xy xx xx", "yy xx xx", "yy -- --" },
	.formats = { common_formats, intel_formats, big_core_formats },
	.events = { intel_events, topdown_events,
		    FILES({ "topdown-heavy-ops", "event=0x00,umask=0x84" },
			  { "topdown-br-mispredict", "event=0x00,umask=0x85" },
			  { "topdown-fetch-lat", "event=0x00,umask=0x86" },
			  { "topdown-mem-bound", "event=0x00,umask=0x87" }) },
};

static const struct model alderlake_atom = {
	.name = "cpu_atom", INTEL_CORE, .nr_counters = 6, .nr_fixed = 3, .max_precise = 3,
	.coverage = COVERS_SECOND_HALF,
	.caches = { "y- y- --", "yy xx --", "yy yy --", "yy yy --", "xy xx xx", "yy xx xx", "-- -- --" },
	.formats = { common_formats, intel_formats,
		     FILES({ "offcore_rsp", "config1:0-63" }, { "ldlat", "config1:0-15" }) },
	.events = { intel_events,
		    FILES({ "topdown-retiring", "event=0xc2,umask=0x0" },
			  { "topdown-bad-spec", "event=0x73,umask=0x0" },
			  { "topdown-fe-bound", "event=0x71,umask=0x0" },
			  { "topdown-be-bound", "event=0x74,umask=0x0" }) },
};

static const struct model zen = {
	.name = "cpu", .config_mask = 0xfff84ffffULL, .generic = zen_generic, .nr_counters = 6,
	.has_ibs = true,
	.caches = { "yy -- y-", "yy xx --", "-- -- --", "yy -- --", "yy xx xx", "yy xx xx", "-- xx xx" },
	.formats = { common_formats, FILES({ "event", "config:0-7,32-35" }) },
	.events = { FILES({ "cpu-cycles", "event=0x76" },
			  { "instructions", "event=0xc0" },
			  { "cache-references", "event=0x60,umask=0xff" },
			  { "cache-misses", "event=0x64,umask=0x09" },
			  { "branch-instructions", "event=0xc2" },
			  { "branch-misses", "event=0xc3" },
			  { "stalled-cycles-frontend", "event=0xa9" }) },
};

static const struct model cache_box = {
	.name = "uncore_cbox_0", .config_mask = 0xff84ffff, .nr_counters = 2,
	.coverage = COVERS_PACKAGE,
	.formats = { common_formats, FILES({ "event", "config:0-7" }) },
};

const struct profile profiles[] = {
	{ "icelake", { &icelake, &cache_box } },
	{ "skylake", { &skylake, &cache_box } },
	{ "bonnell", { &bonnell } },
	{ "zen", { &zen } },
	{ "hybrid", { &alderlake_core, &alderlake_atom } },
	{}
};
/* clang-format on */
