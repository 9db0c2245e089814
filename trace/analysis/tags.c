#include "trace/analysis/tags.h"

#include "trace/analysis/batch.h"
#include "trace/model/strip.h"
#include "trace/model/tag_table.h"

enum { MAX_SITES = 1 << 17 };

/* What one call site has logged lately. */
struct site {
    uint32_t tag;
    bool plain; /* it logs ordinary values, each whole in its slot */

    struct batch batch;
};

/* One worker's results. */
struct tally {
    struct task *task;
    struct tag_table table;
    tag_list tags; /* by id */
    const struct symbols *symbols;
    struct map site_numbers;
    LIST(struct site) sites;
    uint64_t *hits;
    char padding[64]; /* keeps workers off each other's cache lines */
};

static struct tag_summary *tag_with_id(struct tally *tally, uint32_t id)
{
    return LIST_COVER(tally->task, &tally->tags, id) ? &tally->tags.items[id] : NULL;
}

static struct tag_summary *tag_numbered(struct tally *tally, const struct dispatch *dispatch, uint32_t number)
{
    return tag_with_id(tally, tag_id(tally->task, &tally->table, 0, dispatch->symbols, number));
}

static void note_call_site(struct tag_summary *tag, const struct dispatch *dispatch, uint32_t location)
{
    if (!dispatch)
        return;
    uint32_t table = dispatch->symbols->number;
    if (!tag->dispatch || table < tag->dispatch->symbols->number ||
        (table == tag->dispatch->symbols->number && location < tag->location)) {
        tag->dispatch = dispatch;
        tag->location = location;
    }
}

static struct tag_summary *note_entry(struct tally *tally, const struct entry *entry)
{
    struct tag_summary *tag = tag_numbered(tally, entry->dispatch, entry->tag);
    if (tag) {
        tag->kinds |= (uint16_t)(1u << entry->kind);
        tag->types |= (uint16_t)(1u << entry->value.type);
        tag->components |= (uint8_t)(1u << entry->value.count);
        note_call_site(tag, entry->dispatch, entry->location);
    }
    return tag;
}

static void add_entry(struct tally *tally, const struct dispatch *dispatch, uint32_t position)
{
    struct entry entry;
    entry_read(dispatch, position, &entry);
    struct tag_summary *tag = note_entry(tally, &entry);
    if (tag)
        moments_add(&tag->entries, &entry.value);
    if (tally->hits && finding_kind(&entry) != KIND_BLANK)
        bit_set(tally->hits, position);
}

static void empty_site(struct tally *tally, struct site *site)
{
    batch_empty(&site->batch, &tally->tags.items[site->tag].entries);
}

static void flush_sites(struct tally *tally)
{
    for (size_t i = 0; i < tally->sites.count; i++)
        empty_site(tally, &tally->sites.items[i]);
    tally->sites.count = 0;
    map_free(&tally->site_numbers);
}

static uint32_t add_site(struct tally *tally, const struct dispatch *dispatch, uint32_t position,
                         uint64_t key)
{
    struct entry entry;
    entry_read(dispatch, position, &entry);
    const struct tag_summary *tag = note_entry(tally, &entry);
    if (tally->sites.count == MAX_SITES)
        flush_sites(tally);
    uint32_t number = (uint32_t)tally->sites.count;
    if (!tag || !LIST_COVER(tally->task, &tally->sites, number))
        return MAP_ABSENT;
    tally->sites.items[number].tag = (uint32_t)(tag - tally->tags.items);
    tally->sites.items[number].plain =
        (!kind_is_finding(entry.kind)) && entry.value.count && slot_is_simple(slot_at(dispatch, position));
    tally->sites.items[number].batch.type = entry.value.type;
    return map_put(tally->task, &tally->site_numbers, key, number) ? number : MAP_ABSENT;
}

/* The slots that hold a float that is not finite. */
static ALWAYS_INLINE uint64_t find_specials(const struct slot_columns *columns, unsigned types)
{
    uint64_t specials = 0;
    FOR_EACH_BIT (type, types & (1u << TYPE_F16 | 1u << TYPE_BF16 | 1u << TYPE_F32)) {
        uint32_t exponent = (uint32_t)infinity_bits(type), label = make_label(0, (uint32_t)type, 0);
        uint8_t flags[64];
        for (size_t i = 0; i < 64; i++)
            flags[i] =
                ((~columns->value[i] & exponent) | ((columns->label[i] ^ label) & make_label(0, 15, 0))) == 0;
        specials |= pack_flags(flags);
    }
    return specials;
}

static uint64_t site_key(const struct slot_columns *columns, size_t i)
{
    return (uint64_t)columns->label[i] << 32 | columns->site[i] >> GPUTRACE_LOCATION_SHIFT;
}

static void prefetch_sites(const struct tally *tally, const struct slot_columns *columns, uint64_t slots)
{
    FOR_EACH_BIT (i, slots)
        map_prefetch(&tally->site_numbers, site_key(columns, i));
    FOR_EACH_BIT (i, slots) {
        uint32_t number = map_get(&tally->site_numbers, site_key(columns, i));
        __builtin_prefetch(&tally->sites.items[number == MAP_ABSENT ? 0 : number]);
    }
}

