/* Measures a tensor's shape and fills its cells. Entries of dbg_tensor carry their index, so they are taken
 * in arrival order on every core. Those of any other call are indexed by iteration and thread, which takes a
 * walk in thread order. */
#include "trace/tensor/tensor.h"

#include "trace/query/walk.h"

/* A tensor may always have this many cells. It may have more only if it has entries to fill a good share. */
enum { USUAL_CELL_LIMIT = 1 << 28, CELLS_PER_ENTRY_LIMIT = 4 };

/* ---- The shape ---- */

uint64_t tensor_cell(const struct axes *axes, const struct tensor_index *index)
{
    if (index->rank != axes->rank)
        return NO_CELL;

    uint64_t cell = 0;
    for (unsigned i = 0; i < axes->rank; i++) {
        uint32_t at = (uint32_t)index->at[i]; /* a negative index becomes too large */
        uint32_t size = axes->of[i].size ? axes->of[i].size : INT32_MAX;
        if (at >= size) {
            if (at >= INT32_MAX || !is_iteration(&axes->of[i]))
                return NO_CELL;
            at = size - 1;
        }
        cell = cell * size + at;
    }
    return MIN(cell, NO_CELL - 1);
}

/* Without a declaration, the tensor's rank is the greatest of its entries', which is not known until all have
 * been seen. So each worker measures a shape for each rank. */
struct measurer {
    const struct dispatch *dispatch;
    const struct axes *declared; /* may be NULL */
    struct tensor_shape parts[MAX_WORKERS][MAX_AXES + 1];
};

/* `head` is the first slot of the entry. */
static void count_entry(struct tensor_shape *shape, struct slot head)
{
    shape->entries++;
    shape->types |= (uint16_t)(1u << slot_type(head));
    shape->components = MAX(shape->components, slot_components(head));
}

static void measure_entry(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    struct measurer *measurer = context;
    struct tensor_shape *part = &measurer->parts[worker][index->rank];
    part->axes.rank = index->rank;
    count_entry(part, slot_at(measurer->dispatch, position));

    const struct axes *axes = measurer->declared ? measurer->declared : &part->axes;
    if (tensor_cell(axes, index) == NO_CELL) {
        part->out_of_range++;
        return;
    }
    for (unsigned i = 0; i < index->rank; i++)
        part->reached[i] = MAX(part->reached[i], (uint32_t)index->at[i] + 1);
}

static unsigned greatest_rank(const struct measurer *measurer)
{
    unsigned greatest = 0;
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        for (size_t rank = 0; rank <= MAX_AXES; rank++)
            greatest = MAX(greatest, measurer->parts[worker][rank].axes.rank);
    return greatest;
}

/* Entries of another rank than the tensor's are all out of range. */
static void merge_shape(struct tensor_shape *into, const struct tensor_shape *part)
{
    into->entries += part->entries;
    into->types |= part->types;
    into->components = MAX(into->components, part->components);
    if (part->axes.rank != into->axes.rank) {
        into->out_of_range += part->entries;
        return;
    }

    into->out_of_range += part->out_of_range;
    for (unsigned i = 0; i < into->axes.rank; i++)
        into->reached[i] = MAX(into->reached[i], part->reached[i]);
}

/* An axis that was declared with no size is as long as its indices need. */
static void infer_sizes(struct tensor_shape *shape)
{
    for (unsigned i = 0; i < shape->axes.rank; i++)
        if (!shape->axes.of[i].size)
            shape->axes.of[i].size = MAX(shape->reached[i], 1);
}

/* NULL if the tag declares none. */
static const struct axes *declared_axes(const struct symbols *symbols, const char *name)
{
    uint32_t tag;
    if (!tag_number(symbols, name, &tag))
        return NULL;
    return symbols_axes(symbols, tag);
}

bool tensor_measure(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor)
{
    *tensor =
        (struct tensor){.shape = {.dispatch = dispatch, .indexed = true}, .scope = *scope, .name = name};
    struct measurer *measurer = allocate(task, 1, sizeof *measurer);
    if (!measurer)
        return false;
    measurer->dispatch = dispatch;
    measurer->declared = declared_axes(dispatch->symbols, name);
    tensor_visit(task, tensor, measure_entry, measurer);

    struct tensor_shape *shape = &tensor->shape;
    shape->axes = measurer->declared ? *measurer->declared : default_axes(greatest_rank(measurer));
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        for (size_t rank = 0; rank <= MAX_AXES; rank++)
            merge_shape(shape, &measurer->parts[worker][rank]);
    infer_sizes(shape);
    free(measurer);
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
    return count_bits(types) == 1 ? (enum type)lowest_bit(types) : TYPE_F64;
}

