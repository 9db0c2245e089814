/* Runs that plainly have the same dispatches pair them in order. Other runs are aligned. Two dispatches are
 * alike if they log the same tags, and more so if they have the same kernel, grid and values. */
#include "trace/diff/align.h"

#include "trace/base/alignment.h"
#include "trace/model/tag_table.h"

enum {
    SIGNATURE_WORDS = 16,

    /* Likeness is the percentage of tags that two dispatches share, and some points for each tie-breaker. */
    ALL_TAGS_SHARED = 100,
    LEAST_LIKENESS = 30,
    SAME_KERNEL = 4,
    SAME_VALUES = 2,
    SAME_GRID = 1
};

/* ---- Signatures ---- */

/* The tags that a dispatch logs, as a bit for the hash of each name. */
struct signature {
    uint64_t bits[SIGNATURE_WORDS];
    _Atomic uint64_t values; /* a hash of its entries' first words, in any order */
};

struct signer {
    struct task *task;
    struct signature *signatures; /* by dispatch */
    struct tag_table tables[MAX_WORKERS];
};

static void add_to_signature(struct signer *signer, unsigned worker, const struct dispatch *dispatch,
                             uint32_t tag)
{
    struct tag_table *table = &signer->tables[worker];
    uint32_t id = tag_id(signer->task, table, 0, dispatch->symbols, tag);
    if (id == NO_TAG)
        return;
    uint64_t bit = table->tags.items[id].key % (64 * (uint64_t)SIGNATURE_WORDS);
    bit_set_shared(signer->signatures[dispatch->number].bits, bit);
}

/* The tags of findings are left out, since a run that goes wrong has them and a good run does not. */
static void sign_block(void *context, const struct block *block, unsigned worker)
{
    const uint64_t odd_multiplier = 0x9E3779B97F4A7C15u;
    struct signer *signer = context;
    uint32_t previous_label = 0;
    uint64_t values = 0;
    FOR_EACH_ENTRY (i, block) {
        struct slot slot = block_slot(block, i);
        uint64_t mixed = (slot.value + UINT64_C(1)) * odd_multiplier;
        values += mixed ^ mixed >> 32;
        bool same_tag = slot.label == previous_label && slot_tag(slot) != GPUTRACE_TAG_MASK;
        if (!same_tag && !kind_is_finding(slot_kind(slot)))
            add_to_signature(signer, worker, block->dispatch, tag_at(block->dispatch, block->position + i));
        previous_label = slot.label;
    }
    signer->signatures[block->dispatch->number].values += values;
}

/* Returns a signature for each dispatch, for the caller to free even on failure. */
static struct signature *sign_dispatches(struct task *task, struct trace *trace)
{
    struct signer signer = {.task = task,
                            .signatures = allocate(task, trace->dispatches.count, sizeof(struct signature))};
    scan_blocks(task,
                &(struct scan){.trace = trace, .phase = "aligning", .context = &signer, .visit = sign_block});

    for (size_t number = 0; number < trace->dispatches.count && task_running(task); number++) {
        const struct dispatch *dispatch = &trace->dispatches.items[number];
        for (size_t i = 0; i < dispatch->stats.count; i++)
            add_to_signature(&signer, 0, dispatch, dispatch->stats.items[i].tag);
        for (size_t i = 0; i < dispatch->histograms.count; i++)
            add_to_signature(&signer, 0, dispatch, dispatch->histograms.items[i].tag);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++)
        tag_table_free(&signer.tables[i]);
    return signer.signatures;
}

/* ---- Alignment ---- */

/* The dispatches of one side that a kernel ran in. */
struct kernel_runs {
    LIST(const struct dispatch *) dispatches;
    struct signature *signatures; /* by the number of a dispatch */
    struct item_keys *keys;
};

static uint64_t kernel_key(const struct dispatch *dispatch)
{
    return string_key(dispatch->kernel ? dispatch->kernel : "");
}

static void make_keys(struct task *task, struct trace *trace, struct kernel_runs *runs)
{
    runs->signatures = sign_dispatches(task, trace);
    runs->keys = allocate(task, runs->dispatches.count, sizeof *runs->keys);
    for (size_t i = 0; i < runs->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = runs->dispatches.items[i];
        const struct signature *signature = &runs->signatures[dispatch->number];
        uint64_t shape = bytes_key(signature->bits, sizeof signature->bits);
        if (all_zero((const uint8_t *)signature->bits, sizeof signature->bits))
            shape = kernel_key(dispatch);
        runs->keys[i] = (struct item_keys){.shape = shape, .contents = shape + signature->values};
    }
}

