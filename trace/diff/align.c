/* Runs with equally many dispatches pair them in order. Other runs are aligned as a text diff aligns lines,
 * by dynamic programming over a window of dispatches. Two dispatches are alike if they log the same tags. */
#include "trace/diff/align.h"

#include "trace/model/tag_table.h"

enum {
    SIGNATURE_WORDS = 16,
    WINDOW = 512, /* dispatches of each side */

    /* Likeness is the percentage of tags that two dispatches share, and a point for each tie-breaker. */
    ALL_TAGS_SHARED = 100,
    LEAST_LIKENESS = 30,
    GREATEST_LIKENESS = ALL_TAGS_SHARED + 2
};

/* ---- Signatures ---- */

/* The tags that a dispatch logs, as a bit for the hash of each name. */
struct signature {
    uint64_t bits[SIGNATURE_WORDS];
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
    uint32_t previous_label = 0;
    FOR_EACH_ENTRY (i, block) {
        struct slot slot = block_slot(block, i);
        bool same_tag = slot.label == previous_label && slot_tag(slot) != GPUTRACE_TAG_MASK;
        if (!same_tag && !kind_is_finding(slot_kind(slot)))
            add_to_signature(context, worker, block->dispatch, tag_at(block->dispatch, block->position + i));
        previous_label = slot.label;
    }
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

struct aligner {
    struct task *task;
    struct trace *traces[2];
    struct signature *signatures[2];
    size_t next[2]; /* the first dispatch of each side that is not in a pair yet */
    pair_list *pairs;

    /* best[i][j] is the greatest total likeness for the window from its ith of A and its jth of B on. */
    int (*best)[WINDOW + 1];
};

static size_t dispatches_left(const struct aligner *aligner, enum side side)
{
    return aligner->traces[side]->dispatches.count - aligner->next[side];
}

static bool same_kernel_name(const struct dispatch *a, const struct dispatch *b)
{
    if (!a->kernel || !b->kernel)
        return a->kernel == b->kernel;
    return strcmp(a->kernel, b->kernel) == 0;
}

/* The likeness of the ith dispatch of A and the jth of B, counted from the next ones. 0 means that the two
 * must not pair. */
VECTORISED static int likeness(const struct aligner *aligner, size_t i, size_t j)
{
    size_t a_number = aligner->next[SIDE_A] + i;
    size_t b_number = aligner->next[SIDE_B] + j;
    const uint64_t *a_bits = aligner->signatures[SIDE_A][a_number].bits;
    const uint64_t *b_bits = aligner->signatures[SIDE_B][b_number].bits;
    unsigned in_both = 0;
    unsigned in_either = 0;
    for (size_t word = 0; word < SIGNATURE_WORDS; word++) {
        in_both += count_bits(a_bits[word] & b_bits[word]);
        in_either += count_bits(a_bits[word] | b_bits[word]);
    }
    int score = in_either ? (int)(ALL_TAGS_SHARED * in_both / in_either) : ALL_TAGS_SHARED;
    if (score < LEAST_LIKENESS)
        return 0;

    const struct dispatch *a = &aligner->traces[SIDE_A]->dispatches.items[a_number];
    const struct dispatch *b = &aligner->traces[SIDE_B]->dispatches.items[b_number];
    if (same_kernel_name(a, b))
        score++;
    if (a->geometry.threads == b->geometry.threads)
        score++;
    return score;
}

/* Which sides give their next dispatch to the next pair. */
enum move { TAKE_A, TAKE_B, TAKE_BOTH };

static const struct dispatch *take_next(struct aligner *aligner, enum side side)
{
    assert(dispatches_left(aligner, side) > 0);
    return &aligner->traces[side]->dispatches.items[aligner->next[side]++];
}

static void add_pair(struct aligner *aligner, enum move move)
{
    struct dispatch_pair pair = {{NULL, NULL}};
    if (move != TAKE_B)
        pair.of[SIDE_A] = take_next(aligner, SIDE_A);
    if (move != TAKE_A)
        pair.of[SIDE_B] = take_next(aligner, SIDE_B);
    (void)LIST_PUSH(aligner->task, aligner->pairs, pair);
}

static void score_window(struct aligner *aligner, size_t a_count, size_t b_count)
{
    int(*best)[WINDOW + 1] = aligner->best;
    for (size_t j = 0; j <= b_count; j++)
        best[a_count][j] = 0;
    for (size_t i = a_count; i-- > 0;) {
        best[i][b_count] = 0;
        for (size_t j = b_count; j-- > 0;) {
            int paired = best[i + 1][j + 1] + likeness(aligner, i, j);
            int unpaired = MAX(best[i + 1][j], best[i][j + 1]);
            best[i][j] = MAX(paired, unpaired);
        }
    }
}

/* The next dispatches must be the window's ith of A and jth of B. */
static enum move best_move(const struct aligner *aligner, size_t i, size_t j)
{
    int(*best)[WINDOW + 1] = aligner->best;
    int score = likeness(aligner, 0, 0);
    if (score > 0 && best[i][j] == best[i + 1][j + 1] + score)
        return TAKE_BOTH;
    if (best[i + 1][j] != best[i][j + 1])
        return best[i + 1][j] > best[i][j + 1] ? TAKE_A : TAKE_B;
    return dispatches_left(aligner, SIDE_A) > dispatches_left(aligner, SIDE_B) ? TAKE_A : TAKE_B;
}

static void align_window(struct aligner *aligner)
{
    size_t a_count = MIN(dispatches_left(aligner, SIDE_A), WINDOW);
    size_t b_count = MIN(dispatches_left(aligner, SIDE_B), WINDOW);
    score_window(aligner, a_count, b_count);

    /* Near the end of a window that cuts the runs short, the best pairs may lie beyond it. */
    bool reaches_end = a_count < WINDOW && b_count < WINDOW;
    size_t trusted = reaches_end ? WINDOW : WINDOW / 2;
    size_t i = 0;
    size_t j = 0;
    while (i < MIN(a_count, trusted) && j < MIN(b_count, trusted) && task_running(aligner->task)) {
        enum move move = best_move(aligner, i, j);
        add_pair(aligner, move);
        if (move != TAKE_B)
            i++;
        if (move != TAKE_A)
            j++;
    }
}

bool align_dispatches(struct task *task, struct trace *a, struct trace *b, pair_list *pairs)
{
    struct aligner aligner = {.task = task, .traces = {a, b}, .pairs = pairs};
    bool in_order = a->dispatches.count == b->dispatches.count;
    if (!in_order) {
        aligner.signatures[SIDE_A] = sign_dispatches(task, a);
        aligner.signatures[SIDE_B] = sign_dispatches(task, b);
        aligner.best = allocate(task, WINDOW + 1, sizeof *aligner.best);
    }

    while (task_running(task) && (dispatches_left(&aligner, SIDE_A) || dispatches_left(&aligner, SIDE_B))) {
        if (!dispatches_left(&aligner, SIDE_B))
            add_pair(&aligner, TAKE_A);
        else if (!dispatches_left(&aligner, SIDE_A))
            add_pair(&aligner, TAKE_B);
        else if (in_order || likeness(&aligner, 0, 0) == GREATEST_LIKENESS)
            add_pair(&aligner, TAKE_BOTH);
        else
            align_window(&aligner);
    }

    free(aligner.signatures[SIDE_A]);
    free(aligner.signatures[SIDE_B]);
    free(aligner.best);
    return task_running(task);
}
