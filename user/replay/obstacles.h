/* SPDX-License-Identifier: GPL-2.0 */
/* Which calls are not made again, because that would be unsafe or would prove nothing. */
#ifndef REPLAY_OBSTACLES_H
#define REPLAY_OBSTACLES_H

#include "replay/plan.h"

enum obstacle find_obstacle(const struct plan *plan, const struct request *request);

#endif /* REPLAY_OBSTACLES_H */
