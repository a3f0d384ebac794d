// SPDX-License-Identifier: GPL-2.0
#include "spec/spec.h"
#include "util/error.h"
#include "util/path.h"

struct base {
	const char *named_in; /* the file */
	const char *name;
	char *real_path;
	bool loading;
	struct section section;
};

struct loader {
	struct spec *spec;
	const struct spec_options *options;
	VEC(struct base *) bases;
	unsigned int depth;
};

static int load_section(struct loader *loader, const struct ini_section *text,
			struct section *section);

static char *find_base(const struct loader *loader, const struct ini_section *text)
{
	const strvec *more = &loader->options->base_folders;
	char *own __free = path_folder(text->origin.file), *searched __free = xstrdup(own);

	if (*text->base == '/' && !access(text->base, F_OK))
		return xstrdup(text->base);
	for (size_t i = 0; i <= more->nr; i++) {
		char *path = xasprintf("%s/%s", i ? more->at[i - 1] : own, text->base);

		if (*text->base && !access(path, F_OK))
			return path;
		free(path);
		if (i) {
			path = searched;
			searched = xasprintf("%s, %s", path, more->at[i - 1]);
			free(path);
		}
	}
	(void)fail_at(text->origin, "no base file '%s' in %s; name its folder with --base-dir",
		      text->base, searched);
	return NULL;
}

static int read_base(struct loader *loader, struct base *base, const char *path)
{
	struct ini_file file __cleanup(ini_free) = {};
	const struct ini_section *event = NULL;

	if (ini_read(&file, path, &loader->spec->arena))
		return -1;
	vec_for_each(text, &file.sections) {
		if (strcasecmp(text->name, "event") != 0)
			continue;
		if (event)
			return fail_at(text->origin, "a base file has only one [event] section");
		event = text;
	}
	if (!event)
		return fail("%s: a base file needs an [event] section", path);
	return load_section(loader, event, &base->section);
}

static const struct section *load_base(struct loader *loader, const struct ini_section *text)
{
	char *path __free = NULL;
	struct base *base;

	vec_for_each(known, &loader->bases)
		if ((*known)->named_in == text->origin.file && streq((*known)->name, text->base))
			return &(*known)->section;

	path = find_base(loader, text);
	if (!path)
		return NULL;
	base = arena_alloc(&loader->spec->arena, sizeof(*base));
	*base = (struct base){ text->origin.file, text->base, realpath(path, NULL) ?: xstrdup(path),
			       .loading = false };
	vec_push(&loader->bases, base);

	vec_for_each(known, &loader->bases)
		if ((*known)->loading && streq((*known)->real_path, base->real_path))
			return fail_null("%s:%u: the base file '%s' includes itself",
					 text->origin.file, text->origin.line, text->base);
	if (loader->depth == SPEC_MAX_BASE_DEPTH || loader->bases.nr > SPEC_MAX_BASES)
		return fail_null("%s:%u: more than the limit of %d base files, or of %d in a chain",
				 text->origin.file, text->origin.line, SPEC_MAX_BASES,
				 SPEC_MAX_BASE_DEPTH);

	base->loading = true;
	loader->depth++;
	if (read_base(loader, base, path))
		return NULL;
	loader->depth--;
	base->loading = false;
	return &base->section;
}

static int load_section(struct loader *loader, const struct ini_section *text,
			struct section *section)
{
	const struct section *base = text->base ? load_base(loader, text) : NULL;

	if (text->base && !base)
		return -1;
	return section_parse(section, text, base, &loader->spec->arena);
}

/* Whether @key names the event whose period "sample_period = auto" stands for. */
static bool gives_period(const struct section *section, const char *key)
{
	const struct constraint *period = section_needs(section, "sample_period");

	return (streq(key, "event") || streq(key, "metric")) && section_needs(section, key) &&
	       period && period->choices->text;
}

/* An ignored key becomes '*', which also keeps "others = 0" off it. */
static void ignore_keys(struct spec *spec, const strvec *ignored)
{
	vec_for_each(name, ignored) {
		struct constraint *anything = arena_alloc(&spec->arena, sizeof(*anything));

		constraint_identify(anything, *name);
		anything->text = "*";
		vec_push(&spec->ignored, anything);
		vec_for_each(section, &spec->sections) {
			if (gives_period(section, anything->key))
				section->ignores_event = true;
			else
				section_constrain(section, anything);
		}
	}
}

static int load_sections(struct loader *loader, const struct ini_file *file)
{
	const struct ini_section *config = NULL;
	struct spec *spec = loader->spec;

	vec_for_each(text, &file->sections) {
		if (!strcasecmp(text->name, "config")) {
			if (config)
				return fail_at(text->origin, "a second [config] section");
			config = text;
			continue;
		}
		if (!strcasestr(text->name, "event"))
			return fail_at(
				text->origin,
				"[%s] is neither [config] nor a section with 'event' in its name",
				text->name);
		vec_push(&spec->sections, (struct section){});
		if (load_section(loader, text, vec_last(&spec->sections)))
			return -1;
	}
	if (config_parse(&spec->config, config, &spec->arena))
		return -1;

	if (!spec->sections.nr &&
	    (!config || (spec->config.allow_unexpected && spec->config.allow_refused)))
		return fail("%s: checks nothing; add an [event] section", spec->path);
	if (sections_link(spec->sections.at, spec->sections.nr))
		return -1;
	spec->is_plain = !spec->config.has_own_keys;
	vec_for_each(section, &spec->sections)
		spec->is_plain &= section_is_plain(section);
	ignore_keys(spec, &loader->options->ignored);
	return 0;
}

int spec_options_check(const struct spec_options *options)
{
	vec_for_each(name, &options->ignored) {
		struct near_names near = { .wanted = *name };
		struct constraint constraint;

		if (constraint_identify(&constraint, *name))
			continue;
		constraint_offer_keys(&near);
		return fail("cannot ignore '%s'; the nearest field is '%s'", *name, near.best[0]);
	}
	return 0;
}

int spec_load(struct spec *spec, const char *path, const struct spec_options *options)
{
	struct loader loader = { .spec = spec, .options = options };
	struct ini_file file __cleanup(ini_free) = {};
	int result;

	*spec = (struct spec){};
	spec->path = arena_strdup(&spec->arena, path);
	result = ini_read(&file, path, &spec->arena);
	if (!result)
		result = load_sections(&loader, &file);

	vec_for_each(base, &loader.bases) {
		free((*base)->real_path);
		section_free(&(*base)->section);
	}
	vec_free(&loader.bases);
	return result;
}

void spec_free(struct spec *spec)
{
	vec_for_each(section, &spec->sections)
		section_free(section);
	vec_free(&spec->sections);
	vec_free(&spec->ignored);
	strvec_free(&spec->unknown_names);
	config_free(&spec->config);
	arena_free(&spec->arena);
}
