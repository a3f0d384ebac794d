/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_HOLDERS_H
#define REPORT_HOLDERS_H

#include "report/describe.h"

/* The calls of the view's capture are the module's holder records. */
void print_holders(FILE *out, struct view *view, bool as_json);

#endif /* REPORT_HOLDERS_H */
