// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>

#include "events/formula.h"
#include "util/error.h"

#define DIGITS "0123456789"

/* Binary operators, loosest first. */
static const char *const levels[] = { "|", "^", "&", "<>", "+-", "*/%" };

enum token {
	TOKEN_END,
	TOKEN_NUMBER,
	TOKEN_WORD,
	TOKEN_LITERAL,
	TOKEN_SIGN
};

struct parser {
	const char *start; /* of the current token */
	const char *end;
	enum token token;
	const struct formula_context *context;
	/* Each subexpression's identifiers are a run at the end, so a dead one can be cut out. */
	strvec *identifiers;
	unsigned int nesting;
};

struct value {
	bool is_constant;
	double number;
};

static int parse_expression(struct parser *parser, struct value *value);

static size_t word_len(const char *text)
{
	const char *at = text;

	for (;; at++) {
		if (*at == '\\' && at[1] && strchr("-,=", at[1]))
			at++;
		else if (*at == '=' && at > text) /* perf's build adds the missing backslash */
			continue;
		else if (!isalnum((u8)*at) && !(*at && strchr("_.:@?", *at)))
			return at - text;
	}
}

static size_t number_len(const char *text)
{
	const char *at = text + strspn(text, DIGITS), *exponent;

	if (*at == '.')
		at += 1 + strspn(at + 1, DIGITS);
	if (at == text || (at == text + 1 && *text == '.'))
		return 0;
	if (*at != 'e')
		return at - text;
	exponent = at + 1 + (at[1] == '-');
	if (isdigit((u8)*exponent))
		at = exponent + strspn(exponent, DIGITS);
	return at - text;
}

/* The longest token wins, and a number wins a tie. Like perf, it skips what it does not know. */
static void advance(struct parser *parser)
{
	const char *at = parser->end;
	size_t len;

	while (*at && !word_len(at) && !strchr("#|^&<>+-*/%(),", *at))
		at++;
	len = word_len(at);
	if (!*at) {
		parser->token = TOKEN_END;
	} else if (*at == '#') {
		parser->token = TOKEN_LITERAL;
		len = 1 + word_len(at + 1);
	} else if (!len) {
		parser->token = TOKEN_SIGN;
		len = 1;
	} else if (number_len(at) >= len) {
		parser->token = TOKEN_NUMBER;
		len = number_len(at);
	} else {
		parser->token = TOKEN_WORD;
	}
	parser->start = at;
	parser->end = at + len;
}

static bool takes(struct parser *parser, const char *text)
{
	if (!skip_prefix(parser->start, text) || parser->start + strlen(text) != parser->end)
		return false;
	advance(parser);
	return true;
}

static int fail_syntax(const struct parser *parser)
{
	if (parser->token == TOKEN_END)
		return fail("the formula ends too early");
	return fail("cannot understand the formula at '%.40s'", parser->start);
}

static int expect(struct parser *parser, const char *text)
{
	if (!takes(parser, text))
		return fail_syntax(parser);
	return 0;
}

static char *take_text(struct parser *parser)
{
	char *text = xcalloc(parser->end - parser->start + 1, 1), *out = text;

	for (const char *at = parser->start; at < parser->end; at++) {
		if (*at == '@')
			*out++ = '/';
		else if (*at != '\\')
			*out++ = *at;
	}
	advance(parser);
	return text;
}

static void cut_identifiers(struct parser *parser, size_t from, size_t to)
{
	strvec *all = parser->identifiers;

	if (from == to)
		return;
	for (size_t i = from; i < to; i++)
		free(all->at[i]);
	memmove(all->at + from, all->at + to, (all->nr - to) * sizeof(*all->at));
	all->nr -= to - from;
}

/* Takes the current token as the name that @kind is about. */
static int take_constant(struct parser *parser, enum constant_kind kind, struct value *value)
{
	char *name __free = take_text(parser);

	value->is_constant = true;
	return parser->context->evaluate(parser->context->data, kind, name, &value->number);
}

static int parse_constant_function(struct parser *parser, enum constant_kind kind,
				   struct value *value)
{
	if (expect(parser, "("))
		return -1;
	if (parser->token != TOKEN_WORD)
		return fail_syntax(parser);
	if (take_constant(parser, kind, value))
		return -1;
	return expect(parser, ")");
}

static int parse_to_bracket(struct parser *parser, struct value *value)
{
	if (parse_expression(parser, value))
		return -1;
	return expect(parser, ")");
}

static int parse_pair(struct parser *parser, struct value *first, struct value *second)
{
	if (expect(parser, "(") || parse_expression(parser, first) || expect(parser, ","))
		return -1;
	return parse_to_bracket(parser, second);
}

static int parse_ratio(struct parser *parser, struct value *value)
{
	const size_t start = parser->identifiers->nr;
	struct value divisor;

	if (parse_pair(parser, value, &divisor))
		return -1;
	if (divisor.is_constant && divisor.number == 0) {
		cut_identifiers(parser, start, parser->identifiers->nr);
		*value = divisor;
	} else if (divisor.is_constant) {
		value->number /= divisor.number;
	} else {
		value->is_constant = false;
	}
	return 0;
}

