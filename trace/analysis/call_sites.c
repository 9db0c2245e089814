/* Two scans of one dispatch. The first finds the sites and their ranges, each worker in a list of its own.
 * The second fills the bins. */
#include "trace/analysis/call_sites.h"

#include "trace/model/tag_table.h"

#include <math.h>

struct site_scan {
    struct task *task;
    struct call_sites *whole;
    struct call_sites parts[MAX_WORKERS];
};

uint32_t call_site_of(const struct call_sites *sites, const struct entry *entry)
{
    return map_get(&sites->by_key, call_site_key(entry->location, entry->tag));
}

/* Adds the site if it is new. NULL on failure. */
static struct call_site *find_site(struct task *task, struct call_sites *sites, uint32_t location,
                                   uint32_t tag)
{
    uint32_t at = map_get(&sites->by_key, call_site_key(location, tag));
    if (at != MAP_ABSENT)
        return &sites->sites.items[at];
    if (sites->sites.count >= MAX_TAGS) {
        fail_too_many_tags(task);
        return NULL;
    }
    struct call_site site = {
        .location = location, .tag = tag, .first = NO_POSITION, .min = INFINITY, .max = -INFINITY};
    if (!map_put(task, &sites->by_key, call_site_key(location, tag), (uint32_t)sites->sites.count) ||
        !LIST_PUSH(task, &sites->sites, site))
        return NULL;
    return LIST_LAST(&sites->sites);
}

/* Returns how many there are. */
static unsigned finite_components(const struct entry *entry, double components[MAX_COMPONENTS])
{
    unsigned count = 0;
    for (unsigned i = 0; i < entry->value.count && !entry_holds_index(entry); i++) {
        double x = scalar_to_double(value_component(&entry->value, i));
        if (isfinite(x))
            components[count++] = x;
    }
    return count;
}

/* Nearly every entry is a finite f32 that dbg() logged, and those are read straight from their slots. */
static inline bool read_plain_float(const struct block *block, struct slot slot, double *x)
{
    *x = float_from_bits(slot.value);
    return block->survey->simple && slot_kind(slot) == KIND_VALUE && slot_type(slot) == TYPE_F32 &&
           isfinite(*x);
}

/* A warp logs together, so most entries have the site of the one before. */
struct latest_site {
    uint64_t key;
    struct call_site *own;         /* the worker's; NULL until there is one */
    const struct call_site *whole; /* in the second scan */
};

static bool take_site(struct site_scan *scan, unsigned worker, uint32_t location, uint32_t tag,
                      struct latest_site *latest)
{
    if (latest->own && latest->key == call_site_key(location, tag))
        return true;
    latest->key = call_site_key(location, tag);
    latest->own = find_site(scan->task, &scan->parts[worker], location, tag);
    uint32_t at = map_get(&scan->whole->by_key, latest->key);
    latest->whole = at == MAP_ABSENT ? NULL : &scan->whole->sites.items[at];
    return latest->own != NULL;
}

/* ---- The first scan ---- */

static inline void add_finite(struct call_site *site, double x)
{
    site->finite++;
    site->min = MIN(site->min, x);
    site->max = MAX(site->max, x);
    site->has_fractions = site->has_fractions || x != trunc(x);
}

static void add_entry(struct call_site *site, const struct entry *entry)
{
    site->count++;
    site->first = MIN(site->first, entry->position);
    site->has_floats |= type_is_float(entry->value.type);
    if (finding_kind(entry) != KIND_BLANK) {
        site->hits++;
        site->repeated_hits = add_saturating(site->repeated_hits, entry_hits(entry));
        site->nan += value_has_nan(&entry->value);
        site->inf += value_has_inf(&entry->value);
    }
    double components[MAX_COMPONENTS];
    unsigned count = finite_components(entry, components);
    for (unsigned i = 0; i < count; i++)
        add_finite(site, components[i]);
}

static void measure_block(void *context, const struct block *block, unsigned worker)
{
    struct latest_site latest = {0};
    FOR_EACH_ENTRY (i, block) {
        struct slot slot = block_slot(block, i);
        double x;
        if (slot_location(slot) == 0)
            continue;
        if (read_plain_float(block, slot, &x)) {
            if (!take_site(context, worker, slot_location(slot), slot_tag(slot), &latest))
                return;
            latest.own->count++;
            latest.own->first = MIN(latest.own->first, block->position + i);
            latest.own->has_floats = true;
            add_finite(latest.own, x);
            continue;
        }
        struct entry entry;
        entry_read(block->dispatch, block->position + i, &entry);
        if (!take_site(context, worker, entry.location, entry.tag, &latest))
            return;
        add_entry(latest.own, &entry);
    }
}

