/* Totals entries by tag, on every core.
 *
 * Neighbouring threads log together, so slots come in runs from one call site. A run of plain, finite values
 * is copied to the site's accumulator without being decoded. Every other entry is decoded and added alone. */
#include "trace/analysis/tag_scan.h"

#include "trace/analysis/accumulator.h"
#include "trace/model/slot_columns.h"

/* A worker that meets more sites than this flushes them all and starts again, which bounds its memory. */
enum { MAX_SITES = 1 << 17 };

/* One call site: a tag, type, kind and location. */
struct site {
    uint32_t tag_id;
    bool is_plain; /* its entries are no findings, and have one value that lies whole in the first slot */
    struct accumulator values;
};

struct tag_worker {
    struct task *task;
    struct tag_totals totals;
    const struct symbols *symbols; /* to which the sites belong */
    struct map site_numbers;       /* by site_key() */
    LIST(struct site) sites;
    uint64_t *hits;
    char padding[64]; /* keeps workers off each other's cache lines */
};

/* ---- Totals ---- */

static struct tag_summary *totals_with_id(struct task *task, struct tag_totals *totals, uint32_t id)
{
    if (!LIST_COVER(task, &totals->by_id, id))
        return NULL;
    return &totals->by_id.items[id];
}

struct tag_summary *totals_of_tag(struct task *task, struct tag_totals *totals,
                                  const struct dispatch *dispatch, uint32_t number)
{
    return totals_with_id(task, totals, tag_id(task, &totals->table, 0, dispatch->symbols, number));
}

/* NULL on failure. */
static struct moments *indices_of(struct task *task, struct tag_summary *tag)
{
    if (!tag->indices)
        tag->indices = allocate(task, 1, sizeof *tag->indices);
    return tag->indices;
}

static void merge_totals(struct task *task, struct tag_totals *into, const struct tag_totals *from)
{
    for (size_t i = 0; i < from->by_id.count; i++) {
        const struct tag_summary *part = &from->by_id.items[i];
        uint32_t id = tag_id_of_name(task, &into->table, from->table.tags.items[i].name);
        struct tag_summary *tag = totals_with_id(task, into, id);
        if (!tag)
            return;

        moments_merge(&tag->entries, &part->entries);
        if (part->indices && indices_of(task, tag))
            moments_merge(tag->indices, part->indices);
        tag->index_types |= part->index_types;
        tag->kinds |= part->kinds;
        tag->types |= part->types;
        tag->components |= part->components;
        if (part->dispatch)
            tag_offer_call_site(tag, part->dispatch, part->location);
    }
}

void tag_totals_free(struct tag_totals *totals)
{
    tag_list_free(&totals->by_id);
    tag_table_free(&totals->table);
}

/* ---- One entry at a time ---- */

/* Notes all of an entry but its value. Returns its tag's summary, or NULL on failure. */
static struct tag_summary *note_entry(struct tag_worker *worker, const struct entry *entry)
{
    struct tag_summary *tag = totals_of_tag(worker->task, &worker->totals, entry->dispatch, entry->tag);
    if (!tag)
        return NULL;
    tag->kinds |= (uint16_t)(1u << entry->kind);
    if (entry_holds_index(entry)) {
        tag->index_types |= (uint16_t)(1u << entry->value.type);
    } else {
        tag->types |= (uint16_t)(1u << entry->value.type);
        tag->components |= (uint8_t)(1u << entry->value.count);
    }
    tag_offer_call_site(tag, entry->dispatch, entry->location);
    return tag;
}

static void add_entry(struct tag_worker *worker, const struct dispatch *dispatch, uint32_t position)
{
    struct entry entry;
    entry_read(dispatch, position, &entry);
    struct tag_summary *tag = note_entry(worker, &entry);
    if (tag && entry_holds_index(&entry) && indices_of(worker->task, tag)) {
        moments_add(tag->indices, &entry.value);
        tag->entries.count++;
    } else if (tag) {
        moments_add(&tag->entries, &entry.value);
    }
    if (worker->hits && finding_kind(&entry) != KIND_BLANK)
        bit_set(worker->hits, position);
}

/* ---- Sites ---- */

static uint64_t site_key(const struct slot_columns *columns, size_t i)
{
    return (uint64_t)columns->label[i] << 32 | columns->site[i] >> GPUTRACE_LOCATION_SHIFT;
}

static void flush_site(struct tag_worker *worker, struct site *site)
{
    accumulator_flush(&site->values, &worker->totals.by_id.items[site->tag_id].entries);
}

/* Flushes and forgets every site. */
static void flush_sites(struct tag_worker *worker)
{
    for (size_t i = 0; i < worker->sites.count; i++)
        flush_site(worker, &worker->sites.items[i]);
    worker->sites.count = 0;
    map_free(&worker->site_numbers);
}

