/* Ranks a kernel's samples, traces a stall back through the registers to its cause, and scans the code for
 * pairs of tensor-core instructions and for vector accesses that the compiler split. */
#include "trace/profile/insights.h"

#include "trace/base/text.h"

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

/* An insertion sort, which keeps ties in the order of the reasons. */
unsigned rank_reasons(const uint64_t *figures, unsigned reasons[MAX_REASONS])
{
    unsigned count = 0;
    for (unsigned reason = 0; reason < MAX_REASONS; reason++) {
        uint64_t samples = stalled(figures, reason);
        if (samples == 0)
            continue;
        unsigned at = count;
        for (; at > 0 && stalled(figures, reasons[at - 1]) < samples; at--)
            reasons[at] = reasons[at - 1];
        reasons[at] = reason;
        count++;
    }
    return count;
}

static uint64_t ranking_value(const struct profiled_kernel *kernel, size_t instruction, enum figure figure)
{
    const uint64_t *figures = kernel->instructions.items[instruction].figures;
    return figure == FIGURES ? weight_of(figures) : figures[figure];
}

/* Ties go by their order in the code. */
size_t next_ranked(const struct profiled_kernel *kernel, enum figure figure, size_t before)
{
    uint64_t limit = before == NO_INSTRUCTION ? UINT64_MAX : ranking_value(kernel, before, figure);
    uint64_t best_value = 0;
    size_t best = NO_INSTRUCTION;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        uint64_t value = ranking_value(kernel, i, figure);
        bool ranks_later = value < limit || (value == limit && i > before);
        if (ranks_later && value > best_value) {
            best_value = value;
            best = i;
        }
    }
    return best;
}

/* A warp is `selected` for one cycle at each issue, and in `wait` for each further cycle of the delay before
 * it. */
double issue_gap(const struct profiled_kernel *kernel, const uint64_t *figures)
{
    double selected = (double)stalled(figures, REASON_SELECTED);
    if (!has_figure(kernel, FIGURE_REASONS + REASON_WAIT) || selected < LEAST_SELECTED)
        return 0;
    return ((double)stalled(figures, REASON_WAIT) + selected) / selected;
}

/* ---- Producers ---- */

/* What a long and a short scoreboard stall wait for. */
#define LONG_LATENCY "LDG LD LDL ATOM ATOMG TEX TLD TLD4 TXD SULD SUATOM"
#define SHORT_LATENCY                                                                                        \
    "LDS LDSM ATOMS LDC LDCU MUFU S2R S2UR SHFL MATCH REDUX I2F F2I F2F FRND POPC FLO BREV DADD DMUL DFMA"

enum { MAX_PRODUCER_DISTANCE = 4096 };

struct register_set {
    bool has[REGISTER_LIMIT];
};

static void set_registers(struct register_set *set, struct registers registers, bool is_member)
{
    assert(registers.first + registers.count <= REGISTER_LIMIT);
    for (unsigned i = 0; i < registers.count; i++)
        set->has[registers.first + i] = is_member;
}

static bool has_any_register(const struct register_set *set, struct registers registers)
{
    for (unsigned i = 0; i < registers.count; i++)
        if (set->has[registers.first + i])
            return true;
    return false;
}

/* Searches back from just before `end`, as far as `first`, for a `slow` instruction whose result is still in
 * one of the registers that the consumer reads. */
static size_t trace_back(const struct profiled_kernel *kernel, const struct sass *consumer, const char *slow,
                         size_t first, size_t end)
{
    struct register_set wanted = {0};
    for (unsigned i = 0; i < consumer->read_count; i++)
        set_registers(&wanted, consumer->read[i], true);

    size_t steps = MIN(end - first, MAX_PRODUCER_DISTANCE);
    for (size_t step = 1; step <= steps; step++) {
        struct sass sass = sass_parse(kernel->instructions.items[end - step].text);
        bool always_runs = sass.predicate.length == 0;
        for (size_t i = 0; i < COUNT_OF(sass.written); i++) {
            if (has_any_register(&wanted, sass.written[i]) && sass_is(&sass, slow))
                return end - step;
            if (always_runs)
                set_registers(&wanted, sass.written[i], false);
        }
    }
    return NO_INSTRUCTION;
}

/* The branch that closes the innermost loop round an instruction, or NO_INSTRUCTION. */
static size_t find_loop_end(const struct profiled_kernel *kernel, size_t instruction)
{
    size_t limit = MIN(kernel->instructions.count, instruction + MAX_PRODUCER_DISTANCE);
    for (size_t i = instruction; i < limit; i++) {
        size_t target = branch_target(kernel, i);
        if (target != NO_INSTRUCTION && target <= instruction)
            return i;
    }
    return NO_INSTRUCTION;
}

/* The try of an mbarrier that sets an instruction's predicate, or NO_INSTRUCTION. Nsight Compute counts the
 * wait for it as long_sb, though no data is awaited. */
