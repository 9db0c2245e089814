/* Splits a filter at its && into ranges of coordinates and tests of tags. The ranges become two boxes in the
 * header. The tests are tried on each of the kernel's tags, and become a perfect hash table of those to keep,
 * or of those to skip. */
#include "trace/query/only.h"

#include "trace/base/wording.h"
#include "trace/query/key_ranges.h"

enum {
    TAG_CELLS = GPUTRACE_HEADER_WORDS - GPUTRACE_AT_TAG_LIST,
    TAG_HASH_SHIFT = 27, /* leaves the five bits that number those cells */
    MAX_LISTED_TAGS = 16,
    BOX_SIDES = 4
};

/* A node that must hold, or must fail if it is `negated`. */
struct condition {
    int node;
    bool negated;
};

struct compiler {
    struct task *task;
    const struct filter *filter;
    const struct symbols *symbols;
    size_t *error_offset;
    struct key_range bounds[COORD_COUNT];
    bool limits_threads; /* some bound has been narrowed */
    LIST(struct condition) tag_tests;
};

static bool fail_at(const struct compiler *compiler, int node, const char *message)
{
    if (compiler->error_offset)
        *compiler->error_offset = compiler->filter->nodes.items[node].start;
    return task_fail(compiler->task, GPUTRACE_E_INVALID, "%s", message);
}

static void intersect(struct key_range *range, uint64_t low, uint64_t high)
{
    range->low = MAX(range->low, low);
    range->high = MIN(range->high, high);
}

/* ---- Splitting the filter ---- */

/* Turns a range into the rest of the numbers. Returns false if those lie on both sides of it. */
static bool complement(struct key_range *range)
{
    if (range->low > range->high)
        *range = (struct key_range){.low = 0, .high = UINT64_MAX};
    else if (range->low == 0 && range->high == UINT64_MAX)
        *range = (struct key_range){.low = 1, .high = 0};
    else if (range->low == 0)
        *range = (struct key_range){.low = range->high + 1, .high = UINT64_MAX};
    else if (range->high == UINT64_MAX)
        *range = (struct key_range){.low = 0, .high = range->low - 1};
    else
        return false;
    return true;
}

/* Whether a condition is one range of a coordinate that the device knows. */
static bool is_coordinate_range(const struct filter *filter, struct condition condition,
                                enum coordinate *coordinate, struct key_range *range)
{
    if (!node_coordinate_range(filter, condition.node, coordinate, range) ||
        coordinate_is_estimated(*coordinate))
        return false;
    return range->inverted == condition.negated || complement(range);
}

static bool add_condition(struct compiler *compiler, int index, bool negated)
{
    const struct node *node = &compiler->filter->nodes.items[index];
    struct condition condition = {.node = index, .negated = negated};
    if (node->uses == USES_TAG)
        return LIST_PUSH(compiler->task, &compiler->tag_tests, condition);
    if (node->kind == NODE_NOT)
        return add_condition(compiler, node->left, !negated);
    if (node->kind == (negated ? NODE_OR : NODE_AND))
        return add_condition(compiler, node->left, negated) && add_condition(compiler, node->right, negated);

    enum coordinate coordinate;
    struct key_range range;
    if (!is_coordinate_range(compiler->filter, condition, &coordinate, &range)) {
        char message[200];
        snprintf(
            message, sizeof message,
            "the device can apply only tags and ranges of thread, x, y, z, group and local, joined by &&; "
            "use %s afterwards for the rest",
            phrase(PHRASE_HOST_FILTER));
        return fail_at(compiler, index, message);
    }
    intersect(&compiler->bounds[coordinate], range.low, range.high);
    compiler->limits_threads = true;
    return true;
}

/* ---- Threads ---- */

/* Writes the least value of each of four coordinates, and then the greatest. */
static void write_box(const struct compiler *compiler, const enum coordinate sides[BOX_SIDES], uint32_t *box)
{
    for (size_t i = 0; i < BOX_SIDES; i++) {
        struct key_range range = compiler->bounds[sides[i]];
        box[i] = (uint32_t)MIN(range.low, UINT32_MAX);
        box[BOX_SIDES + i] = (uint32_t)MIN(range.high, UINT32_MAX);
    }
}

