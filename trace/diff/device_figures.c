/* Turns a tag's statistics or histogram into a list of named figures, so that one loop compares both. Counts
 * must be equal, and other figures are held to the tolerance. */
#include "trace/diff/device_figures.h"

#include "trace/analysis/tag_summary.h"

/* ---- Figures ---- */

enum { FIRST_BIN_FIGURE = 6, MAX_FIGURES = FIRST_BIN_FIGURE + HISTOGRAM_BINS };

struct figure {
    const char *name;    /* NULL for a bin */
    struct scalar value; /* TYPE_NONE if the file does not record it */
    bool is_count;
};

/* It is empty for a side that lacks the tag. */
struct figure_list {
    size_t count;
    struct figure items[MAX_FIGURES];
};

static void add_count(struct figure_list *list, const char *name, uint64_t count, bool known)
{
    struct scalar value = known ? scalar_unsigned(count) : (struct scalar){0};
    list->items[list->count++] = (struct figure){.name = name, .value = value, .is_count = true};
}

static void add_value(struct figure_list *list, const char *name, struct scalar value)
{
    list->items[list->count++] = (struct figure){.name = name, .value = value};
}

static void list_stats(const struct device_stats *stats, struct figure_list *list)
{
    struct moments moments = {0};
    moments_add_device(&moments, stats);
    add_count(list, "count", moments.count, true);
    add_count(list, "nan", moments.nan, !moments.specials_unknown);
    add_count(list, "inf", moments.inf, !moments.specials_unknown);
    add_value(list, "min", moments.min);
    add_value(list, "max", moments.max);
    add_value(list, "mean", moments_mean(&moments));
}

static void list_histogram(const struct device_histogram *histogram, struct figure_list *list)
{
    /* A file that records no range does not count what falls outside it either. */
    bool has_range = !(histogram->flags & HISTOGRAM_NO_RANGE);
    enum type range_type = histogram->flags ? TYPE_NONE : TYPE_F32;
    add_count(list, "count", device_histogram_total(histogram), true);
    add_count(list, "nan", histogram->nan, has_range);
    add_value(list, "lo", (struct scalar){histogram->lo, range_type});
    add_value(list, "hi", (struct scalar){histogram->hi, range_type});
    add_count(list, "below", histogram->below, has_range);
    add_count(list, "above", histogram->above, has_range);

    assert(list->count == FIRST_BIN_FIGURE);
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        add_count(list, NULL, histogram->bins[i], true);
}

static bool figures_agree(struct figure a, struct figure b, const struct tolerance *tolerance)
{
    if (a.value.type == TYPE_NONE || b.value.type == TYPE_NONE)
        return true;
    if (a.is_count)
        return a.value.bits == b.value.bits;
    if (scalars_agree(a.value, b.value, tolerance))
        return true;

    /* A mean is an f64, but its steps are counted in the f32 that it was taken from. */
    struct scalar narrowed = scalar_round(scalar_to_double(a.value), TYPE_F32);
    return tolerance->ulp && scalars_agree(narrowed, b.value, tolerance);
}

/* ---- Tables ---- */

/* A dispatch's statistics, or its histograms. */
struct figure_table {
    const struct dispatch *dispatch; /* NULL for the side that lacks it, whose table is empty */
    bool is_histogram;
    size_t count;
    struct map by_name; /* to the number of an item */
};

static uint32_t tag_of_item(const struct figure_table *table, size_t i)
{
    if (table->is_histogram)
        return table->dispatch->histograms.items[i].tag;
    return table->dispatch->stats.items[i].tag;
}

static struct figure_table open_table(struct task *task, const struct dispatch *dispatch, bool is_histogram)
{
    struct figure_table table = {.dispatch = dispatch, .is_histogram = is_histogram};
    if (!dispatch)
        return table;

    table.count = is_histogram ? dispatch->histograms.count : dispatch->stats.count;
    for (uint32_t i = 0; i < table.count; i++) {
        struct brief spare;
        const char *name = tag_name(dispatch->symbols, tag_of_item(&table, i), &spare);
        map_put(task, &table.by_name, string_key(name), i);
    }
    return table;
}

static void list_figures(const struct figure_table *table, const char *name, struct figure_list *list)
{
    list->count = 0;
    uint32_t item = map_get(&table->by_name, string_key(name));
    if (item == MAP_ABSENT)
        return;
    if (table->is_histogram)
        list_histogram(&table->dispatch->histograms.items[item], list);
    else
        list_stats(&table->dispatch->stats.items[item], list);
}

/* ---- Comparing ---- */

/* Sets *number to that of the first figure that differs, and returns whether there is one. */
static bool find_differing(const struct figure_list lists[2], const struct tolerance *tolerance,
                           size_t *number)
{
    *number = 0;
    if (lists[SIDE_A].count != lists[SIDE_B].count)
        return true;
    for (; *number < lists[SIDE_A].count; *number += 1)
        if (!figures_agree(lists[SIDE_A].items[*number], lists[SIDE_B].items[*number], tolerance))
            return true;
    return false;
}

static void compare_tag(struct task *task, struct diff *diff, const struct figure_table tables[2],
                        const char *name)
{
    struct figure_list lists[2];
    size_t number;
    list_figures(&tables[SIDE_A], name, &lists[SIDE_A]);
    list_figures(&tables[SIDE_B], name, &lists[SIDE_B]);
    if (!find_differing(lists, &diff->tolerance, &number))
        return;

    struct device_difference difference = {.pair = {{tables[SIDE_A].dispatch, tables[SIDE_B].dispatch}},
                                           .is_histogram = tables[SIDE_A].is_histogram};
    const char *field = NULL;
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (lists[side].count > 0) {
            field = lists[side].items[number].name;
            difference.values[side] = lists[side].items[number].value;
        }
    }
    if (field)
        append_to(difference.field, sizeof difference.field, "%s", field);
    else
        append_to(difference.field, sizeof difference.field, "bin %zu", number - FIRST_BIN_FIGURE);

    if (LIST_PUSH(task, &diff->device, difference))
        LIST_LAST(&diff->device)->tag = copy_string(task, name);
}

/* Compares the tags of B's table, or those that only A's has. */
static void compare_tags_of(struct task *task, struct diff *diff, const struct figure_table tables[2],
                            enum side side)
{
    const struct figure_table *table = &tables[side];
    for (size_t i = 0; i < table->count && task_running(task); i++) {
        struct brief spare;
        uint32_t tag = tag_of_item(table, i);
        const char *name = tag_name(table->dispatch->symbols, tag, &spare);
        if (side == SIDE_A && map_get(&tables[SIDE_B].by_name, string_key(name)) != MAP_ABSENT)
            continue;
        if (filter_covers_tag(diff->scopes[side].filter, table->dispatch, tag))
            compare_tag(task, diff, tables, name);
    }
}

static void compare_tables(struct task *task, struct diff *diff, struct dispatch_pair pair, bool is_histogram)
{
    struct figure_table tables[2] = {open_table(task, pair.of[SIDE_A], is_histogram),
                                     open_table(task, pair.of[SIDE_B], is_histogram)};
    compare_tags_of(task, diff, tables, SIDE_B);
    compare_tags_of(task, diff, tables, SIDE_A);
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
