/* SPDX-License-Identifier: GPL-2.0 */
/* Loads perfattr.ko when it is needed, and unloads it when it no longer is. */
#ifndef LIVE_MODULE_H
#define LIVE_MODULE_H

/* Opens one of the module's files, without blocking, and loads the module first if it must. */
int module_open(const char *file);
/* Unloads the module, unless it has readers or somebody other than perfattr loaded it. */
void module_release(void);

#endif /* LIVE_MODULE_H */
