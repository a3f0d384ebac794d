/* SPDX-License-Identifier: GPL-2.0 */
/* The first record of every stream. */
#ifndef PERFATTR_HELLO_H
#define PERFATTR_HELLO_H

#include <linux/perf_event.h>

#include "abi.h"

struct hello {
	struct perfattr_hello fixed;
	struct perf_event_attr known_bits;
};

void hello_init(struct hello *hello, u32 ring_size);

#endif /* PERFATTR_HELLO_H */
