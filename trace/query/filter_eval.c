/* Evaluates a filter for one entry. This defines what a filter means; block_filter.c gets the same answers
 * faster where it can. */
#include "trace/query/filter.h"

#include <math.h>

/* The value of a field that the entry lacks. It has no components, so every test of it fails. */
static const struct value unknown = {0};

/* ---- Arithmetic ---- */

static struct value whole_number(uint64_t n)
{
    return value_of_scalar(scalar_unsigned(n));
}

static struct value pick_component(const struct value *value, int component)
{
    if (component == ALL_COMPONENTS)
        return *value;
    if ((unsigned)component >= value->count)
        return unknown;
    return value_of_scalar(value_component(value, (unsigned)component));
}

/* One component of an operand. A scalar stands for every component. */
static struct scalar broadcast(const struct value *value, unsigned i)
{
    return value_component(value, value->count == 1 ? 0 : i);
}

/* How many components an operation on the two has. */
static unsigned common_count(const struct value *a, const struct value *b)
{
    if (a->count == 1)
        return b->count;
    if (b->count == 1)
        return a->count;
    return MIN(a->count, b->count);
}

/* As in C: integers truncate, and a remainder has the dividend's sign. Returns false for an integer divided
 * by 0. */
static bool divide_scalars(bool modulo, struct scalar a, struct scalar b, struct scalar *result)
{
    if (type_is_float(a.type) || type_is_float(b.type)) {
        double x = scalar_to_double(a);
        double y = scalar_to_double(b);
        *result = scalar_double(modulo ? fmod(x, y) : x / y);
        return true;
    }

    uint64_t dividend = scalar_magnitude(a);
    uint64_t divisor = scalar_magnitude(b);
    if (divisor == 0)
        return false;
    uint64_t magnitude = modulo ? dividend % divisor : dividend / divisor;

    bool flips_sign = !modulo && scalar_is_negative(b);
    bool negative = scalar_is_negative(a) != flips_sign;
    result->bits = negative ? -magnitude : magnitude;
    result->type = type_infos[a.type].is_signed || flips_sign ? TYPE_I64 : TYPE_U64;
    return true;
}

static struct value divide_values(bool modulo, const struct value *a, const struct value *b)
{
    struct value result = {.count = common_count(a, b)};
    for (unsigned i = 0; i < result.count; i++) {
        struct scalar component;
        if (!divide_scalars(modulo, broadcast(a, i), broadcast(b, i), &component))
            return unknown;
        result.bits[i] = component.bits;
        result.type = component.type;
    }
    return result;
}

/* ---- Numbers ---- */

static struct value referenced_value(const struct node *node, const struct subject *subject)
{
    uint32_t position = subject->references[node->which];
    if (position == NO_POSITION)
        return unknown;
    struct entry earlier;
    entry_read(subject->entry->dispatch, position, &earlier);
    return pick_component(&earlier.value, node->component);
}

/* The number of the entry's axis with this name, or a negative number. */
static int axis_number(const struct entry *entry, const char *name)
{
    const struct axes *declared = symbols_axes(entry->dispatch->symbols, entry->tag);
    if (declared)
        return find_axis(declared, name);
    bool is_one_letter = name[0] && !name[1];
    return is_one_letter ? name[0] - 'i' : -1; /* as in default_axes() */
}

/* The entry's index along an axis, or `otherwise` if it has no such axis. */
static struct value index_along(const struct entry *entry, const char *name, struct value otherwise)
{
    struct tensor_index index;
    if (!entry_index(entry, &index))
        return otherwise;
    int axis = axis_number(entry, name);
    if (axis < 0 || (unsigned)axis >= index.rank)
        return otherwise;
    return value_of_scalar((struct scalar){(uint32_t)index.at[axis], TYPE_I32});
}

