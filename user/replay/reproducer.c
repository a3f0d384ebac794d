// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>

#include "attr/value.h"
#include "replay/reproducer.h"
#include "replay/request.h"
#include "replay/script.h"

/* clang-format off */
static const char prologue[] =
"// Makes a recorded program's perf_event_open() calls again, and exits with 1 if the kernel\n"
"// answers any of them otherwise. Run it as root: cc -o reproducer reproducer.c; sudo ./reproducer\n"
"#define _GNU_SOURCE\n"
"#include <errno.h>\n#include <fcntl.h>\n#include <limits.h>\n#include <linux/capability.h>\n"
"#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
"#include <sys/prctl.h>\n#include <sys/syscall.h>\n#include <unistd.h>\n"
"\n"
"static int differences;\n"
"\n"
"static inline uint64_t number(const char *path)\n"
"{\n"
"	FILE *file = fopen(path, \"r\");\n"
"	unsigned long long value;\n"
"\n"
"	if (!file || fscanf(file, \"%llu\", &value) != 1) {\n"
"		perror(path);\n"
"		exit(2);\n"
"	}\n"
"	fclose(file);\n"
"	return value;\n"
"}\n"
"\n"
"// An idle process that lives as long as this one.\n"
"static inline pid_t stand_in(uid_t uid, gid_t gid)\n"
"{\n"
"	int ready[2];\n"
"	pid_t pid;\n"
"	char byte;\n"
"\n"
"	if (pipe(ready) || (pid = fork()) < 0)\n"
"		exit(2);\n"
"	if (!pid) {\n"
"		if (setresgid(gid, gid, gid) || setresuid(uid, uid, uid))\n"
"			_exit(2);\n"
"		prctl(PR_SET_DUMPABLE, 1);\n"
"		prctl(PR_SET_PDEATHSIG, 9);\n"
"		syscall(SYS_close_range, 0, ~0U, 0);\n"
"		for (;;)\n"
"			pause();\n"
"	}\n"
"	close(ready[1]);\n"
"	if (read(ready[0], &byte, 1) || close(ready[0]))\n"
"		exit(2);\n"
"	return pid;\n"
"}\n"
"\n"
"static inline void act_as(uid_t uid, gid_t gid, uint64_t caps)\n"
"{\n"
"	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };\n"
"	struct __user_cap_data_struct sets[2];\n"
"\n"
"	if (setresuid(uid, uid, 0) || syscall(SYS_capget, &header, sets))\n"
"		exit(2);\n"
"	sets[0].effective = sets[0].permitted;\n"
"	sets[1].effective = sets[1].permitted;\n"
"	if (syscall(SYS_capset, &header, sets) || setresgid(gid, gid, 0))\n"
"		exit(2);\n"
"	sets[0].effective &= caps;\n"
"	sets[1].effective &= caps >> 32;\n"
"	syscall(SYS_capset, &header, sets);\n"
"}\n"
"\n"
"// The attr comes as 64-bit words, so that this builds with any kernel's headers.\n"
"static inline int call(const char *name, uid_t uid, gid_t gid, uint64_t caps, uint64_t *attr,\n"
"		       pid_t pid, int cpu, int group_fd, unsigned long flags, int expected)\n"
"{\n"
"	int fd, error;\n"
"\n"
"	act_as(uid, gid, caps);\n"
"	fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags);\n"
"	error = fd < 0 ? errno : 0;\n"
"	act_as(0, 0, ~0ULL);\n"
"	printf(\"%s: %s\", name, strerror(error));\n"
"	if (error != expected)\n"
"		printf(\" (recorded: %s)\", strerror(expected));\n"
"	putchar('\\n');\n"
"	differences |= error != expected;\n"
"	return fd;\n"
"}\n"
"\n"
"int main(void)\n"
"{\n";
/* clang-format on */

struct writer {
	FILE *out;
	struct view *view;
	bool reaches_out;
	bool *is_written; /* by a call's index */
	struct map targets;
};

/* Inside a string literal. */
static void put_c_text(FILE *out, const char *text)
{
	for (; *text; text++)
		fprintf(out, isalnum((u8)*text) || strchr(" _-+./:,()=", *text) ? "%c" : "\\%03o",
			(u8)*text);
}

static void put_pmu_type(FILE *out, const struct machine *machine, u64 type)
{
	const struct pmu *pmu = type < PERF_TYPE_MAX ? NULL : machine_pmu_by_type(machine, type);

	if (!pmu) {
		fprintf(out, "%" PRIu64 "ULL", type);
		return;
	}
	fputs("number(\"/sys/bus/event_source/devices/", out);
	put_c_text(out, pmu->name);
	fputs("/type\")", out);
}

static void put_config(FILE *out, const struct capture *capture, const struct call *call)
{
	const char *tracepoint = capture_tracepoint_name(capture, call);
	const u64 config = call_get(call, FIELD_config);

	if (tracepoint && strchr(tracepoint, ':')) {
		char *path __free = xstrdup(tracepoint);

		*strchr(path, ':') = '/';
		fputs("number(\"/sys/kernel/tracing/events/", out);
		put_c_text(out, path);
		fputs("/id\")", out);
	} else if (type_is_generic_hardware(call_get(call, FIELD_type)) &&
		   config >> GENERIC_CONFIG_BITS) {
		put_pmu_type(out, &capture->machine, config >> GENERIC_CONFIG_BITS);
		fprintf(out, " << 32 | %#x", (u32)config);
	} else {
		fprintf(out, "%#" PRIx64, config);
	}
}

