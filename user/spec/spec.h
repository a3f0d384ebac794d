/* SPDX-License-Identifier: GPL-2.0 */
/* A spec, with its base files read in. */
#ifndef SPEC_SPEC_H
#define SPEC_SPEC_H

#include "spec/config.h"
#include "spec/section.h"

#define SPEC_MAX_BASE_DEPTH 16
#define SPEC_MAX_BASES 256
#define MAX_LISTED_NAMES 16

struct spec_options {
	strvec base_folders; /* searched after the folder of the file that names the base */
	strvec ignored; /* keys to leave out */
};

typedef VEC(struct section) section_vec;

struct spec {
	const char *path;
	struct config config;
	section_vec sections;
	VEC(const struct constraint *) ignored; /* a '*' for each key of --ignore */
	strvec unknown_names; /* dropped under if_present; at most MAX_LISTED_NAMES + 1 */
	bool is_plain; /* it has none of perfattr's own keys */
	struct arena arena;
};

/* Fails if an ignored key is no key at all. */
int spec_options_check(const struct spec_options *options);
/* Free @spec whether this fails or not. */
int spec_load(struct spec *spec, const char *path, const struct spec_options *options);
void spec_free(struct spec *spec);

#endif /* SPEC_SPEC_H */