static void write_thread_limits(struct compiler *compiler, const uint32_t group_size[3], uint32_t *header)
{
    static const enum coordinate global_sides[] = {COORD_X, COORD_Y, COORD_Z, COORD_GROUP};
    static const enum coordinate local_sides[] = {COORD_LOCAL_X, COORD_LOCAL_Y, COORD_LOCAL_Z, COORD_LOCAL};

    /* The header has no bounds for group.x and the like, so they become bounds on x, y and z. */
    for (size_t axis = 0; axis < 3; axis++) {
        struct key_range groups = compiler->bounds[COORD_GROUP_X + axis];
        uint64_t low = MIN(groups.low, UINT32_MAX) * group_size[axis];
        uint64_t high = (MIN(groups.high, UINT32_MAX) + 1) * group_size[axis] - 1;
        intersect(&compiler->bounds[COORD_X + axis], low, high);
    }

    write_box(compiler, global_sides, header + GPUTRACE_AT_BOX);
    write_box(compiler, local_sides, header + GPUTRACE_AT_LOCAL_BOX);
    const uint64_t threads[2] = {compiler->bounds[COORD_THREAD].low, compiler->bounds[COORD_THREAD].high};
    memcpy(header + GPUTRACE_AT_THREADS, threads, sizeof threads);
    header[GPUTRACE_AT_ONLY] |= GPUTRACE_ONLY_THREADS;
}

/* ---- Tags ---- */

/* The tags that the filter treats differently from all others. */
struct tag_exceptions {
    bool others_pass;
    uint32_t tags[MAX_LISTED_TAGS];
    size_t count;
};

static bool tag_passes(const struct compiler *compiler, const struct symbols *symbols, uint32_t tag)
{
    struct dispatch dispatch = {.symbols = symbols};
    struct entry entry = {.dispatch = &dispatch, .tag = tag};
    struct subject subject = {.entry = &entry};
    for (size_t i = 0; i < compiler->tag_tests.count; i++) {
        struct condition test = compiler->tag_tests.items[i];
        if (node_holds(compiler->filter, test.node, &subject) == test.negated)
            return false;
    }
    return true;
}

/* Whether a tag that the filter does not mention passes. It is tried with a name that nobody would write. */
static bool other_tags_pass(const struct compiler *compiler)
{
    struct symbols symbols = {0};
    bool passes = symbols_name_tag(compiler->task, &symbols, 0, "\n") && tag_passes(compiler, &symbols, 0);
    symbols_free(&symbols);
    return passes;
}

/* A call logs `count` consecutive tags, and is kept whole if any of them passes. */
static bool call_passes(const struct compiler *compiler, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (tag_passes(compiler, compiler->symbols, first + i))
            return true;
    return false;
}

/* Lists the call that logs a tag, if it is an exception. A printf goes by the tag of its first argument. */
static void consider_tag(const struct compiler *compiler, struct tag_exceptions *list, uint32_t tag)
{
    uint32_t first = tag;
    uint32_t count = 1;
    const struct message *message = symbols_message(compiler->symbols, tag);
    if (message) {
        first -= message->index;
        count = MAX(message->count, 1);
    }

    for (size_t i = 0; i < list->count; i++)
        if (list->tags[i] == first)
            return;
    if (call_passes(compiler, first, count) == list->others_pass)
        return;

    if (list->count == MAX_LISTED_TAGS)
        fail_at(compiler, compiler->tag_tests.items[0].node,
                brief("the device can keep or skip at most %d tags", MAX_LISTED_TAGS).text);
    else
        list->tags[list->count++] = first;
}

