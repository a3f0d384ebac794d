// SPDX-License-Identifier: GPL-2.0
#include "util/color.h"
#include "util/text.h"
#include "verdict/ktap.h"

char *ktap_escape(const char *text)
{
	char *printable __free = text_escape(text, SIZE_MAX), *escaped;
	FILE *out = text_stream(&escaped);

	for (const char *at = printable; *at; at++) {
		if (*at == '#')
			fprintf(out, "\\x%02x", *at);
		else
			fputc(*at, out);
	}
	fclose(out);
	return escaped;
}

void ktap_start(const suite *tests)
{
	color_choose_fd(STDOUT_FILENO);
	printf("KTAP version 1\n1..%zu\n", tests->nr);
	fflush(stdout);
}

static void print_details(const char *details)
{
	while (*details) {
		const size_t len = strcspn(details, "\n");
		char *line __free = text_escape(details, len);

		printf("# %s%s%s\n", color(*line == ' ' ? COLOR_RESET : COLOR_BOLD), line,
		       color(COLOR_RESET));
		details += len;
		if (*details)
			details++;
	}
}

void ktap_result(const suite *tests, const struct test *test)
{
	static const struct {
		const char *status;
		const char *directive;
		enum color color;
	} forms[] = {
		[OUTCOME_PASS] = { "ok", "", COLOR_GREEN },
		[OUTCOME_FAIL] = { "not ok", "FAIL ", COLOR_RED },
		[OUTCOME_SKIP] = { "ok", "SKIP ", COLOR_YELLOW },
		[OUTCOME_ERROR] = { "not ok", "ERROR ", COLOR_RED },
		[OUTCOME_XFAIL] = { "ok", "XFAIL ", COLOR_YELLOW },
	};
	char *name __free = ktap_escape(test->name),
		   *reason __free = ktap_escape(test->result.reason);
	const enum outcome outcome = test->result.outcome;

	if (test->result.details)
		print_details(test->result.details);
	printf("%s%s%s %td %s # %s%s\n", color(forms[outcome].color), forms[outcome].status,
	       color(COLOR_RESET), test - tests->at + 1, name, forms[outcome].directive, reason);
	fflush(stdout);
}

void ktap_finish(const suite *tests)
{
	size_t counts[NR_OUTCOMES];

	suite_count(tests, counts);
	printf("# Totals: pass:%zu fail:%zu xfail:%zu skip:%zu error:%zu\n", counts[OUTCOME_PASS],
	       counts[OUTCOME_FAIL], counts[OUTCOME_XFAIL], counts[OUTCOME_SKIP],
	       counts[OUTCOME_ERROR]);
}
