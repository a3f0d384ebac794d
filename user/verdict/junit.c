// SPDX-License-Identifier: GPL-2.0
#include "util/clock.h"
#include "util/text.h"
#include "verdict/junit.h"

static void put_xml(FILE *out, const char *text)
{
	while (*text) {
		const size_t len = strcspn(text, "\n");
		char *line __free = text_escape(text, len);

		for (const char *at = line; *at; at++) {
			if (strchr("<>&\"", *at))
				fprintf(out, "&#%d;", *at);
			else
				fputc(*at, out);
		}
		text += len;
		if (*text)
			fputc(*text++, out);
	}
}

static void print_case(FILE *out, const struct test *test)
{
	static const char *const elements[NR_OUTCOMES] = {
		[OUTCOME_FAIL] = "failure",
		[OUTCOME_SKIP] = "skipped",
		[OUTCOME_ERROR] = "error",
	};
	const struct result *result = &test->result;
	const char *element = elements[result->outcome];

	fputs("  <testcase classname=\"perfattr\" name=\"", out);
	put_xml(out, test->name);
	fprintf(out, "\" time=\"%.3f\">\n", (double)result->duration_ns / NSEC_PER_SEC);
	if (element) {
		fprintf(out, "    <%s message=\"", element);
		put_xml(out, result->reason);
		fputs("\">", out);
	} else {
		element = "system-out";
		fprintf(out, "    <%s>", element);
		if (result->outcome == OUTCOME_XFAIL)
			fputs("XFAIL ", out);
		put_xml(out, result->reason);
		fputc('\n', out);
	}
	if (result->details)
		put_xml(out, result->details);
	fprintf(out, "</%s>\n  </testcase>\n", element);
}

void junit_print(FILE *out, const suite *tests)
{
	size_t counts[NR_OUTCOMES];

	suite_count(tests, counts);
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"perfattr\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		tests->nr, counts[OUTCOME_FAIL], counts[OUTCOME_ERROR], counts[OUTCOME_SKIP]);
	vec_for_each(test, tests)
		print_case(out, test);
	fputs("</testsuite>\n", out);
}
