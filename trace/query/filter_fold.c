/* Brings a parsed filter into the form `something OP constant` wherever it can, since that is the form that
 * the device and the vectorised tests take. */
#include "trace/query/filter.h"

static void fold_arithmetic(struct node *nodes, struct node *node)
{
    bool is_unary = node->right == NO_CHILD;
    const struct node *left = &nodes[node->left];
    const struct node *right = is_unary ? left : &nodes[node->right];
    if (left->kind != NODE_CONSTANT || right->kind != NODE_CONSTANT)
        return;
    struct scalar result = calculate(node->operation, left->constant, right->constant);
    if (result.type == TYPE_NONE)
        return;

    /* Only a number that was written out is rounded to a narrower float, whatever is done to its sign. */
    node->kind = NODE_CONSTANT;
    node->constant = result;
    node->as_f16 = is_unary ? calculate(node->operation, left->as_f16, left->as_f16) : result;
    node->as_bf16 = is_unary ? calculate(node->operation, left->as_bf16, left->as_bf16) : result;
    node->as_f32 = is_unary ? calculate(node->operation, left->as_f32, left->as_f32) : result;
    node->left = NO_CHILD;
    node->right = NO_CHILD;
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

static void put_constant_on_right(const struct node *nodes, struct node *comparison)
{
    int left = comparison->left;
    if (nodes[left].kind != NODE_CONSTANT || nodes[comparison->right].kind == NODE_CONSTANT)
        return;
    comparison->left = comparison->right;
    comparison->right = left;
    comparison->accept = mirror(comparison->accept);
}

void filter_fold(struct filter *filter)
{
    /* Children come before their parents, so one pass will do. */
    struct node *nodes = filter->nodes.items;
    for (size_t i = 0; i < filter->nodes.count; i++) {
        if (nodes[i].kind == NODE_ARITHMETIC)
            fold_arithmetic(nodes, &nodes[i]);
        else if (nodes[i].kind == NODE_COMPARE)
            put_constant_on_right(nodes, &nodes[i]);
    }
}
