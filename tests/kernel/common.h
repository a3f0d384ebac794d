/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the module have in common. They read its files directly. */
#ifndef TESTS_KERNEL_COMMON_H
#define TESTS_KERNEL_COMMON_H

#include <errno.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "capture/capture.h"
#include "capture/stream.h"
#include "live/module.h"
#include "live/mount.h"
#include "util/error.h"
#include "util/text.h"

#define PARAMETER(name) "/sys/module/perfattr/parameters/" name
#define NOBODY 65534

/* One open file of the module, and all that has come out of it. */
struct reader {
	struct stream stream;
	struct capture capture;
};

static inline bool reader_open(struct reader *reader, const char *file)
{
	const int fd = module_open(file);

	*reader = (struct reader){};
	if (fd >= 0)
		stream_open(&reader->stream, fd, 0);
	return fd >= 0;
}

static inline struct capture *drain(struct reader *reader)
{
	stream_drain(&reader->stream, capture_sink, &reader->capture);
	return &reader->capture;
}

/* Stands in for one that is missing, so that a test fails on its values and does not crash. */
static inline const struct call *last_call(struct reader *reader)
{
	static const struct attr no_attr;
	static const struct call no_call = { .attr = &no_attr, .kernel_attr = &no_attr };

	return drain(reader)->calls.nr ? *vec_last(&reader->capture.calls) : &no_call;
}

static inline void reader_close(struct reader *reader)
{
	stream_close(&reader->stream);
	capture_free(&reader->capture);
}

static inline struct perf_event_attr dummy_attr(void)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(struct perf_event_attr),
					 .config = PERF_COUNT_SW_DUMMY,
					 .disabled = 1 };
}

static inline int sys_open(void *attr, pid_t pid, int cpu, int group_fd, unsigned long flags)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags);
}

static inline int open_dummy(int group_fd)
{
	struct perf_event_attr attr = dummy_attr();

	return sys_open(&attr, 0, -1, group_fd, 0);
}

/* The exit status, or -1. */
static inline int finish(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* "make test-all" asks for longer runs, as long as each kernel can make in good time. */
static inline u64 run_length(const char *variable, u64 usual)
{
	u64 length;

	return text_to_u64(getenv(variable) ?: "", &length) ? length : usual;
}

/* Without root or the module there is nothing to test, and kselftest wants that said as a skip. */
#define MODULE_TEST_MAIN                                      \
	int main(int argc, char **argv)                       \
	{                                                     \
		const int fd = module_open("holders");        \
		int status;                                   \
                                                              \
		if (fd < 0) {                                 \
			ksft_print_header();                  \
			ksft_exit_skip("%s\n", last_error()); \
		}                                             \
		close(fd);                                    \
		status = fork();                              \
		if (!status)                                  \
			return test_harness_run(argc, argv);  \
		status = finish(status);                      \
		module_release();                             \
		return status;                                \
	}

#endif /* TESTS_KERNEL_COMMON_H */
