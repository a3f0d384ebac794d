// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the raw calls that its script asks for: one command to an argument, or with none, to a
 * line of standard input. A number may be @N, the result of the N-th command that had one.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MAX_RESULTS 65536
#define CONFIG1_WORD 7

static long results[MAX_RESULTS];
static int nr_results;
static char *rest;

static const char *word(void)
{
	return strsep(&rest, " ") ?: "";
}

static long number(void)
{
	const char *text = word();

	return *text == '@' ? results[strtol(text + 1, NULL, 0)] : (long)strtoull(text, NULL, 0);
}

static void keep(long result)
{
	results[nr_results % MAX_RESULTS] = result < 0 ? -errno : result;
	printf("%ld\n", results[nr_results++ % MAX_RESULTS]);
}

/* open ATTR-AS-HEX|NULL PID CPU GROUP_FD FLAGS [PROBE-NAME] */
static void do_open(void)
{
	static uint64_t attr[1024];
	const char *hex = word();
	const long pid = number(), cpu = number(), group_fd = number(), flags = number();

	memset(attr, 0, sizeof(attr));
	for (size_t i = 0; *hex != 'N' && hex[2 * i]; i++)
		((uint8_t *)attr)[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	if (rest)
		attr[CONFIG1_WORD] = (uintptr_t)rest;
	keep(syscall(SYS_perf_event_open, *hex == 'N' ? NULL : attr, pid, cpu, group_fd, flags));
}

/* loop COUNT: opens and closes a software event. */
static void do_loop(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1 };

	/* With one event open throughout, the kernel has no hooks to switch off and on. */
	syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	for (long i = number(); i > 1; i--)
		close((int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
}

static void do_close(void)
{
	close((int)number());
}

/* period FD VALUE */
static void do_period(void)
{
	const int fd = (int)number();

	keep(ioctl(fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){ number() }));
}

static void do_enable(void)
{
	ioctl((int)number(), PERF_EVENT_IOC_ENABLE, 0);
}

static void do_disable(void)
{
	ioctl((int)number(), PERF_EVENT_IOC_DISABLE, 0);
}

static void do_file(void)
{
	keep(open(word(), O_RDONLY));
}

/* write PATH TEXT */
static void do_write(void)
{
	const int fd = open(word(), O_WRONLY);

	if (dprintf(fd, "%s", rest) < 0)
		exit(2);
	close(fd);
}

/* The saved uid stays, so that "uid 0" is the way back. */
static void do_uid(void)
{
	const uid_t uid = number();

	if (setresuid(uid, uid, 0))
		exit(2);
}

static void do_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = number();
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* spin MILLISECONDS */
static void do_spin(void)
{
	for (const clock_t end = clock() + number() * CLOCKS_PER_SEC / 1000; clock() < end;)
		;
}

static void do_sleep(void)
{
	fflush(stdout);
	usleep(number() * 1000);
}

static void do_name(void)
{
	prctl(PR_SET_NAME, rest);
}

static void do_seccomp(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ sizeof(code) / sizeof(*code), code });
}

static void perform(char *command)
{
	static const struct {
		const char *name;
		void (*perform)(void);
	} commands[] = {
		{ "open", do_open },	   { "loop", do_loop },	      { "close", do_close },
		{ "period", do_period },   { "disable", do_disable }, { "file", do_file },
		{ "write", do_write },	   { "uid", do_uid },	      { "files", do_files },
		{ "spin", do_spin },	   { "sleep", do_sleep },     { "name", do_name },
		{ "seccomp", do_seccomp }, { "enable", do_enable },
	};
	const char *name;

	rest = command;
	name = word();
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		if (!strcmp(name, commands[i].name)) {
			commands[i].perform();
			return;
		}
	}
	fprintf(stderr, "caller: no command '%s'\n", name);
	exit(2);
}

int main(int argc, char **argv)
{
	static char line[32768];

	for (int i = 1; i < argc; i++)
		perform(argv[i]);
	while (argc == 1 && fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		perform(line);
	}
	return 0;
}