/* Considers the tags that the filter names, which may be plain numbers, and those that the kernel names. */
static bool list_exceptions(const struct compiler *compiler, struct tag_exceptions *list)
{
    list->others_pass = other_tags_pass(compiler);

    for (size_t i = 0; i < compiler->filter->nodes.count && task_running(compiler->task); i++) {
        const struct node *node = &compiler->filter->nodes.items[i];
        if (node->kind != NODE_TAG_IS)
            continue;
        uint32_t tag;
        if (tag_number(compiler->symbols, node->name, &tag))
            consider_tag(compiler, list, tag);
        else if (compiler->error_offset)
            return fail_at(compiler, (int)i, brief("the kernel has no tag called %.60s", node->name).text);
    }
    for (size_t i = 0; i < compiler->symbols->tags.count && task_running(compiler->task); i++)
        consider_tag(compiler, list, compiler->symbols->tags.items[i].number);

    if (list->count == 0 && !list->others_pass)
        return fail_at(compiler, compiler->tag_tests.items[0].node, "no tag of the kernel matches");
    return task_running(compiler->task);
}

/* Puts each tag in the cell that it hashes to, so that the kernel needs one load and no search. Returns false
 * if two collide. A spare cell holds a tag that hashes elsewhere, and so matches nothing. */
static bool fill_cells(const struct tag_exceptions *list, uint32_t multiplier, uint32_t *cells)
{
    bool taken[TAG_CELLS] = {false};
    for (size_t i = 0; i < TAG_CELLS; i++)
        cells[i] = list->tags[0];

    for (size_t i = 0; i < list->count; i++) {
        uint32_t cell = list->tags[i] * multiplier >> TAG_HASH_SHIFT;
        if (taken[cell])
            return false;
        taken[cell] = true;
        cells[cell] = list->tags[i];
    }
    return true;
}

static void write_tag_limits(const struct compiler *compiler, uint32_t *header)
{
    struct tag_exceptions list = {0};
    if (!list_exceptions(compiler, &list) || list.count == 0)
        return;

    /* Multipliers are drawn from a linear congruential generator until one gives no collision. */
    uint32_t multiplier = 0x9E3779B1;
    while (!fill_cells(&list, multiplier, header + GPUTRACE_AT_TAG_LIST))
        multiplier = multiplier * 1664525 + 1013904223;
    header[GPUTRACE_AT_TAG_HASH] = multiplier;
    header[GPUTRACE_AT_ONLY] |= list.others_pass ? GPUTRACE_ONLY_OTHER_TAGS : GPUTRACE_ONLY_LISTED_TAGS;
}

/* ---- The whole ---- */

static struct compiler compiler_for(struct task *task, const struct filter *filter, size_t *error_offset)
{
    struct compiler compiler = {.task = task, .filter = filter};
    compiler.error_offset = error_offset;
    for (size_t i = 0; i < COORD_COUNT; i++)
        compiler.bounds[i].high = UINT64_MAX;
    return compiler;
}

bool only_compile(struct task *task, const struct filter *filter, const struct symbols *symbols,
                  const uint32_t group_size[3], uint32_t header[GPUTRACE_HEADER_WORDS], size_t *error_offset)
{
    struct compiler compiler = compiler_for(task, filter, error_offset);
    compiler.symbols = symbols;
    if (add_condition(&compiler, filter->root, false) && compiler.limits_threads)
        write_thread_limits(&compiler, group_size, header);
    if (task_running(task) && compiler.tag_tests.count > 0)
        write_tag_limits(&compiler, header);
    free(compiler.tag_tests.items);
    return task_running(task);
}

bool only_check(struct task *task, const struct filter *filter, size_t *error_offset)
{
    struct compiler compiler = compiler_for(task, filter, error_offset);
    add_condition(&compiler, filter->root, false);
    free(compiler.tag_tests.items);
    return task_running(task);
}

bool only_tests_tags(const struct filter *filter)
{
    struct task task = {0};
    struct compiler compiler = compiler_for(&task, filter, NULL);
    add_condition(&compiler, filter->root, false);
    free(compiler.tag_tests.items);
    return compiler.tag_tests.count > 0;
}
