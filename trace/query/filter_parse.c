/* Parses a filter by recursive descent. Each rule returns its node's index, or FAILED. A failure stops the
 * task, after which no node can be added, so a rule need not check its children before it passes them on.
 *
 *   or         = and {("||" | "or") and}
 *   and        = negation {("&&" | "and") negation}
 *   negation   = ("!" | "not") negation | name-field ("==" | "!=") name | comparison
 *   comparison = arithmetic [relation arithmetic | "in" arithmetic ".." arithmetic]
 *   arithmetic = signed {operator signed}, which binds as binary_operators says
 *   signed     = "-" signed | atom
 *   atom       = number | word | string | "@" name | "(" or ")" | ("abs" | "isnan" | "isinf") "(" arithmetic
 * ")"
 *
 * The words and, or, not and abs are not reserved. Each is an operator only where a name could not stand, so
 * that tags and axes may be called by them.
 */
#include "trace/query/filter_words.h"
#include "trace/query/lexer.h"

enum { FAILED = -1, NO_NODE = -1, MAX_DEPTH = 64 };

struct parser {
    struct task *task;
    struct filter *filter;
    const char *text;
    struct name_scope scope;
    struct token token; /* the next one */
    size_t taken_end;   /* where the token before it ends */
    size_t error_offset;
    int depth;     /* of parentheses, negations and signs */
    int tag_value; /* the node that stands for a tag's value in the test being parsed, or NO_NODE */
};

struct binary_operator {
    const char *spelling;
    enum operation operation;
    int tightness;
};

/* They bind as in C, except that all are tighter than the comparisons. */
static const struct binary_operator binary_operators[] = {
    {"|", OP_BIT_OR, 1},       {"^", OP_BIT_XOR, 2}, {"&", OP_BIT_AND, 3},  {"<<", OP_SHIFT_LEFT, 4},
    {">>", OP_SHIFT_RIGHT, 4}, {"+", OP_ADD, 5},     {"-", OP_SUBTRACT, 5}, {"*", OP_MULTIPLY, 6},
    {"/", OP_DIVIDE, 6},       {"%", OP_MODULO, 6},
};

struct relation {
    const char *spelling;
    unsigned accept;
};

static const struct relation relations[] = {
    {"==", ACCEPT_EQUAL},  {"!=", ACCEPT_LESS | ACCEPT_GREATER | ACCEPT_UNORDERED},
    {"<", ACCEPT_LESS},    {"<=", ACCEPT_LESS | ACCEPT_EQUAL},
    {">", ACCEPT_GREATER}, {">=", ACCEPT_GREATER | ACCEPT_EQUAL},
};

typedef int grammar_rule(struct parser *parser);

static grammar_rule parse_or, parse_arithmetic;

/* ---- Tokens and errors ---- */

static int fail_at(struct parser *parser, size_t offset, const char *message)
{
    if (task_running(parser->task))
        parser->error_offset = offset;
    task_fail(parser->task, GPUTRACE_E_INVALID, "%s", message);
    return FAILED;
}

/* Fails at the next token. If that is malformed, its own problem is the better message. */
static int fail_expecting(struct parser *parser, const char *what)
{
    struct token token = parser->token;
    if (token.kind == TOKEN_BAD)
        return fail_at(parser, token.start, token.problem);
    return fail_at(parser, token.start, brief("expected %s", what).text);
}

/* Fails at an & or a | that seems to join conditions. */
static int fail_at_bit_operator(struct parser *parser, size_t offset)
{
    bool is_and = parser->text[offset] == '&';
    return fail_at(parser, offset, is_and ? "write && for \"and\"" : "write || for \"or\"");
}

static void advance(struct parser *parser)
{
    parser->taken_end = parser->token.end;
    parser->token = token_at(parser->text, parser->token.end);
}

static bool next_is(const struct parser *parser, const char *spelling)
{
    return token_is(parser->text, parser->token, spelling);
}

/* The token after the next. */
static struct token peek(const struct parser *parser)
{
    return token_at(parser->text, parser->token.end);
}

