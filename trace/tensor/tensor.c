#include "trace/tensor/tensor.h"

#include "trace/query/walk.h"

enum { USUAL_CELL_LIMIT = 1 << 28 };

/* ---- Going through a tag's entries ---- */

/* Entries come in runs of one tag, so its name is seldom looked up. */
struct tag_test {
    const char *name;
    uint32_t tag;
    bool known, passes;
};

static bool has_tag(struct tag_test *test, const struct block *block, uint32_t i)
{
    uint32_t tag = tag_at(block->dispatch, block->position + i);
    struct brief spare;
    if (!test->known || tag != test->tag)
        *test = (struct tag_test){test->name, tag, true,
                                  strcmp(tag_name(block->dispatch->symbols, tag, &spare), test->name) == 0};
    return test->passes;
}

struct tour {
    const char *name;
    element_visitor *visit;
    void *context;
};

static void tour_block(void *context, const struct block *block, unsigned worker)
{
    const struct tour *tour = context;
    struct tag_test test = {.name = tour->name};
    struct entry entry;
    struct tensor_index index;
    FOR_EACH_ENTRY (i, block) {
        if (slot_kind(block_slot(block, i)) != KIND_TENSOR || !has_tag(&test, block, i))
            continue;
        const struct slot *usual = usual_index(block->dispatch, block->position + i);
        if (usual) {
            index.rank = slot_tag(*usual);
            memcpy(index.at, usual, 3 * sizeof *index.at);
        } else {
            entry_read(block->dispatch, block->position + i, &entry);
            entry_index(&entry, &index);
        }
        tour->visit(tour->context, block->position + i, &index, worker);
    }
}

bool tensor_visit(struct task *task, const struct tensor *tensor, element_visitor *visit, void *context)
{
    return scan_blocks(task, &(struct scan){tensor->scope.trace, tensor->shape.dispatch,
                                            tensor->scope.selection, "arranging",
                                            &(struct tour){tensor->name, visit, context}, tour_block, NULL});
}

struct search {
    const char *name;
    atomic_bool found;
};

static void search_block(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    struct search *search = context;
    struct tag_test test = {.name = search->name};
    FOR_EACH_ENTRY (i, block)
        if (search->found || has_tag(&test, block, i)) {
            search->found = true;
            return;
        }
}

bool dispatch_has_tag(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                      const char *name)
{
    struct search search = {.name = name};
    return scan_blocks(task, &(struct scan){scope->trace, dispatch, scope->selection, "arranging", &search,
                                            search_block, NULL}) &&
           atomic_load(&search.found);
}

const struct dispatch *last_dispatch_with(struct task *task, const struct scope *scope, const char *name,
                                          size_t *count)
{
    const struct dispatch *last = NULL;
    *count = 0;
    for (size_t i = 0; i < scope->trace->dispatches.count && task_running(task); i++) {
        if (dispatch_has_tag(task, scope, &scope->trace->dispatches.items[i], name)) {
            last = &scope->trace->dispatches.items[i];
            ++*count;
        }
    }
    return last;
}

/* ---- The shape ---- */

uint64_t tensor_cell(const struct axes *axes, const struct tensor_index *index)
{
    uint64_t cell = 0;
    for (unsigned i = 0; i < axes->rank && index->rank == axes->rank; i++) {
        uint32_t at = (uint32_t)index->at[i], size = axes->of[i].size ? axes->of[i].size : INT32_MAX;
        if (at >= size && (at >= INT32_MAX || !is_iteration(&axes->of[i])))
            return NO_CELL;
        cell = cell * size + MIN(at, size - 1);
    }
    return index->rank == axes->rank ? MIN(cell, NO_CELL - 1) : NO_CELL;
}

/* Without a declaration, the rank is not known until every entry has been seen, so each has its own figures.
 */
struct gauge {
    const struct dispatch *dispatch;
    const struct axes *declared;
    struct tensor_shape parts[MAX_WORKERS][MAX_AXES + 1];
};

static void note_value(struct tensor_shape *shape, struct slot head)
{
    shape->entries++;
    shape->types |= (uint16_t)(1u << slot_type(head));
    shape->components = MAX(shape->components, slot_components(head));
}

static void gauge_entry(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    struct gauge *gauge = context;
    struct tensor_shape *part = &gauge->parts[worker][index->rank];
    part->axes.rank = index->rank;
    note_value(part, slot_at(gauge->dispatch, position));
    if (tensor_cell(gauge->declared ? gauge->declared : &part->axes, index) == NO_CELL)
        part->strays++;
    else
        for (unsigned i = 0; i < index->rank; i++)
            part->reached[i] = MAX(part->reached[i], (uint32_t)index->at[i] + 1);
}