static struct value evaluate(const struct filter *filter, int index, const struct subject *subject)
{
    const struct node *node = &filter->nodes.items[index];
    const struct entry *entry = subject->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    switch (node->kind) {
    case NODE_CONSTANT: return value_of_scalar(node->constant);
    case NODE_DISPATCH: return whole_number(entry->dispatch->number);
    case NODE_ITER: return index_along(entry, "iter", whole_number(subject->iter));
    case NODE_AXIS:
        /* In a log of tiles, one that has fewer axes lies at 0 along the others. */
        return index_along(entry, node->name, geometry->known == KNOWS_GROUP ? whole_number(0) : unknown);
    case NODE_LINE: return entry_has_line(entry) ? whole_number(entry_source(entry).line) : unknown;
    case NODE_VALUE: return pick_component(&entry->value, node->component);
    case NODE_REFERENCE: return referenced_value(node, subject);
    case NODE_COORDINATE:
        if (!coordinate_known(geometry, node->which))
            return unknown;
        return whole_number(coordinate_of(geometry, entry->thread, node->which));
    default: break;
    }

    assert(node->kind == NODE_DIVIDE || node->kind == NODE_MODULO);
    struct value left = evaluate(filter, node->left, subject);
    struct value right = evaluate(filter, node->right, subject);
    return divide_values(node->kind == NODE_MODULO, &left, &right);
}

/* A constant, as it is compared with a value of this type. */
static struct scalar constant_for(const struct node *node, enum type type)
{
    switch (type) {
    case TYPE_F16: return node->as_f16;
    case TYPE_BF16: return node->as_bf16;
    case TYPE_F32: return node->as_f32;
    default: return node->constant;
    }
}

/* As evaluate(), for a number that is to be compared with a value of this type. */
static struct value evaluate_against(const struct filter *filter, int index, const struct subject *subject,
                                     enum type type)
{
    const struct node *node = &filter->nodes.items[index];
    if (node->kind == NODE_CONSTANT)
        return value_of_scalar(constant_for(node, type));
    return evaluate(filter, index, subject);
}

/* ---- Conditions ---- */

/* Whether the order of a and b is one of the ACCEPT_ flags given. */
static bool accepts(unsigned accept, struct scalar a, struct scalar b)
{
    switch (scalar_compare(a, b)) {
    case ORDER_LESS: return accept & ACCEPT_LESS;
    case ORDER_EQUAL: return accept & ACCEPT_EQUAL;
    case ORDER_GREATER: return accept & ACCEPT_GREATER;
    default: return accept & ACCEPT_UNORDERED;
    }
}

/* This and between_holds() hold if any component passes. */
static bool comparison_holds(const struct filter *filter, const struct node *node,
                             const struct subject *subject)
{
    struct value left = evaluate(filter, node->left, subject);
    struct value right = evaluate_against(filter, node->right, subject, left.type);
    for (unsigned i = 0; i < common_count(&left, &right); i++)
        if (accepts(node->accept, broadcast(&left, i), broadcast(&right, i)))
            return true;
    return false;
}

static bool between_holds(const struct filter *filter, const struct node *node, const struct subject *subject)
{
    struct value value = evaluate(filter, node->left, subject);
    struct value lower = evaluate_against(filter, node->right, subject, value.type);
    struct value upper = evaluate_against(filter, node->upper, subject, value.type);
    unsigned count = MIN(common_count(&value, &lower), common_count(&value, &upper));
    for (unsigned i = 0; i < count; i++)
        if (accepts(ACCEPT_GREATER | ACCEPT_EQUAL, broadcast(&value, i), broadcast(&lower, i)) &&
            accepts(ACCEPT_LESS | ACCEPT_EQUAL, broadcast(&value, i), broadcast(&upper, i)))
            return true;
    return false;
}

/* A file matches with or without its folder. */
static bool file_is(const struct entry *entry, const char *name)
{
    const struct source_file *file = entry_source(entry).file;
    return file && (strcmp(file->name, name) == 0 || strcmp(base_name(file->name), name) == 0);
}

