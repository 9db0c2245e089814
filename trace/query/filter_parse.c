/* Recursive descent. Each rule returns its node's index, or FAILED.
 *
 *   either   = both {"||" both}
 *   both     = negation {"&&" negation}
 *   negation = "!" negation | name-field ("==" | "!=") name | quotient [test]
 *   test     = relation quotient | "in" atom ".." atom
 *   quotient = atom {("/" | "%") atom}
 *   atom     = number | field | word | string | "@" name | "(" either ")"
 *            | ("isnan" | "isinf") "(" quotient ")"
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
    size_t taken_end;
    size_t error_offset;
    int depth;
};

static int parse_either(struct parser *parser);
static int parse_quotient(struct parser *parser);

static int fail_at(struct parser *parser, size_t offset, const char *message)
{
    if (task_running(parser->task))
        parser->error_offset = offset;
    task_fail(parser->task, GPUTRACE_E_INVALID, "%s", message);
    return FAILED;
}

static int fail_expecting(struct parser *parser, const char *what)
{
    struct token token = parser->token;
    return fail_at(parser, token.start,
                   token.kind == TOKEN_BAD ? token.problem : brief("expected %s", what).text);
}

static void advance(struct parser *parser)
{
    parser->taken_end = parser->token.end;
    parser->token = token_at(parser->text, parser->token.end);
}

static bool take(struct parser *parser, const char *spelling)
{
    if (!token_is(parser->text, parser->token, spelling))
        return false;
    advance(parser);
    return true;
}

static struct node *node_at(const struct parser *parser, int index)
{
    return &parser->filter->nodes.items[index];
}

/* Adds a node that spans from `start` to the last token taken. */
static int add_node(struct parser *parser, size_t start, enum node_kind kind, unsigned uses)
{
    struct node node = {.kind = kind,
                        .uses = uses,
                        .left = NO_CHILD,
                        .right = NO_CHILD,
                        .upper = NO_CHILD,
                        .component = ALL_COMPONENTS,
                        .start = start,
                        .end = parser->taken_end};
    if (parser->filter->nodes.count == MAX_NODES)
        return fail_at(parser, start, "the filter is too long");
    if (!task_running(parser->task) || !LIST_PUSH(parser->task, &parser->filter->nodes, node))
        return FAILED;
    return (int)parser->filter->nodes.count - 1;
}

/* Any failed child has stopped the task, so this fails too. */
static int add_parent(struct parser *parser, size_t start, enum node_kind kind, int left, int right)
{
    int index = add_node(parser, start, kind, 0);
    if (index != FAILED) {
        struct node *node = node_at(parser, index);
        node->left = left;
        node->right = right;
        node->uses = node_at(parser, left)->uses | (right == NO_CHILD ? 0 : node_at(parser, right)->uses);
    }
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

static void make_constant(struct node *node, struct scalar constant, const char *spelling)
{
    node->kind = NODE_CONSTANT;
    node->constant = constant;
    double exact = scalar_to_double(constant);
    for (enum type type = TYPE_F16; type <= TYPE_F32; type++) {
        bool from_text = type == TYPE_F32 && constant.type == TYPE_F64; /* rounding twice can miss */
        struct scalar rounded = scalar_round(from_text ? strtof(spelling, NULL) : exact, type);
        bool out_of_range = scalar_is_inf(rounded) || scalar_to_double(rounded) == 0;
        node->as_float[type - TYPE_F16] = out_of_range ? constant : rounded;
    }
}

/* Removes a trailing .x, .y, .z or .w from the name, and returns its number. */
static int split_component(char *name)
{
    static const char letters[] = "xyzw";
    size_t length = strlen(name);
    const char *letter = length > 2 && name[length - 2] == '.' ? strchr(letters, name[length - 1]) : NULL;
    if (!letter)
        return ALL_COMPONENTS;
    name[length - 2] = '\0';
    return (int)(letter - letters);
}

static bool resolve_constant(struct node *node)
{
    const char *word = node->name;
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        make_constant(node, scalar_unsigned(word[0] == 't'), word);
    else if (strcmp(word, "nan") == 0 || strcmp(word, "inf") == 0 || strcmp(word, "-inf") == 0)
        make_constant(node, scalar_double(strtod(word, NULL)), word);
    return node->kind == NODE_CONSTANT;
}

static bool resolve_field(struct node *node)
{
    static const struct {
        const char *name;
        enum node_kind kind;
        unsigned uses;
    } fields[] = {
        {"dispatch", NODE_DISPATCH, USES_DISPATCH},
        {"line", NODE_LINE, USES_SITE},
        {"iter", NODE_ITER, USES_HISTORY},
        {"value", NODE_VALUE, USES_VALUE},
    };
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
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (strcmp(node->name, fields[i].name) == 0) {
            node->kind = fields[i].kind;
            node->uses = fields[i].uses;
            return true;
        }
    }
    return false;
}