static void put_attr(FILE *out, const struct capture *capture, const struct call *call)
{
	const struct attr *attr = call->attr;
	const u64 size = call_get(call, FIELD_size);

	fprintf(out, "(uint64_t[%zu]){\n\t\t\t",
		MAX(MIN(size, PERFATTR_RECORD_MAX), ATTR_KNOWN_SIZE + attr->tail_len) /
				sizeof(u64) +
			1);
	put_pmu_type(out, &capture->machine, call_get(call, FIELD_type));
	fprintf(out, " | %" PRIu64 "ULL << 32, ", size);
	put_config(out, capture, call);
	for (size_t i = fields[FIELD_config].word + 1;
	     i < ATTR_WORDS + ALIGN(attr->tail_len, sizeof(u64)) / sizeof(u64); i++) {
		const size_t at = (i - ATTR_WORDS) * sizeof(u64);
		u64 word = i < ATTR_WORDS ? attr->words[i] : 0;

		if (i >= ATTR_WORDS)
			memcpy(&word, attr->tail + at, MIN(sizeof(word), attr->tail_len - at));
		if (i == fields[FIELD_config1].word && attr->probe_name) {
			fprintf(out, ", [%zu] = (uintptr_t)\"", i);
			put_c_text(out, attr->probe_name);
			fputc('"', out);
		} else if (word) {
			fprintf(out, ", [%zu] = %#" PRIx64, i, word);
		}
	}
	fputs(" }", out);
}

static bool has_task(const struct call *call)
{
	return call->raw.target >= PERFATTR_TARGET_SELF &&
	       call->raw.target <= PERFATTR_TARGET_OTHER;
}

/* A thread that changes its user needs a second stand-in. */
static u64 role_of(const struct call *call)
{
	return (u64)call->raw.target_uid << 32 | (u32)call->raw.target_id;
}

static void put_target(FILE *out, const struct capture *capture, const struct call *call)
{
	if (has_task(call)) {
		fprintf(out, "task_%" PRIu64, role_of(call));
	} else if (call->raw.target == PERFATTR_TARGET_CGROUP) {
		fputs("open(\"/sys/fs/cgroup", out);
		put_c_text(out, capture_cgroup_path(capture, call->raw.target_id) ?: "/unknown");
		fputs("\", O_RDONLY)", out);
	} else {
		fputs(call->raw.pid == -1 ? "-1" : "INT_MAX", out);
	}
}

static void print_open(struct writer *writer, const struct call *call)
{
	const struct capture *capture = writer->view->capture;
	const struct call *named = capture_call_by_id(capture, call->raw.group_id);
	const struct perfattr_call *raw = &call->raw;
	enum obstacle obstacle = call_obstacle(call, writer->reaches_out);
	FILE *out = writer->out;

	if (!obstacle && raw->group_id && (!named || !writer->is_written[named->index]))
		obstacle = OBSTACLE_NO_LEADER;
	if (obstacle) {
		fprintf(out, "\n\t// Call %u is left out: %s.\n", call->index,
			obstacle_texts[obstacle]);
		return;
	}
	writer->is_written[call->index] = true;
	fprintf(out, "\n\t// %s\n", view_fields(writer->view, call));
	if (has_task(call) && !map_find(&writer->targets, role_of(call), NULL, NULL)) {
		map_add(&writer->targets, role_of(call), writer);
		fprintf(out, "\tpid_t task_%" PRIu64 " = stand_in(%u, %u);\n", role_of(call),
			raw->target_uid, raw->caller.gid);
	}
	fprintf(out, "\tint fd_%u = call(\"", call->index);
	put_c_text(out, view_name(writer->view, call));
	fprintf(out, "\", %u, %u, %#" PRIx64 ", ", raw->caller.uid, raw->caller.gid,
		call_capabilities(call));
	if (call->attr)
		put_attr(out, capture, call);
	else
		fputs("NULL", out);
	fputs(",\n\t\t\t", out);
	put_target(out, capture, call);
	fprintf(out, ", %d, ", raw->cpu);
	if (named)
		fprintf(out, "fd_%u", named->index);
	else
		fputs(raw->group_fd == -1 ? "-1" : "INT_MAX", out);
	fprintf(out, ", %#" PRIx64 ", %u /* %s */);\n", (u64)raw->flags, call_errno(call),
		call_refused(call) ? errno_name(call_errno(call)) : "accepted");
}

void print_reproducer(FILE *out, struct view *view, bool reaches_out)
{
	bool *is_written __free = xcalloc(view->capture->calls.nr, sizeof(*is_written));
	struct writer writer = {
		.out = out, .view = view, .reaches_out = reaches_out, .is_written = is_written
	};
	script steps = {};

	script_write(&steps, view->capture);
	fputs(prologue, out);
	fputs("\tif (getuid()) {\n\t\tfputs(\"run it as root\\n\", stderr);\n\t\treturn 2;\n\t}\n",
	      out);
	vec_for_each(step, &steps) {
		if (!step->closes)
			print_open(&writer, step->call);
		else if (is_written[step->call->index])
			fprintf(out, "\tclose(fd_%u);\n", step->call->index);
	}
	fputs("\treturn differences;\n}\n", out);
	map_free(&writer.targets);
	vec_free(&steps);
}
