// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "replay/stage.h"
#include "live/mount.h"

/* Beyond any pid, and beyond any descriptor. */
#define NOBODY INT_MAX
#define MAX_PAGE_SIZE 65536
#define BUFFER_PAGES 2
#define WANTED_FILES (1 << 20)

int open_event(const struct attr *attr, pid_t pid, int cpu, int group_fd, u64 flags)
{
	static u64 bytes[MAX_PAGE_SIZE / sizeof(u64)];
	const size_t tail_len = attr ? MIN(attr->tail_len, sizeof(bytes) - ATTR_KNOWN_SIZE) : 0;
	long fd;

	if (attr)
		memcpy(bytes, attr->words, ATTR_KNOWN_SIZE);
	if (tail_len)
		memcpy(bytes + ATTR_WORDS, attr->tail, tail_len);
	if (attr && attr->probe_name)
		bytes[fields[FIELD_config1].word] = (uintptr_t)attr->probe_name;
	fd = syscall(SYS_perf_event_open, attr ? bytes : NULL, pid, cpu, group_fd, flags);
	memset(bytes + ATTR_WORDS, 0, tail_len);
	return fd < 0 ? -errno : (int)fd;
}

void stage_init(struct stage *stage, const struct capture *capture, const struct machine *here,
		bool reaches_out)
{
	struct rlimit files = { WANTED_FILES, WANTED_FILES };

	*stage = (struct stage){
		.translator = { .capture = capture, .here = here, .reaches_out = reaches_out },
		.cast.arena = &stage->translator.arena,
		.opened = xcalloc(capture->calls.nr, sizeof(*stage->opened)),
		.no_event = open("/dev/null", O_RDONLY | O_CLOEXEC),
	};
	/* One process now holds what many did. */
	if (setrlimit(RLIMIT_NOFILE, &files) && !getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

void stage_free(struct stage *stage)
{
	for (size_t i = stage->translator.capture->calls.nr; i--;)
		stage_close(stage, stage->translator.capture->calls.at[i]);
	cast_free(&stage->cast);
	translator_free(&stage->translator);
	free(stage->opened);
	close(stage->no_event);
}

static int open_cgroup(const struct capture *capture, u64 id)
{
	const char *path = capture_cgroup_path(capture, id);
	const int root __close = path && !strstr(path, "..") ? mount_open("cgroup2") : -1;

	return root < 0 ? -1 :
			  openat(root, path[strspn(path, "/")] ? path + strspn(path, "/") : ".",
				 O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Output can go only to an event that has a buffer, so it gets one if it had one. */
static void map_output(struct opened *output, const struct call *recorded, const struct call *call)
{
	for (const struct operation *done = recorded->operations; done && !output->buffer;
	     done = done->next)
		if (done->raw.request == PERFATTR_REQUEST_MMAP && done->raw.result >= 0 &&
		    done->raw.header.time <= call->raw.header.time)
			output->buffer = mmap(NULL, (size_t)BUFFER_PAGES * getpagesize(),
					      PROT_READ | PROT_WRITE, MAP_SHARED, output->fd, 0);
}

static bool find_group_fd(struct stage *stage, const struct request *request, int *group_fd)
{
	const struct call *call = request->call;
	const struct call *named =
		capture_call_by_id(stage->translator.capture, call->raw.group_id);

	if (call->raw.group_fd == -1 || request->leaves_group)
		*group_fd = -1;
	else if (!call->raw.group_id)
		*group_fd = call_has_flag(call, PERFATTR_CALL_GROUP_FD_CLOSED) ? NOBODY :
										 stage->no_event;
	else if (named && stage->opened[named->index].is_open)
		*group_fd = stage->opened[named->index].fd;
	else
		return false;
	if (named && !request->leaves_group && request->flags & PERF_FLAG_FD_OUTPUT)
		map_output(&stage->opened[named->index], named, call);
	return true;
}

static struct standin *cast_target(struct stage *stage, const struct request *request)
{
	const struct perfattr_call *raw = &request->call->raw;
	const bool was_task = raw->target == request->target;
	const u32 uid =
		was_task && raw->target != PERFATTR_TARGET_SELF ? raw->target_uid : raw->caller.uid;

	return standin_get(&stage->cast,
			   was_task ? raw->target_id ?: (u32)raw->pid : raw->caller.tid, uid,
			   raw->caller.uid == getuid() ? getgid() : raw->caller.gid);
}

enum obstacle stage_open(struct stage *stage, const struct request *request)
{
	const struct call *call = request->call;
	struct opened *opened = &stage->opened[call->index];
	const bool wants_cgroup = request->flags & PERF_FLAG_PID_CGROUP;
	int cgroup __close = -1, group_fd;
	bool is_assumed;
	pid_t pid = -1;

	*opened = (struct opened){};
	if (!find_group_fd(stage, request, &group_fd))
		return OBSTACLE_NO_LEADER;
	if (request->target == PERFATTR_TARGET_CGROUP) {
		cgroup = open_cgroup(stage->translator.capture, call->raw.target_id);
		pid = cgroup;
		if (cgroup < 0)
			return OBSTACLE_NO_CGROUP;
	} else if (request->target == PERFATTR_TARGET_NONE) {
		pid = call->raw.pid < 0 ? call->raw.pid : wants_cgroup ? stage->no_event : NOBODY;
	} else if (request->target != PERFATTR_TARGET_ALL) {
		opened->standin = cast_target(stage, request);
		if (!opened->standin)
			return OBSTACLE_NO_STAND_IN;
		pid = opened->standin->pid;
	}

	is_assumed = !credentials_assume(call);
	opened->fd = is_assumed ? open_event(request->has_attr ? &request->attr : NULL, pid,
					     request->cpu, group_fd, request->flags) :
				  -EPERM;
	credentials_restore();
	opened->is_open = opened->fd >= 0;
	if (!opened->is_open)
		standin_put(&stage->cast, opened->standin);
	return is_assumed ? OBSTACLE_NONE : OBSTACLE_NO_STAND_IN;
}

void stage_close(struct stage *stage, const struct call *call)
{
	struct opened *opened = &stage->opened[call->index];

	if (!opened->is_open)
		return;
	if (opened->buffer && opened->buffer != MAP_FAILED)
		munmap(opened->buffer, (size_t)BUFFER_PAGES * getpagesize());
	close(opened->fd);
	standin_put(&stage->cast, opened->standin);
	opened->is_open = false;
}