/* A word means a field only where a number is due, since a tag may well be called x. */
static int as_number(struct parser *parser, int index)
{
    if (index == FAILED)
        return FAILED;
    struct node *node = node_at(parser, index);
    if (node->kind < NODE_CONSTANT)
        return fail_at(parser, node->start, "expected a number or a field, not a condition");
    if (node->kind == NODE_WORD && !resolve_constant(node) && !resolve_field(node)) {
        size_t prefix = starts_with(node->name, AXIS_PREFIX) ? strlen(AXIS_PREFIX) : 0;
        memmove(node->name, node->name + prefix, strlen(node->name + prefix) + 1);
        node->kind = NODE_AXIS; /* or a mistake, which filter_check() will find */
        node->uses = USES_VALUE;
    }
    return index;
}

static int match_thread(struct parser *parser, int number)
{
    size_t start = node_at(parser, number)->start;
    int thread = add_node(parser, start, NODE_COORDINATE, USES_THREAD);
    int test = add_parent(parser, start, NODE_COMPARE, thread, number);
    if (test != FAILED)
        node_at(parser, test)->accept = ACCEPT_EQUAL;
    return test;
}

static int as_condition(struct parser *parser, int index)
{
    if (index == FAILED || node_at(parser, index)->kind < NODE_CONSTANT)
        return index;
    struct node *node = node_at(parser, index);
    if (node->kind == NODE_WORD) {
        node->kind = NODE_TAG_CONTAINS;
        node->uses = USES_TAG;
        return index;
    }
    if (node->kind == NODE_CONSTANT && node->constant.type == TYPE_U64)
        return match_thread(parser, index);
    return fail_expecting(parser, "a comparison: == != < <= > >= or in");
}

static int parse_reference(struct parser *parser, size_t start)
{
    struct filter *filter = parser->filter;
    enum token_kind spelling = parser->token.kind;
    if (spelling != TOKEN_WORD && spelling != TOKEN_STRING && spelling != TOKEN_NUMBER)
        return fail_expecting(parser, "a tag after @");
    if (filter->reference_count == MAX_REFERENCES)
        return fail_at(parser, start, "a filter can hold at most 16 @ references");
    int index = add_named(parser, start, NODE_REFERENCE, USES_HISTORY);
    if (index != FAILED) {
        struct node *node = node_at(parser, index);
        node->component = spelling == TOKEN_WORD ? split_component(node->name) : ALL_COMPONENTS;
        node->which = filter->reference_count++;
        filter->references[node->which] = node->name;
    }
    return index;
}

static int parse_parenthesised(struct parser *parser, int (*parse_inside)(struct parser *))
{
    if (++parser->depth > MAX_DEPTH)
        return fail_at(parser, parser->token.start, "the filter is nested too deeply");
    int inside = parse_inside(parser);
    parser->depth--;
    return inside == FAILED || take(parser, ")") ? inside : fail_expecting(parser, "a closing )");
}

