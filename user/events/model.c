// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <inttypes.h>
#include <json-c/json.h>

#include "events/model.h"
#include "util/error.h"
#include "util/text.h"

#define JSON_FILE_MAX (64 << 20)
#define TERMS_MAX 1024
#define EXTSEL_SHIFT 8

/* The values of MSRIndex: registers that an event takes a second config from. */
#define MSR_OFFCORE_RSP_0 0x1a6
#define MSR_OFFCORE_RSP_1 0x1a7
#define MSR_OMR_0 0x3e0
#define MSR_PEBS_LD_LAT 0x3f6
#define MSR_PEBS_FRONTEND 0x3f7

struct row {
	const char *key;
	const char *text;
};

/* clang-format off */
static const struct row term_of_key[] = {
	{ "UMask", "umask" }, { "CounterMask", "cmask" }, { "Invert", "inv" },
	{ "EdgeDetect", "edge" }, { "AnyThread", "any" }, { "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" }, { "SampleAfterValue", "period" }, { "NodeType", "type" },
	{ "RdWrMask", "rdwrmask" }, { "EnAllCores", "enallcores" },
	{ "EnAllSlices", "enallslices" }, { "SliceId", "sliceid" },
	{ "ThreadMask", "threadmask" }, { "Equal", "eq" },
};

/* The JSON gives these the codes of fixed counters, which the kernel would not understand. */
static const struct row fixed_events[] = {
	{ "inst_retired.any", "event=0xc0,period=2000003" },
	{ "inst_retired.any_p", "event=0xc0,period=2000003" },
	{ "cpu_clk_unhalted.thread", "event=0x3c,period=2000003" },
	{ "cpu_clk_unhalted.core", "event=0x3c,period=2000003" },
	{ "cpu_clk_unhalted.thread_any", "event=0x3c,any=1,period=2000003" },
	{ "cpu_clk_unhalted.ref", "event=0,umask=3,period=2000003" },
};
/* clang-format on */

struct loader {
	struct model *model;
	const struct model_source *source;
	json_object *standard; /* the architecture's standard entries by name, once one is needed */
};

static void put_json(json_object **object)
{
	json_object_put(*object);
}

static json_object *read_json(const char *path)
{
	size_t len;
	char *text __free = text_read_file(path, JSON_FILE_MAX, &len);
	json_tokener *tokener;
	json_object *parsed;

	if (!text)
		return NULL;
	tokener = must(json_tokener_new());
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	parsed = json_tokener_parse_ex(tokener, text, (int)len + 1);
	if (!parsed) {
		size_t line = 1;

		for (size_t i = 0; i < MIN(len, json_tokener_get_parse_end(tokener)); i++)
			line += text[i] == '\n';
		set_error("%s:%zu: bad JSON: %s", path, line,
			  json_tokener_error_desc(json_tokener_get_error(tokener)));
	}
	json_tokener_free(tokener);
	return parsed;
}

/* It skips files that are not lists, and entries that are not objects: they hold no events. */
static int for_each_entry(struct loader *loader, const char *pattern,
			  int (*take)(struct loader *loader, json_object *entry))
{
	char *wanted __free = xasprintf("%s/%s", loader->source->arch_folder, pattern);
	glob_t files __cleanup(globfree) = {};

	glob(wanted, GLOB_BRACE, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		json_object *list __cleanup(put_json) = read_json(files.gl_pathv[i]);

		if (!list)
			return -1;
		if (!json_object_is_type(list, json_type_array))
			continue;
		for (size_t j = 0; j < json_object_array_length(list); j++) {
			json_object *entry = json_object_array_get_idx(list, j);

			if (json_object_is_type(entry, json_type_object) && take(loader, entry))
				return fail("%s: %s", files.gl_pathv[i], last_error());
		}
	}
	return 0;
}

/* NULL if the key is absent or empty. */
static const char *get(json_object *entry, const char *key)
{
	const char *text = json_object_get_string(json_object_object_get(entry, key));

	if (text && !*text)
		return NULL;
	return text;
}

static int keep_standard(struct loader *loader, json_object *entry)
{
	static const char *const keys[] = { "EventName", "MetricName" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		char *name __free = NULL;

		if (!get(entry, keys[i]))
			continue;
		name = text_lower(xstrdup(get(entry, keys[i])));
		json_object_object_add(loader->standard, name, json_object_get(entry));
	}
	return 0;
}

static json_object *find_standard(struct loader *loader, const char *wanted)
{
	char *name __free = text_lower(xstrdup(wanted));
	json_object *entry;

	if (!loader->standard) {
		loader->standard = must(json_object_new_object());
		if (for_each_entry(loader, "*.json", keep_standard))
			return NULL;
	}
	entry = json_object_object_get(loader->standard, name);
	if (!entry)
		set_error("ArchStdEvent %s is in none of the standard lists", wanted);
	return entry;
}

/* The first number of a list; 0 if the key is absent. */
static int get_number(json_object *entry, const char *key, u64 *value)
{
	const char *text = get(entry, key);
	char first[32];

	*value = 0;
	if (!text)
		return 0;
	strncpy(first, text, sizeof(first) - 1);
	first[MIN(strcspn(text, ","), sizeof(first) - 1)] = '\0';
	if (!text_to_u64(text_trim(first), value))
		return fail("%s of %s is '%s', which is not a number", key, get(entry, "EventName"),
			    text);
	return 0;
}

