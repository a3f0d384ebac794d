/* SPDX-License-Identifier: GPL-2.0 */
/* uthash, with the program's way of running out of memory. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include "util/alloc.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

/* Empties a table whose handle is named hh, passing each item to @release. */
#define HASH_FREE(table, release)                     \
	do {                                          \
		typeof(table) item_ = (table), next_; \
                                                      \
		HASH_CLEAR(hh, table);                \
		for (; item_; item_ = next_) {        \
			next_ = item_->hh.next;       \
			release(item_);               \
		}                                     \
	} while (0)

#endif /* UTIL_HASH_H */
