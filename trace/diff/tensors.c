#include "trace/diff/tensors.h"

#include "trace/analysis/tags.h"

#include <math.h>

/* One tensor of one pair. */
struct comparer {
    struct tensor_diff *state;
    struct task *task;
    struct tensor *tensors;
    struct tag_diff *tag;
    struct axes both; /* large enough for either */
    struct thread_set elements;
    struct landmark first;
    bool some_loose;
};

/* Earlier iterations come first, then earlier lines, as they would in one thread. */
static struct landmark landmark_for(const struct comparer *c, struct difference at, const struct entry *entry,
                                    const struct tensor_index *index, uint64_t cell)
{
    uint64_t iteration = 0;
    for (unsigned axis = 0; axis < MIN(index->rank, c->both.rank); axis++)
        if (is_iteration(&c->both.of[axis]))
            iteration = iteration * c->both.of[axis].size + (uint32_t)index->at[axis];
    uint32_t location = entry->location ? entry->location : GPUTRACE_LOCATION_MASK;
    return (struct landmark){true, at, .order = {c->state->pair, iteration << 20 | location, cell}};
}

static void note_thread(struct tensor_diff *state, const struct entry *entry, const struct error *error)
{
    if (!entry->dispatch || entry->thread >= state->thread_count) {
        state->diff->beyond_b = true;
        return;
    }
    bit_set(state->threads, entry->thread);
    state->errors[entry->thread] = MAX(state->errors[entry->thread], error_as_float(error));
}

/* Returns whether they agree. */
static bool tally(struct comparer *c, const struct entry entries[2], struct error *error)
{
    if (!entries[SIDE_A].dispatch || !entries[SIDE_B].dispatch) {
        c->tag->only[entries[SIDE_B].dispatch != NULL]++;
        *error = (struct error){.incomparable = true};
        return false;
    }
    bool agree =
        compare_values(&entries[SIDE_A].value, &entries[SIDE_B].value, &c->state->diff->tolerance, error);
    c->tag->compared++;
    c->tag->differing += !agree;
    c->tag->incomparable += !agree && error->incomparable;
    error_include(&c->tag->largest, error);
    if (error->absolute > 0 && !error->incomparable)
        ledger_count_error(&c->state->ledger, error->absolute);
    return agree;
}

/* Only what has no cell comes with its index. */
static void compare_element(struct comparer *c, struct difference at, const struct tensor_index *loose,
                            uint64_t cell)
{
    struct diff *diff = c->state->diff;
    struct entry entries[2] = {0};
    struct error error;
    if (!difference_in_scope(diff, at))
        return;
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (at.positions[side] != NO_POSITION)
            entry_read(c->tensors[side].shape.dispatch, at.positions[side], &entries[side]);
    if (tally(c, entries, &error))
        return;
    if (diff->differences.count < c->state->keep)
        (void)LIST_PUSH(c->task, &diff->differences, at);
    if (!c->tensors[SIDE_A].shape.dispatch || !c->tensors[SIDE_B].shape.dispatch)
        return;
    struct tensor_index index = loose ? *loose : unflatten_index(&c->both, cell);
    struct landmark landmark = landmark_for(c, at, &entries[difference_subject(diff, at)], &index, cell);
    landmark.error = error;
    c->first = landmark_precedes(&landmark, &c->first) ? landmark : c->first;
    if (entries[SIDE_A].dispatch && entries[SIDE_B].dispatch &&
        landmark_is_worse(&landmark, &c->state->ledger.worst))
        c->state->ledger.worst = landmark;
    note_thread(c->state, &entries[diff->subject], &error);
    c->some_loose |= cell == NO_CELL;
    if (cell != NO_CELL)
        thread_set_add(c->task, &c->elements, (struct run){cell, cell + 1});
}

/* Where two tensors agree, nearly every pair ends here. */
static bool plainly_identical(const struct comparer *c, struct difference at)
{
    if (at.positions[SIDE_A] == NO_POSITION || at.positions[SIDE_B] == NO_POSITION)
        return false;
    struct slot a = slot_at(c->tensors[SIDE_A].shape.dispatch, at.positions[SIDE_A]),
                b = slot_at(c->tensors[SIDE_B].shape.dispatch, at.positions[SIDE_B]);
    return a.value == b.value && slot_type(a) == slot_type(b) && slot_is_simple(a) && slot_is_simple(b);
}

/* Goes through the written cells of one tensor, numbered along the axes of both. */
struct cell_cursor {
    const struct tensor *tensor;
    uint64_t volume, own, row_end; /* along its own axes */
    uint64_t cell;                 /* NO_CELL at the end */
};

static void seek_written(struct cell_cursor *at, const struct axes *both, uint64_t from)
{
    const struct axes *axes = &at->tensor->shape.axes;
    uint64_t own = from < at->volume && at->tensor->cells[from]
                       ? from
                       : tensor_next_written(at->tensor, from, at->volume);
    if (own == at->volume) {
        at->cell = NO_CELL;
    } else if (own < at->row_end) {
        at->cell += own - at->own;
    } else {
        struct tensor_index index = unflatten_index(axes, own);
        at->cell = tensor_cell(both, &index);
        at->row_end = round_up(own + 1, axes->of[axes->rank - 1].size);
    }
    at->own = own;
}