static bool is_any_of(const struct parser *parser, struct token token, const char *one, const char *other)
{
    return token_is(parser->text, token, one) || token_is(parser->text, token, other);
}

/* Moves past the next token if it is this one. */
static bool take(struct parser *parser, const char *spelling)
{
    if (!next_is(parser, spelling))
        return false;
    advance(parser);
    return true;
}

static bool could_be_name(struct token token)
{
    return token.kind == TOKEN_WORD || token.kind == TOKEN_STRING || token.kind == TOKEN_NUMBER;
}

/* ---- Adding nodes ---- */

/* The pointer lasts until the next node is added. */
static struct node *node_at(const struct parser *parser, int index)
{
    assert(index >= 0 && (size_t)index < parser->filter->nodes.count);
    return &parser->filter->nodes.items[index];
}

/* Adds a node that spans from `start` to the last token taken. */
static int add_node(struct parser *parser, size_t start, enum node_kind kind, unsigned uses)
{
    if (parser->filter->nodes.count == MAX_NODES)
        return fail_at(parser, start, "the filter is too long");

    struct node node = {
        .kind = kind,
        .uses = uses,
        .left = NO_CHILD,
        .right = NO_CHILD,
        .upper = NO_CHILD,
        .component = ALL_COMPONENTS,
        .start = start,
        .end = parser->taken_end,
    };
    if (!task_running(parser->task) || !LIST_PUSH(parser->task, &parser->filter->nodes, node))
        return FAILED;
    return (int)parser->filter->nodes.count - 1;
}

/* Adds a node with one child or two. */
static int add_parent(struct parser *parser, size_t start, enum node_kind kind, int left, int right)
{
    int index = add_node(parser, start, kind, 0);
    if (index == FAILED)
        return FAILED;

    struct node *node = node_at(parser, index);
    node->left = left;
    node->right = right;
    node->uses = node_at(parser, left)->uses;
    if (right != NO_CHILD)
        node->uses |= node_at(parser, right)->uses;
    return index;
}

/* Takes the next token as the name of a new node. */
static int add_named(struct parser *parser, size_t start, enum node_kind kind, unsigned uses)
{
    struct text name = {0};
    token_text(parser->text, parser->token, &name);
    advance(parser);
    if (name.failed)
        task_out_of_memory(parser->task);

    int index = add_node(parser, start, kind, uses);
    if (index == FAILED)
        text_free(&name);
    else
        node_at(parser, index)->name = name.bytes;
    return index;
}

static int add_comparison(struct parser *parser, size_t start, unsigned accept, int left, int right)
{
    int index = add_parent(parser, start, NODE_COMPARE, left, right);
    if (index != FAILED)
        node_at(parser, index)->accept = accept;
    return index;
}

static int add_arithmetic(struct parser *parser, size_t start, enum operation operation, int left, int right)
{
    int index = add_parent(parser, start, NODE_ARITHMETIC, left, right);
    if (index != FAILED)
        node_at(parser, index)->operation = operation;
    return index;
}

/* Ends a test of numbers. If a tag stood for its value there, it asks for that tag too: `acc > 3` becomes
 * `tag == acc && value > 3`. */
static int finish_test(struct parser *parser, size_t start, int test)
{
    int value = parser->tag_value;
    parser->tag_value = NO_NODE;
    if (value == NO_NODE)
        return test;

    int tag = add_node(parser, start, NODE_TAG_IS, USES_TAG);
    if (tag != FAILED)
        node_at(parser, tag)->name = copy_string(parser->task, node_at(parser, value)->name);
    return add_parent(parser, start, NODE_AND, tag, test);
}

/* ---- Numbers or conditions ---- */

static bool is_condition(const struct node *node)
{
    switch (node->kind) {
    case NODE_AND:
    case NODE_OR:
    case NODE_NOT:
    case NODE_COMPARE:
    case NODE_BETWEEN:
    case NODE_IS_NAN:
    case NODE_IS_INF:
    case NODE_TAG_IS:
    case NODE_TAG_CONTAINS:
    case NODE_KIND_IS:
    case NODE_FILE_IS:
    case NODE_KERNEL_IS:
    case NODE_LABEL_IS: return true;
    default: return false;
    }
}