/* Whether a filter on the tensor's axes can select no other tag of its kernel. */
static bool axes_imply_tag(const struct tensor *tensor)
{
    const struct symbols *symbols = tensor->shape.dispatch->symbols;
    if (symbols->tensors.count != 1 || !declared_axes(symbols, tensor->name))
        return false;

    /* `iter` is a field of every entry, as well as a name for an axis. */
    return symbols->tags.count == 1 || find_axis(&tensor->shape.axes, "iter") < 0;
}

void tensor_filter_prefix(const struct tensor *tensor, struct text *out)
{
    if (tensor->scope.trace->dispatches.count > 1)
        text_format(out, "dispatch == %" PRIu32 " && ", tensor->shape.dispatch->number);
    if (!axes_imply_tag(tensor)) {
        text_add(out, "tag == ");
        filter_quote(out, tensor->name);
        text_add(out, " && ");
    }
}

/* ---- The cells ---- */

/* Returns false on failure, and also if there would be too many, which does not fail the task. */
static bool allocate_cells(struct task *task, struct tensor *tensor)
{
    assert(!tensor->cells);
    uint64_t count = axes_volume(&tensor->shape.axes);
    if (count > MAX(USUAL_CELL_LIMIT, CELLS_PER_ENTRY_LIMIT * tensor->shape.entries))
        return false;

    if (tensor->shape.entries > count / CELLS_PER_ENTRY_LIMIT)
        tensor->cells = allocate_dense(task, count + 1, sizeof *tensor->cells);
    else
        tensor->cells = allocate(task, count + 1, sizeof *tensor->cells);
    return tensor->cells != NULL;
}

struct filler {
    struct tensor *tensor;
    struct fill_totals {
        uint64_t written;
        bool has_several_writers;
        char padding[64]; /* keeps workers off each other's cache lines */
    } parts[MAX_WORKERS];
};

/* An entry and its index. */
struct indexed_entry {
    struct entry entry;
    struct tensor_index index;
};

/* Whether `a` has the better claim to a cell than `b`. Their indices differ only where an axis overflowed. */
static bool takes_precedence(const struct indexed_entry *a, const struct indexed_entry *b)
{
    int order = compare_indices(&a->index, &b->index);
    if (order != 0)
        return order > 0;
    if (a->entry.thread != b->entry.thread)
        return a->entry.thread < b->entry.thread;
    return a->entry.position > b->entry.position;
}

/* Decides whether the entry at `position` displaces the one that a cell holds, and notes how the two differ.
 *
 * The notes do not depend on how workers interleave. If a cell's entries are not all alike, one of them will
 * meet an entry in the cell that is unlike it, whatever their order. */
static bool displaces(struct tensor *tensor, struct fill_totals *totals, uint64_t cell, uint32_t position,
                      const struct tensor_index *index, uint32_t held_position)
{
    struct indexed_entry offered, held;
    entry_read(tensor->shape.dispatch, position, &offered.entry);
    offered.index = *index;
    entry_read(tensor->shape.dispatch, held_position, &held.entry);
    entry_index(&held.entry, &held.index);

    if (!values_identical(&offered.entry.value, &held.entry.value))
        bit_set_shared(tensor->several_values, cell);
    if (offered.entry.thread != held.entry.thread) {
        bit_set_shared(tensor->several_writers, cell);
        totals->has_several_writers = true;
    }
    return takes_precedence(&offered, &held);
}

static void fill_cell(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    struct filler *filler = context;
    struct tensor *tensor = filler->tensor;
    uint64_t cell = tensor_cell(&tensor->shape.axes, index);
    if (cell == NO_CELL)
        return;

    /* The first attempt expects an unwritten cell. Each failure loads `held` with what the cell has. */
    uint32_t held = 0;
    while (!__atomic_compare_exchange_n(&tensor->cells[cell], &held, position + 1, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
        if (!displaces(tensor, &filler->parts[worker], cell, position, index, held - 1))
            return;
    }
    if (held == 0)
        filler->parts[worker].written++;
}

bool tensor_fill(struct task *task, struct tensor *tensor)
{
    if (!allocate_cells(task, tensor))
        return task_running(task);
    tensor->several_writers = bits_allocate(task, axes_volume(&tensor->shape.axes));
    tensor->several_values = bits_allocate(task, axes_volume(&tensor->shape.axes));

    struct filler filler = {.tensor = tensor};
    if (!task_running(task) || !tensor_visit(task, tensor, fill_cell, &filler))
        return false;
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        tensor->shape.written += filler.parts[i].written;
        tensor->has_several_writers |= filler.parts[i].has_several_writers;
    }
    return true;
}

