/* SPDX-License-Identifier: GPL-2.0 */
/* The auxv key: a Python expression of integers, such as auxv["AT_HWCAP"] & 0x400000 == 0. */
#ifndef SPEC_AUXV_H
#define SPEC_AUXV_H

#include "machine/machine.h"

#define AUXV_MAX_NESTING 64

/* With @machine NULL, only checks the syntax. */
int auxv_evaluate(const char *expression, const struct machine *machine, bool *holds);

#endif /* SPEC_AUXV_H */
