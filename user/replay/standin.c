// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "replay/standin.h"
#include "util/arena.h"
#include "util/clock.h"

#define MAX_STANDINS 4096
#define WORKLOAD_NS (2 * NSEC_PER_MSEC)
#define ALL_CAPS UINT64_MAX

struct role {
	struct standin *player;
};

static int set_caps(u64 effective, bool for_good)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		sets[i].effective = effective >> 32 * i &
				    (effective == ALL_CAPS ? sets[i].permitted : UINT32_MAX);
		if (for_good)
			sets[i].permitted = sets[i].effective;
	}
	return (int)syscall(SYS_capset, &header, sets);
}

static struct {
	bool are_saved;
	uid_t uid;
	gid_t gid;
} own;

/* The saved uid stays root's, and so do the permitted capabilities: that is the way back. */
int credentials_assume(const struct call *call)
{
	if (!own.are_saved)
		own = (typeof(own)){ true, getuid(), getgid() };
	if (call->raw.caller.uid != own.uid &&
	    (setresgid(call->raw.caller.gid, call->raw.caller.gid, -1) ||
	     setresuid(call->raw.caller.uid, call->raw.caller.uid, -1)))
		return -1;
	return set_caps(call_capabilities(call), false);
}

void credentials_restore(void)
{
	if (getuid() != own.uid &&
	    (setresuid(own.uid, own.uid, -1) || setresgid(own.gid, own.gid, -1)))
		abort();
	set_caps(ALL_CAPS, false);
}

void work_on(int cpu)
{
	static volatile u8 memory[1 << 16];
	cpu_set_t before, only;
	u32 state = 1;

	CPU_ZERO(&only);
	CPU_SET(MAX(cpu, 0) % CPU_SETSIZE, &only);
	sched_getaffinity(0, sizeof(before), &before);
	if (cpu >= 0)
		sched_setaffinity(0, sizeof(only), &only);
	/* Loads, stores, branches that cannot be foreseen, and time in the kernel. */
	for (const u64 end = now_ns() + WORKLOAD_NS; now_ns() < end; sched_yield()) {
		for (int i = 0; i < 1000; i++) {
			state = state * 1664525 + 1013904223;
			if (state >> 31)
				memory[state >> 15 & (sizeof(memory) - 1)]++;
		}
	}
	sched_setaffinity(0, sizeof(before), &before);
}

static _Noreturn void stand_by(int channel, u32 uid, u32 gid)
{
	int cpu = 0;

	/* A copy of an event's descriptor would keep it open. */
	dup2(channel, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	signal(SIGTRAP, SIG_IGN);
	if (uid != getuid() && (setresgid(gid, gid, gid) || setresuid(uid, uid, uid)))
		_exit(STATUS_ERROR);
	set_caps(0, true);
	prctl(PR_SET_DUMPABLE, 1);
	while (write(STDIN_FILENO, "", 1) == 1 &&
	       read(STDIN_FILENO, &cpu, sizeof(cpu)) == sizeof(cpu))
		work_on(cpu);
	_exit(0);
}

static bool is_ready(const struct standin *standin)
{
	char byte;

	return TEMP_FAILURE_RETRY(read(standin->channel, &byte, 1)) == 1;
}

static struct standin *start(struct cast *cast, u32 uid, u32 gid)
{
	struct standin *standin;
	int ends[2];

	if (cast->all.nr == MAX_STANDINS ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return NULL;
	standin = arena_alloc(cast->arena, sizeof(*standin));
	*standin = (struct standin){ .pid = fork(), .channel = ends[0], .uid = uid, .gid = gid };
	if (!standin->pid)
		stand_by(ends[1], uid, gid);
	close(ends[1]);
	vec_push(&cast->all, standin);
	return is_ready(standin) ? standin : NULL;
}

static struct standin *take_idle(struct cast *cast, u32 uid, u32 gid)
{
	for (size_t i = cast->idle.nr; i--;) {
		struct standin *standin = cast->idle.at[i];

		if (standin->uid == uid && standin->gid == gid) {
			cast->idle.at[i] = cast->idle.at[--cast->idle.nr];
			return standin;
		}
	}
	return start(cast, uid, gid);
}

struct standin *standin_get(struct cast *cast, u32 thread, u32 uid, u32 gid)
{
	const u64 id = (u64)uid << 32 | thread;
	struct role *role = map_get(&cast->roles, id, cast->arena, sizeof(*role));

	if (!role->player || !role->player->nr_events || role->player->role != id)
		role->player = take_idle(cast, uid, gid);
	if (role->player) {
		role->player->role = id;
		role->player->nr_events++;
	}
	return role->player;
}

void standin_put(struct cast *cast, struct standin *standin)
{
	if (standin && !--standin->nr_events)
		vec_push(&cast->idle, standin);
}

void standin_work(const struct standin *standin, int cpu)
{
	if (send(standin->channel, &cpu, sizeof(cpu), MSG_NOSIGNAL) == sizeof(cpu))
		is_ready(standin);
}

void cast_free(struct cast *cast)
{
	vec_for_each(standin, &cast->all)
		close((*standin)->channel);
	vec_for_each(standin, &cast->all)
		if ((*standin)->pid > 0)
			waitpid((*standin)->pid, NULL, 0);
	vec_free(&cast->all);
	vec_free(&cast->idle);
	map_free(&cast->roles);
}
