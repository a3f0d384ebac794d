// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "spec/auxv.h"
#include "util/error.h"
#include "util/text.h"

#define VALUE_BITS 64

/* Python's precedence, loosest first. Unlike C's, its comparisons are looser than its bitwise operators. */
enum level {
	LEVEL_OR,
	LEVEL_AND,
	LEVEL_NOT,
	LEVEL_COMPARE,
	LEVEL_BIT_OR,
	LEVEL_XOR,
	LEVEL_BIT_AND,
	LEVEL_SHIFT,
	LEVEL_OPERAND
};

enum auxv_op {
	OP_OR,
	OP_AND,
	OP_LEFT,
	OP_RIGHT,
	OP_EQ,
	OP_NE,
	OP_LE,
	OP_GE,
	OP_LT,
	OP_GT,
	OP_BIT_OR,
	OP_XOR,
	OP_BIT_AND,
	NR_OPERATORS
};

/* "<<" and "<=" must come before "<", which they start with. */
static const struct {
	const char *token;
	enum level level;
} operators[NR_OPERATORS] = {
	[OP_OR] = { "or", LEVEL_OR },	       [OP_AND] = { "and", LEVEL_AND },
	[OP_LEFT] = { "<<", LEVEL_SHIFT },     [OP_RIGHT] = { ">>", LEVEL_SHIFT },
	[OP_EQ] = { "==", LEVEL_COMPARE },     [OP_NE] = { "!=", LEVEL_COMPARE },
	[OP_LE] = { "<=", LEVEL_COMPARE },     [OP_GE] = { ">=", LEVEL_COMPARE },
	[OP_LT] = { "<", LEVEL_COMPARE },      [OP_GT] = { ">", LEVEL_COMPARE },
	[OP_BIT_OR] = { "|", LEVEL_BIT_OR },   [OP_XOR] = { "^", LEVEL_XOR },
	[OP_BIT_AND] = { "&", LEVEL_BIT_AND },
};

struct parser {
	const char *at;
	const struct machine *machine;
	unsigned int nesting;
};

static int parse(struct parser *parser, enum level level, u64 *value);

static bool next_is(struct parser *parser, const char *token)
{
	const char *after;

	parser->at += strspn(parser->at, " \t");
	after = skip_prefix(parser->at, token);
	return after && !(isalpha((u8)*token) && isalnum((u8)*after));
}

static bool take_token(struct parser *parser, const char *token)
{
	if (!next_is(parser, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static char *take_word(struct parser *parser)
{
	const char *start = parser->at;

	while (isalnum((u8)*parser->at) || *parser->at == '_')
		parser->at++;
	return xstrndup(start, parser->at - start);
}

static int fail_syntax(const struct parser *parser)
{
	if (!*parser->at)
		return fail("auxv: the expression is incomplete");
	return fail("auxv: cannot understand '%.40s'", parser->at);
}

/* What follows the word auxv: ["AT_NAME"] */
static int parse_lookup(struct parser *parser, u64 *value)
{
	char *name __free = NULL;
	const char *quote, *fact;

	if (!take_token(parser, "["))
		return fail_syntax(parser);
	quote = next_is(parser, "'") ? "'" : "\"";
	if (!take_token(parser, quote))
		return fail_syntax(parser);
	name = take_word(parser);
	if (!take_token(parser, quote) || !take_token(parser, "]"))
		return fail_syntax(parser);

	*value = 0;
	if (!parser->machine)
		return 0;
	fact = machine_fact(parser->machine, "auxv/%s", name);
	if (!fact || !text_to_u64(fact, value))
		return fail("the capture has no auxv entry %s", name);
	return 0;
}

static int parse_nested(struct parser *parser, enum level level, u64 *value)
{
	if (++parser->nesting > AUXV_MAX_NESTING)
		return fail("auxv: nested deeper than the limit of %d", AUXV_MAX_NESTING);
	if (parse(parser, level, value))
		return -1;
	parser->nesting--;
	return 0;
}

static int parse_operand(struct parser *parser, u64 *value)
{
	char *word __free = NULL;
	struct parser before;

	if (take_token(parser, "auxv"))
		return parse_lookup(parser, value);
	if (take_token(parser, "(")) {
		if (parse_nested(parser, LEVEL_OR, value))
			return -1;
		if (!take_token(parser, ")"))
			return fail_syntax(parser);
		return 0;
	}
	before = *parser;
	word = take_word(parser);
	if (!text_to_u64(word, value))
		return fail_syntax(&before);
	return 0;
}

static u64 apply(enum auxv_op op, u64 left, u64 right)
{
	const u64 results[NR_OPERATORS] = {
		[OP_OR] = left ?: right,
		[OP_AND] = left ? right : 0,
		[OP_LEFT] = right < VALUE_BITS ? left << right : 0,
		[OP_RIGHT] = right < VALUE_BITS ? left >> right : 0,
		[OP_EQ] = left == right,
		[OP_NE] = left != right,
		[OP_LE] = left <= right,
		[OP_GE] = left >= right,
		[OP_LT] = (left < right),
		[OP_GT] = (left > right),
		[OP_BIT_OR] = left | right,
		[OP_XOR] = left ^ right,
		[OP_BIT_AND] = left & right,
	};

	return results[op];
}

/* NR_OPERATORS if the next token is not one of this level. */
static enum auxv_op take_operator(struct parser *parser, enum level level)
{
	enum auxv_op op = 0;

	while (op < NR_OPERATORS && !next_is(parser, operators[op].token))
		op++;
	if (op < NR_OPERATORS && operators[op].level == level &&
	    take_token(parser, operators[op].token))
		return op;
	return NR_OPERATORS;
}

static int parse(struct parser *parser, enum level level, u64 *value)
{
	bool chain_holds = true;
	enum auxv_op op;
	u64 left, right;

	if (level == LEVEL_OPERAND)
		return parse_operand(parser, value);
	if (level == LEVEL_NOT && take_token(parser, "not")) {
		if (parse_nested(parser, LEVEL_NOT, value))
			return -1;
		*value = !*value;
		return 0;
	}

	if (parse(parser, level + 1, value))
		return -1;
	for (left = *value; (op = take_operator(parser, level)) != NR_OPERATORS; left = right) {
		if (parse(parser, level + 1, &right))
			return -1;
		/* a < b < c means a < b and b < c. */
		chain_holds = chain_holds && apply(op, left, right);
		if (level == LEVEL_COMPARE)
			*value = chain_holds;
		else
			*value = apply(op, *value, right);
	}
	return 0;
}

int auxv_evaluate(const char *expression, const struct machine *machine, bool *holds)
{
	struct parser parser = { .at = expression, .machine = machine };
	u64 value = 0;

	if (parse(&parser, LEVEL_OR, &value))
		return -1;
	*holds = value;
	if (*parser.at)
		return fail_syntax(&parser);
	return 0;
}
