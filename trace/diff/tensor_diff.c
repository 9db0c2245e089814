/* Compares two tensors. Their written cells are merged in row-major order, along axes that are large enough
 * for both. The entries that have no cell are then sorted by index and merged in the same way. */
#include "trace/diff/tensor_diff.h"

#include "trace/format/binary/array_trace.h"
#include "trace/tensor/element_list.h"

enum {
    MAX_TRACKED_THREADS = 1 << 30, /* a thread beyond these counts as outside the grid */
    LOCATION_BITS = 20
};

/* ---- The threads that wrote what differs ---- */

/* Where the subject's grid is unknown, threads that only the other side has count as its own. */
static uint64_t threads_in_pair(const struct diff *diff, struct dispatch_pair pair)
{
    enum side own = diff->subject;
    enum side other = other_side(own);
    if (!pair.of[own])
        return 0;

    uint64_t count = dispatch_thread_count(diff->scopes[own].trace, pair.of[own]);
    if (pair.of[other] && !pair.of[own]->geometry.threads)
        count = MAX(count, dispatch_thread_count(diff->scopes[other].trace, pair.of[other]));
    return MIN(count, MAX_TRACKED_THREADS);
}

bool begin_tensor_pair(struct tensor_diff *state, size_t pair)
{
    struct task *task = state->totals.task;
    state->pair = pair;
    state->thread_count = threads_in_pair(state->diff, state->diff->pairs.items[pair]);
    state->differing_threads = bits_allocate(task, state->thread_count);
    state->thread_errors = allocate(task, state->thread_count + 1, sizeof *state->thread_errors);
    return task_running(task);
}

/* `thread` is the subject's, or NO_THREAD if the subject has no entry in the difference. */
static void mark_thread(struct tensor_diff *state, uint64_t thread, float error)
{
    if (thread >= state->thread_count) {
        state->diff->beyond_subject = true;
        return;
    }
    bit_set(state->differing_threads, thread);
    state->thread_errors[thread] = MAX(state->thread_errors[thread], error);
}

void include_affected_threads(struct tensor_diff *state, const struct affected *affected)
{
    size_t next_error = 0;
    struct run_cursor cursor = {.set = &affected->threads};
    while (run_next(&cursor))
        for (uint64_t thread = cursor.run.first; thread < cursor.run.end; thread++)
            mark_thread(state, thread, affected->errors.items[next_error++]);
}

static bool append_thread(struct tensor_diff *state, uint64_t thread)
{
    struct task *task = state->totals.task;
    struct diff *diff = state->diff;
    const struct dispatch *dispatch = diff->pairs.items[state->pair].of[diff->subject];
    if (!affected_add(task, &diff->affected, dispatch, thread))
        return false;
    return LIST_PUSH(task, &LIST_LAST(&diff->affected)->errors, state->thread_errors[thread]);
}

bool end_tensor_pair(struct tensor_diff *state)
{
    struct task *task = state->totals.task;
    for (uint64_t word = 0; word <= state->thread_count / 64 && task_running(task); word++)
        FOR_EACH_BIT (bit, state->differing_threads[word])
            if (!append_thread(state, 64 * word + bit))
                break;

    free(state->differing_threads);
    free(state->thread_errors);
    state->differing_threads = NULL;
    state->thread_errors = NULL;
    return task_running(task);
}

/* ---- One element ---- */

/* The comparison of one tensor of each side. */
struct tensor_comparer {
    struct tensor_diff *state;
    struct task *task;
    struct tensor *tensors; /* by side */
    struct tag_diff *tag;
    struct tolerance tolerance;
    struct axes axes; /* large enough for both; cells are numbered along these */

    struct thread_set differing_cells;
    bool differs_without_cell;
    struct ranked_difference first;
};

/* An element that one side or both have. */
struct element_pair {
    struct difference at;
    uint64_t cell;                    /* NO_CELL if it has none */
    const struct tensor_index *index; /* only for one that has no cell */
};

/* Earlier iterations come first, and then earlier lines, as they would within one thread. `entry` is that of
 * the difference_subject(). */
