// SPDX-License-Identifier: GPL-2.0
/* What one call's record holds, at the edges of the system call's ABI. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "common.h"

#define I386_IOCTL 54
#define I386_PERF_EVENT_OPEN 336
#define MIN_ADDRESS_BITS 36
#define MAX_ADDRESS_BITS 56

FIXTURE(abi)
{
	struct reader reader;
	u8 *pages; /* two, then one that is not there */
	size_t page_size;
};

FIXTURE_SETUP(abi)
{
	ASSERT_TRUE(reader_open(&self->reader, "tree"));
	self->page_size = getpagesize();
	self->pages = mmap(NULL, 3 * self->page_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_EQ(0, mprotect(self->pages + 2 * self->page_size, self->page_size, PROT_NONE));
}

FIXTURE_TEARDOWN(abi)
{
	reader_close(&self->reader);
}

TEST_F(abi, accepted_call)
{
	struct perf_event_attr attr = dummy_attr();
	const struct call *call;
	u64 id;
	int fd;

	attr.sample_type = PERF_SAMPLE_TID;
	prctl(PR_SET_NAME, "abi-caller");
	fd = sys_open(&attr, 0, 0, -1, PERF_FLAG_FD_CLOEXEC);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ID, &id));
	call = last_call(&self->reader);
	EXPECT_EQ(0, memcmp(call->attr->words, &attr, sizeof(attr)));
	EXPECT_EQ(fd, call->raw.result);
	EXPECT_EQ(id, call->raw.id);
	EXPECT_EQ(0, call->raw.pid);
	EXPECT_EQ(0, call->raw.cpu);
	EXPECT_EQ(-1, call->raw.group_fd);
	EXPECT_EQ(PERF_FLAG_FD_CLOEXEC, call->raw.flags);
	EXPECT_EQ(PERF_TYPE_SOFTWARE, call->raw.pmu_type);
	EXPECT_EQ(PERFATTR_TARGET_SELF, call->raw.target);
	EXPECT_EQ(getpid(), (pid_t)call->raw.caller.pid);
	EXPECT_EQ(gettid(), (pid_t)call->raw.caller.tid);
	EXPECT_STREQ("abi-caller", call->raw.caller.comm);
	/* A software event's hw.config overlays kernel pointers. */
	EXPECT_EQ(0, call->raw.header.flags);
	EXPECT_EQ(0, call->raw.hw_config);
	EXPECT_NE(0, attr_get(call->kernel_attr, FIELD_sample_max_stack));

	EXPECT_EQ(NULL, call->release);
	close(fd);
	drain(&self->reader);
	EXPECT_NE(NULL, call->release);
}

TEST_F(abi, refused_call)
{
	struct perf_event_attr attr = dummy_attr();

	attr.config = 0x12345;
	ASSERT_EQ(-1, sys_open(&attr, 0, -1, -1, 0));
	EXPECT_EQ(ENOENT, call_errno(last_call(&self->reader)));
	EXPECT_EQ(0x12345, call_get(last_call(&self->reader), FIELD_config));
	EXPECT_EQ(0, last_call(&self->reader)->raw.id);
}

TEST_F(abi, null_attr)
{
	sys_open(NULL, 0, -1, -1, 0);
	EXPECT_EQ(EFAULT, call_errno(last_call(&self->reader)));
	EXPECT_EQ(NULL, last_call(&self->reader)->attr);
}

/* What lies behind the first 64 bytes is the caller's own business. */
TEST_F(abi, size_0_is_64_bytes)
{
	struct perf_event_attr attr = dummy_attr();

	attr.size = 0;
	attr.config1 = 1;
	attr.config2 = 2;
	ASSERT_LE(0, sys_open(&attr, 0, -1, -1, 0));
	EXPECT_EQ(1, call_get(last_call(&self->reader), FIELD_config1));
	EXPECT_EQ(0, call_get(last_call(&self->reader), FIELD_config2));
}