static size_t find_mbarrier_try(const struct profiled_kernel *kernel, size_t consumer)
{
    struct span predicate = sass_parse(kernel->instructions.items[consumer].text).predicate;
    size_t marks = predicate.length > 0 ? strspn(predicate.start, "@!") : 0;
    if (predicate.length <= marks)
        return NO_INSTRUCTION;
    struct brief written = brief("%.*s,", (int)MIN(predicate.length - marks, 8), predicate.start + marks);

    for (size_t step = 1; step <= MIN(consumer, MAX_PRODUCER_DISTANCE); step++) {
        struct sass sass = sass_parse(kernel->instructions.items[consumer - step].text);
        if (starts_with(sass.operands + strspn(sass.operands, " "), written.text))
            return sass_is(&sass, "SYNCS") ? consumer - step : NO_INSTRUCTION;
    }
    return NO_INSTRUCTION;
}

struct reason_info reason_info_at(const struct profiled_kernel *kernel, size_t at, unsigned reason)
{
    struct reason_info info = reason_info(reason);
    if (reason == REASON_LONG_SB && find_mbarrier_try(kernel, at) != NO_INSTRUCTION) {
        info.awaited = "an mbarrier, whose producer is late";
        info.remedy = "more stages, or a faster producer";
    }
    return info;
}

struct reason_info reason_info_in(const struct profiled_kernel *kernel, unsigned reason)
{
    if (reason != REASON_LONG_SB)
        return reason_info(reason);
    uint64_t at_mbarriers = 0;
    size_t example = NO_INSTRUCTION;
    for (size_t at = 0; at < kernel->instructions.count; at++) {
        uint64_t samples = stalled(kernel->instructions.items[at].figures, reason);
        if (samples > 0 && find_mbarrier_try(kernel, at) != NO_INSTRUCTION) {
            at_mbarriers = add_saturating(at_mbarriers, samples);
            example = at;
        }
    }
    bool is_most = at_mbarriers > stalled(kernel->totals, reason) / 2;
    return is_most ? reason_info_at(kernel, example, reason) : reason_info(reason);
}

size_t find_producer(const struct profiled_kernel *kernel, size_t consumer, enum reason reason)
{
    size_t mbarrier_try = reason == REASON_LONG_SB ? find_mbarrier_try(kernel, consumer) : NO_INSTRUCTION;
    if (mbarrier_try != NO_INSTRUCTION)
        return mbarrier_try;

    const char *slow = reason == REASON_LONG_SB ? LONG_LATENCY : SHORT_LATENCY;
    struct sass sass = sass_parse(kernel->instructions.items[consumer].text);
    size_t earlier = trace_back(kernel, &sass, slow, 0, consumer);
    size_t loop_end = find_loop_end(kernel, consumer);
    if (loop_end == NO_INSTRUCTION)
        return earlier;
    if (earlier != NO_INSTRUCTION && earlier >= branch_target(kernel, loop_end))
        return earlier;

    /* Only a loop's first pass waits for what came before the loop. The others wait for the pass before. */
    size_t carried = trace_back(kernel, &sass, slow, consumer, loop_end);
    return carried != NO_INSTRUCTION ? carried : earlier;
}

/* ---- Tensor cores ---- */

/* Finds or adds it. NULL on failure. */
static struct mma_kind *mma_kind_for(struct task *task, struct insights *insights, struct span opcode)
{
    for (size_t i = 0; i < insights->mmas.count; i++)
        if (spans_equal(insights->mmas.items[i].opcode, opcode))
            return &insights->mmas.items[i];
    if (!LIST_PUSH(task, &insights->mmas, (struct mma_kind){.opcode = opcode, .encoded = NOT_ENCODED}))
        return NULL;
    return LIST_LAST(&insights->mmas);
}

static void count_mma(struct task *task, const struct profiled_kernel *kernel, size_t at, struct span opcode,
                      struct insights *insights)
{
    const struct instruction *instruction = &kernel->instructions.items[at];
    struct mma_kind *kind = mma_kind_for(task, insights, opcode);
    if (!kind)
        return;
    kind->count++;
    add_figures(kind->all, instruction->figures);

    if (at == 0 || instruction->starts_block)
        return;
    const struct instruction *previous = instruction - 1;
    if (!spans_equal(sass_parse(previous->text).opcode, opcode))
        return;
    if (kind->pairs == 0 || previous->encoded_stall < kind->encoded)
        kind->encoded = previous->encoded_stall;
    kind->pairs++;
    add_figures(kind->paired, instruction->figures);
}

/* ---- Split vectors ---- */

enum { MAX_PART_DISTANCE = 256 };

/* One of several accesses with the same opcode, predicate and base. */
struct part {
    size_t instruction;
    int64_t offset;
};

static int compare_parts(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return compare_u64(a->instruction, b->instruction);
}

/* Whether an instruction may change an access's base or its predicate. Any mention of the predicate counts.
 */