static struct ranked_difference rank_element(const struct tensor_comparer *c, struct element_pair element,
                                             const struct entry *entry)
{
    struct tensor_index index = element.index ? *element.index : unflatten_index(&c->axes, element.cell);
    uint64_t iteration = 0;
    for (unsigned axis = 0; axis < MIN(index.rank, c->axes.rank); axis++)
        if (is_iteration(&c->axes.of[axis]))
            iteration = iteration * c->axes.of[axis].size + (uint32_t)index.at[axis];

    uint32_t location = entry->location ? entry->location : GPUTRACE_LOCATION_MASK; /* unknown comes last */
    return (struct ranked_difference){.present = true,
                                      .at = element.at,
                                      .order = {[BY_PAIR] = c->state->pair,
                                                [BY_STEP] = iteration << LOCATION_BITS | location,
                                                [BY_THREAD] = element.cell}};
}

/* Only the entries of the sides that have the element are set. */
static void record_difference(struct tensor_comparer *c, struct element_pair element,
                              const struct entry entries[2], const struct error *error)
{
    struct tensor_diff *state = c->state;
    struct diff *diff = state->diff;
    if (diff->differences.count < state->max_listed)
        (void)LIST_PUSH(c->task, &diff->differences, element.at);

    /* An unmatched dispatch is reported as a whole, so its elements are not ranked or explained. */
    if (!c->tensors[SIDE_A].shape.dispatch || !c->tensors[SIDE_B].shape.dispatch)
        return;

    enum side side = difference_subject(diff, element.at);
    struct ranked_difference ranked = rank_element(c, element, &entries[side]);
    ranked.error = *error;
    if (comes_first(&ranked, &c->first))
        c->first = ranked;
    if (difference_is_paired(element.at) && is_worse(&ranked, &state->totals.worst))
        state->totals.worst = ranked;

    mark_thread(state, side == diff->subject ? entries[side].thread : NO_THREAD, error_as_float(error));
    if (element.cell == NO_CELL)
        c->differs_without_cell = true;
    else
        thread_set_add(c->task, &c->differing_cells, (struct run){element.cell, element.cell + 1});
}

static void compare_element(struct tensor_comparer *c, struct element_pair element)
{
    const struct diff *diff = c->state->diff;
    if (!difference_in_scope(diff, element.at))
        return;
    struct entry entries[2] = {0};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (element.at.positions[side] != NO_POSITION)
            entry_read(c->tensors[side].shape.dispatch, element.at.positions[side], &entries[side]);

    struct error error = {.incomparable = true};
    bool agree = false;
    if (difference_is_paired(element.at)) {
        agree = compare_values(&entries[SIDE_A].value, &entries[SIDE_B].value, &c->tolerance, &error);
        totals_count_pair(&c->state->totals, c->tag, agree, &error);
    } else {
        c->tag->only[difference_side(element.at)]++;
    }
    if (!agree)
        record_difference(c, element, entries, &error);
}

/* ---- Elements that have cells ---- */

/* Goes through the written cells of one tensor. */
struct cell_cursor {
    const struct tensor *tensor;

    /* Along the tensor's own axes. */
    uint64_t own_cell;
    uint64_t own_count;
    uint64_t own_row_end; /* within a row of the last axis, the two numberings advance together */

    uint64_t cell; /* along the axes for both sides; NO_CELL at the end */
};

/* Moves to the first written cell from one of the tensor's own on. */
static ALWAYS_INLINE void seek_written(struct cell_cursor *cursor, const struct axes *both_axes,
                                       uint64_t from)
{
    const struct tensor *tensor = cursor->tensor;
    uint64_t own_cell = from;
    if (from == cursor->own_count || !tensor->cells[from]) /* the usual, dense tensor needs no call */
        own_cell = tensor_next_written(tensor, from, cursor->own_count);

    if (own_cell == cursor->own_count) {
        cursor->cell = NO_CELL;
    } else if (own_cell < cursor->own_row_end) {
        cursor->cell += own_cell - cursor->own_cell;
    } else {
        const struct axes *own_axes = &tensor->shape.axes;
        struct tensor_index index = unflatten_index(own_axes, own_cell);
        cursor->cell = tensor_cell(both_axes, &index);
        cursor->own_row_end = round_up(own_cell + 1, own_axes->of[own_axes->rank - 1].size);
    }
    cursor->own_cell = own_cell;
}

