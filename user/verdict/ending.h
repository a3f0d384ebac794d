/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a command ended as its spec says. */
#ifndef VERDICT_ENDING_H
#define VERDICT_ENDING_H

#include "report/describe.h"
#include "spec/config.h"
#include "verdict/result.h"

/* If not, sets @result to a failure or a skip. */
bool ended_well(const struct config *config, struct view *view, struct result *result);

#endif /* VERDICT_ENDING_H */
