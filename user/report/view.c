// SPDX-License-Identifier: GPL-2.0
#include <stdio_ext.h>

#include "attr/value.h"
#include "report/describe.h"
#include "report/view.h"

static void reset_texts(struct attr_texts *texts, u64 hash)
{
	free(texts->name);
	free(texts->fields);
	free(texts->json);
	*texts = (struct attr_texts){ .hash = hash };
}

void view_free(struct view *view)
{
	for (size_t i = 0; i < TEXT_CACHE_SIZE; i++)
		reset_texts(&view->texts[i], 0);
	fclose_at(&view->scratch);
	free(view->scratch_text);
	free(view->cgroup_path);
	catalog_free(&view->catalog);
}

FILE *view_begin(struct view *view)
{
	if (!view->scratch) {
		view->scratch = must(open_memstream(&view->scratch_text, &view->scratch_len));
		__fsetlocking(view->scratch, FSETLOCKING_BYCALLER);
	}
	rewind(view->scratch);
	return view->scratch;
}

const char *view_end(struct view *view)
{
	fputc('\0', view->scratch);
	fflush(view->scratch);
	return view->scratch_text;
}

struct attr_texts *view_texts(struct view *view, const struct attr *attr)
{
	const u64 hash = attr ? attr->hash : 0;
	struct attr_texts *texts = &view->texts[hash % TEXT_CACHE_SIZE];

	if (texts->hash != hash)
		reset_texts(texts, hash);
	return texts;
}

const char *view_cgroup_path(struct view *view, u64 id)
{
	const char *path;

	if (id != view->cgroup_id) {
		path = capture_cgroup_path(view->capture, id);
		free(view->cgroup_path);
		view->cgroup_path = path ? xstrdup(path) : NULL;
		view->cgroup_id = id;
	}
	return view->cgroup_path;
}

const char *view_name(struct view *view, const struct call *call)
{
	struct attr_texts *texts = view_texts(view, call->attr);

	if (!texts->name) {
		describe_name(view_begin(view), view, call);
		texts->name = xstrdup(view_end(view));
	}
	return texts->name;
}

static void print_fields(FILE *out, const struct attr *attr)
{
	/* Unlike the other fields, the size is printed even if it is 0. */
	fputs("size=", out);
	value_print(out, FIELD_size, attr_get(attr, FIELD_size), ANY_TYPE);
	for_each_field(id) {
		if (!attr->words[fields[id].word] || !attr_get(attr, id) || id == FIELD_size ||
		    !attr_has(attr, id) || name_covers(attr, id))
			continue;
		fputc(' ', out);
		fputs(fields[id].name, out);
		if (fields[id].width > 1) {
			fputc('=', out);
			value_print(out, id, attr_get(attr, id), attr_get(attr, FIELD_type));
		}
	}
	if (attr->tail_len) {
		char *tail __free = value_of_tail(attr);

		fprintf(out, " tail=%s", tail);
	}
}

const char *view_fields(struct view *view, const struct call *call)
{
	struct attr_texts *texts = view_texts(view, call->attr);

	if (!texts->fields) {
		FILE *out = view_begin(view);

		if (call->attr)
			print_fields(out, call->attr);
		texts->fields = xstrdup(view_end(view));
	}
	return texts->fields;
}
