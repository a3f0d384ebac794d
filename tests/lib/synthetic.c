// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "synthetic.h"
#include "util/error.h"

#define FIRST_PID 100

u64 next_random(u64 *state)
{
	++*state;
	return hash_bytes(state, sizeof(*state), 0);
}

static void add_call(record_buffer *records, const made_calls *calls, size_t index)
{
	const struct made_call *call = &calls->at[index];
	const size_t attr_len = ATTR_KNOWN_SIZE + record_pad(call->attr.tail_len);
	struct perfattr_call *raw =
		record_append(records, PERFATTR_CALL, index + 1, sizeof(*raw) + attr_len);

	*raw = (struct perfattr_call){
		.header = raw->header,
		.caller = { .pid = FIRST_PID,
			    .tid = FIRST_PID,
			    .own_pid = FIRST_PID,
			    .own_tid = FIRST_PID,
			    .comm = "made-up" },
		.pid = call->thread ? (s32)call->thread : -1,
		.cpu = call->cpu,
		.group_fd = call->leader,
		.result = call->error ? -call->error : (s32)index,
		.flags = call->flags,
		.id = call->error ? 0 : index + 1,
		.group_id = call->leader + 1,
		.target_id = call->thread,
		.pmu_type = call->error			      ? PERFATTR_NO_PMU :
			    attr_get(&call->attr, FIELD_type) ?:
								PERF_TYPE_RAW,
		.attr_len = attr_len,
		.target = call->thread ? PERFATTR_TARGET_CHILD : PERFATTR_TARGET_ALL,
	};
	memcpy(raw + 1, call->attr.words, ATTR_KNOWN_SIZE);
	if (call->attr.tail_len)
		memcpy((u8 *)(raw + 1) + ATTR_KNOWN_SIZE, call->attr.tail, call->attr.tail_len);
}

void make_records(record_buffer *records, const made_calls *calls, int nr_cpus)
{
	char *cpus __free = xasprintf("0-%d", nr_cpus - 1);
	const char *const facts[][2] = {
		{ "release", "6.12.0" },      { "arch", "x86_64" },
		{ "page_size", "4096" },      { "cpu/online", cpus },
		{ "cpu/possible", cpus },     { "pmu/cpu/type", "4" },
		{ "pmu/software/type", "1" }, { "pmu/breakpoint/type", "5" },
		{ "pmu/box/type", "9" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		record_append_text(records, PERFATTR_FACT, 1, facts[i][0], facts[i][1]);
	for (size_t i = 0; i < calls->nr; i++)
		add_call(records, calls, i);
	record_append(records, PERFATTR_END, calls->nr + 1, sizeof(struct record_end));
}

void make_capture(struct capture *capture, const made_calls *calls, int nr_cpus)
{
	record_buffer records = {};

	*capture = (struct capture){};
	make_records(&records, calls, nr_cpus);
	record_flush(&records, capture_sink, capture);
}

void judge_text(const char *text, struct capture *capture, struct result *result)
{
	const int file __close = memfd_create("spec", 0);
	char *path __free = xasprintf("/proc/self/fd/%d", file);
	struct spec spec __cleanup(spec_free) = {};
	const struct judge_options options = {};
	struct prepared_capture prepared;

	result_free(result);
	if (text_write_file(path, text) || spec_load(&spec, path, &options.spec)) {
		result_set(result, OUTCOME_ERROR, "%s", last_error());
		return;
	}
	prepared_capture_init(&prepared, capture);
	judge(&spec, &prepared, &options, result);
	prepared_capture_free(&prepared);
}