TEST_F(abi, size_is_kept_though_the_kernel_overwrites_it)
{
	struct perf_event_attr *attr = (void *)self->pages;
	const struct call *call;

	*attr = dummy_attr();
	attr->size = self->page_size;
	self->pages[self->page_size - 1] = 0x5a;
	ASSERT_EQ(-1, sys_open(attr, 0, -1, -1, 0));
	ASSERT_NE(self->page_size, attr->size);
	call = last_call(&self->reader);
	EXPECT_EQ(E2BIG, call_errno(call));
	EXPECT_EQ(self->page_size, call_get(call, FIELD_size));
	ASSERT_EQ(self->page_size - ATTR_KNOWN_SIZE, call->attr->tail_len);
	EXPECT_EQ(0x5a, call->attr->tail[call->attr->tail_len - 1]);
	EXPECT_FALSE(call_has_flag(call, PERFATTR_CALL_ATTR_CHANGED));
}

TEST_F(abi, attr_at_the_end_of_memory)
{
	struct perf_event_attr attr = dummy_attr();
	u8 *last = self->pages + 2 * self->page_size - PERF_ATTR_SIZE_VER1;

	attr.size = PERF_ATTR_SIZE_VER1;
	ASSERT_LE(0, sys_open(memcpy(last, &attr, PERF_ATTR_SIZE_VER1), 0, -1, -1, 0));
	EXPECT_EQ(0, last_call(&self->reader)->raw.header.flags);

	attr.size = PERF_ATTR_SIZE_VER5;
	ASSERT_EQ(-1, sys_open(memcpy(last, &attr, PERF_ATTR_SIZE_VER1), 0, -1, -1, 0));
	EXPECT_EQ(EFAULT, call_errno(last_call(&self->reader)));
	EXPECT_TRUE(call_has_flag(last_call(&self->reader), PERFATTR_CALL_ATTR_TRUNCATED));
	EXPECT_EQ(PERF_COUNT_SW_DUMMY, call_get(last_call(&self->reader), FIELD_config));
}

/* The highest page that a program can map. x86 keeps the one above it unmapped. */
static u8 *map_last_page(size_t page_size)
{
	for (int bits = MAX_ADDRESS_BITS; bits >= MIN_ADDRESS_BITS; bits--) {
		for (size_t below_top = 1; below_top <= 2; below_top++) {
			u8 *page = mmap((void *)(BIT_ULL(bits) - below_top * page_size), page_size,
					PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

			if (page != MAP_FAILED)
				return page;
		}
	}
	return NULL;
}

TEST_F(abi, text_that_ends_where_memory_does)
{
	static const char filter[] = "a filter of an odd length, which is longer than the blocks "
				     "in which the kernel copies from user space";
	u8 *const pages[] = { self->pages + self->page_size, map_last_page(self->page_size) };
	const int fd = open_dummy(-1);

	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		const struct operation *done;

		ASSERT_NE(NULL, pages[i]);
		ioctl(fd, PERF_EVENT_IOC_SET_FILTER,
		      memcpy(pages[i] + self->page_size - sizeof(filter), filter, sizeof(filter)));
		done = last_call(&self->reader)->operations;
		ASSERT_NE(NULL, done);
		ASSERT_NE(NULL, done->text);
		EXPECT_STREQ(filter, done->text);
	}
}

TEST_F(abi, attr_that_runs_out_of_user_space)
{
	struct perf_event_attr attr = dummy_attr();
	u8 *page = map_last_page(self->page_size);

	ASSERT_NE(NULL, page);
	attr.size = self->page_size;
	attr.config2 = 7;
	sys_open(memcpy(page + self->page_size - PERF_ATTR_SIZE_VER1, &attr, PERF_ATTR_SIZE_VER1),
		 0, -1, -1, 0);
	EXPECT_EQ(PERFATTR_CALL_ATTR_TRUNCATED,
		  last_call(&self->reader)->raw.header.flags & ~PERFATTR_CALL_LIMITS);
	EXPECT_EQ(7, call_get(last_call(&self->reader), FIELD_config2));
}

