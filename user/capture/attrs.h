/* SPDX-License-Identifier: GPL-2.0 */
/* A capture stores each distinct attr once, so attrs can be compared by their addresses. */
#ifndef CAPTURE_ATTRS_H
#define CAPTURE_ATTRS_H

#include "capture/capture.h"

/* Sets the attr and the kernel_attr of @call from the variable parts of its record. */
void attrs_add(struct capture *capture, struct call *call, const struct perfattr_call *raw);
/* The attr of @capture that equals @old, which is another capture's or NULL. */
const struct attr *attrs_copy(struct capture *capture, const struct attr *old);

#endif /* CAPTURE_ATTRS_H */
