/* SPDX-License-Identifier: GPL-2.0 */
/* The events that are open on this machine now. */
#ifndef LIVE_HOLDERS_H
#define LIVE_HOLDERS_H

#include "capture/capture.h"

/* Fills an empty capture with them, and with a snapshot. Call module_release() afterwards. */
int holders_read(struct capture *capture);

#endif /* LIVE_HOLDERS_H */
