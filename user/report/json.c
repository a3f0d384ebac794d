// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <json-c/json.h>
#include <sys/wait.h>

#include "attr/value.h"
#include "report/json.h"
#include "report/messages.h"
#include "util/clock.h"
#include "util/text.h"

/* Room for a field's name, its value and the punctuation. */
#define MEMBER_MAX 64
#define STYLE (JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)

/* Keys are all constants. A key keeps its place when its value is replaced. */
static void put(json_object *object, const char *key, json_object *value)
{
	json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}

static void put_int(json_object *object, const char *key, s64 value)
{
	if (!json_object_set_int64(json_object_object_get(object, key), value))
		put(object, key, json_object_new_int64(value));
}

static void put_unsigned(json_object *object, const char *key, u64 value)
{
	if (!json_object_set_uint64(json_object_object_get(object, key), value))
		put(object, key, json_object_new_uint64(value));
}

static void put_id(json_object *object, const char *key, u64 id)
{
	if (id)
		put_unsigned(object, key, id);
	else
		put(object, key, NULL);
}

static void put_bool(json_object *object, const char *key, bool value)
{
	if (!json_object_set_boolean(json_object_object_get(object, key), value))
		put(object, key, json_object_new_boolean(value));
}

/* @text is valid UTF-8, or NULL. json-c 0.16 leaks a string that is set to "". */
static void put_text(json_object *object, const char *key, const char *text)
{
	if (!text)
		put(object, key, NULL);
	else if (!*text || !json_object_set_string(json_object_object_get(object, key), text))
		put(object, key, json_object_new_string(text));
}

static void put_foreign_text(json_object *object, const char *key, const char *text, size_t len)
{
	char *escaped __free = NULL;

	if (text)
		escaped = text_escape(text, len);
	put_text(object, key, escaped);
}

static void put_hex(json_object *object, const char *key, u64 value)
{
	char text[sizeof("0xffffffffffffffff")] = "0x0";

	if (value)
		snprintf(text, sizeof(text), "%#" PRIx64, value);
	put_text(object, key, text);
}

/* @result is that of a system call. */
static void put_errno(json_object *object, s32 result)
{
	if (result < 0)
		put_text(object, "errno", errno_name(-result));
	else
		put(object, "errno", NULL);
}

static json_object *child(json_object *object, const char *key)
{
	if (!json_object_object_get(object, key))
		put(object, key, json_object_new_object());
	return json_object_object_get(object, key);
}

/* Many readers of JSON lose the low bits of a large number. */
static bool is_hex(enum field_id id)
{
	return fields[id].width == 64 && fields[id].format != FORMAT_DECIMAL && id != FIELD_flags;
}

static void put_field(json_object *object, enum field_id id, u64 value)
{
	if (fields[id].format == FORMAT_SIGNED)
		put_int(object, fields[id].name, (s32)value);
	else if (is_hex(id))
		put_hex(object, fields[id].name, value);
	else
		put_unsigned(object, fields[id].name, value);
}

/* Writes a field's value at @end, and returns the new end. Most are 0, and sprintf() is slow. */
static char *format_value(char *end, enum field_id id, u64 value)
{
	if (!value)
		return stpcpy(end, is_hex(id) ? "\"0x0\"" : "0");
	if (fields[id].format == FORMAT_SIGNED)
		return end + sprintf(end, "%d", (s32)value);
	if (is_hex(id))
		return end + sprintf(end, "\"%#" PRIx64 "\"", value);
	return end + sprintf(end, "%" PRIu64, value);
}

/* The attr is most of each line and needs no escaping. json-c would take ten times as long. */
static char *format_attr(const struct attr *attr)
{
	char *tail __free = NULL;
	char text[NR_ATTR_FIELDS * MEMBER_MAX], *end = text;

	for_each_field(id) {
		const u64 value = attr_get(attr, id);

		if (!attr_has(attr, id) || (!value && field_is_reserved(id)))
			continue;
		end = stpcpy(end, ",\"");
		end = stpcpy(end, fields[id].name);
		end = stpcpy(end, "\":");
		end = format_value(end, id, value);
	}
	*text = '{';
	if (!attr->tail_len)
		return xstrndup(text, stpcpy(end, "}") - text);
	tail = value_of_tail(attr);
	return xasprintf("%.*s,\"tail\":\"%s\"}", (int)(end - text), text, tail);
}

static const char *attr_text(struct view *view, const struct attr *attr)
{
	struct attr_texts *texts = view_texts(view, attr);

	if (!texts->json)
		texts->json = format_attr(attr);
	return texts->json;
}

