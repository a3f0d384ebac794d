/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a spec is meant for a machine. */
#ifndef VERDICT_APPLIES_H
#define VERDICT_APPLIES_H

#include "machine/machine.h"
#include "spec/config.h"
#include "verdict/result.h"

/* If not, sets @result to a skip; or to an error, if the snapshot does not tell. */
bool spec_applies(const struct config *config, const struct machine *machine,
		  struct result *result);

#endif /* VERDICT_APPLIES_H */