uint64_t tensor_next_written(const struct tensor *tensor, uint64_t first, uint64_t end)
{
    enum { STEP = 1024 };
    static const uint32_t unwritten[STEP];

    uint64_t cell = first;
    while (cell < end && !tensor->cells[cell]) {
        bool whole_step_ahead = cell % STEP == 0 && end - cell >= STEP;
        if (whole_step_ahead && memcmp(tensor->cells + cell, unwritten, sizeof unwritten) == 0)
            cell += STEP;
        else
            cell++;
    }
    return cell;
}

/* ---- A tag that dbg_tensor did not log ---- */

enum { AXIS_ITER, AXIS_Z, AXIS_Y, AXIS_X, ORDINARY_RANK };

/* Walks the tag's entries. It measures them if the tensor has no cells yet, and otherwise fills the cells. */
static void walk_ordinary_tag(struct task *task, const struct index *index, struct tensor *tensor)
{
    struct tensor_shape *shape = &tensor->shape;
    struct walk walk = walk_begin(task, index);
    uint32_t tag = tag_id_of_name(task, &walk.tags, tensor->name);
    uint64_t threads = dispatch_thread_count(index->trace, shape->dispatch);

    walk_seek(&walk, dispatch_rows(index, shape->dispatch));
    while (walk_next_in(&walk, tensor->scope.selection)) {
        if (walk.tag != tag)
            continue;
        if (tensor->cells) {
            tensor->cells[walk.iter * threads + walk.entry.thread] = walk.entry.position + 1;
        } else {
            count_entry(shape, slot_at(shape->dispatch, walk.entry.position));
            shape->reached[AXIS_ITER] = MAX(shape->reached[AXIS_ITER], walk.iter + 1);
        }
    }
    walk_free(&walk);
}

/* Sizes the axes z, y and x by the dispatch's grid. An unknown grid is one row, up to its last thread. */
static void size_by_grid(const struct trace *trace, struct tensor_shape *shape)
{
    const struct geometry *geometry = &shape->dispatch->geometry;
    uint64_t width = geometry->threads ? geometry->size[0] : dispatch_thread_count(trace, shape->dispatch);
    shape->reached[AXIS_X] = (uint32_t)MIN(width, INT32_MAX);
    shape->reached[AXIS_Y] = (uint32_t)MIN(geometry->size[1], INT32_MAX);
    shape->reached[AXIS_Z] = (uint32_t)MIN(geometry->size[2], INT32_MAX);
}

static void arrange_ordinary_tag(struct task *task, struct tensor *tensor)
{
    const struct scope *scope = &tensor->scope;
    struct tensor_shape *shape = &tensor->shape;
    *shape = (struct tensor_shape){
        .dispatch = shape->dispatch,
        .axes = {.rank = ORDINARY_RANK,
                 .of = {{.name = "iter"}, {.name = "z"}, {.name = "y"}, {.name = "x"}}},
    };

    struct index own_index = {0};
    const struct index *index = scope->index ? scope->index : &own_index;
    if (scope->index || index_whole_threads(task, scope->trace, scope->selection, &own_index))
        walk_ordinary_tag(task, index, tensor);
    size_by_grid(scope->trace, shape);
    infer_sizes(shape);
    shape->written = shape->entries;

    bool row_fits = shape->reached[AXIS_X] < INT32_MAX;
    if (task_running(task) && row_fits && allocate_cells(task, tensor))
        walk_ordinary_tag(task, index, tensor);
    index_free(&own_index);
}

/* ---- Any tag ---- */

bool tensor_arrange(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                    const char *name, struct tensor *tensor)
{
    if (!tensor_measure(task, scope, dispatch, name, tensor))
        return false;
    if (tensor->shape.entries || dispatch->is_array)
        tensor_fill(task, tensor);
    else
        arrange_ordinary_tag(task, tensor);
    return task_running(task);
}

bool tensor_build(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                  const char *name, struct tensor *tensor)
{
    if (!tensor_arrange(task, scope, dispatch, name, tensor))
        return false;
    if (tensor->cells)
        return true;

    const char *advice = "";
    if (tensor->shape.indexed)
        advice = ": if an index is wrong, give the axes sizes, and it will be reported as out of range";
    struct text axes = {0};
    axes_text(&tensor->shape.axes, &axes);
    task_fail(task, GPUTRACE_E_LIMIT, "%.60s[%s] has too many elements to hold%s", name, text_string(&axes),
              advice);
    text_free(&axes);
    return false;
}

void tensor_free(struct tensor *tensor)
{
    free(tensor->cells);
    free(tensor->several_writers);
    free(tensor->several_values);
    *tensor = (struct tensor){0};
}