/* Takes a node where a number is due. Only there does a word mean a field, since a tag may well be called x.
 */
static int as_number(struct parser *parser, int index)
{
    if (index == FAILED)
        return FAILED;
    struct node *node = node_at(parser, index);
    if (is_condition(node))
        return fail_at(parser, node->start, "expected a number or a field, not a condition");

    bool is_tag = node->kind == NODE_WORD && resolve_word(parser->scope, node);
    if (!is_tag)
        return index;

    if (parser->tag_value != NO_NODE && strcmp(node_at(parser, parser->tag_value)->name, node->name) != 0)
        return fail_at(parser, node->start, "an entry has only one tag: write @ before the other");
    parser->tag_value = index;
    return index;
}

/* Takes a node where a condition is due. There a word is part of a tag's name, and a number is a thread. */
static int as_condition(struct parser *parser, int index)
{
    if (index == FAILED)
        return FAILED;
    struct node *node = node_at(parser, index);
    if (is_condition(node))
        return index;

    if (node->kind == NODE_WORD) {
        node->kind = NODE_TAG_CONTAINS;
        node->uses = USES_TAG;
        return index;
    }
    if (node->kind != NODE_CONSTANT || node->constant.type != TYPE_U64)
        return fail_expecting(parser, "a comparison: == != < <= > >= or in");

    size_t start = node->start;
    int thread = add_node(parser, start, NODE_COORDINATE, USES_THREAD);
    if (thread != FAILED)
        node_at(parser, thread)->which = COORD_THREAD;
    return add_comparison(parser, start, ACCEPT_EQUAL, thread, index);
}

/* ---- The grammar, from the tightest binding to the loosest ---- */

/* Parses the name after an @, which is at `start`. */
static int parse_reference(struct parser *parser, size_t start)
{
    struct filter *filter = parser->filter;
    if (!could_be_name(parser->token))
        return fail_expecting(parser, "a tag after @");
    if (filter->reference_count == MAX_REFERENCES)
        return fail_at(parser, start,
                       brief("a filter can hold at most %d @ references", MAX_REFERENCES).text);

    bool is_bare_word = parser->token.kind == TOKEN_WORD;
    int index = add_named(parser, start, NODE_REFERENCE, USES_HISTORY);
    if (index == FAILED)
        return FAILED;

    struct node *node = node_at(parser, index);
    if (is_bare_word)
        node->component = split_component(node->name);
    node->which = filter->reference_count++;
    filter->references[node->which] = node->name;
    return index;
}

/* Applies a rule one level deeper. The depth is limited so that no filter can overflow the stack. */
static int parse_nested(struct parser *parser, size_t start, grammar_rule *rule)
{
    if (parser->depth == MAX_DEPTH)
        return fail_at(parser, start, "the filter is nested too deeply");
    parser->depth++;
    int index = rule(parser);
    parser->depth--;
    return index;
}

/* Parses what follows an opening parenthesis. */
static int parse_parenthesised(struct parser *parser, grammar_rule *rule)
{
    int inside = parse_nested(parser, parser->token.start, rule);
    if (inside != FAILED && !take(parser, ")"))
        return fail_expecting(parser, "a closing )");
    return inside;
}

/* Parses a function's argument. */
static int parse_argument(struct parser *parser)
{
    if (!take(parser, "("))
        return fail_expecting(parser, "(value)");
    return as_number(parser, parse_parenthesised(parser, parse_arithmetic));
}

/* Parses the argument of isnan or isinf, which is at `start`. */
static int parse_class_test(struct parser *parser, size_t start, enum node_kind kind)
{
    int operand = parse_argument(parser);
    return finish_test(parser, start, add_parent(parser, start, kind, operand, NO_CHILD));
}

