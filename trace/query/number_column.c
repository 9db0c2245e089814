/* Computes a node as a column of i32s. Along with each column goes its extent, which is worked out from the
 * size of the grid, and so proves that no entry overflowed. What slots that are not entries come to does not
 * matter. */
#include "trace/query/number_column.h"

#include "trace/query/columns.h"
#include "trace/query/coordinate_column.h"

enum { MAX_COLUMN_DEPTH = 16 }; /* each level has a column on the stack */

/* Bounds on the numbers of a column. */
struct extent {
    int64_t low, high;
};

struct calculator {
    struct slot_strip strip;
    const struct node *nodes;
};

/* ---- Extents ---- */

static bool fits(struct extent extent)
{
    return extent.low >= INT32_MIN && extent.high <= INT32_MAX;
}

static struct extent coordinate_extent(const struct block *block, enum coordinate coordinate)
{
    const struct geometry *geometry = &block->dispatch->geometry;
    uint64_t limit = geometry->group_threads;
    if (coordinate == COORD_THREAD)
        limit = block->survey->last_thread + 1;
    else if (coordinate_is_global_axis(coordinate))
        limit = geometry->size[coordinate - COORD_X];
    else if (coordinate_is_group(coordinate))
        limit = geometry->group_count;
    return (struct extent){0, (int64_t)MIN(limit - 1, INT32_MAX)}; /* a limit of 0 is unknown, and wraps */
}

static struct extent product_extent(struct extent a, struct extent b)
{
    const int64_t corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    struct extent product = {corners[0], corners[0]};
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        product.low = MIN(product.low, corners[i]);
        product.high = MAX(product.high, corners[i]);
    }
    return product;
}

/* For &, | and ^. */
static struct extent bits_extent(enum operation operation, struct extent a, struct extent b)
{
    if (operation == OP_BIT_AND && b.low >= 0)
        return (struct extent){0, b.high};
    if (operation == OP_BIT_AND && a.low >= 0)
        return (struct extent){0, a.high};
    if (a.low < 0 || b.low < 0)
        return (struct extent){INT32_MIN, INT32_MAX};
    return (struct extent){0, (INT64_C(1) << bit_length((uint64_t)(a.high | b.high))) - 1};
}

/* ---- Columns ---- */

static bool compute(const struct calculator *calculator, int index, int depth, uint32_t *out,
                    struct extent *extent);

static bool compute_constant(const struct calculator *calculator, struct scalar constant, uint32_t *out,
                             struct extent *extent)
{
    if (type_is_float(constant.type) || scalar_magnitude(constant) > INT32_MAX)
        return false;
    *extent = (struct extent){(int64_t)constant.bits, (int64_t)constant.bits};
    column_fill(out, calculator->strip.count, (uint32_t)constant.bits);
    return true;
}

/* Applies /, %, << or >> to `out`, if that is not negative and the right side is a constant. */
static bool scale(const struct calculator *calculator, const struct node *node, uint32_t *out,
                  struct extent *extent)
{
    const struct node *right = &calculator->nodes[node->right];
    if (right->kind != NODE_CONSTANT || right->constant.type != TYPE_U64 || extent->low < 0)
        return false;
    size_t count = calculator->strip.count;
    uint64_t by = right->constant.bits;
    if (operation_is_shift(node->operation))
        by = UINT64_C(1) << MIN(by, 32);
    if (by == 0)
        return false;

    uint64_t high = (uint64_t)extent->high;
    if (node->operation == OP_SHIFT_LEFT) {
        column factors;
        column_fill(factors, count, (uint32_t)by);
        column_combine(out, count, OP_MULTIPLY, factors);
        high *= by;
    } else if (node->operation == OP_MODULO) {
        column_modulo(out, count, by);
        high = MIN(high, by - 1);
    } else {
        column_divide(out, count, by);
        high /= by;
    }
    *extent = (struct extent){0, (int64_t)high};
    return fits(*extent);
}

