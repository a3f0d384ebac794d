/* SPDX-License-Identifier: GPL-2.0 */
/* Loads perfattr.ko when it is needed, and unloads it when it no longer is. */
#ifndef LIVE_MODULE_H
#define LIVE_MODULE_H

#include "module/abi.h"

/* Opens one of the module's files, without blocking, and loads the module first if it must. */
int module_open(const char *file);
int module_check_abi(const struct perfattr_hello *hello);
/* Unloads the module, unless it has readers or somebody other than perfattr loaded it. */
void module_release(void);

#endif /* LIVE_MODULE_H */
