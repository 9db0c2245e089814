#include "trace/profile/insights.h"

#include "trace/base/text.h"

#define LONG_LATENCY "LDG LD LDL ATOM ATOMG TEX TLD TLD4 TXD SULD SUATOM"
#define SHORT_LATENCY                                                                                        \
    "LDS LDSM ATOMS LDC LDCU MUFU S2R S2UR SHFL MATCH REDUX I2F F2I F2F FRND POPC FLO BREV DADD DMUL DFMA"

enum { MAX_PRODUCER_DISTANCE = 4096, MAX_PART_DISTANCE = 256 };

/* ---- Samples ---- */

static uint64_t sum_of_reasons(const uint64_t *figures)
{
    uint64_t sum = 0;
    for (unsigned reason = 0; reason < MAX_REASONS; reason++)
        sum = add_saturating(sum, stalled(figures, reason));
    return sum;
}

uint64_t weight_of(const uint64_t *figures)
{
    uint64_t explained = sum_of_reasons(figures);
    return MAX(figures[FIGURE_SAMPLES], explained);
}

uint64_t unexplained(const uint64_t *figures)
{
    return weight_of(figures) - sum_of_reasons(figures);
}

unsigned rank_reasons(const uint64_t *figures, unsigned reasons[MAX_REASONS])
{
    unsigned count = 0;
    for (unsigned reason = 0; reason < MAX_REASONS; reason++) {
        if (!stalled(figures, reason))
            continue;
        unsigned at = count++;
        for (; at > 0 && stalled(figures, reasons[at - 1]) < stalled(figures, reason); at--)
            reasons[at] = reasons[at - 1];
        reasons[at] = reason;
    }
    return count;
}

static uint64_t figure_of(const struct profiled_kernel *kernel, size_t i, enum figure figure)
{
    const uint64_t *figures = kernel->instructions.items[i].figures;
    return figure == FIGURES ? weight_of(figures) : figures[figure];
}

size_t next_ranked(const struct profiled_kernel *kernel, enum figure figure, size_t before)
{
    uint64_t limit = before == NO_INSTRUCTION ? UINT64_MAX : figure_of(kernel, before, figure), most = 0;
    size_t best = NO_INSTRUCTION;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        uint64_t value = figure_of(kernel, i, figure);
        if (value > most && (value < limit || (value == limit && i > before))) {
            most = value;
            best = i;
        }
    }
    return best;
}

double issue_gap(const struct profiled_kernel *kernel, const uint64_t *figures)
{
    double selected = (double)stalled(figures, REASON_SELECTED);
    return has_figure(kernel, FIGURE_REASONS + REASON_WAIT) && selected >= LEAST_SELECTED
               ? ((double)stalled(figures, REASON_WAIT) + selected) / selected
               : 0;
}

/* ---- Producers ---- */

/* Looks from `from` back to `last` for a slow instruction that last wrote a register that the consumer reads.
 */
static size_t trace_back(const struct profiled_kernel *kernel, const struct sass *consumer, const char *slow,
                         size_t from, size_t last)
{
    bool is_wanted[2 * UNIFORM + MOST_REGISTERS] = {0};
    for (unsigned i = 0; i < consumer->read_count; i++)
        memset(is_wanted + consumer->read[i].first, true, consumer->read[i].count);
    for (size_t at = from; at-- > last && from - at <= MAX_PRODUCER_DISTANCE;) {
        struct sass sass = sass_parse(kernel->instructions.items[at].text);
        for (size_t i = 0; i < COUNT_OF(sass.written); i++) {
            if (memchr(is_wanted + sass.written[i].first, true, sass.written[i].count) &&
                sass_is(&sass, slow))
                return at;
            memset(is_wanted + sass.written[i].first, false,
                   sass.predicate.length ? 0 : sass.written[i].count);
        }
    }
    return NO_INSTRUCTION;
}

size_t find_producer(const struct profiled_kernel *kernel, size_t consumer, enum reason reason)
{
    const char *slow = reason == REASON_LONG_SB ? LONG_LATENCY : SHORT_LATENCY;
    struct sass sass = sass_parse(kernel->instructions.items[consumer].text);
    size_t end = consumer, limit = MIN(kernel->instructions.count, consumer + MAX_PRODUCER_DISTANCE);
    while (end < limit && branch_target(kernel, end) > consumer)
        end++;
    size_t found = trace_back(kernel, &sass, slow, consumer, 0);
    if (end == limit || (found != NO_INSTRUCTION && found >= branch_target(kernel, end)))
        return found;
    /* In a loop, most passes wait for the pass before. */
    size_t carried = trace_back(kernel, &sass, slow, end, consumer);
    return carried == NO_INSTRUCTION ? found : carried;
}

/* ---- Tensor cores ---- */

static void add_figures(uint64_t *sum, const uint64_t *figures)
{
    for (enum figure figure = 0; figure < FIGURES; figure++)
        sum[figure] = add_saturating(sum[figure], figures[figure]);
}

