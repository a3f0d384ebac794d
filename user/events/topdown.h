/* SPDX-License-Identifier: GPL-2.0 */
/* Intel's topdown events, which are fractions of the slots event. */
#ifndef EVENTS_TOPDOWN_H
#define EVENTS_TOPDOWN_H

#include "events/encoding.h"

/* If it is one, sets @slots to the event that must lead it. */
bool encoding_is_topdown(const struct machine *machine, const struct encoding *encoding,
			 struct encoding *slots);

#endif /* EVENTS_TOPDOWN_H */