/* Applies +, -, *, &, | or ^ to `out` and another node. */
static bool combine(const struct calculator *calculator, enum operation operation, int right, int depth,
                    uint32_t *out, struct extent *extent)
{
    column others;
    struct extent a = *extent;
    struct extent b;
    if (!compute(calculator, right, depth + 1, others, &b))
        return false;
    column_combine(out, calculator->strip.count, operation, others);

    switch (operation) {
    case OP_ADD: *extent = (struct extent){a.low + b.low, a.high + b.high}; break;
    case OP_SUBTRACT: *extent = (struct extent){a.low - b.high, a.high - b.low}; break;
    case OP_MULTIPLY: *extent = product_extent(a, b); break;
    default: *extent = bits_extent(operation, a, b); break;
    }
    return fits(*extent);
}

static bool compute_arithmetic(const struct calculator *calculator, const struct node *node, int depth,
                               uint32_t *out, struct extent *extent)
{
    if (node->operation == OP_NEGATE)
        return compute_constant(calculator, scalar_unsigned(0), out, extent) &&
               combine(calculator, OP_SUBTRACT, node->left, depth, out, extent);
    if (!compute(calculator, node->left, depth + 1, out, extent))
        return false;

    switch (node->operation) {
    case OP_ABS:
        column_abs(out, calculator->strip.count);
        *extent = (struct extent){0, MAX(-extent->low, extent->high)};
        return fits(*extent);
    case OP_DIVIDE:
    case OP_MODULO:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return scale(calculator, node, out, extent);
    default: return combine(calculator, node->operation, node->right, depth, out, extent);
    }
}

static bool compute(const struct calculator *calculator, int index, int depth, uint32_t *out,
                    struct extent *extent)
{
    const struct node *node = &calculator->nodes[index];
    const struct slot_strip *strip = &calculator->strip;
    switch (node->kind) {
    case NODE_CONSTANT: return compute_constant(calculator, node->constant, out, extent);
    case NODE_ARITHMETIC:
        return depth < MAX_COLUMN_DEPTH && compute_arithmetic(calculator, node, depth, out, extent);
    case NODE_COORDINATE:
        *extent = coordinate_extent(strip->block, node->which);
        return coordinate_column(strip->block, strip->columns, strip->count, node->which, out);
    default: return false;
    }
}

/* ---- Tests ---- */

/* The keys of the differences left - right that pass a comparison of the two. */
static struct key_range passing_differences(unsigned accept)
{
    uint64_t zero = type_top_bit(TYPE_I32);
    if (accept & ACCEPT_UNORDERED)
        return (struct key_range){.low = zero, .high = zero, .inverted = true};
    uint64_t gap = accept & ACCEPT_EQUAL ? 0 : 1;
    uint64_t low = accept & ACCEPT_LESS ? 0 : zero + gap;
    uint64_t high = accept & ACCEPT_GREATER ? UINT32_MAX : zero - gap;
    return (struct key_range){.low = low, .high = high};
}

bool test_arithmetic(struct slot_strip strip, const struct filter *filter, int index,
                     const struct test_plan *plan, uint64_t *bits)
{
    const struct calculator calculator = {.strip = strip, .nodes = filter->nodes.items};
    const struct node *node = &filter->nodes.items[index];
    if (!plan->has_ranges && node->kind != NODE_COMPARE)
        return false;

    column numbers;
    struct extent extent;
    if (!compute(&calculator, node->left, 0, numbers, &extent))
        return false;
    if (!plan->has_ranges && !combine(&calculator, OP_SUBTRACT, node->right, 0, numbers, &extent))
        return false;

    column keys;
    column_keys(numbers, strip.count, TYPE_I32, keys);
    column_passes(keys, strip.count, plan->has_ranges ? plan->as_i32 : passing_differences(node->accept),
                  bits);
    return true;
}
