/* A sample sort. Keys are held for only one bucket at a time, so sorting takes four bytes a line, not
 * sixteen. */
#include "trace/model/tag_table.h"
#include "trace/query/rows.h"

#include <math.h>

enum { LINES_PER_BUCKET = 1 << 16, MAX_BUCKETS = 1024, SAMPLES_PER_BUCKET = 16 };

struct keyed_row {
    uint64_t key;
    uint32_t row;
};

struct sorter {
    struct task *task;
    struct rows *rows;
    enum sort_key key;
    uint64_t flip;
    struct tag_table tags; /* every tag, when sorting by tag; read-only once ranked */
    uint32_t *tag_ranks;

    size_t buckets, parts;
    struct keyed_row splitters[MAX_BUCKETS]; /* the least of each bucket */
    uint32_t cursors[MAX_WORKERS][MAX_BUCKETS];
    bool placing;
};

static uint64_t value_key(const struct value *value)
{
    double x = scalar_to_double(value_component(value, 0));
    return value->count == 0 ? 0 : value_has_nan(value) ? UINT64_MAX : scalar_key(scalar_double(x));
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

static bool precedes(struct keyed_row a, struct keyed_row b)
{
    return (a.key < b.key) | ((a.key == b.key) & (a.row < b.row));
}

static int compare_keyed_rows(const void *a, const void *b)
{
    const struct keyed_row *x = a, *y = b;
    return precedes(*y, *x) - precedes(*x, *y);
}

static int compare_known_tags(const void *a, const void *b)
{
    return compare_tag_names((*(const struct known_tag *const *)a)->name,
                             (*(const struct known_tag *const *)b)->name);
}

static bool rank_tags(struct sorter *sorter)
{
    struct trace *trace = sorter->rows->index->trace;
    struct block block;
    for (uint32_t number = 0; number < trace->block_count && task_running(sorter->task); number++)
        if (block_load(trace, number, NULL, &block))
            FOR_EACH_ENTRY (i, &block)
                tag_id(sorter->task, &sorter->tags, 0, block.dispatch->symbols,
                       tag_at(block.dispatch, block.position + i));

    size_t count = sorter->tags.tags.count;
    const struct known_tag **by_name = allocate(sorter->task, count, sizeof(void *));
    sorter->tag_ranks = allocate(sorter->task, count, sizeof *sorter->tag_ranks);
    if (task_running(sorter->task)) {
        for (size_t i = 0; i < count; i++)
            by_name[i] = &sorter->tags.tags.items[i];
        qsort(by_name, count, sizeof(void *), compare_known_tags);
        for (size_t i = 0; i < count; i++)
            sorter->tag_ranks[by_name[i] - sorter->tags.tags.items] = (uint32_t)i;
    }
    free(by_name);
    return task_running(sorter->task);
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
        samples[i] =
            key_of(sorter, row_on_line(sorter->rows,
                                       (uint32_t)((i * UINT64_C(0x9E3779B97F4A7C15) >> 32) * lines >> 32)));
    qsort(samples, count, sizeof *samples, compare_keyed_rows);
    for (size_t i = 1; i < sorter->buckets; i++)
        sorter->splitters[i] = samples[i * SAMPLES_PER_BUCKET];
    free(samples);
    return true;
}

static void bucket_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    struct sorter *sorter = context;
    uint64_t count = sorter->rows->index->count, end = count * (part + 1) / sorter->parts;
    for (uint32_t row = (uint32_t)(count * part / sorter->parts); row < end && task_running(sorter->task);
         row++) {
        if (row % BLOCK_SLOTS == 0)
            task_advance(sorter->task, BLOCK_SLOTS);
        if (!row_is_selected(sorter->rows, row))
            continue;
        struct keyed_row keyed = key_of(sorter, row);
        size_t bucket = 0;
        for (size_t step = sorter->buckets / 2; step > 0; step /= 2)
            bucket += precedes(keyed, sorter->splitters[bucket + step]) ? 0 : step;
        uint32_t at = sorter->cursors[part][bucket]++;
        if (sorter->placing)
            sorter->rows->sorted[at] = row;
    }
}

/* Stable, a byte at a time, skipping bytes that all keys share. Returns whichever array holds the result. */
static struct keyed_row *radix_sort(struct keyed_row *from, struct keyed_row *to, size_t count)
{
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= from[i].key ^ from[0].key;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(varying >> shift))
            continue;
        uint32_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[1 + (uint8_t)(from[i].key >> shift)]++;
        for (size_t digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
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
    const uint32_t *ends = sorter->cursors[sorter->parts - 1];
    size_t first = bucket ? ends[bucket - 1] : 0, count = ends[bucket] - first;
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

static bool sample_sort(struct sorter *sorter)
{
    struct task *task = sorter->task;
    struct rows *rows = sorter->rows;
    task_begin_phase(task, "sorting", 4 * (uint64_t)rows->index->count);
    if ((sorter->key == SORT_TAG && !rank_tags(sorter)) || !choose_splitters(sorter))
        return false;
    sorter->parts = MIN(sorter->buckets, worker_count());
    if (!parallel_for(task, sorter->parts, bucket_part, sorter))
        return false;

    uint32_t total = 0;
    for (size_t bucket = 0; bucket < sorter->buckets; bucket++) {
        for (size_t part = 0; part < sorter->parts; part++) {
            total += sorter->cursors[part][bucket];
            sorter->cursors[part][bucket] = total - sorter->cursors[part][bucket];
        }
    }
    sorter->placing = true;
    rows->sorted = allocate_dense(task, rows->count, sizeof *rows->sorted);
    return parallel_for(task, sorter->parts, bucket_part, sorter) &&
           parallel_for(task, sorter->buckets, sort_bucket, sorter);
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
