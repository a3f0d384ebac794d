/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers that all CPUs share: energy, C-state residency and the uncore. Their counts are
 * made up from the host's clock. The two accessors return false for any other register.
 */
#ifndef PMU_PACKAGE_H
#define PMU_PACKAGE_H

#include "profile.h"

void package_init(const struct profile *profile);
bool package_read_msr(uint32_t number, uint64_t *value);
bool package_write_msr(uint32_t number, uint64_t value);

#endif /* PMU_PACKAGE_H */
