// SPDX-License-Identifier: GPL-2.0
/* From an event, as one writes it for perf, to its encodings. */
#include <ctype.h>

#include "events/aliases.h"
#include "util/error.h"

static enum lookup add_user_terms(struct catalog *catalog, struct encoding *encoding,
				  const char *list);

/* On each core PMU, or on @only if that is not NULL. */
static enum lookup add_generic(struct catalog *catalog, const struct pmu *only,
			       const struct generic_event *event, const char *terms,
			       encoding_vec *found)
{
	const struct machine *machine = catalog->machine;
	const struct encoding generic = { .type = event->type, .configs[0] = event->config };
	const size_t before = found->nr;

	if (event->type == PERF_TYPE_SOFTWARE || !machine_main_pmu(machine)) {
		vec_push(found, generic);
		vec_last(found)->is_listed = event->type == PERF_TYPE_SOFTWARE;
	}
	vec_for_each(pmu, &machine->pmus) {
		if (event->type == PERF_TYPE_SOFTWARE || !pmu->is_core || (only && pmu != only))
			continue;
		vec_push(found, generic);
		vec_last(found)->pmu = pmu;
		vec_last(found)->is_listed =
			event->type == PERF_TYPE_HW_CACHE || generic_terms(machine, pmu, event);
	}
	for (size_t i = before; i < found->nr; i++) {
		const enum lookup result = add_user_terms(catalog, &found->at[i], terms);

		if (result) {
			found->nr = before;
			return result;
		}
	}
	return LOOKUP_FOUND;
}

/* @value is a CPU, a range of them, or the name of a PMU that stands for its CPUs. */
static enum lookup add_cpu_term(struct catalog *catalog, struct encoding *encoding,
				const char *value)
{
	const struct pmu *pmu = machine_pmu_by_name(catalog->machine, value);
	struct arena *arena = &catalog->model.arena;
	char *list __free = NULL;
	struct cpulist cpus;
	FILE *out;

	if (!pmu && !isdigit((u8)*value)) {
		set_error("there is no PMU '%s'", value);
		return LOOKUP_NO_PMU;
	}
	if (pmu && !machine_cpus(catalog->machine, pmu, &cpus))
		return fail("cpu=%s needs the list of online CPUs, which the capture lacks", value);
	if (!pmu && !cpulist_parse(&cpus, value))
		return fail("the term 'cpu=%s' needs a CPU, a range of CPUs or a PMU", value);

	/* Several such terms add up. */
	if (encoding->cpus) {
		struct cpulist earlier;

		cpulist_parse(&earlier, encoding->cpus);
		for_each_cpu(cpu, &earlier)
			cpulist_add(&cpus, cpu);
	}
	out = text_stream(&list);
	cpulist_print(out, &cpus);
	fclose(out);
	encoding->cpus = arena_strdup(arena, list);
	return LOOKUP_FOUND;
}

/* The event's name that @term is, or NULL if it is an ordinary term. */
static const char *name_in_term(const struct machine *machine, const struct pmu *pmu,
				const char *term)
{
	const char *name = skip_prefix(term, "event=");

	if (!name)
		name = term;
	if (!isalpha((u8)*name) || strchr(name, '=') || streq(name, "percore"))
		return NULL;
	if (pmu && machine_fact(machine, "pmu/%s/format/%s", pmu->name, name))
		return NULL;
	return name;
}

/* The name of an event expands where it stands. */
static enum lookup add_user_term(struct catalog *catalog, struct encoding *encoding,
				 const char *term)
{
	const struct pmu *pmu = encoding->pmu;
	const char *name = name_in_term(catalog->machine, pmu, term), *expansion;

	if (skip_prefix(term, "cpu="))
		return add_cpu_term(catalog, encoding, skip_prefix(term, "cpu="));
	if (!name || !pmu)
		return encoding_add_user_term(encoding, catalog->machine, term);

	if (!sysfs_terms(catalog->machine, pmu, name))
		catalog_load(catalog);
	expansion = named_terms(catalog, pmu, name);
	if (!expansion && is_on_some_pmu(catalog, name)) {
		set_error("the PMU %s has no event '%s'", pmu->name, name);
		return LOOKUP_UNKNOWN;
	}
	if (!expansion)
		return fail_unknown_event(catalog, name);
	if (encoding_add_terms(encoding, catalog->machine, expansion))
		return fail("%s: %s", name, last_error());
	return LOOKUP_FOUND;
}

static enum lookup add_user_terms(struct catalog *catalog, struct encoding *encoding,
				  const char *list)
{
	strvec terms __cleanup(strvec_free) = {};
	enum lookup result = LOOKUP_FOUND;

	text_split(&terms, list, ",");
	vec_for_each(term, &terms)
		if (!result && **term)
			result = add_user_term(catalog, encoding, *term);
	return result;
}

static bool takes_generic(const struct machine *machine, const struct pmu *pmu,
			  const struct generic_event *event, const char *name)
{
	if (event->type == PERF_TYPE_SOFTWARE)
		return pmu->type == PERF_TYPE_SOFTWARE;
	return pmu->is_core && !sysfs_terms(machine, pmu, name);
}

