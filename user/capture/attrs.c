// SPDX-License-Identifier: GPL-2.0
#include "capture/attrs.h"

static bool attrs_equal(const void *item, const void *key)
{
	const struct attr *a = item, *b = key;

	return !memcmp(a->words, b->words, sizeof(a->words)) && a->tail_len == b->tail_len &&
	       (!a->tail_len || !memcmp(a->tail, b->tail, a->tail_len)) && a->probe == b->probe &&
	       !a->probe_name == !b->probe_name &&
	       (!a->probe_name || streq(a->probe_name, b->probe_name));
}

static const struct attr *intern_attr(struct capture *capture, struct attr *wanted)
{
	struct attr *attr;

	wanted->hash = hash_bytes(wanted->words, sizeof(wanted->words), 0);
	if (wanted->tail_len)
		wanted->hash = hash_bytes(wanted->tail, wanted->tail_len, wanted->hash);
	wanted->hash = hash_text(wanted->probe_name, wanted->hash);

	attr = map_find(&capture->attrs, wanted->hash, attrs_equal, wanted);
	if (attr)
		return attr;

	attr = arena_alloc(&capture->arena, sizeof(*attr));
	*attr = *wanted;
	if (attr->tail_len)
		attr->tail = arena_copy(&capture->arena, attr->tail, attr->tail_len);
	if (attr->probe_name)
		attr->probe_name = arena_strdup(&capture->arena, attr->probe_name);
	map_add(&capture->attrs, attr->hash, attr);
	return attr;
}

static enum probe_kind probe_kind(const struct machine *machine, u32 type)
{
	const struct pmu *pmu;

	if (type < PERF_TYPE_MAX)
		return PROBE_NONE;
	pmu = machine_pmu_by_type(machine, type);
	if (pmu && streq(pmu->name, "kprobe"))
		return PROBE_KPROBE;
	if (pmu && streq(pmu->name, "uprobe"))
		return PROBE_UPROBE;
	return PROBE_NONE;
}

void attrs_add(struct capture *capture, struct call *call, const struct perfattr_call *raw)
{
	const struct perfattr_rewrite *rewrites = record_rewrites(raw);
	char *name __free = NULL;
	struct attr attr = {};

	if (raw->name_len)
		name = xstrndup(record_probe_name(raw), raw->name_len);
	attr.probe_name = name;
	memcpy(attr.words, record_attr(raw), MIN(raw->attr_len, sizeof(attr.words)));
	if (raw->attr_len > ATTR_KNOWN_SIZE) {
		attr.tail = record_attr(raw) + ATTR_KNOWN_SIZE;
		attr.tail_len = raw->attr_len - ATTR_KNOWN_SIZE;
		while (attr.tail_len && !attr.tail[attr.tail_len - 1])
			attr.tail_len--;
	}
	/* A holder has the kernel's copy, where the clocks have types that sysfs does not list. */
	if (raw->header.kind == PERFATTR_HOLDER && attr_get(&attr, FIELD_type) >= PERF_TYPE_MAX &&
	    !machine_pmu_by_type(&capture->machine, attr_get(&attr, FIELD_type)))
		attr_set(&attr, FIELD_type, PERF_TYPE_SOFTWARE);
	attr.probe = probe_kind(&capture->machine, attr_get(&attr, FIELD_type));
	call->attr = intern_attr(capture, &attr);
	call->kernel_attr = call->attr;
	if (!raw->nr_rewrites)
		return;

	for (size_t i = 0; i < raw->nr_rewrites; i++)
		if (rewrites[i].offset < ATTR_KNOWN_SIZE)
			attr.words[rewrites[i].offset / sizeof(u64)] = rewrites[i].value;
	/* The kernel sets its own size in every copy, which says nothing about the call. */
	attr_set(&attr, FIELD_size, attr_get(call->attr, FIELD_size));
	call->kernel_attr = intern_attr(capture, &attr);
}

const struct attr *attrs_copy(struct capture *capture, const struct attr *old)
{
	struct attr copy;

	if (!old)
		return NULL;
	copy = *old;
	return intern_attr(capture, &copy);
}
