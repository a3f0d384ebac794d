/* SPDX-License-Identifier: GPL-2.0 */
/* The short workload that "replay --enable" runs under each group. */
#ifndef REPLAY_WORKLOAD_H
#define REPLAY_WORKLOAD_H

#include "replay/executor.h"

/*
 * Runs it in @task, or in this process if that is NULL; on @cpu, unless that is -1. Returns 0, or
 * the errno of what stopped it.
 */
int workload_run(const struct idle_task *task, int cpu);
/* The task's side of that, for struct executor. */
void workload_serve(int socket);

#endif /* REPLAY_WORKLOAD_H */
