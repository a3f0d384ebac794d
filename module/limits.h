/* SPDX-License-Identifier: GPL-2.0 */
/* Records the sysctls that can make a call fail, with the values that they had at the call. */
#ifndef PERFATTR_LIMITS_H
#define PERFATTR_LIMITS_H

#include "abi.h"

void limits_init(void);
/* Leaves @call alone on a kernel without CONFIG_KALLSYMS_ALL. */
void limits_describe(struct perfattr_call *call);

#endif /* PERFATTR_LIMITS_H */
