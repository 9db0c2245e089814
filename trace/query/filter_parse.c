/* Parses a filter by recursive descent, and spells names so that they parse. Each rule returns its node's
 * index, or FAILED. A failure stops the task, after which no node can be added, so a rule need not check its
 * children before it passes them on.
 *
 *   or         = and {"||" and}
 *   and        = negation {"&&" negation}
 *   negation   = "!" negation | name-field ("==" | "!=") name | comparison
 *   comparison = quotient [relation quotient | "in" atom ".." atom]
 *   quotient   = atom {("/" | "%") atom}
 *   atom       = number | word | string | "@" name | "(" or ")" | ("isnan" | "isinf") "(" quotient ")"
 */
#include "trace/query/filter.h"
#include "trace/query/lexer.h"

#include <math.h>

#define AXIS_PREFIX "index."

enum { FAILED = -1, NO_CHILD = -1, MAX_DEPTH = 64 };

struct parser {
    struct task *task;
    struct filter *filter;
    const char *text;
    struct token token; /* the next one */
    size_t taken_end;   /* where the token before it ends */
    size_t error_offset;
    int depth; /* of parentheses and negations */
};

struct field {
    const char *name;
    enum node_kind kind;
    unsigned uses;
};

/* The fields that are numbers, besides the coordinates. */
static const struct field number_fields[] = {
    {"dispatch", NODE_DISPATCH, USES_DISPATCH},
    {"line", NODE_LINE, USES_SITE},
    {"iter", NODE_ITER, USES_HISTORY},
    {"value", NODE_VALUE, USES_VALUE},
};

/* The fields that can only be compared with a name. */
static const struct field name_fields[] = {
    {"tag", NODE_TAG_IS, USES_TAG},
    {"kind", NODE_KIND_IS, USES_SITE},
    {"file", NODE_FILE_IS, USES_SITE},
    {"kernel", NODE_KERNEL_IS, USES_DISPATCH},
};

typedef int grammar_rule(struct parser *parser);

static grammar_rule parse_or, parse_quotient;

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

static void advance(struct parser *parser)
{
    parser->taken_end = parser->token.end;
    parser->token = token_at(parser->text, parser->token.end);
}