static int parse_atom(struct parser *parser)
{
    struct token token = parser->token;
    bool is_nan = token_is(parser->text, token, "isnan");
    if (take(parser, "("))
        return parse_parenthesised(parser, parse_either);
    if (take(parser, "@"))
        return parse_reference(parser, token.start);
    if (take(parser, "isnan") || take(parser, "isinf")) {
        int operand = take(parser, "(") ? as_number(parser, parse_parenthesised(parser, parse_quotient))
                                        : fail_expecting(parser, "(value)");
        return add_parent(parser, token.start, is_nan ? NODE_IS_NAN : NODE_IS_INF, operand, NO_CHILD);
    }
    if (token.kind != TOKEN_WORD && token.kind != TOKEN_STRING && token.kind != TOKEN_NUMBER)
        return fail_expecting(parser, "a field, a number or part of a tag's name");
    int index = add_named(parser, token.start, NODE_WORD, 0);
    if (index != FAILED && token.kind == TOKEN_NUMBER)
        make_constant(node_at(parser, index), token.number, node_at(parser, index)->name);
    return index;
}

static int parse_quotient(struct parser *parser)
{
    size_t start = parser->token.start;
    int left = parse_atom(parser);
    for (bool divide; left != FAILED && ((divide = take(parser, "/")) || take(parser, "%"));) {
        left = as_number(parser, left);
        int right = as_number(parser, parse_atom(parser));
        if (right != FAILED && node_at(parser, right)->kind == NODE_CONSTANT &&
            scalar_to_double(node_at(parser, right)->constant) == 0)
            return fail_at(parser, node_at(parser, right)->start, "division by zero");
        left = add_parent(parser, start, divide ? NODE_DIVIDE : NODE_MODULO, left, right);
    }
    return left;
}

static int parse_between(struct parser *parser, size_t start, int left)
{
    int lower = as_number(parser, parse_atom(parser));
    int upper = take(parser, "..") ? as_number(parser, parse_atom(parser))
                                   : fail_expecting(parser, "a range, as in 10..20");
    int index = add_parent(parser, start, NODE_BETWEEN, left, lower);
    if (index != FAILED) {
        node_at(parser, index)->upper = upper;
        node_at(parser, index)->uses |= node_at(parser, upper)->uses;
    }
    return index;
}

static unsigned mirror(unsigned accept)
{
    unsigned sides = ACCEPT_LESS | ACCEPT_GREATER;
    return (accept & sides) == ACCEPT_LESS || (accept & sides) == ACCEPT_GREATER ? accept ^ sides : accept;
}

/* A constant always ends up on the right. */
static int add_comparison(struct parser *parser, size_t start, unsigned accept, int left, int right)
{
    if (left == FAILED || right == FAILED)
        return FAILED;
    if (node_at(parser, left)->kind == NODE_CONSTANT && node_at(parser, right)->kind != NODE_CONSTANT)
        return add_comparison(parser, start, mirror(accept), right, left);
    if (node_at(parser, right)->kind == NODE_CONSTANT && scalar_is_nan(node_at(parser, right)->constant))
        return fail_at(parser, node_at(parser, right)->start,
                       "nothing compares with nan: write isnan(value)");
    int index = add_parent(parser, start, NODE_COMPARE, left, right);
    if (index != FAILED)
        node_at(parser, index)->accept = accept;
    return index;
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
    if (left != FAILED && take(parser, "in"))
        return parse_between(parser, start, as_number(parser, left));
    for (size_t i = 0; left != FAILED && i < COUNT_OF(relations); i++) {
        if (take(parser, relations[i].spelling)) {
            left = as_number(parser, left);
            return add_comparison(parser, start, relations[i].accept, left,
                                  as_number(parser, parse_quotient(parser)));
        }
    }
    return left;
}

static int resolve_kind(struct parser *parser, int index, size_t name_start)
{
    struct node *node = node_at(parser, index);
    for (node->which = KIND_VALUE; node->which < KIND_COUNT; node->which++)
        if (strcmp(node->name, kind_names[node->which]) == 0)
            return index;
    return fail_at(
        parser, name_start,
        "a kind is one of: value nan range assert break tensor global shared clock race bounds unwritten");
}

static int parse_name_test(struct parser *parser, enum node_kind kind, unsigned uses)
{
    size_t start = parser->token.start;
    advance(parser);
    bool negated = token_is(parser->text, parser->token, "!=");
    if (!negated && !token_is(parser->text, parser->token, "=="))
        return fail_expecting(parser, "== or !=, since this field is a name");
    parser->token = name_token_at(parser->text, parser->token.end);
    size_t name_start = parser->token.start;
    if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_STRING)
        return fail_expecting(parser, "a name");

    int index = add_named(parser, start, kind, uses);
    if (index != FAILED && kind == NODE_KIND_IS)
        index = resolve_kind(parser, index, name_start);
    return negated ? add_parent(parser, start, NODE_NOT, index, NO_CHILD) : index;
}

