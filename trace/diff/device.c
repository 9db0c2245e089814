/* Compares what dbg_stats and dbg_histogram gathered. Each tag reports the first figure that differs. */
#include "trace/analysis/tags.h"
#include "trace/diff/diff.h"

enum { MAX_FIGURES = HISTOGRAM_BINS + 6 };

struct figure {
    const char *name;    /* NULL for a bin */
    struct scalar value; /* TYPE_NONE if the file does not record it */
    bool is_count;
};

/* A dispatch's statistics or its histograms. */
struct table {
    const struct dispatch *dispatch;
    bool is_histogram;
    size_t count;
    struct map by_name;
};

static struct figure count_figure(const char *name, uint64_t count, bool known)
{
    return (struct figure){name, known ? scalar_unsigned(count) : (struct scalar){0}, true};
}

static size_t stats_figures(const struct device_stats *stats, struct figure *figures)
{
    struct moments moments = {0};
    moments_add_device(&moments, stats);
    figures[0] = count_figure("count", moments.count, true);
    figures[1] = count_figure("nan", moments.nan, !moments.specials_unknown);
    figures[2] = count_figure("inf", moments.inf, !moments.specials_unknown);
    figures[3] = (struct figure){"min", moments.min, false};
    figures[4] = (struct figure){"max", moments.max, false};
    figures[5] = (struct figure){"mean", moments_mean(&moments), false};
    return 6;
}

static size_t histogram_figures(const struct device_histogram *histogram, struct figure *figures)
{
    bool full = !(histogram->flags & HISTOGRAM_NO_RANGE);
    enum type range_type = histogram->flags ? TYPE_NONE : TYPE_F32;
    figures[0] = count_figure("count", device_histogram_total(histogram), true);
    figures[1] = count_figure("nan", histogram->nan, full);
    figures[2] = (struct figure){"lo", {histogram->lo, range_type}, false};
    figures[3] = (struct figure){"hi", {histogram->hi, range_type}, false};
    figures[4] = count_figure("below", histogram->below, full);
    figures[5] = count_figure("above", histogram->above, full);
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        figures[6 + i] = count_figure(NULL, histogram->bins[i], true);
    return MAX_FIGURES;
}

static uint32_t tag_in(const struct table *table, size_t i)
{
    return table->is_histogram ? table->dispatch->histograms.items[i].tag
                               : table->dispatch->stats.items[i].tag;
}

static size_t figures_in(const struct table *table, uint32_t i, struct figure *figures)
{
    if (i == MAP_ABSENT)
        return 0;
    return table->is_histogram ? histogram_figures(&table->dispatch->histograms.items[i], figures)
                               : stats_figures(&table->dispatch->stats.items[i], figures);
}

/* An exact mean is held to --ulp as the f32 that it was taken from. */
static bool figures_agree(struct figure a, struct figure b, const struct tolerance *tolerance)
{
    if (a.value.type == TYPE_NONE || b.value.type == TYPE_NONE)
        return true;
    if (a.is_count)
        return a.value.bits == b.value.bits;
    return scalars_agree(a.value, b.value, tolerance) ||
           (tolerance->ulp &&
            scalars_agree(scalar_round(scalar_to_double(a.value), TYPE_F32), b.value, tolerance));
}

static bool compare_tag(struct task *task, struct diff *diff, const struct table tables[2], const char *name)
{
    struct figure a[MAX_FIGURES], b[MAX_FIGURES];
    size_t a_count = figures_in(&tables[SIDE_A], map_get(&tables[SIDE_A].by_name, string_key(name)), a);
    size_t b_count = figures_in(&tables[SIDE_B], map_get(&tables[SIDE_B].by_name, string_key(name)), b),
           i = 0;
    while (a_count == b_count && i < a_count && figures_agree(a[i], b[i], &diff->tolerance))
        i++;
    if (i == MAX(a_count, b_count))
        return true;

    struct device_difference difference = {{{tables[SIDE_A].dispatch, tables[SIDE_B].dispatch}},
                                           .is_histogram = tables[0].is_histogram};
    const char *field = (a_count ? a : b)[i].name;
    snprintf(difference.field, sizeof difference.field, "%.20s",
             field ? field : brief("bin %zu", i - 6).text);
    difference.values[SIDE_A] = a_count ? a[i].value : (struct scalar){0};
    difference.values[SIDE_B] = b_count ? b[i].value : (struct scalar){0};
    return LIST_PUSH(task, &diff->device, difference) &&
           (LIST_LAST(&diff->device)->tag = copy_string(task, name));
}

static void compare_tables(struct task *task, struct diff *diff, struct dispatch_pair pair, bool is_histogram)
{
    struct table tables[2];
    struct brief spare;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const struct dispatch *dispatch = pair.of[side];
        tables[side] = (struct table){dispatch, is_histogram,
                                      .count = !dispatch      ? 0
                                               : is_histogram ? dispatch->histograms.count
                                                              : dispatch->stats.count};
        for (uint32_t i = 0; i < tables[side].count; i++)
            map_put(task, &tables[side].by_name,
                    string_key(tag_name(dispatch->symbols, tag_in(&tables[side], i), &spare)), i);
    }
    for (int side = SIDE_B; side >= SIDE_A; side--) {
        for (size_t i = 0; i < tables[side].count && task_running(task); i++) {
            uint32_t tag = tag_in(&tables[side], i);
            const char *name = tag_name(pair.of[side]->symbols, tag, &spare);
            bool done = side == SIDE_A && map_get(&tables[SIDE_B].by_name, string_key(name)) != MAP_ABSENT;
            if (!done && filter_covers_tag(diff->scopes[side].filter, pair.of[side], tag))
                compare_tag(task, diff, tables, name);
        }
    }
    map_free(&tables[SIDE_A].by_name);
    map_free(&tables[SIDE_B].by_name);
}

bool compare_device_figures(struct task *task, struct diff *diff)
{
    for (size_t i = 0; i < diff->pairs.count && task_running(task); i++) {
        compare_tables(task, diff, diff->pairs.items[i], false);
        compare_tables(task, diff, diff->pairs.items[i], true);
    }
    return task_running(task);
}