bool node_holds(const struct filter *filter, int index, const struct subject *subject)
{
    const struct node *node = &filter->nodes.items[index];
    const struct entry *entry = subject->entry;
    struct brief spare;
    switch (node->kind) {
    case NODE_AND: return node_holds(filter, node->left, subject) && node_holds(filter, node->right, subject);
    case NODE_OR: return node_holds(filter, node->left, subject) || node_holds(filter, node->right, subject);
    case NODE_NOT: return !node_holds(filter, node->left, subject);
    case NODE_COMPARE: return comparison_holds(filter, node, subject);
    case NODE_BETWEEN: return between_holds(filter, node, subject);
    case NODE_TAG_IS: return strcmp(entry_tag_name(entry, &spare), node->name) == 0;
    case NODE_TAG_CONTAINS: return strstr(entry_tag_name(entry, &spare), node->name) != NULL;
    case NODE_KIND_IS: return (int)entry->kind == node->which;
    case NODE_FILE_IS: return file_is(entry, node->name);
    case NODE_KERNEL_IS: return entry->dispatch->kernel && strcmp(entry->dispatch->kernel, node->name) == 0;
    default: break;
    }

    assert(node->kind == NODE_IS_NAN || node->kind == NODE_IS_INF);
    struct value operand = evaluate(filter, node->left, subject);
    return node->kind == NODE_IS_NAN ? value_has_nan(&operand) : value_has_inf(&operand);
}

bool filter_covers_tag(const struct filter *filter, const struct dispatch *dispatch, uint32_t tag)
{
    if (!filter)
        return true;
    if (!node_uses_only(&filter->nodes.items[filter->root], USES_DISPATCH | USES_TAG))
        return false;
    struct entry entry = {.dispatch = dispatch, .tag = tag};
    return node_holds(filter, filter->root, &(struct subject){.entry = &entry});
}

bool filter_takes_name(struct task *task, const struct filter *filter, const char *name)
{
    if (!filter)
        return true;

    /* The filter is asked about a made-up dispatch, whose tag 0 has the name. */
    struct symbols symbols = {0};
    struct dispatch dispatch = {.symbols = &symbols};
    bool takes = symbols_name_tag(task, &symbols, 0, name) && filter_covers_tag(filter, &dispatch, 0);
    symbols_free(&symbols);
    return takes;
}

/* ---- Comparisons as ranges of keys ---- */

/* A comparison of the values of one type with a constant, which holds either for all keys from some point up,
 * or for all up to some point. Bisection finds that point with the very comparison that entries get, so the
 * two cannot disagree about rounding. */
struct one_sided_test {
    enum type type;
    unsigned accept;
    struct scalar bound;
};

static bool key_passes(struct one_sided_test test, uint64_t key)
{
    return accepts(test.accept, scalar_from_key(key, test.type), test.bound);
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

bool node_key_range(const struct filter *filter, int index, enum type type, struct key_range *range)
{
    const struct node *nodes = filter->nodes.items;
    const struct node *node = &nodes[index];
    if (node->kind != NODE_COMPARE && node->kind != NODE_BETWEEN)
        return false;
    const struct node *lower = &nodes[node->right];
    const struct node *upper = node->kind == NODE_BETWEEN ? &nodes[node->upper] : lower;
    if (lower->kind != NODE_CONSTANT || upper->kind != NODE_CONSTANT)
        return false;

    /* Only != accepts a NaN, and it is the inverse of ==. A range is like == with two different bounds. */
    *range = ordered_keys(type);
    range->inverted = node->accept & ACCEPT_UNORDERED;
    unsigned accept = node->kind == NODE_BETWEEN || range->inverted ? ACCEPT_EQUAL : node->accept;

    unsigned or_equal = accept & ACCEPT_EQUAL;
    if (!(accept & ACCEPT_LESS))
        raise_low_end(range,
                      (struct one_sided_test){type, ACCEPT_GREATER | or_equal, constant_for(lower, type)});
    if (!(accept & ACCEPT_GREATER))
        lower_high_end(range,
                       (struct one_sided_test){type, ACCEPT_LESS | or_equal, constant_for(upper, type)});
    return true;
}