/* Adds the site of the entry at a position. Returns its number, or MAP_ABSENT on failure. */
static uint32_t add_site(struct tag_worker *worker, const struct dispatch *dispatch, uint32_t position,
                         uint64_t key)
{
    struct entry entry;
    entry_read(dispatch, position, &entry);
    const struct tag_summary *tag = note_entry(worker, &entry);
    if (worker->sites.count == MAX_SITES)
        flush_sites(worker);
    uint32_t number = (uint32_t)worker->sites.count;
    if (!tag || !LIST_COVER(worker->task, &worker->sites, number))
        return MAP_ABSENT;

    struct site *site = &worker->sites.items[number];
    site->tag_id = (uint32_t)(tag - worker->totals.by_id.items);
    site->is_plain =
        !kind_is_finding(entry.kind) && entry.value.count > 0 && slot_is_simple(slot_at(dispatch, position));
    site->values.type = entry.value.type;
    return map_put(worker->task, &worker->site_numbers, key, number) ? number : MAP_ABSENT;
}

/* Asks for the sites of some slots, so that their cache misses overlap. */
static void prefetch_sites(const struct tag_worker *worker, const struct slot_columns *columns,
                           uint64_t slots)
{
    FOR_EACH_BIT (i, slots)
        map_prefetch(&worker->site_numbers, site_key(columns, i));
    FOR_EACH_BIT (i, slots) {
        uint32_t number = map_get(&worker->site_numbers, site_key(columns, i));
        __builtin_prefetch(&worker->sites.items[number == MAP_ABSENT ? 0 : number]);
    }
}

/* ---- 64 slots at a time ---- */

/* The slots that hold a NaN or an infinity. `types` is the bit set of those that may occur. */
static ALWAYS_INLINE uint64_t find_non_finite(const struct slot_columns *columns, unsigned types)
{
    const uint32_t type_field = make_label(0, LABEL_FIELD_MASK, 0);
    uint64_t non_finite = 0;
    FOR_EACH_BIT (type, types & (1u << TYPE_F16 | 1u << TYPE_BF16 | 1u << TYPE_F32)) {
        uint32_t exponent = (uint32_t)infinity_bits(type);
        uint32_t label = make_label(0, (uint32_t)type, 0);
        uint8_t flags[64];
        for (size_t i = 0; i < 64; i++) { /* with no branch, so that it vectorises */
            uint32_t clear_exponent_bits = ~columns->value[i] & exponent;
            uint32_t other_type = (columns->label[i] ^ label) & type_field;
            flags[i] = (clear_exponent_bits | other_type) == 0;
        }
        non_finite |= pack_flags(flags);
    }
    return non_finite;
}

/* Adds the selected entries under one word of the block's mask, whose slots are in the columns. */
static ALWAYS_INLINE void add_word(struct tag_worker *worker, const struct block *block, size_t word,
                                   struct slot_columns *columns)
{
    uint32_t position = block->position + 64 * (uint32_t)word;
    uint64_t one_by_one = find_non_finite(columns, block->survey->types) & block->mask[word];
    struct site_runs runs = find_site_runs(columns, block->mask[word] & ~one_by_one);
    if (map_is_large(&worker->site_numbers))
        prefetch_sites(worker, columns, runs.starts);

    FOR_EACH_BIT (i, runs.starts) {
        uint64_t key = site_key(columns, i);
        uint32_t number = map_get(&worker->site_numbers, key);
        if (number == MAP_ABSENT) {
            number = add_site(worker, block->dispatch, position + (uint32_t)i, key);
            if (number == MAP_ABSENT)
                return;
        }

        struct site *site = &worker->sites.items[number];
        size_t length = run_length(runs, i);
        if (!site->is_plain)
            one_by_one |= UINT64_MAX >> (64 - length) << i;
        else if (accumulator_add(&site->values, columns->value + i, length))
            flush_site(worker, site);
    }
    FOR_EACH_BIT (i, one_by_one)
        add_entry(worker, block->dispatch, position + (uint32_t)i);
}

VECTORISED static void add_block(void *context, const struct block *block, unsigned worker_number)
{
    struct tag_worker *worker = (struct tag_worker *)context + worker_number;
    if (worker->symbols != block->dispatch->symbols)
        flush_sites(worker);
    worker->symbols = block->dispatch->symbols;

    struct slot_columns columns;
    for (size_t word = 0; word < block->words; word++) {
        if (!block->mask[word])
            continue;
        block_prefetch(block, word + BLOCK_WORDS);
        block_split(block, word, &columns, 0);
        add_word(worker, block, word, &columns);
    }
}

bool scan_tags(struct task *task, const struct scope *scope, uint64_t *hits, struct tag_totals *totals)
{
    struct tag_worker workers[MAX_WORKERS];
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        workers[i] = (struct tag_worker){.task = task};
        workers[i].hits = hits;
    }
    scan_blocks(task, &(struct scan){.trace = scope->trace,
                                     .selection = scope->selection,
                                     .phase = "reading",
                                     .context = workers,
                                     .visit = add_block});

    for (size_t i = 0; i < MAX_WORKERS; i++) {
        if (task_running(task))
            flush_sites(&workers[i]);
        map_free(&workers[i].site_numbers);
        free(workers[i].sites.items);
    }

    *totals = workers[0].totals;
    for (size_t i = 1; i < MAX_WORKERS; i++) {
        if (task_running(task))
            merge_totals(task, totals, &workers[i].totals);
        tag_totals_free(&workers[i].totals);
    }
    return task_running(task);
}
