#include "trace/model/trace.h"

#include "trace/base/wording.h"

const char *const kind_names[KIND_COUNT] = {
    "",       "value",  "nan",   "range", "assert", "break",     "tensor",
    "global", "shared", "clock", "race",  "bounds", "unwritten",
};

struct trace *trace_create(struct task *task, const char *name)
{
    struct trace *trace = allocate(task, 1, sizeof *trace);
    if (trace) {
        trace->format = "gputrace";
        trace->name = copy_string(task, name);
    }
    if (trace && trace->name)
        return trace;
    free(trace);
    return NULL;
}

void trace_remove_dispatches(struct trace *trace, size_t keep)
{
    while (trace->dispatches.count > keep) {
        struct dispatch *dispatch = &trace->dispatches.items[--trace->dispatches.count];
        free(dispatch->kernel);
        free(dispatch->metadata);
        free(dispatch->past_limit);
        free(dispatch->owned_slots);
        free(dispatch->losses.items);
        free(dispatch->stats.items);
        free(dispatch->histograms.items);
    }
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    trace_remove_dispatches(trace, 0);
    for (size_t i = 0; i < trace->symbols.count; i++) {
        symbols_free(trace->symbols.items[i]);
        free(trace->symbols.items[i]);
    }
    input_close(&trace->input);
    free(trace->symbols.items);
    free(trace->dispatches.items);
    free(trace->surveys);
    free(trace->entries);
    free(trace->tag_hints);
    free(trace->name);
    free(trace->device);
    free(trace->only);
    free(trace->incomplete);
    free(trace->damage);
    free(trace->if_empty);
    while (trace->notes.count)
        free(trace->notes.items[--trace->notes.count]);
    free(trace->notes.items);
    free(trace);
}

struct symbols *trace_add_symbols(struct task *task, struct trace *trace)
{
    struct symbols *symbols = allocate(task, 1, sizeof *symbols);
    if (!symbols || !LIST_PUSH(task, &trace->symbols, symbols)) {
        free(symbols);
        return NULL;
    }
    symbols->number = (uint32_t)trace->symbols.count - 1;
    return symbols;
}

struct dispatch *trace_add_dispatch(struct task *task, struct trace *trace, const struct symbols *symbols)
{
    if (trace->dispatches.count == MAX_DISPATCHES) {
        task_fail(task, GPUTRACE_E_LIMIT, "more than %d dispatches: split the run", MAX_DISPATCHES);
        return NULL;
    }
    struct dispatch dispatch = {.number = (uint32_t)trace->dispatches.count, .symbols = symbols};
    return LIST_PUSH(task, &trace->dispatches, dispatch) ? LIST_LAST(&trace->dispatches) : NULL;
}

bool dispatch_copy_slots(struct task *task, struct dispatch *dispatch, const void *slots)
{
    dispatch->slots = dispatch->owned_slots = allocate_dense(task, dispatch->slot_count, sizeof(struct slot));
    if (dispatch->owned_slots && dispatch->slot_count)
        memcpy(dispatch->owned_slots, slots, dispatch->slot_count * sizeof(struct slot));
    return dispatch->owned_slots;
}

bool trace_note(struct task *task, char **message, const char *format, ...)
{
    if (*message)
        return true;
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    *message = text.bytes;
    return !text.failed || task_out_of_memory(task);
}

bool trace_add_note(struct task *task, struct trace *trace, const char *note)
{
    enum { MAX_NOTES = 1000 };
    for (size_t i = 0; i < trace->notes.count; i++)
        if (i == MAX_NOTES || strcmp(trace->notes.items[i], note) == 0)
            return true;
    char *copy = copy_string(task, note);
    if (copy && LIST_PUSH(task, &trace->notes, copy))
        return true;
    free(copy);
    return false;
}

bool trace_seal(struct task *task, struct trace *trace)
{
    uint64_t positions = 0;
    trace->block_count = 0;
    for (size_t i = 0; i < trace->dispatches.count; i++) {
        struct dispatch *dispatch = &trace->dispatches.items[i];
        dispatch->base = (uint32_t)positions;
        dispatch->first_block = trace->block_count;
        positions += round_up(dispatch->slot_count, 64);
        trace->block_count += dispatch_blocks(dispatch);
        if (positions > NO_POSITION - BLOCK_SLOTS)
            return task_fail(task, GPUTRACE_E_LIMIT, "more than 2^32 slots (64 GiB): split the run, or %s",
                             phrase(PHRASE_LOG_FEWER_THREADS));
    }
    trace->position_count = (uint32_t)positions;

    free(trace->surveys);
    free(trace->entries);
    free(trace->tag_hints);
    trace->surveys = allocate(task, trace->block_count, sizeof *trace->surveys);
    trace->entries = allocate_dense(task, positions / 64 + 1, sizeof *trace->entries);
    trace->tag_hints = allocate_dense(task, 2 * (positions / 64 + 1), sizeof *trace->tag_hints);
    if (!trace->surveys || !trace->entries || !trace->tag_hints)
        return false;
    for (uint32_t i = 0; i < trace->dispatches.count; i++)
        for (uint32_t block = 0; block < dispatch_blocks(&trace->dispatches.items[i]); block++)
            trace->surveys[trace->dispatches.items[i].first_block + block].dispatch = i;
    return true;
}

const struct dispatch *dispatch_at(const struct trace *trace, uint32_t position)
{
    size_t low = 0, high = trace->dispatches.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(trace->dispatches.items[middle].base <= position ? &low : &high) = middle;
    }
    return &trace->dispatches.items[low];
}

uint64_t dispatch_dropped(const struct dispatch *dispatch)
{
    uint64_t dropped = dispatch->dropped_untagged;
    for (size_t i = 0; i < dispatch->losses.count; i++)
        if (!(dispatch->losses.items[i].flags & LOSS_UNSURE))
            dropped = add_saturating(dropped, dispatch->losses.items[i].count);
    return dropped;
}

bool trace_has_tensors(const struct trace *trace)
{
    bool found = false;
    for (size_t i = 0; i < trace->symbols.count; i++)
        found |= trace->symbols.items[i]->tensors.count > 0;
    for (size_t i = 0; i < trace->block_count && !found; i++)
        found = trace->surveys[i].indexed;
    return found;
}
