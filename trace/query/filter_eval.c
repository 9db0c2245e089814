/* Evaluates a filter for one entry. This defines what a filter means; block_filter.c gets the same answers
 * faster where it can. */
#include "trace/query/filter.h"

/* What a node that is a number comes to. After arithmetic, the components of a vector may differ in type. */
struct operand {
    unsigned count;
    struct scalar components[MAX_COMPONENTS];
};

/* A field that the entry lacks, or arithmetic with no result. It has no components, so every test of it
 * fails. */
static const struct operand unknown = {0};

/* ---- Operands ---- */

static struct operand single(struct scalar scalar)
{
    return (struct operand){.count = 1, .components = {scalar}};
}

static struct operand whole_number(uint64_t n)
{
    return single(scalar_unsigned(n));
}

static struct operand pick_component(const struct value *value, int component)
{
    if (component != ALL_COMPONENTS)
        return (unsigned)component < value->count ? single(value_component(value, (unsigned)component))
                                                  : unknown;

    struct operand all = {.count = value->count};
    for (unsigned i = 0; i < value->count; i++)
        all.components[i] = value_component(value, i);
    return all;
}

/* One component of an operand. A scalar stands for every component. */
static struct scalar broadcast(const struct operand *operand, unsigned i)
{
    return operand->components[operand->count == 1 ? 0 : i];
}

/* How many components an operation on the two has. */
static unsigned common_count(const struct operand *a, const struct operand *b)
{
    if (a->count == 1)
        return b->count;
    if (b->count == 1)
        return a->count;
    return MIN(a->count, b->count);
}

/* If one component has no result, the whole has none. */
static struct operand calculate_each(enum operation operation, const struct operand *a,
                                     const struct operand *b)
{
    struct operand result = {.count = common_count(a, b)};
    for (unsigned i = 0; i < result.count; i++) {
        result.components[i] = calculate(operation, broadcast(a, i), broadcast(b, i));
        if (result.components[i].type == TYPE_NONE)
            return unknown;
    }
    return result;
}

/* ---- Numbers ---- */

static bool tag_is(const struct entry *entry, const char *name)
{
    struct brief spare;
    return strcmp(entry_tag_name(entry, &spare), name) == 0;
}

static struct operand referenced_value(const struct node *node, const struct subject *subject)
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
static struct operand index_along(const struct entry *entry, const char *name, struct operand otherwise)
{
    struct tensor_index index;
    if (!entry_index(entry, &index))
        return otherwise;
    int axis = axis_number(entry, name);
    if (axis < 0 || (unsigned)axis >= index.rank)
        return otherwise;
    return single((struct scalar){(uint32_t)index.at[axis], TYPE_I32});
}

static struct operand evaluate(const struct filter *filter, int index, const struct subject *subject)
{
    const struct node *node = &filter->nodes.items[index];
    const struct entry *entry = subject->entry;
    const struct geometry *geometry = &entry->dispatch->geometry;
    switch (node->kind) {
    case NODE_CONSTANT: return single(node->constant);
    case NODE_DISPATCH: return whole_number(entry->dispatch->number);
    case NODE_ITER: return index_along(entry, "iter", whole_number(subject->iter));
    case NODE_AXIS:
        /* In a log of tiles, one that has fewer axes lies at 0 along the others. */
        return index_along(entry, node->name, geometry->known == KNOWS_GROUP ? whole_number(0) : unknown);
    case NODE_AXIS_OR_TAG:
        return index_along(entry, node->name,
                           tag_is(entry, node->name) ? pick_component(&entry->value, ALL_COMPONENTS)
                                                     : unknown);
    case NODE_LINE: return entry_has_line(entry) ? whole_number(entry_source(entry).line) : unknown;
    case NODE_VALUE: return pick_component(&entry->value, node->component);
    case NODE_REFERENCE: return referenced_value(node, subject);
    case NODE_COORDINATE:
        if (!coordinate_known(geometry, node->which))
            return unknown;
        return whole_number(coordinate_of(geometry, entry->thread, node->which));
    default: break;
    }

    assert(node->kind == NODE_ARITHMETIC);
    struct operand left = evaluate(filter, node->left, subject);
    struct operand right = node->right == NO_CHILD ? left : evaluate(filter, node->right, subject);
    return calculate_each(node->operation, &left, &right);
}

struct scalar constant_for(const struct node *node, enum type type)
{
    switch (type) {
    case TYPE_F16: return node->as_f16;
    case TYPE_BF16: return node->as_bf16;
    case TYPE_F32: return node->as_f32;
    default: return node->constant;
    }
}

/* As evaluate(), for a number that is to be compared with `other`. */
static struct operand evaluate_against(const struct filter *filter, int index, const struct subject *subject,
                                       const struct operand *other)
{
    const struct node *node = &filter->nodes.items[index];
    if (node->kind == NODE_CONSTANT)
        return single(constant_for(node, other->components[0].type));
    return evaluate(filter, index, subject);
}

/* ---- Conditions ---- */

bool order_accepted(unsigned accept, struct scalar a, struct scalar b)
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
    struct operand left = evaluate(filter, node->left, subject);
    struct operand right = evaluate_against(filter, node->right, subject, &left);
    for (unsigned i = 0; i < common_count(&left, &right); i++)
        if (order_accepted(node->accept, broadcast(&left, i), broadcast(&right, i)))
            return true;
    return false;
}

static bool between_holds(const struct filter *filter, const struct node *node, const struct subject *subject)
{
    struct operand value = evaluate(filter, node->left, subject);
    struct operand lower = evaluate_against(filter, node->right, subject, &value);
    struct operand upper = evaluate_against(filter, node->upper, subject, &value);
    unsigned count = MIN(common_count(&value, &lower), common_count(&value, &upper));
    for (unsigned i = 0; i < count; i++)
        if (order_accepted(ACCEPT_GREATER | ACCEPT_EQUAL, broadcast(&value, i), broadcast(&lower, i)) &&
            order_accepted(ACCEPT_LESS | ACCEPT_EQUAL, broadcast(&value, i), broadcast(&upper, i)))
            return true;
    return false;
}

/* A file matches with or without its folder. */
static bool file_is(const struct entry *entry, const char *name)
{
    const struct source_file *file = entry_source(entry).file;
    return file && (strcmp(file->name, name) == 0 || strcmp(base_name(file->name), name) == 0);
}

static bool has_label(const struct dispatch *dispatch, const char *name)
{
    for (size_t i = 0; i < dispatch->labels.count; i++)
        if (strcmp(dispatch->labels.items[i], name) == 0)
            return true;
    return false;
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
    case NODE_TAG_IS: return tag_is(entry, node->name);
    case NODE_TAG_CONTAINS: return strstr(entry_tag_name(entry, &spare), node->name) != NULL;
    case NODE_KIND_IS: return (int)entry->kind == node->which;
    case NODE_FILE_IS: return file_is(entry, node->name);
    case NODE_KERNEL_IS: return entry->dispatch->kernel && strcmp(entry->dispatch->kernel, node->name) == 0;
    case NODE_LABEL_IS: return has_label(entry->dispatch, node->name);
    default: break;
    }

    assert(node->kind == NODE_IS_NAN || node->kind == NODE_IS_INF);
    struct operand operand = evaluate(filter, node->left, subject);
    for (unsigned i = 0; i < operand.count; i++)
        if (node->kind == NODE_IS_NAN ? scalar_is_nan(operand.components[i])
                                      : scalar_is_inf(operand.components[i]))
            return true;
    return false;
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
