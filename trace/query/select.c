#include "trace/query/select.h"

#include "trace/model/message.h"
#include "trace/model/strip.h"
#include "trace/query/block_filter.h"
#include "trace/query/walk.h"

struct matcher {
    struct task *task;
    const struct filter *filter;
    struct block_filter *sieve;
    uint64_t *matches;
    uint64_t *undecided; /* kept only for a filter that needs the threads' histories */
};

static void match_block(void *context, const struct block *block, unsigned worker)
{
    const struct matcher *matcher = context;
    uint64_t *matches = matcher->matches + block->position / 64, undecided[BLOCK_WORDS];
    block_filter_apply(matcher->sieve, block, worker, matches, undecided);
    if (matcher->undecided) {
        memcpy(matcher->undecided + block->position / 64, undecided, block->words * sizeof *undecided);
        return;
    }
    struct entry entry;
    struct subject subject = {.entry = &entry};
    for (uint32_t word = 0; word < block->words; word++) {
        FOR_EACH_BIT (bit, undecided[word]) {
            entry_read(block->dispatch, block->position + 64 * word + (uint32_t)bit, &entry);
            matches[word] |= (uint64_t)node_holds(matcher->filter, matcher->filter->root, &subject) << bit;
        }
    }
}

/* An argument of the same printf counts, though it may come later. */
static uint32_t find_reference(const struct walk *walk, uint32_t tag, const char *name)
{
    const struct symbols *symbols = walk->dispatch->symbols;
    const struct message *message = symbols_message(symbols, walk->entry.tag);
    struct entry argument;
    struct brief spare;
    for (uint32_t i = 0; message && i < message->count; i++)
        if (i != message->index &&
            strcmp(tag_name(symbols, walk->entry.tag - message->index + i, &spare), name) == 0 &&
            entry_argument(&walk->entry, i, &argument))
            return argument.position;
    return walk_latest(walk, tag);
}

static void match_histories(void *context, struct walk *walk, size_t part)
{
    (void)part;
    const struct matcher *matcher = context;
    const struct filter *filter = matcher->filter;
    uint32_t tags[MAX_REFERENCES];
    for (int i = 0; i < filter->reference_count; i++)
        tags[i] = tag_id_of_name(matcher->task, &walk->tags, filter->references[i]);

    struct subject subject = {.entry = &walk->entry};
    while (walk_next_in(walk, matcher->undecided)) {
        subject.iter = walk->iter;
        for (int i = 0; i < filter->reference_count; i++)
            subject.references[i] = find_reference(walk, tags[i], filter->references[i]);
        if (node_holds(filter, filter->root, &subject))
            bit_set_shared(matcher->matches, walk->entry.position);
    }
}

static uint64_t *keep_if_running(const struct task *task, uint64_t *selection)
{
    if (task_running(task))
        return selection;
    free(selection);
    return NULL;
}

uint64_t *select_matching(struct task *task, struct trace *trace, const struct filter *filter,
                          const struct index *index)
{
    struct matcher matcher = {task, filter, block_filter_create(task, trace, filter),
                              selection_allocate(task, trace), NULL};
    if (filter_uses(filter) & USES_HISTORY)
        matcher.undecided = selection_allocate(task, trace);
    scan_blocks(task, &(struct scan){
                          .trace = trace, .phase = "filtering", .context = &matcher, .visit = match_block});

    struct index own = {0};
    if (matcher.undecided && task_running(task) &&
        (index || index_whole_threads(task, trace, matcher.undecided, &own)))
        walk_in_parallel(task, index ? index : &own, "filtering", match_histories, &matcher);
    index_free(&own);
    block_filter_free(matcher.sieve);
    free(matcher.undecided);
    return keep_if_running(task, matcher.matches);
}

uint64_t *select_where(struct task *task, struct trace *trace, const char *text, const struct index *index)
{
    struct filter *filter = filter_parse(task, text, NULL);
    uint64_t *selection = filter ? select_matching(task, trace, filter, index) : NULL;
    filter_free(filter);
    return selection;
}

uint64_t *select_tag(struct task *task, const struct scope *scope, const char *name)
{
    struct text text = {0};
    text_add(&text, "tag == ");
    filter_quote(&text, name);
    uint64_t *selection =
        text.failed && !task_out_of_memory(task) ? NULL : select_where(task, scope->trace, text.bytes, NULL);
    for (size_t word = 0; selection && scope->selection && word < scope->trace->position_count / 64; word++)
        selection[word] &= scope->selection[word];
    text_free(&text);
    return selection;
}

/* Threads are marked in bitmaps that wrap round: a false match costs a little time and no more. */
struct widener {
    uint64_t *by_thread; /* to pass over whole blocks */
    uint64_t *by_key;    /* to test entries */
    uint32_t mask;
    uint64_t *selection;
};

enum { MAX_MARK_BITS = 27 };

static uint32_t first_mark(uint32_t dispatch)
{
    return dispatch * 0x9E3779B9u;
}

static void mark_threads(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct widener *widener = context;
    struct thread_keys keys = thread_keys_of(&block->dispatch->geometry);
    uint64_t threads[BLOCK_SLOTS], offset = first_mark(block->dispatch->number);
    block_threads(block, threads);
    FOR_EACH_ENTRY (i, block) {
        bit_set_shared(widener->by_thread, (threads[i] + offset) & widener->mask);
        bit_set_shared(widener->by_key, (thread_key(keys, block->raw[i]) + offset) & widener->mask);
    }
}

static bool may_hold_marked_thread(void *context, const struct block_survey *survey)
{
    const struct widener *widener = context;
    uint64_t offset = first_mark(survey->dispatch);
    uint64_t first = (survey->first_thread + offset) / 64, last = (survey->last_thread + offset) / 64;
    if (last - first > BLOCK_SLOTS)
        return true;
    for (uint64_t word = first; word <= last; word++)
        if (widener->by_thread[word & widener->mask / 64])
            return true;
    return false;
}

static void take_marked_threads(void *context, const struct block *block, unsigned worker)
{
    (void)worker;
    const struct widener *widener = context;
    block_select_marked(block, widener->by_key, first_mark(block->dispatch->number), widener->mask,
                        widener->selection + block->position / 64);
}

uint64_t *select_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection)
{
    uint32_t marks = 1u << MIN(bit_length(trace->position_count | 64) + 1, MAX_MARK_BITS);
    struct widener widener = {bits_allocate(task, marks), bits_allocate(task, marks), marks - 1,
                              selection_allocate(task, trace)};
    struct scan scan = {.trace = trace,
                        .selection = selection,
                        .phase = "indexing",
                        .context = &widener,
                        .visit = mark_threads};
    scan_blocks(task, &scan);
    scan.selection = NULL;
    scan.visit = take_marked_threads;
    scan.wants = may_hold_marked_thread;
    scan_blocks(task, &scan);
    free(widener.by_thread);
    free(widener.by_key);
    return keep_if_running(task, widener.selection);
}

bool index_whole_threads(struct task *task, struct trace *trace, const uint64_t *selection,
                         struct index *index)
{
    *index = (struct index){0};
    uint64_t *threads = selection ? select_whole_threads(task, trace, selection) : NULL;
    bool ok = task_running(task) && index_build(task, trace, threads, index);
    free(threads);
    return ok;
}