static void put_attr(json_object *line, struct view *view, const struct attr *attr)
{
	if (attr)
		json_object_set_serializer(child(line, "attr"), json_object_userdata_to_json_string,
					   (void *)attr_text(view, attr), NULL);
	else
		put(line, "attr", NULL);
}

static void put_rewrites(json_object *line, const struct call *call)
{
	json_object *rewritten;

	if (call->attr == call->kernel_attr) {
		put(line, "rewritten", NULL);
		return;
	}
	rewritten = json_object_new_object();
	for (size_t word = 0; word < ATTR_WORDS; word++) {
		if (call->attr->words[word] == call->kernel_attr->words[word])
			continue;
		for_each_field(id)
			if (fields[id].word == word &&
			    attr_get(call->attr, id) != attr_get(call->kernel_attr, id) &&
			    attr_has(call->attr, id))
				put_field(rewritten, id, attr_get(call->kernel_attr, id));
	}
	put(line, "rewritten", rewritten);
}

static void put_cause(json_object *line, const struct cause *cause)
{
	json_object *object;

	if (!cause->rule) {
		put(line, "cause", NULL);
		return;
	}
	object = json_object_new_object();
	put(line, "cause", object);
	put_text(object, "rule", cause->rule);
	put_bool(object, "certain", cause->certainty == CAUSE_CERTAIN);
	put_foreign_text(object, "text", cause->text, SIZE_MAX);
	child(object, "fix");
	for (size_t i = 0; i < cause->fix.nr_changes; i++)
		put_field(child(object, "fix"), cause->fix.changes[i].field,
			  cause->fix.changes[i].value);
	if (cause->fix.leaves_group)
		put_int(child(object, "fix"), "group_fd", -1);
	put_text(object, "advice", cause->advice);
}

static void put_caller(json_object *caller, struct view *view, const struct call *call)
{
	const struct perfattr_task *task = &call->raw.caller;

	put_int(caller, "pid", task->pid);
	put_int(caller, "tid", task->tid);
	put_int(caller, "own_pid", task->own_pid);
	if (record_has(&call->raw, caller_start))
		put_unsigned(caller, "start_time", call->raw.caller_start);
	else
		json_object_object_del(caller, "start_time");
	put_int(caller, "uid", task->uid);
	put_foreign_text(caller, "comm", task->comm, PERFATTR_COMM_LEN);
	put_foreign_text(caller, "cgroup", view_cgroup_path(view, task->cgroup), SIZE_MAX);
	put_bool(caller, "compat", call_has_flag(call, PERFATTR_CALL_COMPAT));
}

static void put_doubts(json_object *line, const struct call *call)
{
	static const struct named_value doubts[] = {
		{ "truncated", PERFATTR_CALL_ATTR_TRUNCATED },
		{ "read-late", PERFATTR_CALL_ATTR_LATE },
		{ "changed", PERFATTR_CALL_ATTR_CHANGED },
		{ "size-unknown", PERFATTR_CALL_SIZE_UNKNOWN },
		{ "event-unseen", PERFATTR_CALL_EVENT_UNSEEN },
	};
	json_object *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(doubts); i++) {
		if (!(call->raw.header.flags & doubts[i].value))
			continue;
		if (!list)
			list = json_object_new_array();
		json_object_array_add(list, json_object_new_string(doubts[i].name));
	}
	put(line, "doubts", list);
}

static void fill_call(json_object *line, struct view *view, const struct call *call)
{
	const struct perfattr_call *raw = &call->raw;
	struct cause cause;

	put_caller(child(line, "caller"), view, call);
	put_text(line, "name", view_name(view, call));
	put_attr(line, view, call->attr);
	put_int(line, "pid", raw->pid);
	put_int(line, "cpu", raw->cpu);
	put_int(line, "group_fd", raw->group_fd);
	put_unsigned(line, "flags", raw->flags);
	put_text(line, "target", target_names[raw->target]);
	if (call_refused(call) || call_has_flag(call, PERFATTR_CALL_NO_DESCRIPTOR))
		put_int(line, "fd", -1);
	else
		put_int(line, "fd", raw->result);
	put_errno(line, raw->result);
	put_id(line, "id", raw->id);
	put_id(line, "leader", call_is_grouped(call) ? raw->group_id : 0);
	put_foreign_text(line, "pmu", capture_pmu_name(view->capture, call), SIZE_MAX);
	if (call_has_flag(call, PERFATTR_CALL_HW_CONFIG))
		put_hex(line, "hw_config", raw->hw_config);
	else
		put(line, "hw_config", NULL);
	put_rewrites(line, call);
	put_doubts(line, call);
	if (call_refused(call)) {
		find_cause(view->capture, call, &cause);
		put_cause(line, &cause);
	} else {
		put(line, "cause", NULL);
	}
}

