/* The vocabulary of filters: what a word means, and how to spell a name or join a filter so that it parses.
 */
#include "trace/query/filter_words.h"

#include "trace/query/lexer.h"

#define AXIS_PREFIX "index."

/* The fields that are numbers, besides the coordinates. */
static const struct field number_fields[] = {
    {"dispatch", NODE_DISPATCH, USES_DISPATCH},
    {"line", NODE_LINE, USES_SITE},
    {"iter", NODE_ITER, USES_HISTORY},
    {"value", NODE_VALUE, USES_VALUE},
};

/* The fields that can only be compared with a name. */
static const struct field name_fields[] = {
    {"tag", NODE_TAG_IS, USES_TAG},          {"kind", NODE_KIND_IS, USES_SITE},
    {"file", NODE_FILE_IS, USES_SITE},       {"kernel", NODE_KERNEL_IS, USES_DISPATCH},
    {"label", NODE_LABEL_IS, USES_DISPATCH},
};

/* ---- Constants and fields ---- */

const struct field *find_name_field(struct span word)
{
    for (size_t i = 0; i < COUNT_OF(name_fields); i++)
        if (span_is(word, name_fields[i].name))
            return &name_fields[i];
    return NULL;
}

/* The constant as a narrow float, unless it is too large or too small to be one. */
static struct scalar round_constant(struct scalar constant, double x, enum type type)
{
    struct scalar rounded = scalar_round(x, type);
    bool out_of_range = scalar_is_inf(rounded) || scalar_to_double(rounded) == 0;
    return out_of_range ? constant : rounded;
}

void make_constant(struct node *node, struct scalar constant)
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

int split_component(char *name)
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

/* ---- Axes and tags. In these, `trace` may be NULL. ---- */

static bool declares_axis(const struct trace *trace, const char *name)
{
    for (size_t table = 0; trace && table < trace->symbols.count; table++) {
        const struct symbols *symbols = trace->symbols.items[table];
        for (size_t i = 0; i < symbols->tensors.count; i++)
            if (find_axis(&symbols->tensors.items[i].axes, name) >= 0)
                return true;
    }
    return false;
}

static bool has_tag(const struct trace *trace, const char *name)
{
    uint32_t number;
    for (size_t table = 0; trace && table < trace->symbols.count; table++)
        if (tag_number(trace->symbols.items[table], name, &number))
            return true;
    return false;
}

static bool is_default_axis(const char *name)
{
    struct axes defaults = default_axes(MAX_LOGGED_AXES);
    return find_axis(&defaults, name) >= 0;
}

static bool has_axis(const struct trace *trace, const char *name)
{
    if (declares_axis(trace, name))
        return true;

    /* Only the entries would show whether some tensor goes by the default axes, so those names pass. But if a
     * tag has the name, the user may mean the tag, except in a log of tiles. */
    if (!trace || !is_default_axis(name))
        return false;
    bool has_tiles = trace->dispatches.count > 0 && trace->dispatches.items[0].geometry.known == KNOWS_GROUP;
    return has_tiles || !has_tag(trace, name);
}

bool scope_has_axis(struct name_scope scope, const char *name)
{
    return has_axis(scope.trace, name) || has_axis(scope.other, name);
}

bool scope_has_tag(struct name_scope scope, const char *name)
{
    return has_tag(scope.trace, name) || has_tag(scope.other, name);
}

/* Turns a word such as acc or acc.x into the value of a tag, if it names one. */
static bool resolve_tag(struct name_scope scope, struct node *node)
{
    if (!scope_has_tag(scope, node->name)) {
        size_t length = strlen(node->name);
        int component = split_component(node->name);
        if (component == ALL_COMPONENTS)
            return false;
        if (!scope_has_tag(scope, node->name)) {
            node->name[length - 2] = '.'; /* puts the component back */
            return false;
        }
        node->component = component;
    }
    node->kind = NODE_VALUE;
    return true;
}

bool resolve_word(struct name_scope scope, struct node *node)
{
    if (resolve_constant(node) || resolve_field(node))
        return false;

    node->kind = NODE_AXIS;
    node->uses = USES_VALUE;
    if (starts_with(node->name, AXIS_PREFIX)) {
        const char *rest = node->name + strlen(AXIS_PREFIX);
        memmove(node->name, rest, strlen(rest) + 1);
        return false;
    }
    if (scope_has_axis(scope, node->name))
        return false;

    if (is_default_axis(node->name) && scope_has_tag(scope, node->name)) {
        node->kind = NODE_AXIS_OR_TAG;
        node->uses |= USES_TAG;
        return false;
    }
    return resolve_tag(scope, node);
}

bool word_is_number(struct name_scope scope, const char *word)
{
    struct brief copy = brief("%s", word);
    struct node node = {.kind = NODE_WORD, .name = copy.text};
    return resolve_constant(&node) || resolve_field(&node) || starts_with(word, AXIS_PREFIX) ||
           scope_has_axis(scope, word);
}

/* ---- Spelling ---- */

const char *filter_word(size_t i)
{
    static const char *const others[] = {
        "tag",  "value", "value.x", "value.y", "value.z", "value.w", "dispatch", "kernel", "label", "file",
        "line", "kind",  "iter",    "abs",     "isnan",   "isinf",   "in",       "and",    "or",    "not",
    };
    if (i < COORD_COUNT)
        return coordinate_names[i];
    return i - COORD_COUNT < COUNT_OF(others) ? others[i - COORD_COUNT] : NULL;
}

/* Whether a word, where a number is due, would mean something other than the axis of that name. */
static bool is_reserved(const char *name)
{
    if (strcmp(name, "isnan") == 0 || strcmp(name, "isinf") == 0 || strcmp(name, "in") == 0)
        return true;

    /* `label` yields to an axis of that name. */
    const struct field *field = find_name_field(span_of(name));
    if (field)
        return field->kind != NODE_LABEL_IS;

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

/* An `or` that is only a tag's name counts too, since spare brackets do no harm. */
bool filter_needs_brackets(const char *text)
{
    int depth = 0;
    for (struct token token = token_at(text, 0); token.kind != TOKEN_END; token = token_at(text, token.end)) {
        if (token_is(text, token, "("))
            depth++;
        else if (token_is(text, token, ")"))
            depth--;
        else if (depth <= 0 && (token_is(text, token, "||") || token_is(text, token, "or")))
            return true;
    }
    return false;
}
