// SPDX-License-Identifier: GPL-2.0
#include "attr/value.h"
#include "diagnose/rules.h"

#define RACY_FLAGS (PERFATTR_CALL_ATTR_CHANGED | PERFATTR_CALL_SIZE_UNKNOWN)

bool is_x86(const struct refusal *refusal)
{
	return streq(machine_fact(refusal->machine, "arch") ?: "", "x86_64");
}

void fix_field(const struct refusal *refusal, enum field_id id, u64 value)
{
	struct amendment *fix = &refusal->cause->fix;

	if (value != sent(refusal, id) && fix->nr_changes < MAX_CHANGES)
		fix->changes[fix->nr_changes++] = (struct change){ id, value };
}

void fix_bits_off(const struct refusal *refusal, enum field_id id, u64 bits)
{
	fix_field(refusal, id, sent(refusal, id) & ~bits);
}

void fix_cpu(const struct refusal *refusal)
{
	struct cpulist cpus;

	if (!machine_cpus(refusal->machine, refusal->pmu, &cpus))
		return;
	for_each_cpu(cpu, &cpus) {
		if (cpu != refusal->call->raw.cpu) {
			fix_field(refusal, FIELD_cpu, cpu);
			return;
		}
	}
}

bool because(const struct refusal *refusal, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(refusal->cause->text, sizeof(refusal->cause->text), format, args);
	va_end(args);
	return true;
}

/* A refused call's record has the values at that time. The snapshot has those at the start. */
bool sysctl_at_call(const struct capture *capture, const struct call *call, enum sysctl sysctl,
		    s64 *value)
{
	const struct {
		const char *name;
		s64 recorded;
	} all[] = {
		[SYSCTL_PARANOID] = { "paranoid", call->raw.paranoid },
		[SYSCTL_MAX_SAMPLE_RATE] = { "max_sample_rate", call->raw.max_sample_rate },
		[SYSCTL_MAX_STACK] = { "max_stack", call->raw.max_stack },
	};

	if (!call_has_flag(call, PERFATTR_CALL_LIMITS))
		return machine_number(&capture->machine, value, "sysctl/perf_event_%s",
				      all[sysctl].name);
	*value = all[sysctl].recorded;
	return true;
}

static void read_limits(struct refusal *refusal)
{
	const struct capture *capture = refusal->capture;
	const struct call *call = refusal->call;

	refusal->has_limits =
		sysctl_at_call(capture, call, SYSCTL_PARANOID, &refusal->paranoid) &&
		sysctl_at_call(capture, call, SYSCTL_MAX_SAMPLE_RATE, &refusal->max_sample_rate) &&
		sysctl_at_call(capture, call, SYSCTL_MAX_STACK, &refusal->max_stack);
}

static bool apply_rules(const struct refusal *refusal, enum certainty certainty)
{
	static const struct rule *const tables[] = { attr_rules, access_rules, pmu_rules,
						     group_rules };

	for (size_t i = 0; i < ARRAY_SIZE(tables) && (!i || refusal->call->attr); i++) {
		for (const struct rule *rule = tables[i]; rule->name; rule++) {
			if (rule->error != (int)call_errno(refusal->call) ||
			    rule->certainty != certainty)
				continue;
			*refusal->cause =
				(struct cause){ .rule = rule->name, .certainty = certainty };
			if (rule->is_broken(refusal))
				return true;
		}
	}
	return false;
}

void find_cause(const struct capture *capture, const struct call *call, struct cause *cause)
{
	struct refusal refusal = {
		.capture = capture,
		.machine = &capture->machine,
		.call = call,
		.leader = call->leader && call->leader->attr ? call->leader : NULL,
		.pmu = capture_pmu_asked(capture, call),
		.cause = cause,
	};

	read_limits(&refusal);
	if (apply_rules(&refusal, CAUSE_CERTAIN) || apply_rules(&refusal, CAUSE_LIKELY)) {
		if (call->raw.header.flags & RACY_FLAGS)
			cause->certainty = CAUSE_LIKELY;
		return;
	}
	*cause = (struct cause){ .rule = "driver",
				 .advice = "'perfattr why' finds by trial what it would take" };
	if (call_errno(call) == EACCES || call_errno(call) == EPERM)
		because(&refusal, "the driver or a security module refused it");
	else
		because(&refusal, "the driver refused it");
}

static void find_mmap_cause(const struct refusal *refusal,
			    const struct perfattr_operation *operation)
{
	struct cause *cause = refusal->cause;
	s64 page_size = 0, limit;
	u64 pages;

	machine_number(refusal->machine, &page_size, "page_size");
	pages = page_size > 0 ? operation->argument / page_size - 1 : 0;
	if (operation->result == -EPERM && !has_any_cap(refusal->call, PERFATTR_CAP_IPC_LOCK) &&
	    machine_number(refusal->machine, &limit, "sysctl/perf_event_mlock_kb")) {
		*cause = (struct cause){ "mmap-limit", CAUSE_LIKELY,
					 .advice = "map fewer pages, or raise either limit" };
		because(refusal,
			"%" PRIu64
			" KiB is more than the caller may lock: kernel.perf_event_mlock_kb "
			"(%" PRId64 ") for each CPU, plus RLIMIT_MEMLOCK",
			(u64)operation->argument / KIB, limit);
	} else if (operation->result == -EINVAL && refusal->call->raw.cpu == -1 &&
		   sent(refusal, FIELD_inherit)) {
		*cause = (struct cause){ "mmap-inherit", CAUSE_CERTAIN,
					 .advice = "open it once for each CPU" };
		because(refusal, "an event that is inherited on any CPU cannot be mapped");
	} else if (operation->result == -EINVAL && pages & (pages - 1)) {
		*cause = (struct cause){ "mmap-size", CAUSE_LIKELY, .advice = "map 1 + 2^n pages" };
		because(refusal,
			"the buffer has %" PRIu64 " pages after its first, which is no power of 2",
			pages);
	}
}

void find_operation_cause(const struct capture *capture, const struct call *call,
			  const struct perfattr_operation *operation, struct cause *cause)
{
	const struct refusal refusal = { capture, &capture->machine, call, .cause = cause };

	*cause = (struct cause){};
	if (operation->request == PERFATTR_REQUEST_MMAP) {
		find_mmap_cause(&refusal, operation);
	} else if (operation->request == PERF_EVENT_IOC_SET_FILTER &&
		   operation->result == -EINVAL) {
		*cause = (struct cause){
			"filter", CAUSE_LIKELY,
			.advice = "check it against the event's format file in tracefs"
		};
		because(&refusal,
			"the filter does not parse, or names a field that the event lacks");
	}
}

void amendment_print(FILE *out, const struct amendment *amendment, const struct call *call)
{
	u64 type = call_get(call, FIELD_type);

	for (const struct change *change = amendment->changes;
	     change < amendment->changes + amendment->nr_changes; change++) {
		fprintf(out, "%s%s ", change == amendment->changes ? "set " : ", ",
			fields[change->field].name);
		type = change->field == FIELD_type ? change->value : type;
		if (fields[change->field].format == FORMAT_BITS) {
			value_print_change(out, change->field, call_get(call, change->field),
					   change->value);
		} else {
			fputs("= ", out);
			value_print(out, change->field, change->value, type);
		}
	}
	if (amendment->leaves_group)
		fprintf(out, "%sopen it outside the group (group_fd = -1)",
			amendment->nr_changes ? " and " : "");
}
