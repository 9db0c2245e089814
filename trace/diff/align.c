/* Pairs dispatches. Equally many pair in order; otherwise they are aligned, as lines of text would be, by how
 * alike their sets of tags are. */
#include "trace/diff/diff.h"
#include "trace/model/tag_table.h"

enum { SIGNATURE_WORDS = 16, WINDOW = 512, PERFECT = 100, LEAST_LIKENESS = 30 };

/* A bit for each tag name. */
struct signature {
    uint64_t bits[SIGNATURE_WORDS];
};

struct signer {
    struct task *task;
    struct signature *signatures;
    struct tag_table tables[MAX_WORKERS];
};

static void sign(struct signer *signer, unsigned worker, const struct dispatch *dispatch, uint32_t tag)
{
    struct tag_table *table = &signer->tables[worker];
    uint32_t id = tag_id(signer->task, table, 0, dispatch->symbols, tag);
    if (id == NO_TAG)
        return;
    uint64_t bit = table->tags.items[id].key % (64 * (uint64_t)SIGNATURE_WORDS);
    bit_set_shared(signer->signatures[dispatch->number].bits, bit);
}

/* A finding's tag is in one run and not the other just when something went wrong, so it is left out. */
static void sign_block(void *context, const struct block *block, unsigned worker)
{
    uint32_t previous = 0;
    FOR_EACH_ENTRY (i, block) {
        struct slot slot = block_slot(block, i);
        if ((slot.label != previous || slot_tag(slot) == GPUTRACE_TAG_MASK) &&
            !kind_is_finding(slot_kind(slot)))
            sign(context, worker, block->dispatch, tag_at(block->dispatch, block->position + i));
        previous = slot.label;
    }
}

static struct signature *sign_dispatches(struct task *task, struct trace *trace)
{
    struct signer signer = {.task = task,
                            .signatures = allocate(task, trace->dispatches.count, sizeof(struct signature))};
    scan_blocks(task,
                &(struct scan){.trace = trace, .phase = "aligning", .context = &signer, .visit = sign_block});
    for (size_t d = 0; d < trace->dispatches.count && task_running(task); d++) {
        const struct dispatch *dispatch = &trace->dispatches.items[d];
        for (size_t i = 0; i < dispatch->stats.count; i++)
            sign(&signer, 0, dispatch, dispatch->stats.items[i].tag);
        for (size_t i = 0; i < dispatch->histograms.count; i++)
            sign(&signer, 0, dispatch, dispatch->histograms.items[i].tag);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++)
        tag_table_free(&signer.tables[i]);
    return signer.signatures;
}

struct aligner {
    struct task *task;
    struct trace *traces[2];
    struct signature *signatures[2];
    size_t next[2];
    pair_list *pairs;
    int (*best)[WINDOW + 1]; /* the score of aligning the rest of the window from (i, j) on */
};

/* Names and sizes only break ties. 0 means that the two do not pair. */
VECTORISED static int likeness(const struct aligner *aligner, size_t i, size_t j)
{
    size_t m = aligner->next[SIDE_A] + i, n = aligner->next[SIDE_B] + j;
    const struct dispatch *a = &aligner->traces[SIDE_A]->dispatches.items[m],
                          *b = &aligner->traces[SIDE_B]->dispatches.items[n];
    unsigned shared = 0, all = 0;
    for (size_t word = 0; word < SIGNATURE_WORDS; word++) {
        uint64_t x = aligner->signatures[SIDE_A][m].bits[word], y = aligner->signatures[SIDE_B][n].bits[word];
        shared += count_bits(x & y);
        all += count_bits(x | y);
    }
    int score = all ? (int)(PERFECT * shared / all) : PERFECT;
    bool same_name = a->kernel && b->kernel ? strcmp(a->kernel, b->kernel) == 0 : a->kernel == b->kernel;
    return score < LEAST_LIKENESS ? 0 : score + same_name + (a->geometry.threads == b->geometry.threads);
}

static bool emit(struct aligner *aligner, bool take_a, bool take_b)
{
    struct dispatch_pair pair = {
        {take_a ? &aligner->traces[SIDE_A]->dispatches.items[aligner->next[SIDE_A]++] : NULL,
         take_b ? &aligner->traces[SIDE_B]->dispatches.items[aligner->next[SIDE_B]++] : NULL}};
    return LIST_PUSH(aligner->task, aligner->pairs, pair);
}

static size_t left(const struct aligner *aligner, enum side side)
{
    return aligner->traces[side]->dispatches.count - aligner->next[side];
}

/* Only the first half of a window that does not reach the end is trusted. */
static void align_window(struct aligner *aligner)
{
    size_t m = MIN(left(aligner, SIDE_A), WINDOW), n = MIN(left(aligner, SIDE_B), WINDOW);
    size_t trusted = m < WINDOW && n < WINDOW ? WINDOW : WINDOW / 2;
    int(*best)[WINDOW + 1] = aligner->best;
    for (size_t i = m + 1; i-- > 0;)
        for (size_t j = n + 1; j-- > 0;)
            best[i][j] = i == m || j == n ? 0
                                          : MAX(MAX(best[i + 1][j], best[i][j + 1]),
                                                best[i + 1][j + 1] + likeness(aligner, i, j));

    for (size_t i = 0, j = 0; i < MIN(m, trusted) && j < MIN(n, trusted) && task_running(aligner->task);) {
        int alike = likeness(aligner, 0, 0);
        bool paired = alike > 0 && best[i][j] == best[i + 1][j + 1] + alike;
        bool skip_a = best[i + 1][j] != best[i][j + 1] ? best[i + 1][j] > best[i][j + 1]
                                                       : left(aligner, SIDE_A) > left(aligner, SIDE_B);
        emit(aligner, paired || skip_a, paired || !skip_a);
        i += paired || skip_a;
        j += paired || !skip_a;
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
    while (task_running(task) && (left(&aligner, SIDE_A) || left(&aligner, SIDE_B))) {
        if (in_order || !left(&aligner, SIDE_A) || !left(&aligner, SIDE_B) ||
            likeness(&aligner, 0, 0) == PERFECT + 2)
            emit(&aligner, left(&aligner, SIDE_A), left(&aligner, SIDE_B));
        else
            align_window(&aligner);
    }
    free(aligner.signatures[SIDE_A]);
    free(aligner.signatures[SIDE_B]);
    free(aligner.best);
    return task_running(task);
}