static int parse_atom(struct parser *parser)
{
    struct token token = parser->token;
    if (take(parser, "("))
        return parse_parenthesised(parser, parse_or);
    if (take(parser, "@"))
        return parse_reference(parser, token.start);
    if (take(parser, "isnan"))
        return parse_class_test(parser, token.start, NODE_IS_NAN);
    if (take(parser, "isinf"))
        return parse_class_test(parser, token.start, NODE_IS_INF);
    if (token_is(parser->text, peek(parser), "(") && take(parser, "abs"))
        return add_arithmetic(parser, token.start, OP_ABS, parse_argument(parser), NO_CHILD);
    if (!could_be_name(token))
        return fail_expecting(parser, "a field, a number or part of a tag's name");

    int index = add_named(parser, token.start, NODE_WORD, 0);
    if (index != FAILED && token.kind == TOKEN_NUMBER)
        make_constant(node_at(parser, index), token.number);
    return index;
}

/* The minus of a negative number is part of its token, and so does not come here. */
static int parse_signed(struct parser *parser)
{
    size_t start = parser->token.start;
    if (!take(parser, "-"))
        return parse_atom(parser);
    int operand = as_number(parser, parse_nested(parser, start, parse_signed));
    return add_arithmetic(parser, start, OP_NEGATE, operand, NO_CHILD);
}

/* As as_number(). It also refuses a constant with which the operation could never have a value. */
static int as_operand(struct parser *parser, int index, enum operation operation, bool is_right)
{
    if (as_number(parser, index) == FAILED)
        return FAILED;
    const struct node *node = node_at(parser, index);
    if (node->kind != NODE_CONSTANT)
        return index;

    double x = scalar_to_double(node->constant);
    if (is_right && (operation == OP_DIVIDE || operation == OP_MODULO) && x == 0)
        return fail_at(parser, node->start, "division by zero");
    if (is_right && operation_is_shift(operation) && x < 0)
        return fail_at(parser, node->start, "a shift cannot be negative");
    if (operation_is_on_bits(operation) && !scalar_is_whole(node->constant))
        return fail_at(parser, node->start, "bit operators take whole numbers of up to 64 bits");
    return index;
}

/* The operator that comes next, after an operand; or NULL. */
static const struct binary_operator *next_operator(struct parser *parser)
{
    parser->token = operator_token_at(parser->text, parser->token.start);
    for (size_t i = 0; i < COUNT_OF(binary_operators); i++)
        if (next_is(parser, binary_operators[i].spelling))
            return &binary_operators[i];
    return NULL;
}

/* Parses operands, and those operators between them that are tighter than `tightness`. */
static int parse_operations(struct parser *parser, int tightness)
{
    size_t start = parser->token.start;
    int left = parse_signed(parser);
    while (left != FAILED) {
        const struct binary_operator *next = next_operator(parser);
        if (!next || next->tightness <= tightness)
            break;
        if (is_condition(node_at(parser, left)) && is_any_of(parser, parser->token, "&", "|"))
            return fail_at_bit_operator(parser, parser->token.start);

        advance(parser);
        left = as_operand(parser, left, next->operation, false);
        int right = as_operand(parser, parse_operations(parser, next->tightness), next->operation, true);
        left = add_arithmetic(parser, start, next->operation, left, right);
    }
    return left;
}

static int parse_arithmetic(struct parser *parser)
{
    return parse_operations(parser, 0);
}

/* Parses the range after `left in`. */
static int parse_between(struct parser *parser, size_t start, int left)
{
    int lower = as_number(parser, parse_arithmetic(parser));
    if (!take(parser, ".."))
        return fail_expecting(parser, "a range, as in 10..20");
    int upper = as_number(parser, parse_arithmetic(parser));

    int index = add_parent(parser, start, NODE_BETWEEN, left, lower);
    if (index != FAILED) {
        node_at(parser, index)->upper = upper;
        node_at(parser, index)->uses |= node_at(parser, upper)->uses;
    }
    return index;
}

/* The relation that comes next, or NULL. */
static const struct relation *next_relation(const struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (next_is(parser, relations[i].spelling))
            return &relations[i];
    return NULL;
}

static bool is_nan_constant(const struct node *node)
{
    return node->kind == NODE_CONSTANT && scalar_is_nan(node->constant);
}

