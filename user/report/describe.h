/* SPDX-License-Identifier: GPL-2.0 */
/* Calls and events in words. Text that other programs supplied comes out escaped. */
#ifndef REPORT_DESCRIBE_H
#define REPORT_DESCRIBE_H

#include "report/view.h"
#include "topology/topology.h"

/* What it measures: "cycles", "sched:sched_switch", "icache.hit (cpu 0x180)", "kprobe do_exit". */
void describe_name(FILE *out, struct view *view, const struct call *call);
/* Whether describe_name() already shows the field's value. */
bool name_covers(const struct attr *attr, enum field_id id);
/* One value; a type or a raw config comes with the name that the machine has for it. */
void describe_value(FILE *out, struct view *view, const struct attr *attr, enum field_id id);
/* "+exclude_kernel, precise_ip 3 -> 2". Prints nothing if the attrs are equal. */
void describe_changes(FILE *out, struct view *view, const struct attr *from, const struct attr *to);

/* "self", "child", "cgroup /a", ... */
void describe_target(FILE *out, struct view *view, const struct call *call);
/* The name of its errno, or @if_accepted. */
const char *outcome_name(const struct call *call, const char *if_accepted);
/* "CPUs 0-3", "any CPU". */
void describe_cpus(FILE *out, const struct event *event);
/* The value of a spec's layout key: "2*0..1 0" is two targets on CPUs 0 and 1, and one on 0. */
void describe_layout(FILE *out, const struct event *event);
/* The CPUs of the target whose calls begin at @start: "0..3", then @separator, then "8". */
void describe_target_cpus(FILE *out, const struct event *event, u32 start, const char *separator);
/* Its name, its target and CPUs, its place in a group, and its errno. */
void describe_event(FILE *out, struct view *view, const struct event *event);

#endif /* REPORT_DESCRIBE_H */
