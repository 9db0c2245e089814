/* What a filter means, one entry at a time. sieve.c gets the same answers faster where it can. */
#include "trace/query/filter.h"

#include <math.h>

static const struct value unknown = {0};

static struct value whole_number(uint64_t n)
{
    return (struct value){{n}, TYPE_U64, 1};
}

static struct value pick_component(const struct value *value, int component)
{
    if (component == ALL_COMPONENTS)
        return *value;
    return (unsigned)component < value->count ? (struct value){{value->bits[component]}, value->type, 1}
                                              : unknown;
}

/* A scalar stands for every component. */
static struct scalar broadcast(const struct value *value, unsigned i)
{
    return value_component(value, value->count == 1 ? 0 : i);
}

static unsigned common_count(const struct value *a, const struct value *b)
{
    return a->count == 1 ? b->count : b->count == 1 ? a->count : MIN(a->count, b->count);
}

/* As in C: integers truncate, and a remainder has the dividend's sign. Returns false for x / 0. */
static bool divide_scalars(bool modulo, struct scalar a, struct scalar b, struct scalar *result)
{
    if (type_is_float(a.type) || type_is_float(b.type)) {
        double x = scalar_to_double(a), y = scalar_to_double(b);
        *result = scalar_double(modulo ? fmod(x, y) : x / y);
        return true;
    }
    uint64_t m = scalar_magnitude(a), n = scalar_magnitude(b);
    if (n == 0)
        return false;
    bool is_signed = type_infos[a.type].is_signed || (!modulo && scalar_is_negative(b));
    bool negative = scalar_is_negative(a) != (!modulo && scalar_is_negative(b));
    uint64_t magnitude = modulo ? m % n : m / n;
    *result = (struct scalar){negative ? -magnitude : magnitude, is_signed ? TYPE_I64 : TYPE_U64};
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

static struct value referenced_value(const struct node *node, const struct subject *subject)
{
    if (subject->references[node->which] == NO_POSITION)
        return unknown;
    struct entry earlier;
    entry_read(subject->entry->dispatch, subject->references[node->which], &earlier);
    return pick_component(&earlier.value, node->component);
}

static struct value place_on_axis(const struct entry *entry, const char *name, struct value otherwise)
{
    struct tensor_index index;
    if (!entry_index(entry, &index))
        return otherwise;
    const struct axes *declared = symbols_axes(entry->dispatch->symbols, entry->tag);
    unsigned axis = declared              ? (unsigned)find_axis(declared, name)
                    : name[0] && !name[1] ? (unsigned)(name[0] - 'i')
                                          : MAX_AXES;
    return axis < index.rank ? (struct value){{(uint32_t)index.at[axis]}, TYPE_I32, 1} : otherwise;
}

static struct value evaluate(const struct filter *filter, int index, const struct subject *subject)
{
    const struct node *node = &filter->nodes.items[index];
    const struct entry *entry = subject->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    switch (node->kind) {
    case NODE_CONSTANT: return (struct value){{node->constant.bits}, node->constant.type, 1};
    case NODE_DISPATCH: return whole_number(entry->dispatch->number);
    case NODE_ITER: return place_on_axis(entry, "iter", whole_number(subject->iter));
    case NODE_AXIS: /* a tile of fewer axes lies at 0 on the others */
        return place_on_axis(entry, node->name, geometry->known == KNOWS_GROUP ? whole_number(0) : unknown);
    case NODE_LINE: return entry->location ? whole_number(entry_source(entry).line) : unknown;
    case NODE_VALUE: return pick_component(&entry->value, node->component);
    case NODE_REFERENCE: return referenced_value(node, subject);
    case NODE_COORDINATE:
        return coordinate_known(geometry, node->which)
                   ? whole_number(coordinate_of(geometry, entry->thread, node->which))
                   : unknown;
    default: {
        struct value left = evaluate(filter, node->left, subject),
                     right = evaluate(filter, node->right, subject);
        return divide_values(node->kind == NODE_MODULO, &left, &right);
    }
    }
}

static struct scalar constant_for(const struct node *constant, enum type type)
{
    return type >= TYPE_F16 && type <= TYPE_F32 ? constant->as_float[type - TYPE_F16] : constant->constant;
}

static struct value evaluate_against(const struct filter *filter, int index, const struct subject *subject,
                                     enum type type)
{
    const struct node *node = &filter->nodes.items[index];
    if (node->kind != NODE_CONSTANT)
        return evaluate(filter, index, subject);
    struct scalar constant = constant_for(node, type);
    return (struct value){{constant.bits}, constant.type, 1};
}

static bool accepts(unsigned accept, struct scalar a, struct scalar b)
{
    return accept >> (scalar_compare(a, b) + 1) & 1;
}

static bool comparison_holds(const struct filter *filter, const struct node *node,
                             const struct subject *subject)
{
    struct value left = evaluate(filter, node->left, subject);
    struct value right = evaluate_against(filter, node->right, subject, left.type);
    if (node->kind == NODE_COMPARE) {
        for (unsigned i = 0; i < common_count(&left, &right); i++)
            if (accepts(node->accept, broadcast(&left, i), broadcast(&right, i)))
                return true;
        return false;
    }
    struct value upper = evaluate_against(filter, node->upper, subject, left.type);
    for (unsigned i = 0; i < MIN(common_count(&left, &right), common_count(&left, &upper)); i++)
        if (accepts(ACCEPT_GREATER | ACCEPT_EQUAL, broadcast(&left, i), broadcast(&right, i)) &&
            accepts(ACCEPT_LESS | ACCEPT_EQUAL, broadcast(&left, i), broadcast(&upper, i)))
            return true;
    return false;
}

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
    case NODE_TAG_IS: return strcmp(entry_tag_name(entry, &spare), node->name) == 0;
    case NODE_TAG_CONTAINS: return strstr(entry_tag_name(entry, &spare), node->name);
    case NODE_KIND_IS: return (int)entry->kind == node->which;
    case NODE_FILE_IS: return file_is(entry, node->name);
    case NODE_KERNEL_IS: return entry->dispatch->kernel && strcmp(entry->dispatch->kernel, node->name) == 0;
    case NODE_IS_NAN:
    case NODE_IS_INF: {
        struct value operand = evaluate(filter, node->left, subject);
        return node->kind == NODE_IS_NAN ? value_has_nan(&operand) : value_has_inf(&operand);
    }
    default: return comparison_holds(filter, node, subject);
    }
}