TEST_F(abi, attr_on_a_page_that_was_never_touched)
{
	const struct perf_event_attr attr = dummy_attr();
	const int file = memfd_create("attr", 0);

	ASSERT_EQ((ssize_t)sizeof(attr), write(file, &attr, sizeof(attr)));
	ASSERT_LE(0,
		  sys_open(mmap(NULL, sizeof(attr), PROT_READ, MAP_SHARED, file, 0), 0, -1, -1, 0));
	EXPECT_EQ(PERFATTR_CALL_ATTR_LATE, last_call(&self->reader)->raw.header.flags);
	EXPECT_EQ(0, memcmp(last_call(&self->reader)->attr->words, &attr, sizeof(attr)));
}

#ifdef __x86_64__
TEST_F(abi, call_of_32_bits)
{
	struct perf_event_attr *attr = mmap(NULL, sizeof(*attr), PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	const u64 junk = UINT64_C(0xdead) << 32;
	long fd = I386_PERF_EVENT_OPEN;

	*attr = dummy_attr();
	asm volatile("int $0x80"
		     : "+a"(fd)
		     : "b"((uintptr_t)attr | junk), "c"(junk), "d"(-1), "S"(-1),
		       "D"(junk | PERF_FLAG_FD_CLOEXEC)
		     : "memory", "r8", "r9", "r10", "r11");
	ASSERT_LE(0, fd);
	EXPECT_EQ(PERFATTR_CALL_COMPAT, last_call(&self->reader)->raw.header.flags);
	EXPECT_EQ(PERF_FLAG_FD_CLOEXEC, last_call(&self->reader)->raw.flags);
	EXPECT_EQ(PERF_COUNT_SW_DUMMY, call_get(last_call(&self->reader), FIELD_config));
}

static int ioctl_of_32_bits(int fd, u32 request, const void *argument)
{
	long result = I386_IOCTL;

	asm volatile("int $0x80"
		     : "+a"(result)
		     : "b"(fd), "c"(request), "d"(argument)
		     : "memory", "r8", "r9", "r10", "r11");
	return (int)result;
}

TEST_F(abi, each_ioctl_of_32_bits_comes_once)
{
	char *text = mmap(NULL, self->page_size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	const u32 set_filter = _IOW('$', _IOC_NR(PERF_EVENT_IOC_SET_FILTER), u32);
	const int fd = open_dummy(-1);
	const struct operation *done;

	memcpy(text, "no such", sizeof("no such"));
	ASSERT_EQ(0, ioctl_of_32_bits(fd, PERF_EVENT_IOC_ENABLE, NULL));
	ASSERT_EQ(-EINVAL, ioctl_of_32_bits(fd, set_filter, text));
	done = last_call(&self->reader)->operations;
	ASSERT_NE(NULL, done);
	EXPECT_EQ(PERF_EVENT_IOC_SET_FILTER, done->raw.request);
	EXPECT_EQ(-EINVAL, done->raw.result);
	EXPECT_STREQ("no such", done->text);
	ASSERT_NE(NULL, done->next);
	EXPECT_EQ(PERF_EVENT_IOC_ENABLE, done->next->raw.request);
	EXPECT_EQ(NULL, done->next->next);
}
#endif

TEST_F(abi, reused_and_duplicated_descriptors)
{
	const int first = open_dummy(-1), copy = dup(first);
	struct call **calls;

	close(first);
	ASSERT_EQ(first, open_dummy(-1));
	open_dummy(copy);
	open_dummy(first);
	ASSERT_EQ(4, drain(&self->reader)->calls.nr);
	calls = self->reader.capture.calls.at;
	EXPECT_EQ(calls[0], calls[2]->leader);
	EXPECT_EQ(calls[1], calls[3]->leader);
}

TEST_F(abi, inherited_and_passed_descriptors)
{
	struct perf_event_attr attr = dummy_attr();
	const int inherited = open_dummy(-1), parent = getpid();
	int ends[2], passed;
	struct call **calls;
	pid_t child;

	ASSERT_EQ(0, pipe(ends));
	child = fork();
	if (!child) {
		sys_open(&attr, parent, -1, inherited, 0);
		if (read(ends[0], &passed, sizeof(passed)) > 0)
			passed = (int)syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, parent, 0),
					      passed, 0);
		_exit(sys_open(&attr, parent, -1, passed, 0) < 0);
	}
	while (drain(&self->reader)->calls.nr < 2)
		usleep(1000);
	passed = open_dummy(-1);
	ASSERT_LT(0, write(ends[1], &passed, sizeof(passed)));
	ASSERT_EQ(0, finish(child));
	ASSERT_EQ(4, drain(&self->reader)->calls.nr);
	calls = self->reader.capture.calls.at;
	EXPECT_EQ(calls[0], calls[1]->leader);
	EXPECT_EQ(calls[2], calls[3]->leader);
	EXPECT_EQ(PERFATTR_TARGET_OTHER, calls[3]->raw.target);
}