/* Parses what follows `left` and a relation. */
static int parse_right_side(struct parser *parser, size_t start, unsigned accept, int left)
{
    size_t right_start = parser->token.start;
    int right = as_number(parser, parse_arithmetic(parser));
    if (left == FAILED || right == FAILED)
        return FAILED;

    /* In `x > 1 & y < 2`, the right side is `1 & y`, and a second relation follows it. */
    size_t joint = right_start + strcspn(parser->text + right_start, "&|");
    if (next_relation(parser) && joint < parser->token.start)
        return fail_at_bit_operator(parser, joint);

    const struct node *bound = node_at(parser, right);
    if (bound->kind != NODE_CONSTANT)
        bound = node_at(parser, left);
    if (is_nan_constant(bound))
        return fail_at(parser, bound->start, "nothing compares with nan: write isnan(value)");
    return add_comparison(parser, start, accept, left, right);
}

static int parse_comparison(struct parser *parser)
{
    size_t start = parser->token.start;
    int left = parse_arithmetic(parser);
    if (left == FAILED)
        return FAILED;
    if (take(parser, "in"))
        return finish_test(parser, start, parse_between(parser, start, as_number(parser, left)));

    const struct relation *relation = next_relation(parser);
    if (!relation)
        return left;
    advance(parser);
    return finish_test(parser, start,
                       parse_right_side(parser, start, relation->accept, as_number(parser, left)));
}

/* Looks up the kind that a NODE_KIND_IS names. */
static int resolve_kind(struct parser *parser, int index, size_t name_start)
{
    struct node *node = node_at(parser, index);
    struct brief problem = {"a kind is one of:"};
    for (int kind = KIND_VALUE; kind < KIND_COUNT; kind++) {
        if (!kind_is_valid((uint32_t)kind))
            continue;
        if (strcmp(node->name, kind_names[kind]) == 0) {
            node->which = kind;
            return index;
        }
        append_to(problem.text, sizeof problem.text, " %s", kind_names[kind]);
    }
    return fail_at(parser, name_start, problem.text);
}

/* Parses a test such as `tag == acc`, from its field on. */
static int parse_name_test(struct parser *parser, const struct field *field)
{
    size_t start = parser->token.start;
    advance(parser);
    bool negated = next_is(parser, "!=");
    if (!negated && !next_is(parser, "=="))
        return fail_expecting(parser, "== or !=, since this field is a name");

    parser->token = name_token_at(parser->text, parser->token.end);
    size_t name_start = parser->token.start;
    if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_STRING)
        return fail_expecting(parser, "a name");

    int index = add_named(parser, start, field->kind, field->uses);
    if (index != FAILED && field->kind == NODE_KIND_IS)
        index = resolve_kind(parser, index, name_start);
    if (is_any_of(parser, parser->token, "&", "|"))
        return fail_at_bit_operator(parser, parser->token.start);
    return negated ? add_parent(parser, start, NODE_NOT, index, NO_CHILD) : index;
}

/* Whether the token after the next is a relation, or a misspelt one. If not, a word such as `kind` is just
 * part of a tag's name. */
static bool relation_follows(const struct parser *parser)
{
    struct token after = peek(parser);
    if (after.kind == TOKEN_END)
        return false;
    return token_is(parser->text, after, "in") || strchr("=!<>", parser->text[after.start]);
}

static bool ends_condition(const struct parser *parser, struct token token)
{
    return token.kind == TOKEN_END || token_is(parser->text, token, ")") ||
           is_any_of(parser, token, "&&", "and") || is_any_of(parser, token, "||", "or");
}

/* Whether a number starts at a token that could also start a name. */
static bool starts_number(const struct parser *parser, struct token token)
{
    if (token.kind != TOKEN_WORD && token.kind != TOKEN_STRING)
        return token.kind == TOKEN_NUMBER || is_any_of(parser, token, "(", "@");

    struct text word = {0};
    token_text(parser->text, token, &word);
    if (word.failed)
        task_out_of_memory(parser->task);
    bool is_number = word_is_number(parser->scope, text_string(&word));
    text_free(&word);
    return is_number;
}

/* Whether the `label` that comes next is the field. An axis or a tag may be called that too, and is then what
 * a comparison with a number means. Until there is a trace, either reading will do if it parses. */
