// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "attr/names.h"

#define NAME_TABLE(prefix, ...)                      \
	{                                            \
		prefix, (const struct named_value[]) \
		{                                    \
			__VA_ARGS__,                 \
			{                            \
			}                            \
		}                                    \
	}

/* clang-format off */
const struct name_table type_names = NAME_TABLE("PERF_TYPE_",
	{ "HARDWARE", 0 },
	{ "SOFTWARE", 1 },
	{ "TRACEPOINT", 2 },
	{ "HW_CACHE", 3 },
	{ "RAW", 4 },
	{ "BREAKPOINT", 5 });

const struct name_table size_names = NAME_TABLE("PERF_ATTR_SIZE_",
	{ "VER0", 64 },
	{ "VER1", 72 },
	{ "VER2", 80 },
	{ "VER3", 96 },
	{ "VER4", 104 },
	{ "VER5", 112 },
	{ "VER6", 120 },
	{ "VER7", 128 },
	{ "VER8", 136 },
	{ "VER9", 144 },
	{ "VER10", 176 });

const struct name_table cache_names = NAME_TABLE("PERF_COUNT_HW_CACHE_",
	{ "L1D", 0 },
	{ "L1I", 1 },
	{ "LL", 2 },
	{ "DTLB", 3 },
	{ "ITLB", 4 },
	{ "BPU", 5 },
	{ "NODE", 6 });

const struct name_table cache_op_names = NAME_TABLE("PERF_COUNT_HW_CACHE_OP_",
	{ "READ", 0 },
	{ "WRITE", 1 },
	{ "PREFETCH", 2 });

const struct name_table cache_result_names = NAME_TABLE("PERF_COUNT_HW_CACHE_RESULT_",
	{ "ACCESS", 0 },
	{ "MISS", 1 });

const struct name_table sample_names = NAME_TABLE("PERF_SAMPLE_",
	{ "IP", BIT_ULL(0) },
	{ "TID", BIT_ULL(1) },
	{ "TIME", BIT_ULL(2) },
	{ "ADDR", BIT_ULL(3) },
	{ "READ", BIT_ULL(4) },
	{ "CALLCHAIN", BIT_ULL(5) },
	{ "ID", BIT_ULL(6) },
	{ "CPU", BIT_ULL(7) },
	{ "PERIOD", BIT_ULL(8) },
	{ "STREAM_ID", BIT_ULL(9) },
	{ "RAW", BIT_ULL(10) },
	{ "BRANCH_STACK", BIT_ULL(11) },
	{ "REGS_USER", BIT_ULL(12) },
	{ "STACK_USER", BIT_ULL(13) },
	{ "WEIGHT", BIT_ULL(14) },
	{ "DATA_SRC", BIT_ULL(15) },
	{ "IDENTIFIER", BIT_ULL(16) },
	{ "TRANSACTION", BIT_ULL(17) },
	{ "REGS_INTR", BIT_ULL(18) },
	{ "PHYS_ADDR", BIT_ULL(19) },
	{ "AUX", BIT_ULL(20) },
	{ "CGROUP", BIT_ULL(21) },
	{ "DATA_PAGE_SIZE", BIT_ULL(22) },
	{ "CODE_PAGE_SIZE", BIT_ULL(23) },
	{ "WEIGHT_STRUCT", BIT_ULL(24) });

const struct name_table read_format_names = NAME_TABLE("PERF_FORMAT_",
	{ "TOTAL_TIME_ENABLED", BIT_ULL(0) },
	{ "TOTAL_TIME_RUNNING", BIT_ULL(1) },
	{ "ID", BIT_ULL(2) },
	{ "GROUP", BIT_ULL(3) },
	{ "LOST", BIT_ULL(4) });

const struct name_table branch_names = NAME_TABLE("PERF_SAMPLE_BRANCH_",
	{ "USER", BIT_ULL(0) },
	{ "KERNEL", BIT_ULL(1) },
	{ "HV", BIT_ULL(2) },
	{ "ANY", BIT_ULL(3) },
	{ "ANY_CALL", BIT_ULL(4) },
	{ "ANY_RETURN", BIT_ULL(5) },
	{ "IND_CALL", BIT_ULL(6) },
	{ "ABORT_TX", BIT_ULL(7) },
	{ "IN_TX", BIT_ULL(8) },
	{ "NO_TX", BIT_ULL(9) },
	{ "COND", BIT_ULL(10) },
	{ "CALL_STACK", BIT_ULL(11) },
	{ "IND_JUMP", BIT_ULL(12) },
	{ "CALL", BIT_ULL(13) },
	{ "NO_FLAGS", BIT_ULL(14) },
	{ "NO_CYCLES", BIT_ULL(15) },
	{ "TYPE_SAVE", BIT_ULL(16) },
	{ "HW_INDEX", BIT_ULL(17) },
	{ "PRIV_SAVE", BIT_ULL(18) },
	{ "COUNTERS", BIT_ULL(19) });

