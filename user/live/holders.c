// SPDX-License-Identifier: GPL-2.0
#include "capture/stream.h"
#include "live/holders.h"
#include "live/module.h"
#include "live/id_lookup.h"

struct collector {
	struct capture *capture;
	struct id_lookup ids;
};

static int collect(void *context, const void *records, size_t len)
{
	struct collector *collector = context;
	record_buffer facts = {};

	for_each_record(record, records, len) {
		if (record->kind == PERFATTR_HELLO && module_check_abi((const void *)record)) {
			vec_free(&facts);
			return -1;
		}
		if (record->kind == PERFATTR_HOLDER)
			id_lookup_add_facts(&collector->ids, (const void *)record, &facts);
	}
	if (record_flush(&facts, capture_sink, collector->capture))
		return -1;
	return capture_sink(collector->capture, records, len);
}

int holders_read(struct capture *capture)
{
	struct stream stream __cleanup(stream_close) = {};
	struct collector collector = { .capture = capture };
	int fd, error;

	if (machine_snapshot(&capture->machine, NULL))
		return -1;
	fd = module_open("holders");
	if (fd < 0)
		return -1;
	stream_open(&stream, fd, 0);
	error = stream_drain(&stream, collect, &collector);
	id_lookup_free(&collector.ids);
	return error;
}
