/* Finds the step between a tag's values, if they are whole, whatever their type: addresses are multiples of
 * 4, and a float often holds a count. The scan stops reading as soon as the answer is certain. */
#include "trace/analysis/histogram_integers.h"

#include <math.h>

/* Up to here, the difference of two whole doubles is exact. */
#define GREATEST_WHOLE 0x1p52

/* With more values than this in a bin, it hardly shows that the last has a few less. */
enum { MOST_SIZES_TRIED = 4096 };

struct step_search {
    double least;
    bool skips_indices; /* those of hazards, which are no values */
    bool has_floats;
    atomic_bool has_fraction, step_is_one;
    uint64_t step_by_worker[MAX_WORKERS]; /* 0 until it has seen a value above the least */
};

static bool is_whole(double x)
{
    return fabs(x) <= GREATEST_WHOLE && x == (double)(int64_t)x;
}

static void search_block(void *context, const struct block *block, unsigned worker)
{
    struct step_search *search = context;
    if (search->has_fraction || (search->step_is_one && !search->has_floats))
        return;

    uint64_t step = search->step_by_worker[worker];
    block_prefetch_selected(block);
    FOR_EACH_ENTRY (i, block) {
        if (search->skips_indices && kind_is_hazard(slot_kind(block_slot(block, i))))
            continue;
        struct value value = block_value(block, i);
        for (unsigned component = 0; component < value.count; component++) {
            double x = scalar_to_double(value_component(&value, component));
            if (!isfinite(x))
                continue;
            if (!is_whole(x)) {
                search->has_fraction = true;
                return;
            }
            if (step != 1)
                step = common_divisor((uint64_t)fabs(x - search->least), step);
        }
    }
    search->step_by_worker[worker] = step;
    if (step == 1)
        search->step_is_one = true;
}

static bool has_floats(const struct tag_summary *tag)
{
    FOR_EACH_BIT (type, tag_value_types(tag))
        if (type_is_float((enum type)type))
            return true;
    return false;
}

uint64_t integer_step(struct task *task, struct trace *trace, const uint64_t *selection,
                      const struct tag_summary *tag)
{
    if (!tag->entries.finite)
        return 0;
    struct step_search search = {.least = scalar_to_double(tag->entries.min),
                                 .skips_indices = tag->indices != NULL,
                                 .has_floats = has_floats(tag)};
    if (!is_whole(search.least) || !is_whole(scalar_to_double(tag->entries.max)))
        return 0;
    scan_blocks(task, &(struct scan){.trace = trace,
                                     .selection = selection,
                                     .phase = "binning",
                                     .context = &search,
                                     .visit = search_block});
    if (search.has_fraction)
        return 0;

    uint64_t step = 0;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        step = common_divisor(step, search.step_by_worker[i]);
    return MAX(step, 1);
}

/* Up to half of the bins are given up for a size that leaves the last as full as the others, or nearly. */
uint64_t values_per_bin(uint64_t values, uint64_t most_bins)
{
    uint64_t least = divide_up(values, most_bins);
    uint64_t best = least;
    for (uint64_t size = least; size < least + MIN(least, MOST_SIZES_TRIED); size++)
        if (round_up(values, size) < round_up(values, best))
            best = size;
    return best;
}
