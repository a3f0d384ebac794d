// SPDX-License-Identifier: GPL-2.0
/* synthesise SHAPE CALLS FILE: writes a capture for the benchmark. */
#include "../lib/synthetic.h"
#include "capture/file.h"
#include "util/error.h"

#define NR_CPUS 2
#define GROUP_SIZE 1000
#define NR_KINDS 1000
#define CALLS_PER_PROCESS 10

static struct made_call make_call(const char *shape, u32 i)
{
	struct made_call call = { .attr.words = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
				  .cpu = -1,
				  .thread = 7,
				  .leader = -1 };

	attr_set(&call.attr, FIELD_disabled, 1);
	if (streq(shape, "different"))
		attr_set(&call.attr, FIELD_sample_period, i + 1);
	else if (streq(shape, "sections"))
		attr_set(&call.attr, FIELD_sample_period, i % NR_KINDS + 1);
	else if (streq(shape, "groups") && i % GROUP_SIZE)
		call.leader = (int)(i - i % GROUP_SIZE);
	if (streq(shape, "groups"))
		attr_set(&call.attr, FIELD_sample_period, i % GROUP_SIZE + 1);
	return call;
}

int main(int argc, char **argv)
{
	struct capture_writer writer;
	record_buffer records = {};
	made_calls calls = {};
	u64 nr, seen = 0;

	if (argc != 4 || !text_to_u64(argv[2], &nr))
		return fail_now(
			"usage: synthesise alike|different|groups|processes|sections CALLS FILE");
	for (u32 i = 0; i < nr; i++)
		vec_push(&calls, make_call(argv[1], i));
	make_records(&records, &calls, NR_CPUS);
	vec_free(&calls);
	for_each_record(record, (const void *)records.at, records.nr * sizeof(u64)) {
		struct perfattr_task *caller = &((struct perfattr_call *)record)->caller;

		if (record->kind == PERFATTR_CALL && streq(argv[1], "processes"))
			caller->own_pid = caller->pid = 1 + seen++ / CALLS_PER_PROCESS;
	}
	if (capture_writer_open(&writer, argv[3]) ||
	    record_flush(&records, capture_writer_sink, &writer) | capture_writer_close(&writer))
		return report_error();
	return 0;
}