static int parse_operand(struct parser *parser, struct value *value)
{
	struct value first, second;

	*value = (struct value){};
	if (takes(parser, "("))
		return parse_to_bracket(parser, value);
	if (takes(parser, "source_count") || takes(parser, "aggr_nr")) {
		if (expect(parser, "("))
			return -1;
		return parse_to_bracket(parser, &first);
	}
	if (takes(parser, "min") || takes(parser, "max"))
		return parse_pair(parser, &first, &second);
	if (takes(parser, "d_ratio"))
		return parse_ratio(parser, value);
	if (takes(parser, "has_event"))
		return parse_constant_function(parser, CONSTANT_HAS_EVENT, value);
	if (takes(parser, "strcmp_cpuid_str"))
		return parse_constant_function(parser, CONSTANT_CPUID_MATCHES, value);
	if (parser->token == TOKEN_LITERAL) {
		parser->start += strlen("#");
		return take_constant(parser, CONSTANT_LITERAL, value);
	}

	if (takes(parser, "NaN")) {
		*value = (struct value){ true, NAN };
	} else if (parser->token == TOKEN_NUMBER) {
		*value = (struct value){ true, strtod(parser->start, NULL) };
		advance(parser);
	} else if (parser->token == TOKEN_WORD) {
		vec_push(parser->identifiers, take_text(parser));
	} else {
		return fail_syntax(parser);
	}
	return 0;
}

static double apply(char sign, double left, double right)
{
	switch (sign) {
	case '|':
		return left != 0 || right != 0;
	case '^':
		return (left != 0) != (right != 0);
	case '&':
		return left != 0 && right != 0;
	case '<':
		return left < right;
	case '>':
		return left > right;
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case '/':
		return right != 0 ? left / right : NAN;
	default:
		return fmod(trunc(left), trunc(right));
	}
}

/* Whether this operand alone decides the result. */
static bool short_circuits(char sign, struct value operand)
{
	if (!operand.is_constant)
		return false;
	return (sign == '|' && operand.number != 0) || (sign == '&' && operand.number == 0);
}

static int parse_level(struct parser *parser, size_t level, struct value *value)
{
	const size_t start = parser->identifiers->nr;
	bool negated = false;

	if (level == ARRAY_SIZE(levels)) {
		while (takes(parser, "-"))
			negated = !negated;
		if (parse_operand(parser, value))
			return -1;
		if (negated)
			value->number = -value->number;
		return 0;
	}
	if (parse_level(parser, level + 1, value))
		return -1;
	while (parser->token == TOKEN_SIGN && strchr(levels[level], *parser->start)) {
		const char sign = *parser->start;
		struct value right;

		advance(parser);
		if (parse_level(parser, level + 1, &right))
			return -1;
		if (short_circuits(sign, *value) || short_circuits(sign, right)) {
			cut_identifiers(parser, start, parser->identifiers->nr);
			*value = (struct value){ true, sign == '|' };
		} else {
			value->is_constant &= right.is_constant;
			value->number = apply(sign, value->number, right.number);
		}
	}
	return 0;
}

/* What follows "A if". The identifiers of A are those from @start on. */
static int parse_choice(struct parser *parser, size_t start, struct value *value)
{
	const size_t condition_start = parser->identifiers->nr;
	struct value condition, other;

	if (parse_level(parser, 0, &condition) || expect(parser, "else") ||
	    parse_expression(parser, &other))
		return -1;
	if (condition.is_constant && condition.number != 0) {
		cut_identifiers(parser, condition_start, parser->identifiers->nr);
	} else if (condition.is_constant) {
		cut_identifiers(parser, start, condition_start);
		*value = other;
	} else if (value->is_constant && other.is_constant && value->number == other.number) {
		cut_identifiers(parser, start, parser->identifiers->nr);
	} else {
		value->is_constant = false;
	}
	return 0;
}

static int parse_expression(struct parser *parser, struct value *value)
{
	const size_t start = parser->identifiers->nr;

	if (++parser->nesting > FORMULA_MAX_NESTING)
		return fail("the formula is nested deeper than the limit of %d",
			    FORMULA_MAX_NESTING);
	if (parse_level(parser, 0, value) ||
	    (takes(parser, "if") && parse_choice(parser, start, value)))
		return -1;
	parser->nesting--;
	return 0;
}

int formula_identifiers(const char *formula, const struct formula_context *context,
			strvec *identifiers)
{
	struct parser parser = { .end = formula, .context = context, .identifiers = identifiers };
	struct value value;

	advance(&parser);
	if (parse_expression(&parser, &value))
		return -1;
	if (parser.token != TOKEN_END)
		return fail_syntax(&parser);
	return 0;
}
