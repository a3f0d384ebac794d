// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "hello.h"

void hello_init(struct hello *hello, u32 ring_size)
{
	struct perf_event_attr *known = &hello->known_bits;

	hello->fixed = (struct perfattr_hello){
		.header = PERFATTR_HEADER(PERFATTR_HELLO, struct perfattr_hello),
		.abi_version = PERFATTR_ABI_VERSION,
		.ring_size = ring_size,
		.attr_len = sizeof(*known),
	};
	hello->fixed.header.size = sizeof(*hello);
	hello->fixed.header.time = ktime_get_mono_fast_ns();
	memset(known, 0xff, sizeof(*known));
	known->__reserved_1 = 0;
	known->__reserved_2 = 0;
	known->__reserved_3 = 0;
	known->sample_type = PERF_SAMPLE_MAX - 1;
	known->read_format = PERF_FORMAT_MAX - 1;
	known->branch_sample_type = PERF_SAMPLE_BRANCH_MAX - 1;
}
