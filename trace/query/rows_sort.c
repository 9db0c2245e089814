/* Sorts the rows of a table with a parallel sample sort. Splitters that are drawn from a sample divide the
 * keys into buckets; the rows are counted and then scattered into those; and each bucket is radix sorted.
 * Keys are held for only one bucket at a time, so sorting takes four bytes a line, not sixteen. */
#include "trace/model/tag_table.h"
#include "trace/query/rows.h"

enum {
    LINES_PER_BUCKET = 1 << 16,
    MAX_BUCKETS = 1024,
    SAMPLES_PER_BUCKET = 16,
    RADIX_BITS = 8,
    RADIX = 1 << RADIX_BITS
};

/* The row breaks ties, so no two are equal, and even a column of equal keys splits into even buckets. */
struct keyed_row {
    uint64_t key;
    uint32_t row;
};

struct sorter {
    struct task *task;
    struct rows *rows;
    enum sort_key key;
    uint64_t flip;         /* all ones to sort in descending order */
    struct tag_table tags; /* when sorting by tag: every tag, so that workers only read it */
    uint32_t *tag_ranks;   /* by tag id: its number in the order of names */

    size_t buckets;                             /* a power of two */
    size_t parts;                               /* of the index, each for one worker */
    struct keyed_row splitters[MAX_BUCKETS];    /* the least of each bucket */
    uint32_t cursors[MAX_WORKERS][MAX_BUCKETS]; /* by part: at first counts, and then the next line to fill */
    bool scattering;                            /* this is the second pass */
};

/* ---- Keys ---- */

/* A vector sorts by its first component. */
static uint64_t value_key(const struct value *value)
{
    if (value->count == 0)
        return 0;
    if (value_has_nan(value))
        return UINT64_MAX;
    return scalar_key(scalar_double(scalar_to_double(value_component(value, 0))));
}

static struct keyed_row key_of(struct sorter *sorter, uint32_t row)
{
    struct entry entry = entry_in_row(sorter->rows->index, row);
    uint64_t key = entry.location;
    if (sorter->key == SORT_VALUE)
        key = value_key(&entry.value);
    else if (sorter->key == SORT_TAG)
        key = sorter->tag_ranks[tag_id(sorter->task, &sorter->tags, 0, entry.dispatch->symbols, entry.tag)];
    return (struct keyed_row){key ^ sorter->flip, row};
}

/* It has no branches, since those would be mispredicted half of the time. */
static bool precedes(struct keyed_row a, struct keyed_row b)
{
    return (a.key < b.key) | ((a.key == b.key) & (a.row < b.row));
}

static int compare_keyed_rows(const void *a, const void *b)
{
    const struct keyed_row *x = a;
    const struct keyed_row *y = b;
    if (x->key != y->key)
        return compare_u64(x->key, y->key);
    return compare_u64(x->row, y->row);
}

static int compare_known_tags(const void *a, const void *b)
{
    const struct known_tag *const *x = a;
    const struct known_tag *const *y = b;
    return compare_tag_names((*x)->name, (*y)->name);
}

static void collect_tags(struct sorter *sorter)
{
    struct trace *trace = sorter->rows->index->trace;
    for (uint32_t number = 0; number < trace->block_count && task_running(sorter->task); number++) {
        struct block block;
        if (!block_load(trace, number, NULL, &block))
            continue;
        FOR_EACH_ENTRY (i, &block) {
            uint32_t tag = tag_at(block.dispatch, block.position + i);
            tag_id(sorter->task, &sorter->tags, 0, block.dispatch->symbols, tag);
        }
    }
}

static bool rank_tags(struct sorter *sorter)
{
    collect_tags(sorter);
    const struct known_tag *tags = sorter->tags.tags.items;
    size_t count = sorter->tags.tags.count;

    const struct known_tag **by_name = allocate(sorter->task, count, sizeof *by_name);
    sorter->tag_ranks = allocate(sorter->task, count, sizeof *sorter->tag_ranks);
    if (task_running(sorter->task)) {
        for (size_t id = 0; id < count; id++)
            by_name[id] = &tags[id];
        qsort(by_name, count, sizeof *by_name, compare_known_tags);
        for (size_t rank = 0; rank < count; rank++)
            sorter->tag_ranks[by_name[rank] - tags] = (uint32_t)rank;
    }
    free(by_name);
    return task_running(sorter->task);
}

/* ---- Buckets ---- */

/* The nth of a sequence of lines that spreads evenly, by steps of the golden ratio, and so does not fall in
 * step with any period in the data. */
static uint32_t sample_line(uint64_t n, uint32_t lines)
{
    uint64_t fraction = n * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return (uint32_t)(fraction * lines >> 32);
}

static bool choose_splitters(struct sorter *sorter)
{
    uint32_t lines = sorter->rows->count;
    sorter->buckets = MIN((size_t)1 << bit_length(lines / LINES_PER_BUCKET), MAX_BUCKETS);
    size_t count = sorter->buckets * SAMPLES_PER_BUCKET;
    struct keyed_row *samples = allocate(sorter->task, count, sizeof *samples);
    if (!samples)
        return false;

    for (size_t i = 0; i < count; i++)
        samples[i] = key_of(sorter, row_on_line(sorter->rows, sample_line(i, lines)));
    qsort(samples, count, sizeof *samples, compare_keyed_rows);
    for (size_t i = 1; i < sorter->buckets; i++)
        sorter->splitters[i] = samples[i * SAMPLES_PER_BUCKET];
    free(samples);
    return true;
}