/* If one of @terms is a generic event of @pmu, blanks it out and returns the event. */
static const struct generic_event *take_generic(const struct machine *machine,
						const struct pmu *pmu, char *terms)
{
	for (char *at = terms; *at; at += *at == ',') {
		const size_t len = strcspn(at, ",");
		char *term __free = xstrndup(at, len);
		const char *name = name_in_term(machine, pmu, text_trim(term));
		const struct generic_event *event = NULL;

		if (name)
			event = generic_by_name(name);
		if (event && takes_generic(machine, pmu, event, name)) {
			memset(at, ' ', len);
			return event;
		}
		at += len;
	}
	return NULL;
}

static enum lookup add_on_pmu(struct catalog *catalog, const struct pmu *pmu, const char *terms,
			      encoding_vec *found)
{
	struct encoding encoding = { .pmu = pmu, .type = pmu->type, .is_listed = true };
	char *other_terms __free = xstrdup(terms);
	const struct generic_event *generic = take_generic(catalog->machine, pmu, other_terms);
	enum lookup result;

	if (generic)
		return add_generic(catalog, pmu, generic, other_terms, found);
	result = add_user_terms(catalog, &encoding, terms);
	if (!result)
		vec_push(found, encoding);
	return result;
}

/* What one kind of core lists in sysfs, another may have only in the JSON. */
static bool sysfs_is_enough(const struct machine *machine, const char *name)
{
	unsigned int nr_cores = 0;

	vec_for_each(pmu, &machine->pmus) {
		if (!sysfs_terms(machine, pmu, name))
			continue;
		if (!pmu->is_core)
			return true;
		nr_cores++;
	}
	return nr_cores && nr_cores == machine_nr_core_pmus(machine);
}

static enum lookup add_by_name(struct catalog *catalog, const char *name, const char *terms,
			       encoding_vec *found)
{
	const struct generic_event *generic = generic_by_name(name);
	const size_t before = found->nr;

	if (generic)
		return add_generic(catalog, NULL, generic, terms, found);
	if (!sysfs_is_enough(catalog->machine, name))
		catalog_load(catalog);
	vec_for_each(pmu, &catalog->machine->pmus) {
		struct encoding encoding = { .pmu = pmu, .type = pmu->type, .is_listed = true };
		const char *expansion = named_terms(catalog, pmu, name);
		enum lookup result;

		if (!expansion)
			continue;
		result = add_user_terms(catalog, &encoding, terms);
		if (result)
			return result;
		if (encoding_add_terms(&encoding, catalog->machine, expansion))
			return fail("%s: %s", name, last_error());
		vec_push(found, encoding);
	}
	if (found->nr == before)
		return fail_unknown_event(catalog, name);
	return LOOKUP_FOUND;
}

static enum lookup add_with_terms(struct catalog *catalog, const char *head, const char *terms,
				  encoding_vec *found)
{
	const size_t before = found->nr;
	enum lookup result = LOOKUP_FOUND;

	vec_for_each(pmu, &catalog->machine->pmus)
		if (!result && pmu_name_matches(catalog->machine, pmu, head))
			result = add_on_pmu(catalog, pmu, terms, found);
	if (result || found->nr > before)
		return result;
	result = add_by_name(catalog, head, terms, found);
	if (result != LOOKUP_UNKNOWN || strchr(head, '.'))
		return result;
	set_error("there is no PMU '%s'", head);
	return LOOKUP_NO_PMU;
}

static enum lookup add_bare(struct catalog *catalog, const char *name, encoding_vec *found)
{
	char *hex __free = xasprintf("0x%s", name + !!*name);
	struct encoding raw = { .type = PERF_TYPE_RAW, .is_listed = true };

	if (*name != 'r' || !name[1] || !text_to_u64(hex, &raw.configs[0]))
		return add_by_name(catalog, name, "", found);
	vec_push(found, raw);
	return LOOKUP_FOUND;
}

enum lookup catalog_resolve(struct catalog *catalog, const char *text, encoding_vec *found)
{
	char *copy __free = xstrdup(text), *modifiers = copy;
	const size_t before = found->nr;
	const char *head, *terms = NULL;
	enum lookup result;

	if (strchr(text, '/')) {
		head = strsep(&modifiers, "/");
		terms = strsep(&modifiers, "/");
	} else {
		head = strsep(&modifiers, ":");
	}
	if (!*head || (terms && !modifiers))
		return fail("'%s' is not an event: write NAME or PMU/TERMS/", text);
	if (modifiers && *modifiers == ':')
		modifiers++;
	if (modifiers && !encoding_add_modifiers(&(struct encoding){}, modifiers))
		return fail("'%s': the modifiers are u, k, h and p%s", text,
			    terms ? "" :
				    "; in a spec, name a tracepoint with the key 'tracepoint'");

	if (terms)
		result = add_with_terms(catalog, head, terms, found);
	else
		result = add_bare(catalog, head, found);
	for (size_t i = before; modifiers && i < found->nr; i++)
		encoding_add_modifiers(&found->at[i], modifiers);
	return result;
}