static ALWAYS_INLINE void tally_word(struct tally *tally, const struct block *block, size_t word,
                                     struct slot_columns *columns)
{
    uint32_t position = block->position + 64 * (uint32_t)word;
    uint64_t singles = find_specials(columns, block->survey->types) & block->mask[word];
    struct site_runs runs = find_site_runs(columns, block->mask[word] & ~singles);
    if (map_is_large(&tally->site_numbers))
        prefetch_sites(tally, columns, runs.starts);
    FOR_EACH_BIT (i, runs.starts) {
        uint64_t key = site_key(columns, i);
        uint32_t number = map_get(&tally->site_numbers, key);
        if (number == MAP_ABSENT &&
            (number = add_site(tally, block->dispatch, position + (uint32_t)i, key)) == MAP_ABSENT)
            return;
        struct site *site = &tally->sites.items[number];
        if (!site->plain)
            singles |= UINT64_MAX >> (64 - run_length(runs, i)) << i;
        else if (batch_add(&site->batch, columns->value + i, run_length(runs, i)))
            empty_site(tally, site);
    }
    FOR_EACH_BIT (i, singles)
        add_entry(tally, block->dispatch, position + (uint32_t)i);
}

VECTORISED static void tally_block(void *context, const struct block *block, unsigned worker)
{
    struct tally *tally = (struct tally *)context + worker;
    if (tally->symbols != block->dispatch->symbols)
        flush_sites(tally);
    tally->symbols = block->dispatch->symbols;
    struct slot_columns columns;

    for (size_t word = 0; word < block->words; word++) {
        if (!block->mask[word])
            continue;
        block_prefetch(block, word + BLOCK_WORDS);
        block_split(block, word, &columns, 0);
        tally_word(tally, block, word, &columns);
    }
}

static void merge_tally(struct tally *into, struct tally *from)
{
    for (size_t i = 0; i < from->tags.count; i++) {
        const struct tag_summary *part = &from->tags.items[i];
        struct tag_summary *tag =
            tag_with_id(into, tag_id_of_name(into->task, &into->table, from->table.tags.items[i].name));
        if (!tag)
            return;
        moments_merge(&tag->entries, &part->entries);
        tag->kinds |= part->kinds;
        tag->types |= part->types;
        tag->components |= part->components;
        note_call_site(tag, part->dispatch, part->location);
    }
}

static void add_device_histogram(struct task *task, struct tag_summary *tag,
                                 const struct device_histogram *part)
{
    struct device_histogram *sum = tag->histogram;
    if (!sum) {
        if ((tag->histogram = allocate(task, 1, sizeof *part)))
            *tag->histogram = *part;
        return;
    }
    sum->flags |= part->flags | (sum->lo != part->lo || sum->hi != part->hi ? HISTOGRAM_MIXED_RANGES : 0);
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        sum->bins[i] += part->bins[i];
    sum->below += part->below;
    sum->above += part->above;
    sum->nan += part->nan;
}

static void add_device_figures(struct tally *tally, const struct filter *filter,
                               const struct dispatch *dispatch)
{
    struct tag_summary *tag;
    for (size_t i = 0; i < dispatch->stats.count; i++) {
        const struct device_stats *stats = &dispatch->stats.items[i];
        if (filter_covers_tag(filter, dispatch, stats->tag) &&
            (tag = tag_numbered(tally, dispatch, stats->tag)) &&
            (tag->device || (tag->device = allocate(tally->task, 1, sizeof *tag->device))))
            moments_add_device(tag->device, stats);
    }
    for (size_t i = 0; i < dispatch->histograms.count; i++) {
        const struct device_histogram *histogram = &dispatch->histograms.items[i];
        if (filter_covers_tag(filter, dispatch, histogram->tag) &&
            (tag = tag_numbered(tally, dispatch, histogram->tag)))
            add_device_histogram(tally->task, tag, histogram);
    }
}

/* Nothing is known of a dropped entry but its tag, so under a finer filter it counts if the tag has matches.
 */
static void add_losses(struct tally *tally, const struct filter *filter, const struct dispatch *dispatch)
{
    bool by_tag_alone = !filter || !(filter_uses(filter) & ~(unsigned)(USES_DISPATCH | USES_TAG));
    for (size_t i = 0; i < dispatch->losses.count; i++) {
        const struct loss *loss = &dispatch->losses.items[i];
        if (loss->flags & LOSS_UNSURE || (by_tag_alone && !filter_covers_tag(filter, dispatch, loss->tag)))
            continue;
        struct tag_summary *tag = tag_numbered(tally, dispatch, loss->tag);
        if (tag && (by_tag_alone || tag->entries.count)) {
            tag->dropped = add_saturating(tag->dropped, loss->count);
            tag->kinds |= (uint16_t)(1u << loss->kind);
        }
    }
}