static void merge_shape(struct tensor_shape *into, const struct tensor_shape *part)
{
    bool fits = part->axes.rank == into->axes.rank;
    into->entries += part->entries;
    into->strays += fits ? part->strays : part->entries;
    into->types |= part->types;
    into->components = MAX(into->components, part->components);
    for (unsigned i = 0; fits && i < into->axes.rank; i++)
        into->reached[i] = MAX(into->reached[i], part->reached[i]);
}

static void infer_sizes(struct tensor_shape *shape)
{
    for (unsigned i = 0; i < shape->axes.rank; i++)
        if (!shape->axes.of[i].size)
            shape->axes.of[i].size = MAX(shape->reached[i], 1);
}

bool tensor_measure(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor)
{
    *tensor =
        (struct tensor){.shape = {.dispatch = dispatch, .indexed = true}, .scope = *scope, .name = name};
    struct tensor_shape *shape = &tensor->shape;
    struct gauge *gauge = allocate(task, 1, sizeof *gauge);
    uint32_t tag;
    if (!gauge)
        return false;
    gauge->dispatch = dispatch;
    gauge->declared = tag_number(dispatch->symbols, name, &tag) ? symbols_axes(dispatch->symbols, tag) : NULL;
    tensor_visit(task, tensor, gauge_entry, gauge);
    unsigned rank = 0;
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        for (size_t i = 0; i <= MAX_AXES; i++)
            rank = MAX(rank, gauge->parts[worker][i].axes.rank);
    shape->axes = gauge->declared ? *gauge->declared : default_axes(rank);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        for (size_t i = 0; i <= MAX_AXES; i++)
            merge_shape(shape, &gauge->parts[worker][i]);
    infer_sizes(shape);
    free(gauge);
    return task_running(task);
}

bool tensor_overflowed(const struct tensor_shape *shape)
{
    for (unsigned i = 0; i < shape->axes.rank; i++)
        if (axis_overflowed(shape, i))
            return true;
    return false;
}

enum type tensor_type(const struct tensor_shape *shape)
{
    unsigned types = shape->types & ~(1u << TYPE_NONE);
    return is_power_of_two(types) ? (enum type)lowest_bit(types) : TYPE_F64;
}

void tensor_filter_lead(const struct tensor *tensor, struct text *out)
{
    const struct symbols *symbols = tensor->shape.dispatch->symbols;
    uint32_t tag;
    if (tensor->scope.trace->dispatches.count > 1)
        text_format(out, "dispatch == %" PRIu32 " && ", tensor->shape.dispatch->number);
    /* Other tags have an iter too. */
    if (symbols->tensors.count == 1 && tag_number(symbols, tensor->name, &tag) &&
        symbols_axes(symbols, tag) &&
        (symbols->tags.count == 1 || find_axis(&tensor->shape.axes, "iter") < 0))
        return;
    text_add(out, "tag == ");
    filter_quote(out, tensor->name);
    text_add(out, " && ");
}

/* ---- The cells ---- */

static bool allocate_cells(struct task *task, struct tensor *tensor)
{
    uint64_t count = axes_volume(&tensor->shape.axes);
    if (count > MAX(USUAL_CELL_LIMIT, 4 * tensor->shape.entries))
        return false;
    bool dense = tensor->shape.entries > count / 4;
    tensor->cells = (dense ? allocate_dense : allocate)(task, count + 1, sizeof *tensor->cells);
    return tensor->cells;
}

struct filler {
    struct tensor *tensor;
    struct {
        uint64_t written;
        bool any_shared;
        char padding[64];
    } parts[MAX_WORKERS];
};

/* It also notes how the two differ. However workers interleave, a cell whose entries are not all alike meets
 * one that is unlike what it holds, so the notes are the same on every run. */
static bool displaces(struct filler *filler, uint64_t cell, uint32_t position,
                      const struct tensor_index *index, uint32_t held, unsigned worker)
{
    struct entry entry, rival;
    struct tensor_index rival_index;
    entry_read(filler->tensor->shape.dispatch, position, &entry);
    entry_read(entry.dispatch, held - 1, &rival);
    entry_index(&rival, &rival_index);
    if (!values_identical(&entry.value, &rival.value))
        bit_set_shared(filler->tensor->varied, cell);
    if (entry.thread != rival.thread) {
        bit_set_shared(filler->tensor->shared, cell);
        filler->parts[worker].any_shared = true;
    }
    int order = compare_indices(index, &rival_index);
    order = order ? order : compare_u64(rival.thread, entry.thread);
    return order ? order > 0 : position > rival.position;
}

