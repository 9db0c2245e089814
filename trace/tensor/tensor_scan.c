/* Scans a dispatch for the entries of one tag, in arrival order and on every core. */
#include "trace/tensor/tensor.h"

/* Tests slots for a tag's name. Entries come in runs of one tag, so it remembers the last answer. */
struct tag_test {
    const char *name;
    bool has_last;
    uint32_t last_tag;
    bool last_matched;
};

static bool has_tag(struct tag_test *test, const struct block *block, uint32_t i)
{
    uint32_t tag = tag_at(block->dispatch, block->position + i);
    if (!test->has_last || tag != test->last_tag) {
        struct brief spare;
        test->has_last = true;
        test->last_tag = tag;
        test->last_matched = strcmp(tag_name(block->dispatch->symbols, tag, &spare), test->name) == 0;
    }
    return test->last_matched;
}

/* ---- Visiting elements ---- */

struct element_scan {
    const char *name;
    element_visitor *visit;
    void *context;
};

static ALWAYS_INLINE void read_index(const struct dispatch *dispatch, uint32_t position,
                                     struct tensor_index *index)
{
    const struct slot *index_slot = usual_index(dispatch, position);
    if (index_slot) {
        index->rank = slot_tag(*index_slot);
        memcpy(index->at, index_slot, PAYLOAD_WORDS * sizeof *index->at);
        return;
    }
    struct entry entry;
    entry_read(dispatch, position, &entry);
    entry_index(&entry, index);
}

static void visit_elements_in(void *context, const struct block *block, unsigned worker)
{
    const struct element_scan *scan = context;
    struct tag_test test = {.name = scan->name};
    struct tensor_index index;
    FOR_EACH_ENTRY (i, block) {
        if (slot_kind(block_slot(block, i)) != KIND_TENSOR || !has_tag(&test, block, i))
            continue;
        read_index(block->dispatch, block->position + i, &index);
        scan->visit(scan->context, block->position + i, &index, worker);
    }
}

bool tensor_visit(struct task *task, const struct tensor *tensor, element_visitor *visit, void *context)
{
    struct element_scan scan = {.name = tensor->name, .visit = visit, .context = context};
    return scan_blocks(task, &(struct scan){.trace = tensor->scope.trace,
                                            .dispatch = tensor->shape.dispatch,
                                            .selection = tensor->scope.selection,
                                            .phase = "arranging",
                                            .context = &scan,
                                            .visit = visit_elements_in});
}

/* ---- Looking for a tag ---- */

struct tag_search {
    const char *name;
    atomic_bool found;
};

static void search_block(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    struct tag_search *search = context;
    if (search->found)
        return;

    struct tag_test test = {.name = search->name};
    FOR_EACH_ENTRY (i, block) {
        if (has_tag(&test, block, i)) {
            search->found = true;
            return;
        }
    }
}

bool dispatch_has_tag(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                      const char *name)
{
    struct tag_search search = {.name = name};
    struct scan scan = {.trace = scope->trace,
                        .dispatch = dispatch,
                        .selection = scope->selection,
                        .phase = "arranging",
                        .context = &search,
                        .visit = search_block};
    if (!scan_blocks(task, &scan))
        return false;
    return atomic_load(&search.found);
}

const struct dispatch *last_dispatch_with(struct task *task, const struct scope *scope, const char *name,
                                          size_t *count)
{
    const struct dispatch *last = NULL;
    *count = 0;
    for (size_t i = 0; i < scope->trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &scope->trace->dispatches.items[i];
        if (dispatch_has_tag(task, scope, dispatch, name)) {
            last = dispatch;
            *count += 1;
        }
    }
    return last;
}
