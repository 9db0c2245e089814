/* Goes over the hits of a finding's tensor once more, to mark the cells that were hit and to look for a value
 * that conflicts with the first. The pattern search then runs on the cells. */
#include "trace/analysis/tensor_findings.h"

#include "trace/tensor/tensor.h"

#define NO_CONFLICT UINT64_MAX

struct hit_search {
    const struct entry *first; /* the finding's first hit */
    struct tensor_index first_index;
    struct axes axes;    /* large enough for the iterations that overflowed */
    uint64_t *hit_cells; /* a bit for each cell of those axes; NULL if there would be too many */

    /* The thread in the upper half and the position in the lower, so that the least is the lowest thread's.
     */
    _Atomic uint64_t conflict;
};

static void offer_conflict(struct hit_search *search, const struct entry *entry)
{
    uint64_t offered = MIN(entry->thread, UINT32_MAX) << 32 | entry->position;
    uint64_t least = search->conflict;
    while (offered < least && !atomic_compare_exchange_weak(&search->conflict, &least, offered))
        continue;
}

static void visit_hit(void *context, uint32_t position, const struct tensor_index *index, unsigned worker)
{
    (void)worker;
    struct hit_search *search = context;
    const struct entry *first = search->first;
    struct entry entry;
    entry_read(first->dispatch, position, &entry);

    if (search->hit_cells && entry.location == first->location) {
        uint64_t cell = tensor_cell(&search->axes, index);
        if (cell != NO_CELL)
            bit_set_shared(search->hit_cells, cell);
    }
    if (compare_indices(index, &search->first_index) == 0 && !values_identical(&entry.value, &first->value))
        offer_conflict(search, &entry);
}

/* Whether a filter that selects the cells that were hit selects just the finding's threads too. */
static bool cells_stand_for_threads(const struct tensor *tensor, const struct finding *finding)
{
    if (finding->affected.count != 1 || tensor->shape.out_of_range || tensor->scope.filter)
        return false;
    return finding->kind == KIND_RACE || !tensor->has_several_writers;
}

static void explain_cells(struct task *task, const struct tensor *tensor, const struct hit_search *search,
                          struct finding *finding)
{
    struct thread_set cells = {0};
    for (uint64_t word = 0; word <= axes_volume(&search->axes) / 64; word++) {
        FOR_EACH_BIT (bit, search->hit_cells[word]) {
            uint64_t cell = 64 * word + bit;
            thread_set_add(task, &cells, (struct run){cell, cell + 1});
        }
    }

    struct text prefix = {0};
    tensor_filter_prefix(tensor, &prefix);
    struct element_set set = {.axes = &search->axes,
                              .indexed = true,
                              .cells = &cells,
                              .seed = NO_CELL,
                              .lead = cells_stand_for_threads(tensor, finding) ? text_string(&prefix) : NULL};
    if (prefix.failed)
        task_out_of_memory(task);
    else
        explain_elements(task, &set, &finding->explanation);
    free(cells.bytes.items);
    text_free(&prefix);
}

/* The tensor's scope must select the hits. */
static void search_hits(struct task *task, const struct tensor *tensor, struct finding *finding)
{
    struct hit_search search = {
        .first = &finding->first, .axes = tensor->shape.axes, .conflict = NO_CONFLICT};
    entry_index(&finding->first, &search.first_index);
    for (unsigned axis = 0; axis < search.axes.rank; axis++)
        search.axes.of[axis].size = MAX(search.axes.of[axis].size, tensor->shape.reached[axis]);
    if (tensor->cells && axes_volume(&search.axes) <= UINT32_MAX)
        search.hit_cells = bits_allocate(task, axes_volume(&search.axes));

    if (tensor_visit(task, tensor, visit_hit, &search) && search.hit_cells)
        explain_cells(task, tensor, &search, finding);
    if (finding->kind == KIND_RACE && search.conflict != NO_CONFLICT) {
        finding->has_other_entry = true;
        finding->other_entry = (uint32_t)search.conflict;
    }
    free(search.hit_cells);
}

bool explain_tensor_finding(struct task *task, const struct scope *scope, const struct hit_selections *hits,
                            struct finding *finding)
{
    assert(finding->first.kind == KIND_TENSOR);
    if (finding->kind == KIND_BOUNDS)
        return true; /* an index that is out of range has no cell */

    struct tensor tensor;
    if (tensor_measure(task, scope, finding->first.dispatch, finding->tag, &tensor) &&
        tensor_fill(task, &tensor)) {
        tensor.scope.selection = finding->kind == KIND_RACE ? hits->conflicts : hits->own;
        search_hits(task, &tensor, finding);
    }
    tensor_free(&tensor);
    return task_running(task);
}

/* ---- Watches and asserts on tiles ---- */

struct index_box {
    struct tensor_index least, most;
};

static void widen_box(const struct entry *first, uint32_t position, struct index_box *box)
{
    struct entry entry;
    entry_read(first->dispatch, position, &entry);
    bool is_same_call =
        entry.tag == first->tag && entry.kind == first->kind && entry.location == first->location;
    struct tensor_index index;
    if (!is_same_call || !entry_index(&entry, &index))
        return;
    for (unsigned axis = 0; axis < MIN(index.rank, box->least.rank); axis++) {
        box->least.at[axis] = MIN(box->least.at[axis], index.at[axis]);
        box->most.at[axis] = MAX(box->most.at[axis], index.at[axis]);
    }
}

bool bound_indexed_finding(struct task *task, const struct hit_selections *hits, struct finding *finding)
{
    const struct entry *first = &finding->first;
    struct index_box box;
    bool has_all_hits = first->position != NO_POSITION && finding->lost == 0;
    if (!has_all_hits || finding->count == 1 || first->dispatch->geometry.known != KNOWS_ALL ||
        !entry_index(first, &box.least))
        return true;

    box.most = box.least;
    for (uint32_t i = 0; i < first->dispatch->slot_count; i++)
        if (bit_test(hits->own, first->dispatch->base + i))
            widen_box(first, first->dispatch->base + i, &box);

    struct axes axes = entry_axes(first, &box.least);
    if (axes.rank != box.least.rank) /* they were declared by another call */
        axes = default_axes(box.least.rank);
    struct text text = {0};
    for (unsigned axis = 0; axis < axes.rank; axis++) {
        text_format(&text, "%s%s", axis == 0 ? "within " : " && ", axes.of[axis].name);
        if (box.least.at[axis] == box.most.at[axis])
            text_format(&text, " == %" PRId32, box.least.at[axis]);
        else
            text_format(&text, " in %" PRId32 "..%" PRId32, box.least.at[axis], box.most.at[axis]);
    }
    finding->explanation.elements = text.bytes;
    return !text.failed || task_out_of_memory(task);
}