static bool next_is(const struct parser *parser, const char *spelling)
{
    return token_is(parser->text, parser->token, spelling);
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

/* ---- What a word means ---- */

/* The constant as a narrow float, unless it is too large or too small to be one. */
static struct scalar round_constant(struct scalar constant, double x, enum type type)
{
    struct scalar rounded = scalar_round(x, type);
    bool out_of_range = scalar_is_inf(rounded) || scalar_to_double(rounded) == 0;
    return out_of_range ? constant : rounded;
}

/* Turns a word into the constant that it spells. */
static void make_constant(struct node *node, struct scalar constant)
{
    double x = scalar_to_double(constant);
    node->kind = NODE_CONSTANT;
    node->constant = constant;
    node->as_f16 = round_constant(constant, x, TYPE_F16);
    node->as_bf16 = round_constant(constant, x, TYPE_BF16);

    /* Rounding to a double and then to a float can miss the nearest float, so the text is read again. */
    if (constant.type == TYPE_F64)
        x = strtof(node->name, NULL);
    node->as_f32 = round_constant(constant, x, TYPE_F32);
}

/* Removes a trailing .x, .y, .z or .w from the name and returns its number, or else ALL_COMPONENTS. */
static int split_component(char *name)
{
    static const char letters[] = "xyzw";
    size_t length = strlen(name);
    if (length <= 2 || name[length - 2] != '.')
        return ALL_COMPONENTS;
    const char *letter = strchr(letters, name[length - 1]);
    if (!letter)
        return ALL_COMPONENTS;

    name[length - 2] = '\0';
    return (int)(letter - letters);
}

/* Turns a word into a constant, if it names one. */
static bool resolve_constant(struct node *node)
{
    const char *word = node->name;
    if (strcmp(word, "true") == 0)
        make_constant(node, scalar_unsigned(1));
    else if (strcmp(word, "false") == 0)
        make_constant(node, scalar_unsigned(0));
    else if (strcmp(word, "nan") == 0 || strcmp(word, "inf") == 0 || strcmp(word, "-inf") == 0)
        make_constant(node, scalar_double(strtod(word, NULL)));
    return node->kind == NODE_CONSTANT;
}

/* Turns a word into a field, if it names one that is a number. */
static bool resolve_field(struct node *node)
{
    for (int i = 0; i < COORD_COUNT; i++) {
        if (strcmp(node->name, coordinate_names[i]) == 0) {
            node->kind = NODE_COORDINATE;
            node->uses = USES_THREAD;
            node->which = i;
            return true;
        }
    }

    if (starts_with(node->name, "value."))
        node->component = split_component(node->name);
    for (size_t i = 0; i < COUNT_OF(number_fields); i++) {
        if (strcmp(node->name, number_fields[i].name) == 0) {
            node->kind = number_fields[i].kind;
            node->uses = number_fields[i].uses;
            return true;
        }
    }
    return false;
}

/* Turns a word into an axis. If the trace has none of that name, filter_check() will say so. */
static void resolve_axis(struct node *node)
{
    if (starts_with(node->name, AXIS_PREFIX)) {
        const char *rest = node->name + strlen(AXIS_PREFIX);
        memmove(node->name, rest, strlen(rest) + 1);
    }
    node->kind = NODE_AXIS;
    node->uses = USES_VALUE;
}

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
    case NODE_KERNEL_IS: return true;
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

    if (node->kind == NODE_WORD && !resolve_constant(node) && !resolve_field(node))
        resolve_axis(node);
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

/* Parses the argument of isnan or isinf, which is at `start`. */
static int parse_call(struct parser *parser, size_t start, enum node_kind kind)
{
    if (!take(parser, "("))
        return fail_expecting(parser, "(value)");
    int operand = as_number(parser, parse_parenthesised(parser, parse_quotient));
    return add_parent(parser, start, kind, operand, NO_CHILD);
}

static int parse_atom(struct parser *parser)
{
    struct token token = parser->token;
    if (take(parser, "("))
        return parse_parenthesised(parser, parse_or);
    if (take(parser, "@"))
        return parse_reference(parser, token.start);
    if (take(parser, "isnan"))
        return parse_call(parser, token.start, NODE_IS_NAN);
    if (take(parser, "isinf"))
        return parse_call(parser, token.start, NODE_IS_INF);
    if (!could_be_name(token))
        return fail_expecting(parser, "a field, a number or part of a tag's name");

    int index = add_named(parser, token.start, NODE_WORD, 0);
    if (index != FAILED && token.kind == TOKEN_NUMBER)
        make_constant(node_at(parser, index), token.number);
    return index;
}

static int parse_divisor(struct parser *parser)
{
    int index = as_number(parser, parse_atom(parser));
    if (index == FAILED)
        return FAILED;
    const struct node *divisor = node_at(parser, index);
    if (divisor->kind == NODE_CONSTANT && scalar_to_double(divisor->constant) == 0)
        return fail_at(parser, divisor->start, "division by zero");
    return index;
}

static int parse_quotient(struct parser *parser)
{
    size_t start = parser->token.start;
    int left = parse_atom(parser);
    while (left != FAILED && (next_is(parser, "/") || next_is(parser, "%"))) {
        enum node_kind kind = next_is(parser, "/") ? NODE_DIVIDE : NODE_MODULO;
        advance(parser);
        left = as_number(parser, left);
        int right = parse_divisor(parser);
        left = add_parent(parser, start, kind, left, right);
    }
    return left;
}

/* Parses the range after `left in`. */
static int parse_between(struct parser *parser, size_t start, int left)
{
    int lower = as_number(parser, parse_atom(parser));
    if (!take(parser, ".."))
        return fail_expecting(parser, "a range, as in 10..20");
    int upper = as_number(parser, parse_atom(parser));

    int index = add_parent(parser, start, NODE_BETWEEN, left, lower);
    if (index != FAILED) {
        node_at(parser, index)->upper = upper;
        node_at(parser, index)->uses |= node_at(parser, upper)->uses;
    }
    return index;
}

/* The comparison that means the same when its two sides are swapped. */
static unsigned mirror(unsigned accept)
{
    unsigned mirrored = accept & (ACCEPT_EQUAL | ACCEPT_UNORDERED);
    if (accept & ACCEPT_LESS)
        mirrored |= ACCEPT_GREATER;
    if (accept & ACCEPT_GREATER)
        mirrored |= ACCEPT_LESS;
    return mirrored;
}

/* Parses what follows `left` and a relation. A constant always ends up on the right. */
static int parse_right_side(struct parser *parser, size_t start, unsigned accept, int left)
{
    int right = as_number(parser, parse_quotient(parser));
    if (left == FAILED || right == FAILED)
        return FAILED;

    if (node_at(parser, left)->kind == NODE_CONSTANT && node_at(parser, right)->kind != NODE_CONSTANT) {
        int constant = left;
        left = right;
        right = constant;
        accept = mirror(accept);
    }

    const struct node *bound = node_at(parser, right);
    if (bound->kind == NODE_CONSTANT && scalar_is_nan(bound->constant))
        return fail_at(parser, bound->start, "nothing compares with nan: write isnan(value)");
    return add_comparison(parser, start, accept, left, right);
}

static int parse_comparison(struct parser *parser)
{
    static const struct {
        const char *spelling;
        unsigned accept;
    } relations[] = {
        {"==", ACCEPT_EQUAL},  {"!=", ACCEPT_LESS | ACCEPT_GREATER | ACCEPT_UNORDERED},
        {"<", ACCEPT_LESS},    {"<=", ACCEPT_LESS | ACCEPT_EQUAL},
        {">", ACCEPT_GREATER}, {">=", ACCEPT_GREATER | ACCEPT_EQUAL},
    };

    size_t start = parser->token.start;
    int left = parse_quotient(parser);
    if (left == FAILED)
        return FAILED;

    if (take(parser, "in"))
        return parse_between(parser, start, as_number(parser, left));
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (take(parser, relations[i].spelling))
            return parse_right_side(parser, start, relations[i].accept, as_number(parser, left));
    return left;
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
    return negated ? add_parent(parser, start, NODE_NOT, index, NO_CHILD) : index;
}

/* Whether the token after the next is a relation, or a misspelt one. If not, a word such as `kind` is just
 * part of a tag's name. */
static bool relation_follows(const struct parser *parser)
{
    struct token after = token_at(parser->text, parser->token.end);
    if (after.kind == TOKEN_END)
        return false;
    return token_is(parser->text, after, "in") || strchr("=!<>", parser->text[after.start]);
}

static int parse_negation(struct parser *parser)
{
    size_t start = parser->token.start;
    if (take(parser, "!")) {
        int operand = as_condition(parser, parse_nested(parser, start, parse_negation));
        return add_parent(parser, start, NODE_NOT, operand, NO_CHILD);
    }

    for (size_t i = 0; i < COUNT_OF(name_fields); i++)
        if (next_is(parser, name_fields[i].name) && relation_follows(parser))
            return parse_name_test(parser, &name_fields[i]);
    return parse_comparison(parser);
}

/* Parses operands that are joined by one logical operator, which associates to the left. */
static int parse_chain(struct parser *parser, const char *spelling, enum node_kind kind,
                       grammar_rule *parse_operand)
{
    size_t start = parser->token.start;
    int left = parse_operand(parser);
    while (left != FAILED && next_is(parser, spelling)) {
        left = as_condition(parser, left);
        advance(parser);
        int right = as_condition(parser, parse_operand(parser));
        left = add_parent(parser, start, kind, left, right);
    }
    return left;
}

static int parse_and(struct parser *parser)
{
    return parse_chain(parser, "&&", NODE_AND, parse_negation);
}

static int parse_or(struct parser *parser)
{
    return parse_chain(parser, "||", NODE_OR, parse_and);
}

struct filter *filter_parse(struct task *task, const char *text, size_t *error_offset)
{
    struct filter *filter = allocate(task, 1, sizeof *filter);
    if (filter)
        filter->text = copy_string(task, text);

    struct parser parser = {.task = task, .filter = filter, .text = text, .token = token_at(text, 0)};
    if (filter && filter->text) {
        filter->root = as_condition(&parser, parse_or(&parser));
        if (parser.token.kind != TOKEN_END)
            fail_expecting(&parser, "&& or || between conditions");
    }

    if (error_offset)
        *error_offset = parser.error_offset;
    if (task_running(task))
        return filter;
    filter_free(filter);
    return NULL;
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

/* ---- Spelling names ---- */

bool begins_field_name(const char *word)
{
    for (size_t i = 0; i < COORD_COUNT; i++)
        if (starts_with(coordinate_names[i], word))
            return true;
    for (size_t i = 0; i < COUNT_OF(number_fields); i++)
        if (starts_with(number_fields[i].name, word))
            return true;
    for (size_t i = 0; i < COUNT_OF(name_fields); i++)
        if (starts_with(name_fields[i].name, word))
            return true;
    return starts_with("value.x", word) || starts_with("isnan", word) || starts_with("isinf", word);
}

/* Whether a word, where a number is due, would mean something other than the axis of that name. */
static bool is_reserved(const char *name)
{
    if (strcmp(name, "isnan") == 0 || strcmp(name, "isinf") == 0 || strcmp(name, "in") == 0)
        return true;
    for (size_t i = 0; i < COUNT_OF(name_fields); i++)
        if (strcmp(name, name_fields[i].name) == 0)
            return true;

    /* For an element, the field `iter` is the axis. */
    struct brief copy = brief("%s", name);
    struct node node = {.kind = NODE_WORD, .name = copy.text};
    return resolve_constant(&node) || (resolve_field(&node) && node.kind != NODE_ITER);
}

struct brief filter_axis_name(const char *name)
{
    return brief("%s%s", is_reserved(name) ? AXIS_PREFIX : "", name);
}

void filter_quote(struct text *text, const char *name)
{
    size_t word_length = 0;
    while (is_word_byte(name[word_length]))
        word_length++;
    if (word_length > 0 && name[word_length] == '\0') {
        text_add(text, name);
        return;
    }

    text_add(text, "\"");
    for (const char *c = name; *c; c++) {
        if (*c == '"' || *c == '\\')
            text_add(text, "\\");
        text_append(text, c, 1);
    }
    text_add(text, "\"");
}