static bool is_label_field(const struct parser *parser)
{
    struct token relation = peek(parser);
    struct name_scope scope = parser->scope;
    if (scope.trace && !scope_has_axis(scope, "label") && !scope_has_tag(scope, "label"))
        return true;
    if (!is_any_of(parser, relation, "==", "!="))
        return false;
    if (scope.trace)
        return !starts_number(parser, token_at(parser->text, relation.end));

    struct token name = name_token_at(parser->text, relation.end);
    return could_be_name(name) && ends_condition(parser, token_at(parser->text, name.end));
}

/* Whether `not` comes next, and a condition after it. In `not in 1..3` it is an axis. */
static bool is_word_negation(const struct parser *parser)
{
    struct token after = peek(parser);
    if (!next_is(parser, "not") || token_is(parser->text, after, "in"))
        return false;
    return could_be_name(after) || is_any_of(parser, after, "(", "@") || is_any_of(parser, after, "!", "-");
}

static int parse_negation(struct parser *parser)
{
    size_t start = parser->token.start;
    if (next_is(parser, "!") || is_word_negation(parser)) {
        advance(parser);
        int operand = as_condition(parser, parse_nested(parser, start, parse_negation));
        return add_parent(parser, start, NODE_NOT, operand, NO_CHILD);
    }

    const struct field *field =
        find_name_field((struct span){parser->text + start, parser->token.end - start});
    if (field && relation_follows(parser) && (field->kind != NODE_LABEL_IS || is_label_field(parser)))
        return parse_name_test(parser, field);
    return parse_comparison(parser);
}

/* Parses operands that are joined by one logical operator, which associates to the left. */
static int parse_chain(struct parser *parser, const char *symbol, const char *word, enum node_kind kind,
                       grammar_rule *parse_operand)
{
    size_t start = parser->token.start;
    int left = parse_operand(parser);
    while (left != FAILED && is_any_of(parser, parser->token, symbol, word)) {
        left = as_condition(parser, left);
        advance(parser);
        int right = as_condition(parser, parse_operand(parser));
        left = add_parent(parser, start, kind, left, right);
    }
    return left;
}

static int parse_and(struct parser *parser)
{
    return parse_chain(parser, "&&", "and", NODE_AND, parse_negation);
}

static int parse_or(struct parser *parser)
{
    return parse_chain(parser, "||", "or", NODE_OR, parse_and);
}

/* ---- The whole ---- */

static struct filter *parse_in_scope(struct task *task, const char *text, struct name_scope scope,
                                     size_t *error_offset)
{
    struct filter *filter = allocate(task, 1, sizeof *filter);
    if (filter)
        filter->text = copy_string(task, text);

    struct parser parser = {.task = task,
                            .filter = filter,
                            .text = text,
                            .scope = scope,
                            .token = token_at(text, 0),
                            .tag_value = NO_NODE};
    if (filter && filter->text) {
        filter->root = as_condition(&parser, parse_or(&parser));
        if (parser.token.kind != TOKEN_END)
            fail_expecting(&parser, "&& or || between conditions");
    }

    if (error_offset)
        *error_offset = parser.error_offset;
    if (!filter || !task_running(task)) {
        filter_free(filter);
        return NULL;
    }
    filter_fold(filter);
    return filter;
}

struct filter *filter_parse(struct task *task, const char *text, size_t *error_offset)
{
    return parse_in_scope(task, text, (struct name_scope){0}, error_offset);
}

bool filter_bind(struct task *task, struct filter *filter, struct name_scope scope, size_t *error_offset)
{
    assert(scope.trace);
    struct filter *parsed = parse_in_scope(task, filter->text, scope, error_offset);
    if (!parsed)
        return false;

    /* The two trade all but their texts, since a caller may have borrowed the filter's. */
    struct filter earlier = *filter;
    *filter = *parsed;
    filter->text = earlier.text;
    filter->is_bound = true;
    earlier.text = parsed->text;
    *parsed = earlier;
    filter_free(parsed);
    return true;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->nodes.count; i++)
        free(filter->nodes.items[i].name);
    free(filter->nodes.items);
    free(filter->text);
    free(filter);
}
