#include "trace/query/only.h"

enum { TAG_CELLS = GPUTRACE_HEADER_WORDS - GPUTRACE_AT_TAG_LIST, MAX_LISTED_TAGS = 16 };

struct compiler {
    struct task *task;
    const struct filter *filter;
    const struct symbols *symbols;
    size_t *error_offset;
    struct key_range bounds[COORD_COUNT];
    bool limits_threads;
    LIST(int) tag_tests;
};

static bool fail_at(const struct compiler *compiler, const struct node *node, const char *message)
{
    if (compiler->error_offset)
        *compiler->error_offset = node->start;
    return task_fail(compiler->task, GPUTRACE_E_INVALID, "%s", message);
}

static void intersect(struct key_range *range, uint64_t low, uint64_t high)
{
    range->low = MAX(range->low, low);
    range->high = MIN(range->high, high);
}

static bool add_condition(struct compiler *compiler, int index)
{
    const struct node *nodes = compiler->filter->nodes.items, *node = &nodes[index];
    if (node->uses == USES_TAG)
        return LIST_PUSH(compiler->task, &compiler->tag_tests, index);
    if (node->kind == NODE_AND)
        return add_condition(compiler, node->left) && add_condition(compiler, node->right);

    struct key_range range;
    if (!node_key_range(compiler->filter, index, TYPE_U64, &range) || range.inverted ||
        nodes[node->left].kind != NODE_COORDINATE || nodes[node->left].which >= COORD_SUBGROUP)
        return fail_at(
            compiler, node,
            "the device can apply only tags and ranges of thread, x, y, z, group and local, joined by "
            "&&; use --where afterwards for the rest");
    intersect(&compiler->bounds[nodes[node->left].which], range.low, range.high);
    compiler->limits_threads = true;
    return true;
}

static void write_box(uint32_t *box, const struct key_range *const sides[4])
{
    for (size_t i = 0; i < 4; i++) {
        box[i] = (uint32_t)MIN(sides[i]->low, UINT32_MAX);
        box[4 + i] = (uint32_t)MIN(sides[i]->high, UINT32_MAX);
    }
}

static void write_thread_limits(struct compiler *compiler, const uint32_t group_size[3], uint32_t *header)
{
    struct key_range *b = compiler->bounds;
    for (size_t axis = 0; axis < 3; axis++) {
        struct key_range groups = b[COORD_GROUP_X + axis];
        intersect(&b[COORD_X + axis], MIN(groups.low, UINT32_MAX) * group_size[axis],
                  (MIN(groups.high, UINT32_MAX) + 1) * group_size[axis] - 1);
    }
    write_box(header + GPUTRACE_AT_BOX,
              (const struct key_range *[]){&b[COORD_X], &b[COORD_Y], &b[COORD_Z], &b[COORD_GROUP]});
    write_box(header + GPUTRACE_AT_LOCAL_BOX,
              (const struct key_range *[]){&b[COORD_LOCAL_X], &b[COORD_LOCAL_Y], &b[COORD_LOCAL_Z],
                                           &b[COORD_LOCAL]});
    memcpy(header + GPUTRACE_AT_THREADS, (uint64_t[]){b[COORD_THREAD].low, b[COORD_THREAD].high},
           2 * sizeof(uint64_t));
    header[GPUTRACE_AT_ONLY] |= GPUTRACE_ONLY_THREADS;
}

static bool passes(const struct compiler *compiler, const struct symbols *symbols, uint32_t tag)
{
    struct entry entry = {.dispatch = &(struct dispatch){.symbols = symbols}, .tag = tag};
    for (size_t i = 0; i < compiler->tag_tests.count; i++)
        if (!node_holds(compiler->filter, compiler->tag_tests.items[i], &(struct subject){.entry = &entry}))
            return false;
    return true;
}

struct tag_list {
    bool others_pass; /* then the list is of exceptions */
    uint32_t tags[MAX_LISTED_TAGS];
    size_t count;
};

/* A printf is kept or skipped whole, by the tag of its first argument. */
static bool call_passes(const struct compiler *compiler, uint32_t first, uint32_t count)
{
    bool any = false;
    for (uint32_t i = 0; i < MAX(count, 1); i++)
        any |= passes(compiler, compiler->symbols, first + i);
    return any;
}