const struct name_table breakpoint_names = NAME_TABLE("HW_BREAKPOINT_",
	{ "R", BIT_ULL(0) },
	{ "W", BIT_ULL(1) },
	{ "X", BIT_ULL(2) },
	{ "RW", 3 },
	{ "EMPTY", 0 });

const struct name_table breakpoint_len_names = NAME_TABLE("HW_BREAKPOINT_",
	{ "LEN_1", 1 },
	{ "LEN_2", 2 },
	{ "LEN_3", 3 },
	{ "LEN_4", 4 },
	{ "LEN_5", 5 },
	{ "LEN_6", 6 },
	{ "LEN_7", 7 },
	{ "LEN_8", 8 });

const struct name_table clock_names = NAME_TABLE("CLOCK_",
	{ "REALTIME", 0 },
	{ "MONOTONIC", 1 },
	{ "PROCESS_CPUTIME_ID", 2 },
	{ "THREAD_CPUTIME_ID", 3 },
	{ "MONOTONIC_RAW", 4 },
	{ "REALTIME_COARSE", 5 },
	{ "MONOTONIC_COARSE", 6 },
	{ "BOOTTIME", 7 },
	{ "REALTIME_ALARM", 8 },
	{ "BOOTTIME_ALARM", 9 },
	{ "TAI", 11 });

const struct name_table flag_names = NAME_TABLE("PERF_FLAG_",
	{ "FD_NO_GROUP", BIT_ULL(0) },
	{ "FD_OUTPUT", BIT_ULL(1) },
	{ "PID_CGROUP", BIT_ULL(2) },
	{ "FD_CLOEXEC", BIT_ULL(3) });

const struct name_table hardware_names = NAME_TABLE("PERF_COUNT_HW_",
	{ "CPU_CYCLES", 0 },
	{ "INSTRUCTIONS", 1 },
	{ "CACHE_REFERENCES", 2 },
	{ "CACHE_MISSES", 3 },
	{ "BRANCH_INSTRUCTIONS", 4 },
	{ "BRANCH_MISSES", 5 },
	{ "BUS_CYCLES", 6 },
	{ "STALLED_CYCLES_FRONTEND", 7 },
	{ "STALLED_CYCLES_BACKEND", 8 },
	{ "REF_CPU_CYCLES", 9 });

const struct name_table software_names = NAME_TABLE("PERF_COUNT_SW_",
	{ "CPU_CLOCK", 0 },
	{ "TASK_CLOCK", 1 },
	{ "PAGE_FAULTS", 2 },
	{ "CONTEXT_SWITCHES", 3 },
	{ "CPU_MIGRATIONS", 4 },
	{ "PAGE_FAULTS_MIN", 5 },
	{ "PAGE_FAULTS_MAJ", 6 },
	{ "ALIGNMENT_FAULTS", 7 },
	{ "EMULATION_FAULTS", 8 },
	{ "DUMMY", 9 },
	{ "BPF_OUTPUT", 10 },
	{ "CGROUP_SWITCHES", 11 });
/* clang-format on */

const char *name_of_value(const struct name_table *table, u64 value)
{
	for (const struct named_value *row = table->rows; row->name; row++)
		if (row->value == value)
			return row->name;
	return NULL;
}

/* Whether the first @len bytes of @text are the last words of @prefix, or nothing. */
static bool ends_prefix(const char *prefix, const char *text, size_t len)
{
	const size_t prefix_len = strlen(prefix);

	if (len > prefix_len || strncasecmp(prefix + prefix_len - len, text, len) != 0)
		return false;
	return len == prefix_len || prefix[prefix_len - len - 1] == '_';
}

bool value_of_name(const struct name_table *table, const char *name, u64 *value)
{
	const size_t len = strlen(name);

	for (const struct named_value *row = table->rows; row->name; row++) {
		const size_t row_len = strlen(row->name);

		if (row_len <= len && !strcasecmp(name + len - row_len, row->name) &&
		    ends_prefix(table->prefix, name, len - row_len)) {
			*value = row->value;
			return true;
		}
	}
	return false;
}
