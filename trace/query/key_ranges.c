/* Finds the ends of a range by bisection, with the very arithmetic and comparison that entries get, so that
 * the two cannot disagree about rounding. */
#include "trace/query/key_ranges.h"

/* The left side of a test, as a function of a key. It never falls as the key rises. */
struct rising {
    const struct node *nodes;
    enum type type; /* of the value or coordinate whose key it is */
    int node;       /* the arithmetic that is done on that, or NO_CHILD */
};

/* A comparison with a constant that holds either for all keys from some point up, or for all up to some
 * point. */
struct one_sided_test {
    struct rising left;
    unsigned accept;
    struct scalar bound;
};

/* ---- Bisection ---- */

/* Evaluates arithmetic on constants and on one other number, which is `variable`. */
static struct scalar evaluate_with(const struct node *nodes, int index, struct scalar variable)
{
    const struct node *node = &nodes[index];
    if (node->kind == NODE_CONSTANT)
        return node->constant;
    if (node->kind != NODE_ARITHMETIC)
        return variable;
    return calculate(node->operation, evaluate_with(nodes, node->left, variable),
                     evaluate_with(nodes, node->right, variable));
}

static struct scalar value_at(struct rising left, uint64_t key)
{
    struct scalar variable = scalar_from_key(key, left.type);
    return left.node == NO_CHILD ? variable : evaluate_with(left.nodes, left.node, variable);
}

static bool key_passes(struct one_sided_test test, uint64_t key)
{
    return order_accepted(test.accept, value_at(test.left, key), test.bound);
}

static void make_empty(struct key_range *range)
{
    range->low = 1;
    range->high = 0;
}

/* Raises the low end of the range to the first key that passes. */
static void raise_low_end(struct key_range *range, struct one_sided_test test)
{
    if (range->low > range->high || !key_passes(test, range->high)) {
        make_empty(range);
        return;
    }
    uint64_t passing = range->high;
    while (range->low < passing) {
        uint64_t middle = range->low + (passing - range->low) / 2;
        if (key_passes(test, middle))
            passing = middle;
        else
            range->low = middle + 1;
    }
}

/* Lowers the high end of the range to the last key that passes. */
static void lower_high_end(struct key_range *range, struct one_sided_test test)
{
    if (range->low > range->high || !key_passes(test, range->low)) {
        make_empty(range);
        return;
    }
    uint64_t passing = range->low;
    while (passing < range->high) {
        uint64_t middle = range->high - (range->high - passing) / 2;
        if (key_passes(test, middle))
            passing = middle;
        else
            range->high = middle - 1;
    }
}

/* The keys of all the values of a type but the NaNs, which lie beyond both infinities. */
static struct key_range ordered_keys(enum type type)
{
    if (!type_is_float(type))
        return (struct key_range){.low = 0, .high = type_mask(type)};
    uint64_t infinity = scalar_key((struct scalar){infinity_bits(type), type});
    return (struct key_range){.low = type_mask(type) - infinity, .high = infinity};
}

/* Narrows a range to the keys that pass a node which compares `left` with constants. */
static void narrow_range(struct key_range *range, struct rising left, const struct node *node)
{
    const struct node *lower = &left.nodes[node->right];
    const struct node *upper = node->kind == NODE_BETWEEN ? &left.nodes[node->upper] : lower;

    /* Only != accepts a NaN, and it is the inverse of ==. A range is like == with two different bounds. */
    range->inverted = node->accept & ACCEPT_UNORDERED;
    unsigned accept = node->kind == NODE_BETWEEN || range->inverted ? ACCEPT_EQUAL : node->accept;

    unsigned or_equal = accept & ACCEPT_EQUAL;
    if (!(accept & ACCEPT_LESS))
        raise_low_end(
            range, (struct one_sided_test){left, ACCEPT_GREATER | or_equal, constant_for(lower, left.type)});
    if (!(accept & ACCEPT_GREATER))
        lower_high_end(range,
                       (struct one_sided_test){left, ACCEPT_LESS | or_equal, constant_for(upper, left.type)});
}

static bool compares_with_constants(const struct node *nodes, const struct node *node)
{
    if (node->kind == NODE_BETWEEN)
        return nodes[node->right].kind == NODE_CONSTANT && nodes[node->upper].kind == NODE_CONSTANT;
    return node->kind == NODE_COMPARE && nodes[node->right].kind == NODE_CONSTANT;
}

bool node_key_range(const struct filter *filter, int index, enum type type, struct key_range *range)
{
    const struct node *nodes = filter->nodes.items;
    if (!compares_with_constants(nodes, &nodes[index]))
        return false;
    *range = ordered_keys(type);
    narrow_range(range, (struct rising){.nodes = nodes, .type = type, .node = NO_CHILD}, &nodes[index]);
    return true;
}

/* ---- Values ---- */

