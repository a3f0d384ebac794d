/* SPDX-License-Identifier: GPL-2.0 */
/* Records as JSON, one object a line. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "report/describe.h"

/* The objects are filled in again for each line, which costs far less than making them. */
struct json_writer {
	struct json_object *call;
	struct json_object *release;
	struct json_object *operation;
};

/* @call is what capture_add() returned for the record. Prints nothing for facts. */
void json_print_record(struct json_writer *writer, FILE *out, struct view *view,
		       const struct perfattr_header *record, const struct call *call);
void json_print_error(FILE *out, const char *message);
void json_writer_free(struct json_writer *writer);

#endif /* REPORT_JSON_H */
