/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's opens and closes, in the order that they happened. */
#ifndef REPLAY_SCRIPT_H
#define REPLAY_SCRIPT_H

#include "capture/capture.h"

struct step {
	const struct call *call;
	bool closes;
};

typedef VEC(struct step) script;

/* Events that were still open at the end are closed there. */
void script_write(script *steps, const struct capture *capture);

#endif /* REPLAY_SCRIPT_H */
