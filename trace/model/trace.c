/* Creates, fills, seals and frees traces. */
#include "trace/model/trace.h"

#include "trace/base/wording.h"

/* Adding a note compares it with all the others, so their number is limited. */
enum { MAX_NOTES = 1000 };

const char *const kind_names[KIND_COUNT] = {
    [KIND_BLANK] = "",
    [KIND_VALUE] = "value",
    [KIND_NAN] = "nan",
    [KIND_RANGE] = "range",
    [KIND_ASSERT] = "assert",
    [KIND_BREAK] = "break",
    [KIND_TENSOR] = "tensor",
    [KIND_GLOBAL] = "global",
    [KIND_SHARED] = "shared",
    [KIND_CLOCK] = "clock",
    [KIND_RACE] = "race",
    [KIND_BOUNDS] = "bounds",
    [KIND_UNWRITTEN] = "unwritten",
    [KIND_UNDEFINED] = "undefined",
    [KIND_SUSPECT] = "suspect",
    [KIND_MORE] = "",
    [KIND_LOOP] = "loop",
};

/* ---- Building a trace ---- */

struct trace *trace_create(struct task *task, const char *name)
{
    struct trace *trace = allocate(task, 1, sizeof *trace);
    if (!trace)
        return NULL;

    trace->format = "gputrace";
    trace->name = copy_string(task, name);
    if (!trace->name) {
        free(trace);
        return NULL;
    }
    return trace;
}

static void free_scan_arrays(struct trace *trace)
{
    free(trace->surveys);
    free(trace->entries);
    free(trace->tag_hints);
    free(trace->zone_bounds.labels);
    trace->zone_bounds = (struct zone_bounds){0};
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;

    trace_remove_dispatches(trace, 0);
    free(trace->dispatches.items);
    free_scan_arrays(trace);
    modules_free(&trace->modules);
    input_close(&trace->input);

    for (size_t i = 0; i < trace->symbols.count; i++) {
        symbols_free(trace->symbols.items[i]);
        free(trace->symbols.items[i]);
    }
    free(trace->symbols.items);

    for (size_t i = 0; i < trace->notes.count; i++)
        free(trace->notes.items[i]);
    free(trace->notes.items);

    free(trace->name);
    free(trace->device);
    free(trace->only);
    free(trace->incomplete);
    free(trace->damage);
    free(trace->if_empty);
    free(trace->watches);
    free(trace->unwatched);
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
    if (!LIST_PUSH(task, &trace->dispatches, dispatch))
        return NULL;
    return LIST_LAST(&trace->dispatches);
}

void trace_remove_dispatches(struct trace *trace, size_t keep)
{
    while (trace->dispatches.count > keep) {
        struct dispatch *dispatch = LIST_LAST(&trace->dispatches);
        free(dispatch->array);
        free(dispatch->kernel);
        free(dispatch->metadata);
        free(dispatch->past_limit);
        free(dispatch->untouched);
        for (size_t i = 0; i < dispatch->unchecked.count; i++)
            free(dispatch->unchecked.items[i].what);
        free(dispatch->unchecked.items);
        for (size_t i = 0; i < dispatch->labels.count; i++)
            free(dispatch->labels.items[i]);
        free(dispatch->labels.items);
        free(dispatch->owned_slots);
        free(dispatch->steps.owned);
        free(dispatch->losses.items);
        free(dispatch->stats.items);
        free(dispatch->histograms.items);
        trace->dispatches.count--;
    }
}

bool dispatch_copy_slots(struct task *task, struct dispatch *dispatch, const void *slots)
{
    assert(!dispatch->owned_slots);
    dispatch->owned_slots = allocate_dense(task, dispatch->slot_count, sizeof(struct slot));
    dispatch->slots = dispatch->owned_slots;
    if (!dispatch->owned_slots)
        return false;

    if (dispatch->slot_count > 0)
        memcpy(dispatch->owned_slots, slots, dispatch->slot_count * sizeof(struct slot));
    return true;
}

bool trace_set_once(struct task *task, char **message, const char *format, ...)
{
    if (*message)
        return true;

    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);

    *message = text.bytes;
    if (text.failed)
        return task_out_of_memory(task);
    return true;
}

bool trace_add_note(struct task *task, struct trace *trace, const char *note)
{
    if (trace->notes.count > MAX_NOTES)
        return true;
    for (size_t i = 0; i < trace->notes.count; i++)
        if (strcmp(trace->notes.items[i], note) == 0)
            return true;

    char *copy = copy_string(task, note);
    if (!copy || !LIST_PUSH(task, &trace->notes, copy)) {
        free(copy);
        return false;
    }
    return true;
}

static bool number_positions(struct task *task, struct trace *trace)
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
    return true;
}

bool trace_seal(struct task *task, struct trace *trace)
{
    if (!number_positions(task, trace))
        return false;

    /* A trace that has grown is sealed again, and is then surveyed afresh. */
    free_scan_arrays(trace);
    size_t words = trace->position_count / 64 + 1;
    trace->surveys = allocate(task, trace->block_count, sizeof *trace->surveys);
    trace->entries = allocate_dense(task, words, sizeof *trace->entries);
    trace->tag_hints = allocate_dense(task, ZONES_PER_WORD * words, sizeof *trace->tag_hints);
    if (!trace->surveys || !trace->entries || !trace->tag_hints)
        return false;

    for (uint32_t i = 0; i < trace->dispatches.count; i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        for (uint32_t block = 0; block < dispatch_blocks(dispatch); block++)
            trace->surveys[dispatch->first_block + block].dispatch = i;
    }
    return true;
}

/* ---- Asking about a sealed trace ---- */

bool trace_has_tensors(const struct trace *trace)
{
    for (size_t i = 0; i < trace->symbols.count; i++)
        if (trace->symbols.items[i]->tensors.count > 0)
            return true;
    for (size_t i = 0; i < trace->block_count; i++)
        if (trace->surveys[i].indexed)
            return true;
    return false;
}

/* Finds the last dispatch that starts at or before the position, which passes over those with no slots. */
const struct dispatch *dispatch_at(const struct trace *trace, uint32_t position)
{
    size_t low = 0;
    size_t high = trace->dispatches.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (trace->dispatches.items[middle].base <= position)
            low = middle;
        else
            high = middle;
    }
    return &trace->dispatches.items[low];
}

uint64_t dispatch_dropped(const struct dispatch *dispatch)
{
    uint64_t dropped = dispatch->dropped_untagged;
    for (size_t i = 0; i < dispatch->losses.count; i++) {
        const struct loss *loss = &dispatch->losses.items[i];
        if (!(loss->flags & LOSS_UNSURE))
            dropped = add_saturating(dropped, loss->count);
    }
    return dropped;
}

uint64_t dispatch_torn(const struct trace *trace, const struct dispatch *dispatch)
{
    uint64_t torn = 0;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++)
        torn += trace->surveys[dispatch->first_block + i].torn;
    torn -= MIN(torn, dispatch->blank_slots);
    return add_saturating(torn, dispatch->torn_earlier);
}