static void add_term(char *terms, const char *name, u64 value)
{
	const size_t len = strlen(terms);

	snprintf(terms + len, TERMS_MAX - len, "%s%s=%#" PRIx64, len ? "," : "", name, value);
}

static const char *term_of_msr(u64 index)
{
	switch (index) {
	case MSR_PEBS_LD_LAT:
		return "ldlat";
	case MSR_PEBS_FRONTEND:
		return "frontend";
	case MSR_OFFCORE_RSP_0:
	case MSR_OFFCORE_RSP_1:
	case MSR_OMR_0:
		return "offcore_rsp";
	default:
		return NULL;
	}
}

static int make_terms(json_object *entry, char *terms)
{
	const char *key = "EventCode", *term = "event";
	u64 value, extension, msr;

	if (get(entry, "ConfigCode")) {
		key = "ConfigCode";
		term = "config";
	} else if (get(entry, "EventidCode")) {
		key = "EventidCode";
		term = "eventid";
	}
	if (get_number(entry, key, &value) || get_number(entry, "ExtSel", &extension))
		return -1;
	add_term(terms, term, value | extension << EXTSEL_SHIFT);

	for (size_t i = 0; i < ARRAY_SIZE(term_of_key); i++) {
		if (get_number(entry, term_of_key[i].key, &value))
			return -1;
		if (value)
			add_term(terms, term_of_key[i].text, value);
	}
	if (get_number(entry, "MSRIndex", &msr) || get_number(entry, "MSRValue", &value))
		return -1;
	if (term_of_msr(msr) && value)
		add_term(terms, term_of_msr(msr), value);
	if (get(entry, "Filter"))
		snprintf(strchr(terms, '\0'), TERMS_MAX - strlen(terms), ",%s",
			 get(entry, "Filter"));
	return 0;
}

static const char *keep(struct model *model, json_object *entry, json_object *standard,
			const char *key)
{
	const char *text = get(entry, key);

	if (!text && standard)
		text = get(standard, key);
	if (!text)
		return NULL;
	return arena_strdup(&model->arena, text);
}

static int add_event(struct model *model, json_object *entry, struct pmu_filter filter)
{
	struct model_event event = {
		.name = text_lower(arena_strdup(&model->arena, get(entry, "EventName"))),
		.filter = filter,
	};
	char terms[TERMS_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(fixed_events); i++)
		if (streq(event.name, fixed_events[i].key))
			event.terms = fixed_events[i].text;
	if (!event.terms) {
		*terms = '\0';
		if (make_terms(entry, terms))
			return -1;
		event.terms = arena_strdup(&model->arena, terms);
	}
	vec_push(&model->events, event);
	return 0;
}

static int add_entry(struct loader *loader, json_object *entry)
{
	const struct model_source *source = loader->source;
	struct model *model = loader->model;
	json_object *standard = NULL;
	struct model_metric metric;

	if (get(entry, "ArchStdEvent")) {
		standard = find_standard(loader, get(entry, "ArchStdEvent"));
		if (!standard)
			return -1;
	}
	metric = (struct model_metric){
		.name = keep(model, entry, standard, "MetricName"),
		.filter = { keep(model, entry, standard, "Unit"),
			    keep(model, entry, standard, "Compat"), source->cpuid },
		.groups = keep(model, entry, standard, "MetricGroup") ?: "",
		.formula = keep(model, entry, standard, "MetricExpr"),
		.threshold = keep(model, entry, standard, "MetricThreshold"),
		.is_common = source->is_common,
	};
	if (metric.name && metric.formula && !source->cpuid)
		vec_push(&model->metrics, metric);

	if (source->is_common || (source->cpuid && metric.filter.unit))
		return 0;
	if (standard)
		entry = standard;
	if (!get(entry, "EventName"))
		return 0;
	return add_event(model, entry, metric.filter);
}

static int compare_events(const void *left, const void *right)
{
	const struct model_event *a = left, *b = right;

	if (!streq(a->name, b->name))
		return strcmp(a->name, b->name);
	return pmu_filter_compare_units(&a->filter, &b->filter);
}

int model_load(struct model *model, const struct model_source *source)
{
	struct loader loader = { .model = model, .source = source };
	const int result = for_each_entry(&loader, source->pattern, add_entry);

	json_object_put(loader.standard);
	vec_sort(&model->events, compare_events);
	return result;
}

void model_free(struct model *model)
{
	vec_free(&model->events);
	vec_free(&model->metrics);
	arena_free(&model->arena);
}

static int compare_name(const void *name, const void *event)
{
	return strcasecmp(name, ((const struct model_event *)event)->name);
}

const struct model_event *model_find(const struct model *model, const char *name)
{
	const struct model_event *event;

	if (!model->events.nr)
		return NULL;
	event = bsearch(name, model->events.at, model->events.nr, sizeof(*event), compare_name);
	while (event && event > model->events.at && !compare_name(name, event - 1))
		event--;
	return event;
}
