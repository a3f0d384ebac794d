// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>

#include "attr/attr.h"
#include "live/mount.h"
#include "live/id_lookup.h"
#include "util/folder.h"
#include "util/text.h"

/* The kind of file handle that is a cgroup's id. */
#define FILEID_KERNFS 0xfe
/* Forgetting costs only a second look-up, and keeps a long recording's memory flat. */
#define MAX_REMEMBERED 4096
#define ID_TEXT_MAX 32

static char *cgroup_path(u64 id)
{
	struct file_handle *handle __free = xcalloc(1, sizeof(*handle) + sizeof(id));
	char *root __free = mount_find("cgroup2"), *link __free = NULL, *path __free = NULL;
	int root_fd __close = -1, fd __close = -1;

	if (root)
		root_fd = open(root, O_RDONLY | O_CLOEXEC);
	if (root_fd < 0)
		return NULL;
	handle->handle_bytes = sizeof(id);
	handle->handle_type = FILEID_KERNFS;
	memcpy(handle->f_handle, &id, sizeof(id));
	fd = open_by_handle_at(root_fd, handle, O_PATH | O_CLOEXEC);
	link = xasprintf("/proc/self/fd/%d", fd);
	path = realpath(link, NULL);
	if (!path || !skip_prefix(path, root))
		return NULL;
	if (streq(path, root))
		return xstrdup("/");
	return xstrdup(skip_prefix(path, root));
}

static const char *next_subfolder(DIR *folder)
{
	const struct dirent *entry;

	while ((entry = readdir(folder)))
		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			return entry->d_name;
	return NULL;
}

/* 0 if it has none. */
static u64 read_tracepoint_id(DIR *system, const char *event)
{
	char *path __free = xasprintf("%s/id", event);
	const int fd __close = openat(dirfd(system), path, O_RDONLY | O_CLOEXEC);
	char text[ID_TEXT_MAX] = {};
	u64 id;

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0 || !text_to_u64(text_trim(text), &id))
		return 0;
	return id;
}

/* tracefs has no index by id, and thousands of files: stop at the hit, and read none twice. */
static const char *search_system(struct id_lookup *ids, DIR *events, const char *system, u64 wanted)
{
	DIR *folder __cleanup(closedir_at) = folder_open(dirfd(events), system);
	const char *event;

	while (folder && (event = next_subfolder(folder))) {
		char *name __free = xasprintf("%s:%s", system, event), *kept;
		const u64 hash = hash_text(name, 0);
		u64 id;

		if (map_find(&ids->tracepoints_read, hash, NULL, NULL))
			continue;
		id = read_tracepoint_id(folder, event);
		kept = arena_strdup(&ids->arena, name);
		map_add(&ids->tracepoints_read, hash, kept);
		map_add(&ids->tracepoint_names, id, kept);
		if (id && id == wanted)
			return kept;
	}
	return NULL;
}

static DIR *open_trace_events(void)
{
	const int tracefs __close = mount_open("tracefs");

	if (tracefs < 0)
		return NULL;
	return folder_open(tracefs, "events");
}

static char *tracepoint_name(struct id_lookup *ids, u64 id)
{
	DIR *events __cleanup(closedir_at) = NULL;
	const char *name = NULL, *system;

	if (id)
		name = map_find(&ids->tracepoint_names, id, NULL, NULL);
	if (!name)
		events = open_trace_events();
	while (!name && events && (system = next_subfolder(events)))
		name = search_system(ids, events, system, id);
	if (!name)
		return NULL;
	return xstrdup(name);
}

/* False if it has been seen before. */
static bool mark_seen(struct map *seen, u64 id)
{
	if (map_find(seen, id, NULL, NULL))
		return false;
	if (seen->nr == MAX_REMEMBERED)
		map_free(seen);
	map_add(seen, id, seen);
	return true;
}

/* Takes over @name. */
static void add_fact(record_buffer *facts, u64 time, const char *kind, u64 id, char *name)
{
	char *fact __free = xasprintf("%s/%" PRIu64, kind, id);

	if (name)
		record_append_text(facts, PERFATTR_FACT, time, fact, name);
	free(name);
}

static void note_cgroup(struct id_lookup *ids, u64 time, u64 id, record_buffer *facts)
{
	if (id != ids->last_cgroup && mark_seen(&ids->cgroups_seen, id))
		add_fact(facts, time, "cgroup", id, cgroup_path(id));
	ids->last_cgroup = id;
}

void id_lookup_add_facts(struct id_lookup *ids, const struct perfattr_call *call,
			 record_buffer *facts)
{
	const u64 *words = (const void *)record_attr(call);
	const u64 time = call->header.time;
	u64 config;

	note_cgroup(ids, time, call->caller.cgroup, facts);
	if (call->target == PERFATTR_TARGET_CGROUP)
		note_cgroup(ids, time, call->target_id, facts);

	if (call->attr_len <= sizeof(u64) || (u32)words[0] != PERF_TYPE_TRACEPOINT)
		return;
	config = words[fields[FIELD_config].word];
	/* Ids have 16 bits. */
	if (config <= UINT16_MAX && mark_seen(&ids->tracepoints_seen, config))
		add_fact(facts, time, "tracepoint", config, tracepoint_name(ids, config));
}

void id_lookup_free(struct id_lookup *ids)
{
	map_free(&ids->cgroups_seen);
	map_free(&ids->tracepoints_seen);
	map_free(&ids->tracepoint_names);
	map_free(&ids->tracepoints_read);
	arena_free(&ids->arena);
}
