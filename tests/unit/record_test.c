// SPDX-License-Identifier: GPL-2.0
/* Code that copies records keeps the fields, parts and kinds that a later perfattr has added. */
#include <kselftest_harness.h>

#include "capture/filter.h"

#define LATER_KIND 0x77
#define LATER_BYTE 0x5a

/* The record gets a word more in its fixed part, and another as a variable part. */
static void *append_grown(record_buffer *records, u16 kind, size_t size)
{
	struct perfattr_header *record = record_append(records, kind, 1, size + 2 * sizeof(u64));

	record->fixed_size = size + sizeof(u64);
	memset((u8 *)record + size, LATER_BYTE, 2 * sizeof(u64));
	return record;
}

static int collect(void *context, const void *records, size_t len)
{
	for_each_record(record, records, len)
		record_append_copy(context, record);
	return 0;
}

TEST(filter_keeps_what_it_does_not_know)
{
	const struct filter refused = { .refused = true };
	record_buffer sent = {}, got = {};
	struct record_filter record_filter = { .filter = &refused,
					       .sink = collect,
					       .context = &got };
	struct perfattr_release *release;
	struct perfattr_call *call;

	append_grown(&sent, LATER_KIND, sizeof(struct perfattr_header));
	/* The filter holds this leader back until its member is refused. */
	call = append_grown(&sent, PERFATTR_CALL, sizeof(*call));
	call->id = 1;
	call = append_grown(&sent, PERFATTR_CALL, sizeof(*call));
	call->group_id = 1;
	call->result = -EINVAL;
	release = append_grown(&sent, PERFATTR_RELEASE, sizeof(*release));
	release->id = 1;

	ASSERT_EQ(0, record_filter_sink(&record_filter, sent.at, sent.nr * sizeof(u64)));
	ASSERT_EQ(sent.nr, got.nr);
	EXPECT_EQ(0, memcmp(sent.at, got.at, sent.nr * sizeof(u64)));
	record_filter_free(&record_filter);
	vec_free(&sent);
	vec_free(&got);
}

TEST_HARNESS_MAIN
