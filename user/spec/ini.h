/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of a spec file: its sections and keys, each with its line. */
#ifndef SPEC_INI_H
#define SPEC_INI_H

#include "util/arena.h"

#define SPEC_MAX_BYTES (32 << 20)
#define SPEC_MAX_SECTIONS 100000
#define SPEC_MAX_KEYS 512 /* in one section */
#define SPEC_MAX_VALUE 65536
#define SPEC_MAX_VALUE_LINES 1000

struct origin {
	const char *file;
	u32 line;
};

#define fail_at(origin, format, ...) \
	fail("%s:%u: " format, (origin).file, (origin).line, ##__VA_ARGS__)

struct ini_key {
	const char *name; /* in lower case */
	/* Both have their continuation lines, joined by a space. */
	char *value; /* less the comments at the ends of its lines */
	char *verbatim; /* for shell commands, in which # and ; mean something else */
	struct origin origin;
};

struct ini_section {
	const char *name;
	const char *base; /* what follows the first colon, or NULL */
	struct origin origin;
	VEC(struct ini_key) keys;
};

struct ini_file {
	VEC(struct ini_section) sections;
};

/* Names and origins live in @arena. Free @file whether this fails or not. */
int ini_read(struct ini_file *file, const char *path, struct arena *arena);
void ini_free(struct ini_file *file);

int ini_bool(const struct ini_key *key, bool *value);
/* The index of the key's value in @words, which end with NULL. */
int ini_word(const struct ini_key *key, const char *const *words);

#endif /* SPEC_INI_H */