/* Whether the two entries are equal scalars, going by their first slots alone. Where two tensors agree,
 * nearly every pair ends here. */
static bool slots_identical(const struct tensor_comparer *c, struct difference at)
{
    if (!difference_is_paired(at))
        return false;
    struct slot a = slot_at(c->tensors[SIDE_A].shape.dispatch, at.positions[SIDE_A]);
    struct slot b = slot_at(c->tensors[SIDE_B].shape.dispatch, at.positions[SIDE_B]);
    return a.value == b.value && slot_type(a) == slot_type(b) && slot_is_simple(a) && slot_is_simple(b);
}

static void compare_cells(struct tensor_comparer *c)
{
    struct cell_cursor cursors[2];
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct tensor *tensor = &c->tensors[side];
        cursors[side] = (struct cell_cursor){
            .tensor = tensor, .own_count = tensor->cells ? axes_volume(&tensor->shape.axes) : 0};
        seek_written(&cursors[side], &c->axes, 0);
    }

    task_begin_phase(c->task, "comparing", axes_volume(&c->axes));
    uint64_t progress = 0;
    while (task_running(c->task)) {
        uint64_t cell = MIN(cursors[SIDE_A].cell, cursors[SIDE_B].cell);
        if (cell == NO_CELL)
            break;

        struct difference at = {{NO_POSITION, NO_POSITION}};
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            struct cell_cursor *cursor = &cursors[side];
            if (cursor->cell == cell) {
                at.positions[side] = cursor->tensor->cells[cursor->own_cell] - 1;
                seek_written(cursor, &c->axes, cursor->own_cell + 1);
            }
        }
        if (!slots_identical(c, at))
            compare_element(c, (struct element_pair){.at = at, .cell = cell});
        else if (difference_in_scope(c->state->diff, at))
            c->tag->compared++;

        if (cell - progress >= BLOCK_SLOTS) {
            task_advance(c->task, cell - progress);
            progress = cell;
        }
    }
}

/* ---- Elements that have none ---- */

struct element_cursor {
    element_list list;
    size_t next;
};

/* NULL at the end. */
static const struct tensor_index *next_index(const struct element_cursor *cursor)
{
    return cursor->next < cursor->list.count ? &cursor->list.items[cursor->next].index : NULL;
}

/* The lesser of two indices, either or both of which may be NULL. */
static const struct tensor_index *lesser_index(const struct tensor_index *a, const struct tensor_index *b)
{
    if (!a || !b)
        return a ? a : b;
    return compare_indices(a, b) < 0 ? a : b;
}

/* Moves past the entries that have the index. Returns the position of the lowest thread's, or NO_POSITION. */
static uint32_t take_index(struct element_cursor *cursor, const struct tensor_index *index)
{
    size_t first = cursor->next;
    while (next_index(cursor) && compare_indices(next_index(cursor), index) == 0)
        cursor->next++;
    return cursor->next > first ? cursor->list.items[first].position : NO_POSITION;
}

static void compare_without_cells(struct tensor_comparer *c)
{
    struct element_cursor cursors[2] = {0};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (c->tensors[side].shape.indexed)
            list_elements(c->task, &c->tensors[side], WITHOUT_CELL, &cursors[side].list);

    while (task_running(c->task)) {
        struct element_pair element = {
            .cell = NO_CELL,
            .index = lesser_index(next_index(&cursors[SIDE_A]), next_index(&cursors[SIDE_B]))};
        if (!element.index)
            break;
        for (int side = SIDE_A; side <= SIDE_B; side++)
            element.at.positions[side] = take_index(&cursors[side], element.index);
        compare_element(c, element);
    }
    free(cursors[SIDE_A].list.items);
    free(cursors[SIDE_B].list.items);
}

/* ---- Two tensors ---- */

/* Sets the axes for both sides. They have the subject's names, unless it has no entries. Returns whether the
 * tensors can be compared by cell. */
