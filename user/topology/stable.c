// SPDX-License-Identifier: GPL-2.0
#include "topology/feature_tests.h"
#include "topology/stable.h"

/* Bits of x86's event select register. The driver sets EVENTSEL_INT in every new event. */
#define EVENTSEL_EVENT UINT64_C(0xff)
#define EVENTSEL_UMASK UINT64_C(0xff00)
#define EVENTSEL_INT BIT_ULL(20)
#define EVENTSEL_ADAPTIVE BIT_ULL(34)

/*
 * Intel's offcore events have several codes, one for each register that can hold their config1.
 * When the event is scheduled, intel_fixup_er() gives it the code and umask of a free register.
 */
static const struct {
	u8 code;
	u8 first_code;
} offcore_events[] = {
	{ 0xb7, 0xb7 }, { 0xbb, 0xb7 }, { 0x2a, 0x2a },
	{ 0x2b, 0x2a }, { 0x4f, 0x4f }, { 0xd6, 0xd6 },
};

bool address_is_random(const struct call *call, enum field_id id)
{
	if (fields[id].format != FORMAT_ADDRESS || !attr_has(call->attr, id))
		return false;
	/* These point to a name in the caller's memory. */
	if (id == FIELD_kprobe_func || id == FIELD_uprobe_path)
		return call_get(call, id);
	/* perf takes its addresses from the command line. */
	return call_get(call, id) >= FIRST_RANDOM_ADDRESS && !call_is_by_perf(call);
}

static u64 with_first_offcore_code(u64 hw_config)
{
	for (size_t i = 0; i < ARRAY_SIZE(offcore_events); i++)
		if ((hw_config & EVENTSEL_EVENT) == offcore_events[i].code)
			return (hw_config & ~(EVENTSEL_EVENT | EVENTSEL_UMASK)) |
			       offcore_events[i].first_code;
	return hw_config;
}

u64 stable_hw_config(const struct call *call, u64 hw_config)
{
	const struct attr *attr = call->kernel_attr;
	bool is_pebs;

	if (!attr || !call_has_flag(call, PERFATTR_CALL_HW_CONFIG))
		return hw_config;
	is_pebs = attr_get(attr, FIELD_precise_ip);
	if (attr_get(attr, FIELD_config1) && (is_pebs || hw_config & EVENTSEL_INT))
		hw_config = with_first_offcore_code(hw_config);
	/* intel_pmu_pebs_enable() clears the first and sets the second. */
	if (is_pebs)
		hw_config &= ~(EVENTSEL_INT | EVENTSEL_ADAPTIVE);
	/* intel_pmu_enable_event() clears it if config2 asks for automatic counter reload. */
	if (attr_get(attr, FIELD_config2))
		hw_config &= ~EVENTSEL_INT;
	return hw_config;
}

bool field_is_rewritten(const struct call *call, enum field_id id)
{
	const u64 sent = call_get(call, id), held = attr_get(call->kernel_attr, id);

	/* The core fills in the stack depth, gives the clocks a type, and strips config's PMU. */
	if (id == FIELD_sample_max_stack || (id == FIELD_type && sent == PERF_TYPE_SOFTWARE))
		return false;
	if (id == FIELD_config && type_is_generic_hardware(call_get(call, FIELD_type)))
		return (u32)sent != (u32)held;
	return sent != held && attr_has(call->attr, id);
}
