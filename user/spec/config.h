/* SPDX-License-Identifier: GPL-2.0 */
/* A spec's [config] section. */
#ifndef SPEC_CONFIG_H
#define SPEC_CONFIG_H

#include "spec/ini.h"
#include "topology/feature_tests.h"

#define NR_EXIT_STATUSES 256
#define DEFAULT_TIMEOUT_SECONDS 120

struct kernel_version {
	u64 major;
	u64 minor;
};

/* Strings are NULL where the key is absent. */
struct config {
	const char *command; /* of perf */
	const char *args;
	const char *exec;
	const char *ret; /* as written */
	bool allowed_status[NR_EXIT_STATUSES];
	bool test_ret;
	bool skipping_status[NR_EXIT_STATUSES]; /* the command says that the spec does not apply */

	const char *arch;
	strvec arch_names;
	bool arch_is_negated;
	const char *auxv;
	const char *cpuid;
	strvec cpuid_patterns; /* as in mapfile.csv */
	bool needs_known_cpu; /* one that the event data have */
	const char *kernel_since;
	const char *kernel_until;
	strvec requires;

	u64 timeout_ns;
	const char *user;
	strvec sysctls; /* NAME=VALUE */

	enum feature_test_policy feature_tests;
	bool allow_unexpected;
	bool allow_refused;
	bool has_own_keys; /* that perf's runner does not know */
};

/* @text is NULL for a spec without the section. */
int config_parse(struct config *config, const struct ini_section *text, struct arena *arena);
void config_free(struct config *config);

/* Returns what follows "MAJOR.MINOR", or NULL if @text does not start so. */
const char *kernel_version_parse(const char *text, struct kernel_version *version);
bool kernel_version_before(const struct kernel_version *a, const struct kernel_version *b);

#endif /* SPEC_CONFIG_H */