static bool consider_tag(const struct compiler *compiler, struct tag_list *list, uint32_t tag)
{
    const struct message *message = symbols_message(compiler->symbols, tag);
    tag -= message ? message->index : 0;
    bool listed = false;
    for (size_t i = 0; i < list->count; i++)
        listed |= list->tags[i] == tag;
    if (listed || call_passes(compiler, tag, message ? message->count : 1) == list->others_pass)
        return true;
    if (list->count == MAX_LISTED_TAGS)
        return fail_at(compiler, &compiler->filter->nodes.items[compiler->tag_tests.items[0]],
                       "the device can keep or skip at most 16 tags");
    list->tags[list->count++] = tag;
    return true;
}

static bool list_tags(const struct compiler *compiler, struct tag_list *list)
{
    struct symbols stranger = {0};
    if (symbols_name_tag(compiler->task, &stranger, 0, "\n"))
        list->others_pass = passes(compiler, &stranger, 0);
    symbols_free(&stranger);

    for (size_t i = 0; i < compiler->filter->nodes.count && task_running(compiler->task); i++) {
        const struct node *node = &compiler->filter->nodes.items[i];
        uint32_t tag;
        if (node->kind != NODE_TAG_IS)
            continue;
        bool known = tag_number(compiler->symbols, node->name, &tag);
        if (!known && compiler->error_offset)
            return fail_at(compiler, node, brief("the kernel has no tag called %.60s", node->name).text);
        if (known)
            consider_tag(compiler, list, tag);
    }
    for (size_t i = 0; i < compiler->symbols->tags.count && task_running(compiler->task); i++)
        consider_tag(compiler, list, compiler->symbols->tags.items[i].number);
    if (list->count == 0 && !list->others_pass)
        return fail_at(compiler, &compiler->filter->nodes.items[compiler->tag_tests.items[0]],
                       "no tag of the kernel matches");
    return task_running(compiler->task);
}

/* Fills the cells so that the kernel needs one load and no search. A spare cell holds a tag that hashes
 * elsewhere. */
static bool place_tags(const struct tag_list *list, uint32_t multiplier, uint32_t *cells)
{
    uint32_t taken = 0;
    for (size_t i = 0; i < TAG_CELLS; i++)
        cells[i] = list->tags[0];
    for (size_t i = 0; i < list->count; i++) {
        uint32_t cell = list->tags[i] * multiplier >> 27;
        if (taken >> cell & 1)
            return false;
        taken |= 1u << cell;
        cells[cell] = list->tags[i];
    }
    return true;
}

static bool write_tag_limits(const struct compiler *compiler, uint32_t *header)
{
    struct tag_list list = {0};
    if (!list_tags(compiler, &list))
        return false;
    if (list.count == 0)
        return true;
    uint32_t multiplier = 0x9E3779B1;
    while (!place_tags(&list, multiplier, header + GPUTRACE_AT_TAG_LIST))
        multiplier = multiplier * 1664525 + 1013904223;
    header[GPUTRACE_AT_TAG_HASH] = multiplier;
    header[GPUTRACE_AT_ONLY] |= list.others_pass ? GPUTRACE_ONLY_OTHER_TAGS : GPUTRACE_ONLY_LISTED_TAGS;
    return true;
}

bool only_compile(struct task *task, const struct filter *filter, const struct symbols *symbols,
                  const uint32_t group_size[3], uint32_t header[GPUTRACE_HEADER_WORDS], size_t *error_offset)
{
    struct compiler compiler = {.task = task, .filter = filter, .symbols = symbols};
    compiler.error_offset = error_offset;
    for (size_t i = 0; i < COORD_COUNT; i++)
        compiler.bounds[i].high = UINT64_MAX;
    if (add_condition(&compiler, filter->root) && compiler.limits_threads)
        write_thread_limits(&compiler, group_size, header);
    if (task_running(task) && compiler.tag_tests.count)
        write_tag_limits(&compiler, header);
    free(compiler.tag_tests.items);
    return task_running(task);
}

bool only_check(struct task *task, const struct filter *filter, size_t *error_offset)
{
    struct compiler compiler = {.task = task, .filter = filter};
    compiler.error_offset = error_offset;
    add_condition(&compiler, filter->root);
    free(compiler.tag_tests.items);
    return task_running(task);
}