VECTORISED static unsigned likeness(const void *context, size_t i, size_t j)
{
    const struct kernel_runs *runs = context;
    const struct dispatch *a = runs[SIDE_A].dispatches.items[i];
    const struct dispatch *b = runs[SIDE_B].dispatches.items[j];
    const uint64_t *a_bits = runs[SIDE_A].signatures[a->number].bits;
    const uint64_t *b_bits = runs[SIDE_B].signatures[b->number].bits;
    unsigned in_both = 0;
    unsigned in_either = 0;
    for (size_t word = 0; word < SIGNATURE_WORDS; word++) {
        in_both += count_bits(a_bits[word] & b_bits[word]);
        in_either += count_bits(a_bits[word] | b_bits[word]);
    }
    unsigned score = in_either ? ALL_TAGS_SHARED * in_both / in_either : ALL_TAGS_SHARED;

    /* A kernel that logs only when it fails has no tags in its good run. */
    bool has_same_name = a->kernel && b->kernel && strcmp(a->kernel, b->kernel) == 0;
    if (score < LEAST_LIKENESS && !has_same_name)
        return 0;
    if (has_same_name || a->kernel == b->kernel)
        score += SAME_KERNEL;
    if (runs[SIDE_A].keys[i].contents == runs[SIDE_B].keys[j].contents)
        score += SAME_VALUES;
    if (a->geometry.threads == b->geometry.threads)
        score += SAME_GRID;
    return score;
}

/* A kernel may have been renamed. But if a name has moved, then some dispatch was added and another removed.
 */
static bool pair_in_order(struct task *task, const struct kernel_runs runs[2])
{
    size_t count = runs[SIDE_A].dispatches.count;
    if (count != runs[SIDE_B].dispatches.count)
        return false;
    struct map names_of_b = {0};
    for (size_t i = 0; i < count; i++)
        map_put(task, &names_of_b, kernel_key(runs[SIDE_B].dispatches.items[i]), 0);

    bool has_moved = false;
    for (size_t i = 0; i < count && !has_moved; i++) {
        uint64_t name = kernel_key(runs[SIDE_A].dispatches.items[i]);
        has_moved =
            name != kernel_key(runs[SIDE_B].dispatches.items[i]) && map_get(&names_of_b, name) != MAP_ABSENT;
    }
    map_free(&names_of_b);
    return !has_moved;
}

/* The findings about an output follow their dispatch, or NULL. */
static const struct dispatch *next_output(const struct trace *trace, const struct dispatch *dispatch)
{
    bool has_next = dispatch->number + 1 < trace->dispatches.count;
    return has_next && holds_outputs(dispatch + 1) ? dispatch + 1 : NULL;
}

/* Adds a pair, and then the outputs that both sides have findings about. The others are of no kernel, and so
 * are not unmatched. */
static void add_pair(struct task *task, struct trace *const traces[2], struct dispatch_pair pair,
                     pair_list *pairs)
{
    if (!LIST_PUSH(task, pairs, pair) || !pair_is_matched(pair))
        return;
    const struct dispatch *rest_of_b = pair.of[SIDE_B];
    for (const struct dispatch *a = pair.of[SIDE_A]; (a = next_output(traces[SIDE_A], a));) {
        for (const struct dispatch *b = rest_of_b; (b = next_output(traces[SIDE_B], b));) {
            struct brief spares[2];
            if (strcmp(tag_name(a->symbols, 0, &spares[0]), tag_name(b->symbols, 0, &spares[1])) != 0)
                continue;
            (void)LIST_PUSH(task, pairs, (struct dispatch_pair){{a, b}});
            rest_of_b = b;
            break;
        }
    }
}

static void align_runs(struct task *task, struct trace *const traces[2], struct kernel_runs runs[2],
                       alignment *aligned)
{
    if (pair_in_order(task, runs)) {
        for (size_t i = 0; i < runs[SIDE_A].dispatches.count; i++)
            (void)LIST_PUSH(task, aligned, (struct aligned_items){{i, i}});
        return;
    }
    struct sequences sequences = {.likeness = likeness, .context = runs};
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        make_keys(task, traces[side], &runs[side]);
        sequences.counts[side] = runs[side].dispatches.count;
        sequences.keys[side] = runs[side].keys;
    }
    if (task_running(task))
        align_sequences(task, &sequences, aligned);
}

bool align_dispatches(struct task *task, struct trace *a, struct trace *b, pair_list *pairs)
{
    struct trace *const traces[2] = {a, b};
    struct kernel_runs runs[2] = {0};
    for (int side = SIDE_A; side <= SIDE_B; side++)
        for (size_t i = 0; i < traces[side]->dispatches.count; i++)
            if (!holds_outputs(&traces[side]->dispatches.items[i]))
                (void)LIST_PUSH(task, &runs[side].dispatches, &traces[side]->dispatches.items[i]);

    alignment aligned = {0};
    if (task_running(task))
        align_runs(task, traces, runs, &aligned);
    for (size_t i = 0; i < aligned.count && task_running(task); i++) {
        struct dispatch_pair pair = {{NULL, NULL}};
        for (int side = SIDE_A; side <= SIDE_B; side++)
            if (aligned.items[i].of[side] != NOT_ALIGNED)
                pair.of[side] = runs[side].dispatches.items[aligned.items[i].of[side]];
        add_pair(task, traces, pair, pairs);
    }

    free(aligned.items);
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        free(runs[side].dispatches.items);
        free(runs[side].signatures);
        free(runs[side].keys);
    }
    return task_running(task);
}