static void compare_cells(struct comparer *c)
{
    struct cell_cursor sides[2];
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct tensor *tensor = &c->tensors[side];
        sides[side] =
            (struct cell_cursor){tensor, .volume = tensor->cells ? axes_volume(&tensor->shape.axes) : 0};
        seek_written(&sides[side], &c->both, 0);
    }
    task_begin_phase(c->task, "comparing", axes_volume(&c->both));
    for (uint64_t cell, told = 0;
         (cell = MIN(sides[SIDE_A].cell, sides[SIDE_B].cell)) != NO_CELL && task_running(c->task);) {
        struct difference at = {{NO_POSITION, NO_POSITION}};
        for (int side = SIDE_A; side <= SIDE_B; side++) {
            if (sides[side].cell == cell) {
                at.positions[side] = c->tensors[side].cells[sides[side].own] - 1;
                seek_written(&sides[side], &c->both, sides[side].own + 1);
            }
        }
        if (plainly_identical(c, at))
            c->tag->compared += difference_in_scope(c->state->diff, at);
        else
            compare_element(c, at, NULL, cell);
        if (cell - told >= BLOCK_SLOTS) {
            task_advance(c->task, cell - told);
            told = cell;
        }
    }
}

/* Of several threads' entries for an index, the lowest's counts. */
static void compare_loose(struct comparer *c)
{
    element_list lists[2] = {0};
    size_t next[2] = {0, 0};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (c->tensors[side].shape.indexed)
            tensor_loose_elements(c->task, &c->tensors[side], false, &lists[side]);
    while (task_running(c->task) &&
           (next[SIDE_A] < lists[SIDE_A].count || next[SIDE_B] < lists[SIDE_B].count)) {
        bool a_leads = next[SIDE_B] == lists[SIDE_B].count ||
                       (next[SIDE_A] < lists[SIDE_A].count &&
                        compare_indices(&lists[SIDE_A].items[next[SIDE_A]].index,
                                        &lists[SIDE_B].items[next[SIDE_B]].index) < 0);
        const struct tensor_index *index = &lists[!a_leads].items[next[!a_leads]].index;
        struct difference at = {{NO_POSITION, NO_POSITION}};
        for (int side = SIDE_A; side <= SIDE_B; side++)
            for (; next[side] < lists[side].count &&
                   compare_indices(&lists[side].items[next[side]].index, index) == 0;
                 next[side]++)
                at.positions[side] = at.positions[side] == NO_POSITION
                                         ? lists[side].items[next[side]].position
                                         : at.positions[side];
        compare_element(c, at, index, NO_CELL);
    }
    free(lists[SIDE_A].items);
    free(lists[SIDE_B].items);
}

/* Returns whether the two can be walked cell by cell. */
static bool join_axes(const struct comparer *c, struct axes *both)
{
    enum side lead = c->tensors[c->state->diff->subject].shape.entries ? c->state->diff->subject
                                                                       : !c->state->diff->subject;
    const struct tensor *one = &c->tensors[lead], *other = &c->tensors[!lead];
    *both = one->shape.axes;
    if (!other->shape.entries)
        return one->cells && both->rank;
    for (unsigned axis = 0; axis < both->rank; axis++)
        both->of[axis].size = MAX(both->of[axis].size, other->shape.axes.of[axis].size);
    return one->cells && other->cells && both->rank && both->rank == other->shape.axes.rank &&
           axes_volume(both) <= UINT32_MAX;
}

static void adopt_as_first(struct comparer *c)
{
    struct tensor_diff *state = c->state;
    const struct tensor *subject = &c->tensors[state->diff->subject];
    state->ledger.first = c->first;
    state->axes = c->both;
    state->indexed = subject->shape.indexed;
    state->stands_for_threads = !c->some_loose && !subject->any_shared && !tensor_overflowed(&subject->shape);
    free(state->elements.bytes.items);
    state->elements = c->elements;
    c->elements = (struct thread_set){0};
    text_clear(&state->lead);
    tensor_filter_lead(subject, &state->lead);
}

bool compare_tensors(struct tensor_diff *state, struct tensor tensors[2])
{
    struct ledger *ledger = &state->ledger;
    const char *name = tensors[state->diff->subject].name;
    struct comparer c = {.state = state,
                         .task = ledger->task,
                         .tensors = tensors,
                         .tag = ledger_tag(ledger, tag_id_of_name(ledger->task, &ledger->table, name))};
    if (!c.tag)
        return false;
    bool by_cell = join_axes(&c, &c.both);
    if (by_cell)
        compare_cells(&c);
    for (int side = SIDE_A; side <= SIDE_B && !by_cell; side++) {
        free(tensors[side].cells);
        tensors[side].cells = NULL;
    }
    compare_loose(&c);
    state->differing_tensors += c.first.present;
    if (landmark_precedes(&c.first, &ledger->first))
        adopt_as_first(&c);
    free(c.elements.bytes.items);
    return task_running(c.task);
}