static void note_mma(struct task *task, const struct profiled_kernel *kernel, size_t at, struct span opcode,
                     struct insights *insights)
{
    const struct instruction *instruction = &kernel->instructions.items[at];
    size_t i = 0;
    while (i < insights->mmas.count && !spans_equal(insights->mmas.items[i].opcode, opcode))
        i++;
    if (i == insights->mmas.count &&
        !LIST_PUSH(task, &insights->mmas, (struct mma_kind){opcode, .encoded = NOT_ENCODED}))
        return;
    struct mma_kind *kind = &insights->mmas.items[i];
    kind->count++;
    add_figures(kind->all, instruction->figures);
    if (at == 0 || instruction->starts_block || !spans_equal(sass_parse(instruction[-1].text).opcode, opcode))
        return;
    int encoded = instruction[-1].encoded_stall;
    kind->encoded = kind->pairs++ ? MIN(kind->encoded, encoded) : encoded;
    add_figures(kind->paired, instruction->figures);
}

/* ---- Split vectors ---- */

struct part {
    size_t instruction;
    int64_t offset;
};

static int compare_parts(const void *a, const void *b)
{
    const struct part *first = a, *second = b;
    return first->offset != second->offset ? (first->offset > second->offset ? 1 : -1)
                                           : compare_u64(first->instruction, second->instruction);
}

/* Any mention of the predicate is taken for a change. */
static bool may_change(const struct sass *sass, const struct sass *access, const struct sass_address *address)
{
    struct span guard = access->predicate;
    size_t marks = guard.length ? strspn(guard.start, "@!") : 0;
    return registers_overlap(sass->written[0], address->registers[0]) ||
           registers_overlap(sass->written[0], address->registers[1]) ||
           (guard.length > marks &&
            strstr(sass->operands,
                   brief("%.*s", (int)MIN(guard.length - marks, 8), guard.start + marks).text));
}

/* The accesses like the one at `first`, up to the end of its block or a change of its base or predicate. */
static size_t gather_parts(const struct profiled_kernel *kernel, size_t first, bool *taken,
                           struct part *parts)
{
    const struct instruction *rows = kernel->instructions.items;
    struct sass leader = sass_parse(rows[first].text);
    struct sass_address base, address;
    size_t count = 0, end = MIN(kernel->instructions.count, first + MAX_PART_DISTANCE);
    for (size_t at = first;
         sass_address(&leader, &base) && at < end && (at == first || !rows[at].starts_block); at++) {
        struct sass sass = sass_parse(rows[at].text);
        if (!taken[at] && spans_equal(sass.opcode, leader.opcode) &&
            spans_equal(sass.predicate, leader.predicate) && sass_address(&sass, &address) &&
            spans_equal(address.base, base.base)) {
            parts[count++] = (struct part){at, address.offset};
            taken[at] = true;
        }
        if (may_change(&sass, &leader, &base))
            break;
    }
    qsort(parts, count, sizeof *parts, compare_parts);
    return count;
}

/* A vector starts at a multiple of its width, unless the run is just one vector and the base makes up for it.
 */
static void split_run(struct task *task, const struct part *parts, size_t count, unsigned bytes,
                      struct insights *insights)
{
    for (size_t at = 0; at < count;) {
        struct split_vector split = {.bytes = WIDEST_VECTOR};
        while (split.bytes > bytes && (split.bytes > (count - at) * bytes ||
                                       (parts[at].offset % split.bytes && split.bytes != count * bytes)))
            split.bytes /= 2;
        for (; split.count * bytes < split.bytes; split.count++)
            split.parts[split.count] = parts[at++].instruction;
        if (split.count > 1 && !LIST_PUSH(task, &insights->splits, split))
            return;
    }
}

static void note_splits(struct task *task, const struct profiled_kernel *kernel, size_t first, unsigned bytes,
                        bool *taken, struct insights *insights)
{
    struct part parts[MAX_PART_DISTANCE];
    size_t count = gather_parts(kernel, first, taken, parts);
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && parts[end].offset == parts[end - 1].offset + bytes;)
            end++;
        split_run(task, parts + start, end - start, bytes, insights);
    }
}

bool find_insights(struct task *task, const struct profiled_kernel *kernel, struct insights *insights)
{
    bool *taken = allocate(task, kernel->instructions.count, sizeof *taken);
    *insights = (struct insights){0};
    for (size_t at = 0; taken && at < kernel->instructions.count && task_running(task); at++) {
        struct sass sass = sass_parse(kernel->instructions.items[at].text);
        if (sass_is_mma(&sass))
            note_mma(task, kernel, at, sass.opcode, insights);
        else if (!taken[at] && sass_is(&sass, "LDG STG LDS STS LD ST") && sass_bytes(&sass) < WIDEST_VECTOR)
            note_splits(task, kernel, at, sass_bytes(&sass), taken, insights);
    }
    free(taken);
    return task_running(task);
}

void insights_free(struct insights *insights)
{
    free(insights->mmas.items);
    free(insights->splits.items);
}

const struct split_vector *split_with(const struct insights *insights, size_t instruction)
{
    for (size_t i = 0; i < insights->splits.count; i++)
        for (unsigned part = 0; part < insights->splits.items[i].count; part++)
            if (insights->splits.items[i].parts[part] == instruction)
                return &insights->splits.items[i];
    return NULL;
}