static bool join_axes(struct tensor_comparer *c)
{
    enum side subject = c->state->diff->subject;
    enum side naming = c->tensors[subject].shape.entries ? subject : other_side(subject);
    const struct tensor *one = &c->tensors[naming];
    const struct tensor *other = &c->tensors[other_side(naming)];
    c->axes = one->shape.axes;
    bool one_has_cells = one->cells && c->axes.rank > 0;
    if (!other->shape.entries)
        return one_has_cells;

    for (unsigned axis = 0; axis < c->axes.rank; axis++)
        c->axes.of[axis].size = MAX(c->axes.of[axis].size, other->shape.axes.of[axis].size);
    if (!one_has_cells || !other->cells)
        return false;
    return c->axes.rank == other->shape.axes.rank && axes_volume(&c->axes) <= UINT32_MAX;
}

/* Makes this the tensor that holds the first difference. It takes over the set of cells. */
static void keep_as_first(struct tensor_comparer *c)
{
    const struct tensor *subject = &c->tensors[c->state->diff->subject];
    struct differing_tensor *first = &c->state->first_tensor;
    c->state->totals.first = c->first;
    first->axes = c->axes;
    first->indexed = subject->shape.indexed;
    first->stands_for_threads =
        !c->differs_without_cell && !subject->has_several_writers && !tensor_overflowed(&subject->shape);

    free(first->cells.bytes.items);
    first->cells = c->differing_cells;
    c->differing_cells = (struct thread_set){0};
    text_clear(&first->filter_prefix);
    if (subject->shape.dispatch)
        tensor_filter_prefix(subject, &first->filter_prefix);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        free(first->own_cells[side]);
        first->own_axes[side] = c->tensors[side].shape.axes;
        first->own_cells[side] = c->tensors[side].cells;
        c->tensors[side].cells = NULL;
    }
}

bool compare_tensors(struct tensor_diff *state, const char *name, struct tensor tensors[2])
{
    struct tensor_comparer c = {.state = state,
                                .task = state->totals.task,
                                .tensors = tensors,
                                .tolerance = state->diff->tolerance,
                                .tag = totals_by_name(&state->totals, name)};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (tensors[side].shape.dispatch)
            c.tolerance.fp8 = MAX(c.tolerance.fp8, tensors[side].shape.dispatch->fp8);
    if (!c.tag)
        return false;

    if (join_axes(&c)) {
        compare_cells(&c);
    } else {
        /* Without its cells, all of a tensor's entries are compared by the slower way below. */
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            free(tensors[side].cells);
            tensors[side].cells = NULL;
        }
    }
    compare_without_cells(&c);

    if (c.first.present)
        state->differing_tensors++;
    if (comes_first(&c.first, &state->totals.first))
        keep_as_first(&c);
    free(c.differing_cells.bytes.items);
    return task_running(c.task);
}

struct ranked_difference dense_difference(struct diff *diff, size_t pair, uint64_t n)
{
    struct ranked_difference ranked = {.present = true, .order = {[BY_PAIR] = pair, [BY_THREAD] = n}};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        ranked.at.positions[side] =
            array_entry(diff->scopes[side].trace, diff->pairs.items[pair].of[side], n);
    return ranked;
}

struct ranked_difference difference_in_cell(struct tensor_diff *state, uint64_t cell)
{
    const struct differing_tensor *tensor = &state->first_tensor;
    size_t pair = state->diff->first.order[BY_PAIR];
    if (tensor->is_dense)
        return dense_difference(state->diff, pair, cell);

    struct ranked_difference ranked = {.present = true, .order = {[BY_PAIR] = pair, [BY_THREAD] = cell}};
    struct tensor_index index = unflatten_index(&tensor->axes, cell);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct axes *axes = &tensor->own_axes[side];
        bool has_cell = tensor->own_cells[side] != NULL;
        for (unsigned axis = 0; axis < axes->rank; axis++)
            has_cell &= (uint32_t)index.at[axis] < axes->of[axis].size;
        /* An unwritten cell holds 0, which gives NO_POSITION. */
        ranked.at.positions[side] =
            has_cell ? tensor->own_cells[side][tensor_cell(axes, &index)] - 1 : NO_POSITION;
    }
    return ranked;
}

void tensor_diff_free(struct tensor_diff *state)
{
    struct differing_tensor *first = &state->first_tensor;
    totals_free(&state->totals);
    if (!first->is_dense)
        free(first->cells.bytes.items);
    free(first->own_cells[SIDE_A]);
    free(first->own_cells[SIDE_B]);
    text_free(&first->filter_prefix);
}