/* ---- The threads that wrote what differs ---- */

/* Where the subject's grid is unknown, threads that only the other side has count as its own. */
static uint64_t threads_in_pair(const struct diff *diff, struct dispatch_pair pair)
{
    const struct dispatch *own = pair.of[diff->subject], *other = pair.of[!diff->subject];
    uint64_t count = own ? dispatch_thread_count(diff->scopes[diff->subject].trace, own) : 0;
    if (own && other && !own->geometry.threads)
        count = MAX(count, dispatch_thread_count(diff->scopes[!diff->subject].trace, other));
    return MIN(count, 1u << 30);
}

bool begin_tensor_pair(struct tensor_diff *state, size_t pair)
{
    struct task *task = state->ledger.task;
    state->pair = pair;
    state->thread_count = threads_in_pair(state->diff, state->diff->pairs.items[pair]);
    state->threads = bits_allocate(task, state->thread_count);
    state->errors = allocate(task, state->thread_count + 1, sizeof *state->errors);
    return task_running(task);
}

static void pour_in(struct tensor_diff *state, const struct affected *affected)
{
    const float *error = affected->errors.items;
    for (struct run_cursor at = {.set = &affected->threads}; run_next(&at);)
        for (uint64_t thread = at.run.first; thread < at.run.end; thread++, error++)
            note_thread(state, &(struct entry){.dispatch = affected->dispatch, .thread = thread},
                        &(struct error){.absolute = *error, .incomparable = isinf(*error)});
}

bool end_tensor_pair(struct tensor_diff *state, affected_list *affected)
{
    struct task *task = state->ledger.task;
    const struct dispatch *dispatch = state->diff->pairs.items[state->pair].of[state->diff->subject];
    for (uint64_t word = 0; word <= state->thread_count / 64 && task_running(task); word++)
        FOR_EACH_BIT (bit, state->threads[word])
            (void)(task_running(task) && affected_add(task, affected, dispatch, 64 * word + bit) &&
                   LIST_PUSH(task, &LIST_LAST(affected)->errors, state->errors[64 * word + bit]));
    free(state->threads);
    free(state->errors);
    return task_running(task);
}

/* ---- Two traces ---- */

static void pair_by_name(struct tensor_diff *state, const char *name)
{
    struct task *task = state->ledger.task;
    struct tensor tensors[2] = {{.name = name}, {.name = name}};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct dispatch *dispatch = state->diff->pairs.items[state->pair].of[side];
        struct scope whole = {.trace = state->diff->scopes[side].trace};
        if (dispatch && tensor_measure(task, &whole, dispatch, name, &tensors[side]) &&
            tensors[side].shape.entries)
            tensor_fill(task, &tensors[side]);
    }
    if (task_running(task) && (tensors[SIDE_A].shape.entries || tensors[SIDE_B].shape.entries))
        compare_tensors(state, tensors);
    tensor_free(&tensors[SIDE_A]);
    tensor_free(&tensors[SIDE_B]);
}

static void pair_all_names(struct tensor_diff *state, const tag_list tags[2])
{
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        for (size_t i = 0; i < tags[side].count && task_running(state->ledger.task); i++) {
            const struct tag_summary *tag = &tags[side].items[i];
            const struct tag_summary *earlier =
                side == SIDE_B && tag_is_tensor(tag) ? find_tag(&tags[SIDE_A], tag->name) : NULL;
            if (tag_is_tensor(tag) && !(earlier && tag_is_tensor(earlier)))
                pair_by_name(state, tag->name);
        }
    }
}

bool pair_tensors(struct tensor_diff *state)
{
    struct task *task = state->ledger.task;
    struct diff *diff = state->diff;
    tag_list tags[2] = {0};
    affected_list others = diff->affected;
    diff->affected = (affected_list){0};
    for (int side = SIDE_A; side <= SIDE_B && task_running(task); side++)
        summarise_tags(task, &diff->scopes[side], &tags[side], NULL);
    for (size_t pair = 0, next = 0; pair < diff->pairs.count && task_running(task); pair++) {
        if (begin_tensor_pair(state, pair) && next < others.count &&
            others.items[next].dispatch == diff->pairs.items[pair].of[SIDE_B])
            pour_in(state, &others.items[next++]);
        pair_all_names(state, tags);
        end_tensor_pair(state, &diff->affected);
    }
    affected_free(&others);
    tag_list_free(&tags[SIDE_A]);
    tag_list_free(&tags[SIDE_B]);
    return task_running(task);
}

void tensor_diff_free(struct tensor_diff *state)
{
    ledger_free(&state->ledger);
    free(state->elements.bytes.items);
    text_free(&state->lead);
}