static void add_part(struct key_set *keys, uint64_t low, uint64_t high)
{
    assert(keys->count < COUNT_OF(keys->parts));
    if (low <= high)
        keys->parts[keys->count++] = (struct key_range){.low = low, .high = high};
}

/* The keys that pass isnan() or isinf(). */
static void add_class(struct key_set *keys, enum node_kind kind, enum type type)
{
    if (!type_is_float(type))
        return;
    struct key_range ordered = ordered_keys(type);
    if (kind == NODE_IS_NAN) {
        add_part(keys, ordered.low, ordered.high);
        keys->inverted = true;
    } else {
        add_part(keys, ordered.low, ordered.low);
        add_part(keys, ordered.high, ordered.high);
    }
}

/* The keys of a signed type whose magnitudes pass a node. The key of 0 is the type's top bit, and the keys of
 * the two signs run away from there. */
static void add_magnitudes(struct key_set *keys, const struct filter *filter, int index, enum type type)
{
    uint64_t zero = type_top_bit(type);
    struct key_range range;
    node_key_range(filter, index, type_is_float(type) ? type : TYPE_U32, &range);
    keys->inverted = range.inverted;

    if (type_is_float(type)) {
        uint64_t low = MAX(range.low, zero);
        add_part(keys, low, range.high);
        add_part(keys, type_mask(type) - range.high, type_mask(type) - low);
    } else if (range.low <= zero) {
        add_part(keys, zero + range.low, MIN(zero + range.high, type_mask(type)));
        add_part(keys, zero - MIN(range.high, zero), zero - range.low);
    }
}

bool node_value_keys(const struct filter *filter, int index, enum type type, struct key_set *keys)
{
    const struct node *nodes = filter->nodes.items;
    const struct node *node = &nodes[index];
    bool is_class_test = node->kind == NODE_IS_NAN || node->kind == NODE_IS_INF;
    if (!is_class_test && !compares_with_constants(nodes, node))
        return false;

    const struct node *operand = &nodes[node->left];
    bool is_magnitude = operand->kind == NODE_ARITHMETIC && operand->operation == OP_ABS;
    if (is_magnitude)
        operand = &nodes[operand->left];
    if (operand->kind != NODE_VALUE || (operand->component != ALL_COMPONENTS && operand->component != 0))
        return false;

    *keys = (struct key_set){0};
    struct key_range range;
    if (is_class_test) {
        add_class(keys, node->kind, type);
    } else if (is_magnitude && type_infos[type].is_signed) {
        add_magnitudes(keys, filter, index, type);
    } else if (node_key_range(filter, index, type, &range)) {
        add_part(keys, range.low, range.high);
        keys->inverted = range.inverted;
    }
    return true;
}

/* ---- Coordinates ---- */

/* Whether `something OP constant` never falls as that something rises. */
static bool keeps_order(enum operation operation, const struct node *constant)
{
    if (constant->kind != NODE_CONSTANT || type_is_float(constant->constant.type))
        return false;
    if (operation == OP_ADD || operation == OP_SUBTRACT)
        return true;
    bool scales = operation == OP_MULTIPLY || operation == OP_DIVIDE || operation_is_shift(operation);
    return scales && !scalar_is_negative(constant->constant);
}

/* The coordinate with which a node rises, or NULL if there is none. */
static const struct node *rises_with(const struct node *nodes, const struct node *node)
{
    while (node->kind == NODE_ARITHMETIC && node->right != NO_CHILD) {
        bool commutes = node->operation == OP_ADD || node->operation == OP_MULTIPLY;
        if (keeps_order(node->operation, &nodes[node->right]))
            node = &nodes[node->left];
        else if (commutes && keeps_order(node->operation, &nodes[node->left]))
            node = &nodes[node->right];
        else
            return NULL;
    }
    return node->kind == NODE_COORDINATE ? node : NULL;
}

bool node_coordinate_range(const struct filter *filter, int index, enum coordinate *coordinate,
                           struct key_range *range)
{
    const struct node *nodes = filter->nodes.items;
    const struct node *node = &nodes[index];
    const struct node *variable =
        compares_with_constants(nodes, node) ? rises_with(nodes, &nodes[node->left]) : NULL;
    struct rising left = {.nodes = nodes, .type = TYPE_U64, .node = node->left};
    if (!variable || value_at(left, 0).type == TYPE_NONE)
        return false;

    /* Past some point the arithmetic may overflow. Every test fails there, even one with !=. */
    *range = ordered_keys(TYPE_U64);
    lower_high_end(range,
                   (struct one_sided_test){left, ACCEPT_LESS | ACCEPT_EQUAL, scalar_unsigned(UINT64_MAX)});
    bool overflows = range->high < UINT64_MAX;

    *coordinate = variable->which;
    narrow_range(range, left, node);
    return !(overflows && range->inverted);
}