static void fill_release(json_object *line, const struct perfattr_release *release)
{
	put_unsigned(line, "id", release->id);
	put_unsigned(line, "count", release->count);
	put_unsigned(line, "time_enabled", release->time_enabled);
	put_unsigned(line, "time_running", release->time_running);
	put_bool(line, "final",
		 !(release->header.flags & (PERFATTR_STATE_ACTIVE | PERFATTR_STATE_CHILDREN)));
}

static void fill_operation(json_object *line, struct view *view, const struct call *call)
{
	const struct perfattr_operation *raw = &call->operations->raw;
	struct cause cause;

	put_unsigned(line, "id", raw->id);
	put_int(line, "pid", raw->pid);
	if (request_name(raw->request))
		put_text(line, "request", request_name(raw->request));
	else
		put_hex(line, "request", raw->request);
	put_unsigned(line, "argument", raw->argument);
	put_foreign_text(line, "text", call->operations->text, SIZE_MAX);
	put_errno(line, raw->result);
	if (raw->result < 0) {
		find_operation_cause(view->capture, call, raw, &cause);
		put_cause(line, &cause);
	} else {
		put(line, "cause", NULL);
	}
}

static void fill_lost(json_object *line, const struct perfattr_lost *lost)
{
	put_unsigned(line, "calls", lost->calls);
	put_unsigned(line, "others", lost->others);
	put_unsigned(line, "probe_misses", lost->probe_misses);
	put_bool(line, "disarmed", lost->header.flags & PERFATTR_LOST_DISARMED);
}

static void fill_end(json_object *line, const struct record_end *end)
{
	put(line, "status", NULL);
	put(line, "signal", NULL);
	if (end->header.flags & END_HAS_STATUS && WIFSIGNALED(end->wait_status))
		put_int(line, "signal", WTERMSIG(end->wait_status));
	else if (end->header.flags & END_HAS_STATUS)
		put_int(line, "status", WEXITSTATUS(end->wait_status));
	put_bool(line, "seccomp", end->header.flags & END_SECCOMP);
}

static json_object *begin(json_object **line, const char *kind, u64 time)
{
	if (!*line)
		*line = json_object_new_object();
	put_text(*line, "kind", kind);
	put_unsigned(*line, "time", time);
	return *line;
}

static void print_object(FILE *out, json_object *line)
{
	size_t len;
	const char *text = json_object_to_json_string_length(line, STYLE, &len);

	fwrite(must((void *)text), 1, len, out);
	fputc('\n', out);
}

void json_print_record(struct json_writer *writer, FILE *out, struct view *view,
		       const struct perfattr_header *record, const struct call *call)
{
	json_object *once = NULL, **line = &once;

	switch (record_kind(record)) {
	case PERFATTR_CALL:
		line = &writer->call;
		fill_call(begin(line, "call", record->time), view, call);
		break;
	case PERFATTR_HOLDER:
		line = &writer->call;
		fill_call(begin(line, "holder", record->time), view, call);
		break;
	case PERFATTR_RELEASE:
		if (!call)
			break;
		line = &writer->release;
		fill_release(begin(line, "release", record->time), call->release);
		break;
	case PERFATTR_OPERATION:
		if (!call)
			break;
		line = &writer->operation;
		fill_operation(begin(line, "operation", record->time), view, call);
		break;
	case PERFATTR_LOST:
		fill_lost(begin(line, "lost", record->time), (const void *)record);
		break;
	case PERFATTR_END:
		fill_end(begin(line, "end", record->time), (const void *)record);
		break;
	case PERFATTR_HELLO:
	case PERFATTR_FACT:
	case PERFATTR_ARGUMENT:
		break;
	}
	if (*line)
		print_object(out, *line);
	json_object_put(once);
}

void json_print_error(FILE *out, const char *message)
{
	json_object *line = NULL;

	put_foreign_text(begin(&line, "error", now_ns()), "text", message, SIZE_MAX);
	print_object(out, line);
	json_object_put(line);
}

void json_writer_free(struct json_writer *writer)
{
	json_object_put(writer->call);
	json_object_put(writer->release);
	json_object_put(writer->operation);
}