static bool relation_follows(const struct parser *parser)
{
    struct token next = token_at(parser->text, parser->token.end);
    return token_is(parser->text, next, "in") ||
           (next.kind != TOKEN_END && strchr("=!<>", parser->text[next.start]));
}

static int parse_negation(struct parser *parser)
{
    static const struct {
        const char *field;
        enum node_kind kind;
        unsigned uses;
    } name_fields[] = {
        {"tag", NODE_TAG_IS, USES_TAG},
        {"kind", NODE_KIND_IS, USES_SITE},
        {"file", NODE_FILE_IS, USES_SITE},
        {"kernel", NODE_KERNEL_IS, USES_DISPATCH},
    };
    size_t start = parser->token.start;
    if (take(parser, "!")) {
        if (++parser->depth > MAX_DEPTH)
            return fail_at(parser, start, "the filter is nested too deeply");
        int operand = as_condition(parser, parse_negation(parser));
        parser->depth--;
        return add_parent(parser, start, NODE_NOT, operand, NO_CHILD);
    }
    for (size_t i = 0; i < COUNT_OF(name_fields); i++)
        if (token_is(parser->text, parser->token, name_fields[i].field) && relation_follows(parser))
            return parse_name_test(parser, name_fields[i].kind, name_fields[i].uses);
    return parse_comparison(parser);
}

static int parse_chain(struct parser *parser, const char *joint, enum node_kind kind,
                       int (*parse_link)(struct parser *))
{
    size_t start = parser->token.start;
    int left = parse_link(parser);
    while (left != FAILED && token_is(parser->text, parser->token, joint)) {
        left = as_condition(parser, left);
        advance(parser);
        left = add_parent(parser, start, kind, left, as_condition(parser, parse_link(parser)));
    }
    return left;
}

static int parse_both(struct parser *parser)
{
    return parse_chain(parser, "&&", NODE_AND, parse_negation);
}

static int parse_either(struct parser *parser)
{
    return parse_chain(parser, "||", NODE_OR, parse_both);
}

struct filter *filter_parse(struct task *task, const char *text, size_t *error_offset)
{
    struct filter *filter = allocate(task, 1, sizeof *filter);
    struct parser parser = {.task = task, .filter = filter, .text = text, .token = token_at(text, 0)};
    if (filter && (filter->text = copy_string(task, text))) {
        filter->root = as_condition(&parser, parse_either(&parser));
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

bool begins_field_name(const char *word)
{
    static const char *const others[] = {"dispatch", "kernel", "tag",     "file",  "line",
                                         "kind",     "iter",   "value.x", "isnan", "isinf"};
    bool begins = false;
    for (size_t i = 0; i < COORD_COUNT + COUNT_OF(others); i++)
        begins |= starts_with(i < COORD_COUNT ? coordinate_names[i] : others[i - COORD_COUNT], word);
    return begins;
}

struct brief filter_axis_name(const char *name)
{
    static const char *const keywords[] = {"tag", "kind", "file", "kernel", "isnan", "isinf", "in"};
    struct brief copy = brief("%s", name);
    struct node node = {.kind = NODE_WORD, .name = copy.text};
    bool plain = !resolve_constant(&node) && (!resolve_field(&node) || node.kind == NODE_ITER);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        plain &= strcmp(name, keywords[i]) != 0;
    return brief("%s%s", plain ? "" : AXIS_PREFIX, name);
}

void filter_quote(struct text *text, const char *name)
{
    size_t plain = 0;
    while (is_word_byte(name[plain]))
        plain++;
    if (plain > 0 && !name[plain]) {
        text_add(text, name);
        return;
    }
    text_add(text, "\"");
    for (; *name; name++)
        text_format(text, "%s%c", *name == '"' || *name == '\\' ? "\\" : "", *name);
    text_add(text, "\"");
}