/* A binary search of the splitters, without branches. */
static size_t find_bucket(const struct sorter *sorter, struct keyed_row keyed)
{
    size_t bucket = 0;
    for (size_t step = sorter->buckets / 2; step > 0; step /= 2)
        bucket += precedes(keyed, sorter->splitters[bucket + step]) ? 0 : step;
    return bucket;
}

/* Makes one pass over a part's rows: the first counts, and the second scatters. */
static void bucket_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    struct sorter *sorter = context;
    uint64_t count = sorter->rows->index->count;
    uint32_t first = (uint32_t)(count * part / sorter->parts);
    uint32_t end = (uint32_t)(count * (part + 1) / sorter->parts);

    for (uint32_t row = first; row < end && task_running(sorter->task); row++) {
        if (row % BLOCK_SLOTS == 0)
            task_advance(sorter->task, BLOCK_SLOTS);
        if (!row_is_selected(sorter->rows, row))
            continue;
        size_t bucket = find_bucket(sorter, key_of(sorter, row));
        uint32_t line = sorter->cursors[part][bucket]++;
        if (sorter->scattering)
            sorter->rows->sorted[line] = row;
    }
}

/* Turns counts into the lines where they start. Within a bucket, earlier parts come first. */
static void assign_lines(struct sorter *sorter)
{
    uint32_t line = 0;
    for (size_t bucket = 0; bucket < sorter->buckets; bucket++) {
        for (size_t part = 0; part < sorter->parts; part++) {
            uint32_t count = sorter->cursors[part][bucket];
            sorter->cursors[part][bucket] = line;
            line += count;
        }
    }
    assert(line == sorter->rows->count);
}

/* ---- Sorting one bucket ---- */

static size_t digit_of(uint64_t key, unsigned shift)
{
    return (key >> shift) % RADIX;
}

/* A stable sort by key, which skips the digits that all keys share. It uses both arrays in turn, and returns
 * the one that holds the result. */
static struct keyed_row *radix_sort(struct keyed_row *from, struct keyed_row *to, size_t count)
{
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= from[i].key ^ from[0].key;

    for (unsigned shift = 0; shift < 64; shift += RADIX_BITS) {
        if (digit_of(varying, shift) == 0)
            continue;

        uint32_t starts[RADIX + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[digit_of(from[i].key, shift) + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[digit_of(from[i].key, shift)]++] = from[i];

        struct keyed_row *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void sort_bucket(void *context, size_t bucket, unsigned worker)
{
    (void)worker;
    struct sorter *sorter = context;

    /* After scattering, the last part's cursors stand at the ends of the buckets. */
    const uint32_t *ends = sorter->cursors[sorter->parts - 1];
    size_t first = bucket > 0 ? ends[bucket - 1] : 0;
    size_t count = ends[bucket] - first;
    uint32_t *lines = sorter->rows->sorted + first;

    struct keyed_row *keyed = allocate(sorter->task, 2 * count, sizeof *keyed);
    if (!keyed)
        return;
    for (size_t i = 0; i < count; i++)
        keyed[i] = key_of(sorter, lines[i]);
    const struct keyed_row *sorted = radix_sort(keyed, keyed + count, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = sorted[i].row;
    free(keyed);

    task_advance(sorter->task, 2 * (uint64_t)sorter->rows->index->count / sorter->buckets);
}

/* ---- The whole ---- */

static bool sample_sort(struct sorter *sorter)
{
    struct task *task = sorter->task;
    struct rows *rows = sorter->rows;

    /* Each of the two passes counts as one unit for a row, and sorting the buckets as two. */
    task_begin_phase(task, "sorting", 4 * (uint64_t)rows->index->count);
    if (sorter->key == SORT_TAG && !rank_tags(sorter))
        return false;
    if (!choose_splitters(sorter))
        return false;

    sorter->parts = MIN(sorter->buckets, worker_count());
    if (!parallel_for(task, sorter->parts, bucket_part, sorter))
        return false;

    assign_lines(sorter);
    sorter->scattering = true;
    rows->sorted = allocate_dense(task, rows->count, sizeof *rows->sorted);
    if (!parallel_for(task, sorter->parts, bucket_part, sorter))
        return false;

    return parallel_for(task, sorter->buckets, sort_bucket, sorter);
}

bool rows_sort(struct task *task, struct rows *rows, enum sort_key key, bool descending)
{
    if (key == SORT_THREAD || rows->count == 0) {
        rows->reversed = descending;
        return true;
    }

    struct sorter *sorter = allocate(task, 1, sizeof *sorter);
    if (!sorter)
        return false;
    *sorter = (struct sorter){.task = task, .rows = rows, .key = key, .flip = descending ? UINT64_MAX : 0};
    bool ok = sample_sort(sorter);

    tag_table_free(&sorter->tags);
    free(sorter->tag_ranks);
    free(sorter);
    return ok;
}
