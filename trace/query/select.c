/* Selects entries in up to three stages, each slower than the last and given only what that left undecided:
 * the vectorised block filter; node_holds() on single entries; and, for a filter that needs a thread's
 * history, a walk through the threads in order. */
#include "trace/query/select.h"

#include "trace/model/message.h"
#include "trace/model/slot_columns.h"
#include "trace/query/block_filter.h"
#include "trace/query/walk.h"

/* Returns the selection, or frees it if the task has stopped. */
static uint64_t *keep_if_running(const struct task *task, uint64_t *selection)
{
    if (task_running(task))
        return selection;
    free(selection);
    return NULL;
}

/* ---- Matching a filter ---- */

struct matcher {
    struct task *task;
    const struct filter *filter;
    struct block_filter *block_filter;
    uint64_t *matches;
    uint64_t *undecided; /* a selection that is left for the walk; NULL unless the filter USES_HISTORY */
};

static void match_block(void *context, const struct block *block, unsigned worker)
{
    const struct matcher *matcher = context;
    uint64_t *matches = matcher->matches + block->position / 64;
    uint64_t undecided[BLOCK_WORDS];
    block_filter_apply(matcher->block_filter, block, worker, matches, undecided);
    if (matcher->undecided) {
        memcpy(matcher->undecided + block->position / 64, undecided, block->words * sizeof *undecided);
        return;
    }

    uint64_t any_undecided = 0;
    for (uint32_t word = 0; word < block->words; word++)
        any_undecided |= undecided[word];
    if (!any_undecided)
        return;

    struct entry entry;
    struct subject subject = {.entry = &entry};
    for (uint32_t word = 0; word < block->words; word++) {
        FOR_EACH_BIT (bit, undecided[word]) {
            entry_read(block->dispatch, block->position + 64 * word + (uint32_t)bit, &entry);
            if (node_holds(matcher->filter, matcher->filter->root, &subject))
                matches[word] |= UINT64_C(1) << bit;
        }
    }
}

/* The position of the entry that @name means for the walk's current entry, or NO_POSITION. `id` is the name's
 * in the walk's table. Another argument of the same printf counts first, even if it comes later. */
static uint32_t find_reference(const struct walk *walk, uint32_t id, const char *name)
{
    const struct symbols *symbols = walk->dispatch->symbols;
    const struct message *message = symbols_message(symbols, walk->entry.tag);
    if (!message)
        return walk_latest(walk, id);

    uint32_t first_tag = walk->entry.tag - message->index;
    for (uint32_t i = 0; i < message->count; i++) {
        struct brief spare;
        if (i == message->index || strcmp(tag_name(symbols, first_tag + i, &spare), name) != 0)
            continue;
        struct entry argument;
        if (entry_argument(&walk->entry, i, &argument))
            return argument.position;
    }
    return walk_latest(walk, id);
}

static void match_histories(void *context, struct walk *walk, size_t part)
{
    (void)part;
    const struct matcher *matcher = context;
    const struct filter *filter = matcher->filter;
    uint32_t ids[MAX_REFERENCES];
    for (int i = 0; i < filter->reference_count; i++)
        ids[i] = tag_id_of_name(matcher->task, &walk->tags, filter->references[i]);

    struct subject subject = {.entry = &walk->entry};
    while (walk_next_in(walk, matcher->undecided)) {
        subject.iter = walk->iter;
        for (int i = 0; i < filter->reference_count; i++)
            subject.references[i] = find_reference(walk, ids[i], filter->references[i]);
        if (node_holds(filter, filter->root, &subject))
            bit_set_shared(matcher->matches, walk->entry.position);
    }
}

/* Decides the entries that are undecided. With no index, it builds one of just the threads that have any. */
static void walk_undecided(struct matcher *matcher, struct trace *trace, const struct index *index)
{
    struct index own = {0};
    if (!index) {
        index_whole_threads(matcher->task, trace, matcher->undecided, &own);
        index = &own;
    }
    if (task_running(matcher->task))
        walk_in_parallel(matcher->task, index, "filtering", match_histories, matcher);
    index_free(&own);
}

uint64_t *select_matching(struct task *task, struct trace *trace, struct filter *filter,
                          const struct index *index)
{
    if (!filter->is_bound && !filter_bind(task, filter, (struct name_scope){.trace = trace}, NULL))
        return NULL;

    struct matcher matcher = {.task = task, .filter = filter};
    matcher.block_filter = block_filter_create(task, trace, filter);
    matcher.matches = selection_allocate(task, trace);
    if (filter_uses(filter) & USES_HISTORY)
        matcher.undecided = selection_allocate(task, trace);

    struct scan scan = {.trace = trace, .phase = "filtering", .context = &matcher, .visit = match_block};
    if (scan_blocks(task, &scan) && matcher.undecided)
        walk_undecided(&matcher, trace, index);

    block_filter_free(matcher.block_filter);
    free(matcher.undecided);
    return keep_if_running(task, matcher.matches);
}