static void place_entry(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    struct filler *filler = context;
    uint64_t cell = tensor_cell(&filler->tensor->shape.axes, index);
    if (cell == NO_CELL)
        return;
    uint32_t held = 0;
    while (!__atomic_compare_exchange_n(&filler->tensor->cells[cell], &held, position + 1, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
           displaces(filler, cell, position, index, held, worker)) {
    }
    filler->parts[worker].written += held == 0;
}

uint64_t tensor_next_written(const struct tensor *tensor, uint64_t first, uint64_t end)
{
    static const uint32_t unwritten[1024];
    while (first < end && !tensor->cells[first]) {
        bool leaps = first % COUNT_OF(unwritten) == 0 && end - first >= COUNT_OF(unwritten) &&
                     memcmp(tensor->cells + first, unwritten, sizeof unwritten) == 0;
        first += leaps ? COUNT_OF(unwritten) : 1;
    }
    return first;
}

bool tensor_fill(struct task *task, struct tensor *tensor)
{
    struct filler filler = {.tensor = tensor};
    if (!allocate_cells(task, tensor))
        return task_running(task);
    tensor->shared = bits_allocate(task, axes_volume(&tensor->shape.axes));
    tensor->varied = bits_allocate(task, axes_volume(&tensor->shape.axes));
    tensor_visit(task, tensor, place_entry, &filler);
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        tensor->shape.written += filler.parts[i].written;
        tensor->any_shared |= filler.parts[i].any_shared;
    }
    return task_running(task);
}

/* ---- An ordinary tag ---- */

/* The first walk measures, and the second places. */
static void walk_ordinary(struct task *task, const struct index *index, struct tensor *tensor)
{
    struct tensor_shape *shape = &tensor->shape;
    struct walk walk = walk_begin(task, index);
    uint32_t tag = tag_id_of_name(task, &walk.tags, tensor->name);
    uint64_t threads = dispatch_thread_count(index->trace, shape->dispatch);
    walk_seek(&walk, dispatch_rows(index, shape->dispatch));
    while (walk_next_in(&walk, tensor->scope.selection)) {
        if (walk.tag == tag && tensor->cells) {
            tensor->cells[walk.iter * threads + walk.entry.thread] = walk.entry.position + 1;
        } else if (walk.tag == tag) {
            note_value(shape, slot_at(shape->dispatch, walk.entry.position));
            shape->reached[0] = MAX(shape->reached[0], walk.iter + 1);
        }
    }
    walk_free(&walk);
}

static void build_ordinary(struct task *task, struct tensor *tensor)
{
    const struct scope *scope = &tensor->scope;
    struct tensor_shape *shape = &tensor->shape;
    const struct geometry *geometry = &shape->dispatch->geometry;
    struct index own = {0};
    *shape = (struct tensor_shape){shape->dispatch, .axes = {4, {{"iter", 0}, {"z", 0}, {"y", 0}, {"x", 0}}}};
    if (scope->index || index_whole_threads(task, scope->trace, scope->selection, &own))
        walk_ordinary(task, scope->index ? scope->index : &own, tensor);
    for (size_t axis = 0; axis < 3; axis++)
        shape->reached[3 - axis] = (uint32_t)MIN(geometry->size[axis], INT32_MAX);
    if (!geometry->threads)
        shape->reached[3] = (uint32_t)MIN(dispatch_thread_count(scope->trace, shape->dispatch), INT32_MAX);
    infer_sizes(shape);
    shape->written = shape->entries;
    if (task_running(task) && shape->reached[3] < INT32_MAX && allocate_cells(task, tensor))
        walk_ordinary(task, scope->index ? scope->index : &own, tensor);
    index_free(&own);
}

bool tensor_arrange(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor)
{
    if (!tensor_measure(task, scope, dispatch, name, tensor))
        return false;
    if (tensor->shape.entries || dispatch->is_array)
        tensor_fill(task, tensor);
    else
        build_ordinary(task, tensor);
    return task_running(task);
}

bool tensor_build(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                  const char *name, struct tensor *tensor)
{
    if (!tensor_arrange(task, scope, dispatch, name, tensor) || tensor->cells)
        return task_running(task);
    struct text axes = {0};
    axes_text(&tensor->shape.axes, &axes);
    task_fail(task, GPUTRACE_E_LIMIT, "%.60s[%s] has too many elements to hold%s", name, text_string(&axes),
              tensor->shape.indexed
                  ? ": if an index went astray, give the axes sizes and it becomes a finding"
                  : "");
    text_free(&axes);
    return false;
}

void tensor_free(struct tensor *tensor)
{
    free(tensor->cells);
    free(tensor->shared);
    free(tensor->varied);
    *tensor = (struct tensor){0};
}