static bool may_change(const struct sass *sass, const struct sass *access, const struct sass_address *address)
{
    enum { MAX_NAME_LENGTH = 8 };
    for (size_t i = 0; i < COUNT_OF(address->registers); i++)
        if (registers_overlap(sass->written[0], address->registers[i]))
            return true;

    struct span predicate = access->predicate;
    size_t marks = strspn(predicate.start, "@!");
    if (predicate.length <= marks)
        return false;
    struct brief name =
        brief("%.*s", (int)MIN(predicate.length - marks, MAX_NAME_LENGTH), predicate.start + marks);
    return strstr(sass->operands, name.text) != NULL;
}

/* Gathers the accesses like the one at `first`, by offset, and marks them as taken. It looks as far as the
 * end of the block, or a change of the base or the predicate. Returns how many there are. */
static size_t gather_parts(const struct profiled_kernel *kernel, size_t first, bool *taken,
                           struct part parts[MAX_PART_DISTANCE])
{
    const struct instruction *rows = kernel->instructions.items;
    struct sass leader = sass_parse(rows[first].text);
    struct sass_address leader_address;
    if (!sass_address(&leader, &leader_address))
        return 0;

    size_t count = 0;
    size_t end = MIN(kernel->instructions.count, first + MAX_PART_DISTANCE);
    for (size_t at = first; at < end; at++) {
        if (at > first && rows[at].starts_block)
            break;
        struct sass sass = sass_parse(rows[at].text);
        struct sass_address address;
        bool is_alike =
            spans_equal(sass.opcode, leader.opcode) && spans_equal(sass.predicate, leader.predicate);
        if (is_alike && !taken[at] && sass_address(&sass, &address) &&
            spans_equal(address.base, leader_address.base)) {
            parts[count++] = (struct part){.instruction = at, .offset = address.offset};
            taken[at] = true;
        }
        if (may_change(&sass, &leader, &leader_address))
            break;
    }
    qsort(parts, count, sizeof *parts, compare_parts);
    return count;
}

/* The widest vector that could start at part number `at` of a run. A vector starts at a multiple of its
 * width, unless it is the whole run: then the base may make up for the offset. */
static unsigned widest_vector_at(const struct part *run, size_t count, size_t at, unsigned part_bytes)
{
    unsigned bytes = WIDEST_VECTOR;
    for (; bytes > part_bytes; bytes /= 2) {
        bool fits = bytes <= (count - at) * part_bytes;
        bool may_be_aligned = run[at].offset % bytes == 0 || bytes == count * part_bytes;
        if (fits && may_be_aligned)
            break;
    }
    return bytes;
}

/* Takes parts whose bytes follow one another with no gap. */
static void add_splits_of_run(struct task *task, const struct part *run, size_t count, unsigned part_bytes,
                              struct insights *insights)
{
    assert(part_bytes > 0 && WIDEST_VECTOR % part_bytes == 0);
    for (size_t at = 0; at < count && task_running(task);) {
        struct split_vector split = {.bytes = widest_vector_at(run, count, at, part_bytes)};
        split.count = split.bytes / part_bytes;
        for (unsigned i = 0; i < split.count; i++)
            split.parts[i] = run[at + i].instruction;
        if (split.count > 1)
            (void)LIST_PUSH(task, &insights->splits, split);
        at += split.count;
    }
}

static void find_splits(struct task *task, const struct profiled_kernel *kernel, size_t first,
                        unsigned part_bytes, bool *taken, struct insights *insights)
{
    struct part parts[MAX_PART_DISTANCE];
    size_t count = gather_parts(kernel, first, taken, parts);
    size_t start = 0;
    while (start < count) {
        size_t end = start + 1;
        while (end < count && parts[end].offset == parts[end - 1].offset + part_bytes)
            end++;
        add_splits_of_run(task, parts + start, end - start, part_bytes, insights);
        start = end;
    }
}

/* ---- The scan ---- */

bool find_insights(struct task *task, const struct profiled_kernel *kernel, struct insights *insights)
{
    *insights = (struct insights){0};
    bool *taken = allocate(task, kernel->instructions.count, sizeof *taken);
    if (!taken)
        return false;

    for (size_t at = 0; at < kernel->instructions.count && task_running(task); at++) {
        struct sass sass = sass_parse(kernel->instructions.items[at].text);
        if (sass_is_mma(&sass))
            count_mma(task, kernel, at, sass.opcode, insights);
        else if (!taken[at] && sass_is(&sass, "LDG STG LDS STS LD ST") && sass_bytes(&sass) < WIDEST_VECTOR)
            find_splits(task, kernel, at, sass_bytes(&sass), taken, insights);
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
    for (size_t i = 0; i < insights->splits.count; i++) {
        const struct split_vector *split = &insights->splits.items[i];
        for (unsigned part = 0; part < split->count; part++)
            if (split->parts[part] == instruction)
                return split;
    }
    return NULL;
}
