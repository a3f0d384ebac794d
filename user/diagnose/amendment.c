// SPDX-License-Identifier: GPL-2.0
#include "attr/value.h"
#include "diagnose/amendment.h"

void amendment_print(FILE *out, const struct amendment *amendment, const struct call *call)
{
	u64 type = call_get(call, FIELD_type);

	for (size_t i = 0; i < amendment->nr_changes; i++) {
		const struct change *change = &amendment->changes[i];

		fprintf(out, "%s%s ", i ? ", " : "set ", fields[change->field].name);
		if (change->field == FIELD_type)
			type = change->value;
		if (fields[change->field].format == FORMAT_BITS) {
			value_print_change(out, change->field, call_get(call, change->field),
					   change->value);
		} else {
			fputs("= ", out);
			value_print(out, change->field, change->value, type);
		}
	}
	if (!amendment->leaves_group)
		return;
	if (amendment->nr_changes)
		fputs(" and ", out);
	fputs("open it outside the group (group_fd = -1)", out);
}
