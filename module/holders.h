/* SPDX-License-Identifier: GPL-2.0 */
/* The file "holders": the events that are open now. It needs no probe. */
#ifndef PERFATTR_HOLDERS_H
#define PERFATTR_HOLDERS_H

#include <linux/fs.h>

extern const struct file_operations holders_fops;

#endif /* PERFATTR_HOLDERS_H */