TEST_F(abi, file_named_like_an_event)
{
	char folder[] = "/tmp/perfattr-test.XXXXXX";
	int impostor;

	ASSERT_EQ(0, chdir(mkdtemp(folder)));
	impostor = open("[perf_event]", O_CREAT | O_RDWR, 0600);
	unlink("[perf_event]");
	rmdir(folder);
	ASSERT_LE(0, impostor);
	open_dummy(impostor);
	EXPECT_EQ(EBADF, call_errno(last_call(&self->reader)));
	EXPECT_EQ(0, last_call(&self->reader)->raw.group_id);
}

/* Each record follows a longer one, whose bytes are still in the module's scratch space. */
TEST_F(abi, no_stale_byte)
{
	struct perf_event_attr attr;
	u64 records[512];
	ssize_t len;

	memset(&attr, 0xee, sizeof(attr));
	attr.size = sizeof(attr);
	for (int i = 0; i < 50; i++) {
		struct perf_event_attr small = dummy_attr();

		small.size = PERF_ATTR_SIZE_VER0 + 1;
		sys_open(&attr, 0, -1, -1, 0);
		drain(&self->reader);
		close(sys_open(&small, 0, -1, -1, 0));
		len = read(self->reader.stream.fd, records, sizeof(records));
		ASSERT_LT(0, len);
		ASSERT_EQ(NULL, memmem(records, len, "\xee\xee\xee\xee", 4));
		for (size_t j = 0; j < len / sizeof(u64); j++)
			ASSERT_TRUE(records[j] >> 48 != 0xffff || (s32)(records[j] >> 32) == -1);
	}
}

TEST_F(abi, operations)
{
	const int fd = open_dummy(-1);
	const struct operation *done;

	ASSERT_EQ(MAP_FAILED, mmap(NULL, 4 * self->page_size, PROT_READ, MAP_SHARED, fd, 0));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	ASSERT_EQ(-1, ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "no such"));
	done = last_call(&self->reader)->operations;
	ASSERT_NE(NULL, done);
	EXPECT_STREQ("no such", done->text);
	ASSERT_NE(NULL, done->next);
	EXPECT_EQ(4 * self->page_size, done->next->raw.argument);
	EXPECT_EQ(-EINVAL, done->next->raw.result);
	EXPECT_EQ(NULL, done->next->next);
}

TEST_F(abi, poll_and_short_reads)
{
	struct pollfd watched = { .fd = self->reader.stream.fd, .events = POLLIN };
	struct perfattr_header header;

	drain(&self->reader);
	EXPECT_EQ(0, poll(&watched, 1, 0));
	if (!fork())
		_exit(usleep(100000) || open_dummy(-1) < 0);
	ASSERT_EQ(1, poll(&watched, 1, 20000));
	/* A read that fails takes nothing away. */
	EXPECT_EQ(-1, read(watched.fd, self->pages + 2 * self->page_size, 1));
	for (size_t i = 0; i < sizeof(header); i++)
		ASSERT_EQ(1, read(watched.fd, (u8 *)&header + i, 1));
	EXPECT_EQ(PERFATTR_CALL, header.kind);
}

MODULE_TEST_MAIN