static int compare_tags(const void *a, const void *b)
{
    const struct tag_summary *x = a, *y = b;
    if (!x->dispatch != !y->dispatch)
        return x->dispatch ? -1 : 1;
    int order = x->dispatch ? compare_u64(x->dispatch->symbols->number, y->dispatch->symbols->number) : 0;
    order = order ? order : compare_u64(x->location, y->location);
    return order ? order : compare_tag_names(x->name, y->name);
}

/* Moves the names into the list, and the list to the caller. */
static void hand_over(struct tally *tally, bool some_drops_untagged, tag_list *tags)
{
    *tags = tally->tags;
    tags->count = 0;
    for (size_t i = 0; i < tally->tags.count; i++) {
        struct tag_summary tag = tally->tags.items[i];
        if (!tag.entries.count && !tag.dropped && !tag.device && !tag.histogram)
            continue;
        tag.name = tally->table.tags.items[i].name;
        tag.dropped_unknown = some_drops_untagged && !tag.dropped && tag.entries.count;
        tally->table.tags.items[i].name = NULL;
        tags->items[tags->count++] = tag;
    }
    tally->tags = (tag_list){0};
    LIST_SORT(tags, compare_tags);
}

bool summarise_tags(struct task *task, const struct scope *scope, tag_list *tags, uint64_t *hits)
{
    struct trace *trace = scope->trace;
    struct tally tallies[MAX_WORKERS];
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        tallies[i] = (struct tally){.task = task};
        tallies[i].hits = hits;
    }
    scan_blocks(task, &(struct scan){.trace = trace,
                                     .selection = scope->selection,
                                     .phase = "reading",
                                     .context = tallies,
                                     .visit = tally_block});
    for (size_t i = 0; i < MAX_WORKERS && task_running(task); i++) {
        flush_sites(&tallies[i]);
        if (i > 0)
            merge_tally(&tallies[0], &tallies[i]);
    }

    bool some_drops_untagged = false;
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        add_device_figures(&tallies[0], scope->filter, &trace->dispatches.items[i]);
        add_losses(&tallies[0], scope->filter, &trace->dispatches.items[i]);
        some_drops_untagged |= trace->dispatches.items[i].dropped_untagged > 0;
    }
    hand_over(&tallies[0], some_drops_untagged, tags);
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        tag_list_free(&tallies[i].tags);
        tag_table_free(&tallies[i].table);
        map_free(&tallies[i].site_numbers);
        free(tallies[i].sites.items);
    }
    return task_running(task);
}

void tag_list_free(tag_list *tags)
{
    for (size_t i = 0; i < tags->count; i++) {
        free(tags->items[i].name);
        free(tags->items[i].device);
        free(tags->items[i].histogram);
    }
    free(tags->items);
    *tags = (tag_list){0};
}

const struct tag_summary *find_tag(const tag_list *tags, const char *name)
{
    for (size_t i = 0; i < tags->count; i++)
        if (strcmp(tags->items[i].name, name) == 0)
            return &tags->items[i];
    return NULL;
}

const struct moments *tag_moments(const struct tag_summary *tag)
{
    return tag->entries.count || !tag->device ? &tag->entries : tag->device;
}

uint64_t tag_count(const struct tag_summary *tag, const struct moments *moments)
{
    return moments->count || !tag->histogram ? moments->count : device_histogram_total(tag->histogram);
}

struct brief tag_type_text(const struct tag_summary *tag)
{
    unsigned types = tag->types & ~(1u << TYPE_NONE), components = tag->components & ~1u;
    if (count_bits(types) > 1 || count_bits(components) > 1)
        return brief("mixed");
    if (types)
        return value_type_name(&(struct value){.type = lowest_bit(types), .count = lowest_bit(components)});
    if (tag->kinds & ~(1u << KIND_VALUE))
        return brief("%s", kind_names[lowest_bit(tag->kinds & ~(1u << KIND_VALUE))]);
    return brief("%s", tag->device ? "stats" : tag->histogram ? "hist" : "-");
}

uint64_t device_histogram_total(const struct device_histogram *histogram)
{
    uint64_t total = histogram->below + histogram->above + histogram->nan;
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        total += histogram->bins[i];
    return total;
}

const struct tag_summary *obvious_tag(struct task *task, const struct scope *scope, const tag_list *tags,
                                      const char *request)
{
    const struct tag_summary *any = NULL, *tensor = NULL;
    size_t count = 0, tensors = 0;
    char names[300] = "";
    for (const struct tag_summary *tag = tags->items; tag && tag < tags->items + tags->count; tag++) {
        if (!tag->entries.count)
            continue;
        append_to(names, sizeof names, "%s%.30s", count++ ? ", " : "", tag->name);
        any = tag;
        tensor = tag_is_tensor(tag) ? tag : tensor;
        tensors += tag_is_tensor(tag);
    }
    if (count == 1 || tensors == 1)
        return count == 1 ? any : tensor;
    if (count == 0)
        task_fail(task, GPUTRACE_E_INVALID, "%.200s has no entries%s%.200s", scope->trace->name,
                  scope->filter ? " where " : "", scope->filter ? scope->filter->text : "");
    else
        task_fail(task, GPUTRACE_E_INVALID, "%s: %s", request, names);
    return NULL;
}