bool filter_covers_tag(const struct filter *filter, const struct dispatch *dispatch, uint32_t tag)
{
    struct entry entry = {.dispatch = dispatch, .tag = tag};
    return !filter || (!(filter_uses(filter) & ~(unsigned)(USES_DISPATCH | USES_TAG)) &&
                       node_holds(filter, filter->root, &(struct subject){.entry = &entry}));
}

bool filter_takes_name(struct task *task, const struct filter *filter, const char *name)
{
    struct symbols symbols = {0};
    bool takes = !filter || (symbols_name_tag(task, &symbols, 0, name) &&
                             filter_covers_tag(filter, &(struct dispatch){.symbols = &symbols}, 0));
    symbols_free(&symbols);
    return takes;
}

/* Narrows a range of keys to those that a one-sided test accepts. Such a test is monotonic, so bisection
 * finds the edge, and finds it by the very comparison that entries get. */
static void narrow(struct key_range *range, enum type type, unsigned accept, struct scalar bound)
{
    bool keeps_high = accept & ACCEPT_GREATER;
    uint64_t low = range->low, high = range->high;
    if (low > high || !accepts(accept, scalar_from_key(keeps_high ? high : low, type), bound)) {
        *range = (struct key_range){1, 0, range->inverted};
        return;
    }
    while (low < high) {
        uint64_t middle = keeps_high ? low + (high - low) / 2 : high - (high - low) / 2;
        bool accepted = accepts(accept, scalar_from_key(middle, type), bound);
        if (keeps_high)
            accepted ? (high = middle) : (low = middle + 1);
        else
            accepted ? (low = middle) : (high = middle - 1);
    }
    *(keeps_high ? &range->low : &range->high) = low;
}

bool node_key_range(const struct filter *filter, int index, enum type type, struct key_range *range)
{
    const struct node *nodes = filter->nodes.items, *node = &nodes[index];
    if (node->kind != NODE_COMPARE && node->kind != NODE_BETWEEN)
        return false;
    const struct node *lower = &nodes[node->right],
                      *upper = node->kind == NODE_BETWEEN ? &nodes[node->upper] : lower;
    if (lower->kind != NODE_CONSTANT || upper->kind != NODE_CONSTANT)
        return false;

    *range = (struct key_range){0, type_mask(type), node->accept & ACCEPT_UNORDERED};
    if (type_is_float(type)) {
        range->high = scalar_key((struct scalar){infinity_bits(type), type});
        range->low = type_mask(type) - range->high;
    }
    unsigned accept = node->kind == NODE_BETWEEN || range->inverted ? ACCEPT_EQUAL : node->accept;
    if (!(accept & ACCEPT_LESS))
        narrow(range, type, ACCEPT_GREATER | (accept & ACCEPT_EQUAL), constant_for(lower, type));
    if (!(accept & ACCEPT_GREATER))
        narrow(range, type, ACCEPT_LESS | (accept & ACCEPT_EQUAL), constant_for(upper, type));
    return true;
}