uint64_t *select_where(struct task *task, struct trace *trace, const char *text, const struct index *index)
{
    struct filter *filter = filter_parse(task, text, NULL);
    if (!filter)
        return NULL;
    uint64_t *selection = select_matching(task, trace, filter, index);
    filter_free(filter);
    return selection;
}

uint64_t *select_tag(struct task *task, const struct scope *scope, const char *name)
{
    struct text text = {0};
    text_add(&text, "tag == ");
    filter_quote(&text, name);

    uint64_t *selection = NULL;
    if (text.failed)
        task_out_of_memory(task);
    else
        selection = select_where(task, scope->trace, text.bytes, NULL);
    text_free(&text);

    if (selection && scope->selection)
        for (size_t word = 0; word < scope->trace->position_count / 64; word++)
            selection[word] &= scope->selection[word];
    return selection;
}

/* ---- Widening a selection to whole threads ---- */

enum {
    MAX_MARK_BITS = 27,       /* log2 of the most bits in a bitmap of marks */
    MAX_WORDS_TO_CHECK = 4096 /* past this, reading a block is quicker than checking its range of threads */
};

/* One scan marks the threads of the selected entries, and a second selects every entry of a marked thread.
 * The marks wrap round, as in a Bloom filter: a false match costs a little time and no more. */
struct widener {
    uint64_t *by_thread; /* marks by thread number, to pass over whole blocks */
    uint64_t *by_key;    /* marks by thread_key(), to test entries */
    uint32_t wrap;       /* the number of marks in each, less one */
    uint64_t *selection; /* the result */
};

/* Where a dispatch's marks start. It is a hash, so that the same threads of all dispatches do not collide. */
static uint32_t first_mark(uint32_t dispatch)
{
    return dispatch * 0x9E3779B9u;
}

static void mark_threads(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct widener *widener = context;
    struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    uint64_t offset = first_mark(block->dispatch->number);

    uint64_t threads[BLOCK_SLOTS];
    block_threads(block, threads);
    FOR_EACH_ENTRY (i, block) {
        bit_set_shared(widener->by_thread, (threads[i] + offset) & widener->wrap);
        bit_set_shared(widener->by_key, (thread_key(keys, block->raw[i]) + offset) & widener->wrap);
    }
}

static bool may_hold_marked_thread(void *context, const struct block_survey *survey)
{
    const struct widener *widener = context;
    uint64_t offset = first_mark(survey->dispatch);
    uint64_t first_word = (survey->first_thread + offset) / 64;
    uint64_t last_word = (survey->last_thread + offset) / 64;
    if (last_word - first_word > MAX_WORDS_TO_CHECK)
        return true;

    for (uint64_t word = first_word; word <= last_word; word++)
        if (widener->by_thread[word & (widener->wrap / 64)])
            return true;
    return false;
}

static void take_marked_threads(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct widener *widener = context;
    block_select_marked(block, widener->by_key, first_mark(block->dispatch->number), widener->wrap,
                        widener->selection + block->position / 64);
}

uint64_t *select_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection)
{
    /* There are at least two marks for each position, up to the limit, and always whole words of them. */
    unsigned mark_bits = bit_length(MAX(trace->position_count, 64)) + 1;
    uint32_t marks = 1u << MIN(mark_bits, MAX_MARK_BITS);
    struct widener widener = {.wrap = marks - 1};
    widener.by_thread = bits_allocate(task, marks);
    widener.by_key = bits_allocate(task, marks);
    widener.selection = selection_allocate(task, trace);

    struct scan marking = {.trace = trace,
                           .selection = selection,
                           .phase = "indexing",
                           .context = &widener,
                           .visit = mark_threads};
    struct scan taking = {
        .trace = trace,
        .phase = "indexing",
        .context = &widener,
        .visit = take_marked_threads,
        .wants = may_hold_marked_thread,
    };
    if (scan_blocks(task, &marking))
        scan_blocks(task, &taking);

    free(widener.by_thread);
    free(widener.by_key);
    return keep_if_running(task, widener.selection);
}

bool index_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection,
                         struct index *index)
{
    *index = (struct index){0};
    uint64_t *threads = selection ? select_whole_threads(task, trace, selection) : NULL;
    if (task_running(task))
        index_build(task, trace, threads, index);
    free(threads);
    return task_running(task);
}