static void merge_site(struct call_site *into, const struct call_site *from)
{
    into->first = MIN(into->first, from->first);
    into->count += from->count;
    into->hits += from->hits;
    into->repeated_hits = add_saturating(into->repeated_hits, from->repeated_hits);
    into->nan += from->nan;
    into->inf += from->inf;
    into->finite += from->finite;
    into->min = MIN(into->min, from->min);
    into->max = MAX(into->max, from->max);
    into->has_floats |= from->has_floats;
    into->has_fractions |= from->has_fractions;
}

/* Calls `merge` for each site of each worker, with the same site of the whole. */
static bool merge_parts(struct site_scan *scan, void (*merge)(struct call_site *, const struct call_site *))
{
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        const struct call_sites *part = &scan->parts[worker];
        for (size_t i = 0; i < part->sites.count; i++) {
            const struct call_site *from = &part->sites.items[i];
            struct call_site *into = find_site(scan->task, scan->whole, from->location, from->tag);
            if (!into)
                return false;
            merge(into, from);
        }
    }
    return true;
}

/* ---- The second scan ---- */

/* Each bin of whole numbers holds equally many of them, or else an even spread would look like a comb. */
static double integers_per_bin(const struct call_site *site)
{
    return ceil((site->max - site->min + 1) / SITE_BINS);
}

static unsigned bin_of(const struct call_site *site, double x)
{
    if (site->min == site->max)
        return 0;
    double bin;
    bool is_whole = !site->has_fractions && isfinite(site->max - site->min);
    if (!is_whole) /* in halves, so that no difference overflows */
        bin = (x / 2 - site->min / 2) / (site->max / 2 - site->min / 2) * SITE_BINS;
    else
        bin = (x - site->min) / integers_per_bin(site);
    return bin > 0 ? (unsigned)MIN(bin, SITE_BINS - 1) : 0;
}

static void bin_block(void *context, const struct block *block, unsigned worker)
{
    struct latest_site latest = {0};
    FOR_EACH_ENTRY (i, block) {
        struct slot slot = block_slot(block, i);
        if (slot_location(slot) == 0)
            continue;
        double components[MAX_COMPONENTS];
        unsigned count = 1;
        uint32_t tag = slot_tag(slot);
        if (!read_plain_float(block, slot, components)) {
            struct entry entry;
            entry_read(block->dispatch, block->position + i, &entry);
            count = finite_components(&entry, components);
            tag = entry.tag;
        }
        if (!take_site(context, worker, slot_location(slot), tag, &latest) || !latest.whole)
            return;
        for (unsigned k = 0; k < count; k++)
            latest.own->bins[bin_of(latest.whole, components[k])]++;
    }
}

static void merge_bins(struct call_site *into, const struct call_site *from)
{
    into->bin_count = into->finite ? bin_of(into, into->max) + 1 : 0;
    for (size_t i = 0; i < SITE_BINS; i++)
        into->bins[i] += from->bins[i];
}

/* ---- The whole ---- */

static int compare_sites(const void *a, const void *b)
{
    const struct call_site *x = a;
    const struct call_site *y = b;
    return compare_u64(call_site_key(x->location, x->tag), call_site_key(y->location, y->tag));
}

static bool sort_sites(struct task *task, struct call_sites *sites)
{
    LIST_SORT(&sites->sites, compare_sites);
    for (uint32_t i = 0; i < sites->sites.count; i++) {
        const struct call_site *site = &sites->sites.items[i];
        if (!map_put(task, &sites->by_key, call_site_key(site->location, site->tag), i))
            return false;
    }
    return true;
}

bool summarise_call_sites(struct task *task, const struct scope *scope, const struct dispatch *dispatch,
                          struct call_sites *sites)
{
    *sites = (struct call_sites){0};
    struct site_scan state = {.task = task, .whole = sites};
    struct scan scan = {.trace = scope->trace,
                        .dispatch = dispatch,
                        .selection = scope->selection,
                        .phase = "measuring",
                        .context = &state,
                        .visit = measure_block};
    if (scan_blocks(task, &scan) && merge_parts(&state, merge_site)) {
        scan.phase = "binning";
        scan.visit = bin_block;
        if (scan_blocks(task, &scan) && merge_parts(&state, merge_bins))
            sort_sites(task, sites);
    }
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        call_sites_free(&state.parts[worker]);
    return task_running(task);
}

void call_sites_free(struct call_sites *sites)
{
    free(sites->sites.items);
    map_free(&sites->by_key);
}

size_t first_call_site_from(const struct call_sites *sites, uint32_t location)
{
    size_t low = 0;
    size_t high = sites->sites.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sites->sites.items[middle].location < location)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
