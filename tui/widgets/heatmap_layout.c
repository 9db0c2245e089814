/* Fits a heat map into its area, one axis at a time. Scales are powers of two, so that the cells of a
 * zoomed-out map still line up with the usual sizes of groups. Cells shrink to half a line before they cover
 * more threads, and grow into the room that is left. */
#include "tui/widgets/heatmap.h"

enum {
    /* A cell grows to this at most, and no further from a square than these allow. */
    MOST_CELL_LINES = 6,
    MOST_COLUMNS_PER_LINE = 4,
    MOST_LINES_PER_COLUMN = 2,

    /* Groups narrower or lower than this, in steps, get no rules between them. */
    LEAST_WIDTH_BETWEEN_RULES = 4,
    LEAST_HEIGHT_BETWEEN_RULES = 8,

    /* An area with less goes without. */
    LINES_FOR_LEGEND = 4,
    LINES_FOR_COLUMN_LABELS = 6,
    WIDTH_FOR_ROW_LABELS = 24,

    RIGHT_MARGIN = 2 /* for the letters of alarms that have only half a line */
};

/* What an axis is to be fitted into. All are in steps. */
struct fit {
    int room;
    int cell_size;
    int rule_size; /* 0 for no rules */
    int least_between_rules;
};

/* ---- One axis ---- */

static bool has_rules(const struct map_axis *axis, uint64_t scale, struct fit fit)
{
    bool has_several_groups = axis->group && axis->high - axis->low > axis->group;
    if (!fit.rule_size || !has_several_groups || axis->group % scale != 0)
        return false;
    uint64_t cells = axis->group / scale;
    return cells > 1 && cells * (uint64_t)fit.cell_size >= (uint64_t)fit.least_between_rules;
}

/* The steps that all of the axis's region takes at a scale. A rule has a line to itself, so half a line may
 * go to waste before it. */
static uint64_t room_needed(const struct map_axis *axis, uint64_t scale, struct fit fit)
{
    uint64_t length = axis->high - axis->low;
    uint64_t for_cells = divide_up(length, scale) * (uint64_t)fit.cell_size;
    if (!has_rules(axis, scale, fit))
        return for_cells;
    assert(fit.rule_size > 0);
    uint64_t waste = axis->group / scale * (uint64_t)fit.cell_size % (uint64_t)fit.rule_size;
    return for_cells + (length - 1) / axis->group * (waste + (uint64_t)fit.rule_size);
}

static bool all_fits(const struct map_axis *axis, uint64_t scale, struct fit fit)
{
    return divide_up(axis->high - axis->low, scale) <= MAX_MAP_CELLS &&
           room_needed(axis, scale, fit) <= (uint64_t)fit.room;
}

/* The finest scale at which all of the region fits. */
static uint64_t scale_to_fit(const struct map_axis *axis, struct fit fit)
{
    assert(fit.room >= fit.cell_size);
    uint64_t scale = 1;
    while (!all_fits(axis, scale, fit))
        scale *= 2;
    return scale;
}

/* The greatest size, in whole units and up to `most`, at which all of the region fits; else fit.cell_size. */
static int grow_cells(const struct map_axis *axis, uint64_t scale, struct fit fit, int unit, int most)
{
    int least = fit.cell_size;
    for (fit.cell_size = most; fit.cell_size > least; fit.cell_size -= unit)
        if (all_fits(axis, scale, fit))
            return fit.cell_size;
    return least;
}

/* Gives an offset to as many cells as fit, from axis->first on. There is always at least one. */
static void place_cells(struct map_axis *axis, struct fit fit)
{
    int end = 0;
    axis->cells = 0;
    for (uint64_t thread = axis->first; thread < axis->high && axis->cells < MAX_MAP_CELLS;
         thread += axis->scale) {
        int offset = end;
        bool follows_rule = axis->ruled && thread > axis->first && thread % axis->group == 0;
        if (follows_rule)
            offset += end % fit.rule_size + fit.rule_size;
        if (offset + fit.cell_size > fit.room && axis->cells > 0)
            break;
        axis->offsets[axis->cells++] = offset;
        end = offset + fit.cell_size;
    }
    axis->offsets[axis->cells] = end;
}

static uint64_t end_on_screen(const struct map_axis *axis)
{
    return axis->first + (uint64_t)axis->cells * axis->scale;
}

static void start_at_cell(struct map_axis *axis, uint64_t cell, struct fit fit)
{
    axis->first = axis->low + cell * axis->scale;
    place_cells(axis, fit);
}

/* Scrolls by half a screen at a time, since each new window means another pass over the trace. It starts at
 * an even cell if it can, so that the same two rows always share a line. */
static void lay_out_axis(struct map_axis *axis, uint64_t scale, struct fit fit)
{
    bool first_still_serves = scale == axis->scale && axis->first >= axis->low && axis->first <= axis->cursor;
    if (all_fits(axis, scale, fit) || !first_still_serves)
        axis->first = axis->low;
    axis->scale = scale;
    axis->cell_size = fit.cell_size;
    axis->ruled = has_rules(axis, scale, fit);
    place_cells(axis, fit);

    uint64_t cursor_cell = (axis->cursor - axis->low) / scale;
    if (axis->cursor >= end_on_screen(axis)) {
        uint64_t first_cell = cursor_cell - MIN(cursor_cell, (uint64_t)axis->cells / 2);
        uint64_t last_screenful = divide_up(axis->high - axis->low, scale) - (uint64_t)axis->cells;
        start_at_cell(axis, MIN(first_cell - first_cell % 2, round_up(last_screenful, 2)), fit);
    }
    if (axis->cursor >= end_on_screen(axis))
        start_at_cell(axis, cursor_cell, fit);
}

/* ---- The whole ---- */

/* Limits an axis to the group that its cursor is in, or to its whole extent if `group` is 0. */
static void choose_region(struct map_axis *axis, uint64_t extent, uint64_t group)
{
    if (group) {
        axis->low = axis->cursor - axis->cursor % group;
        axis->high = MIN(axis->low + group, extent);
    } else {
        axis->low = 0;
        axis->high = extent;
    }
}

static void choose_regions(struct heatmap *map)
{
    uint64_t across = 0;
    uint64_t down = 0;
    if (map->one_group) {
        bool row_is_group = heatmap_is_folded(map) && map->width == map->dispatch->geometry.group_size[0];
        across = map->x.group;
        down = row_is_group ? 1 : map->y.group;
    }
    choose_region(&map->x, map->width, across);
    choose_region(&map->y, map->height, down);
}

struct window heatmap_window(const struct heatmap *map)
{
    uint64_t top = map->plane * map->height;
    return (struct window){
        .dispatch = map->dispatch,
        .width = map->width,
        .x = map->x.first,
        .y = top + map->y.first,
        .x_end = MIN(end_on_screen(&map->x), map->x.high),
        .y_end = top + MIN(end_on_screen(&map->y), map->y.high),
        .x_scale = map->x.scale,
        .y_scale = map->y.scale,
    };
}

/* The room for rows, with the lowest cells that the terminal can show, and as yet no rules. */
static struct fit fit_for_rows(const struct heatmap *map, int lines)
{
    return (struct fit){.room = lines * STEPS_PER_LINE,
                        .cell_size = term_has_half_blocks() && !map->numbers ? 1 : STEPS_PER_LINE,
                        .least_between_rules = LEAST_HEIGHT_BETWEEN_RULES};
}

static int grow_rows(const struct heatmap *map, uint64_t scale, struct fit down)
{
    return grow_cells(&map->y, scale, down, STEPS_PER_LINE, MOST_CELL_LINES * STEPS_PER_LINE);
}

/* The legend gives up its line only if that makes the picture finer, or doubles the height of its cells. */
static bool legend_keeps_line(const struct heatmap *map, int lines)
{
    if (map->area.height < LINES_FOR_LEGEND)
        return false;
    if (!map->can_move_legend || map->numbers)
        return true;
    struct fit with = fit_for_rows(map, lines - 1);
    struct fit without = fit_for_rows(map, lines);
    uint64_t scale = scale_to_fit(&map->y, without);
    return all_fits(&map->y, scale, with) && grow_rows(map, scale, without) < 2 * grow_rows(map, scale, with);
}

/* Takes the labels and the legend off the area. */
static void divide_area(struct heatmap *map)
{
    struct rect cells = map->area;
    if (cells.height >= LINES_FOR_COLUMN_LABELS)
        take_top(&cells, 1);
    map->legend = legend_keeps_line(map, cells.height) ? take_bottom(&cells, 1) : (struct rect){0};
    if (cells.width >= WIDTH_FOR_ROW_LABELS) {
        uint64_t label_limit = heatmap_is_folded(map) ? map->width * map->height : map->height;
        take_left(&cells, (int)strlen(brief_unsigned(map->y.origin + label_limit).text) + 2);
        take_right(&cells, RIGHT_MARGIN);
    }
    map->cells = cells;
}

/* Each direction takes what it can, and then gives back what would make the cells slivers. */
static void choose_cell_sizes(const struct heatmap *map, const uint64_t scales[2], struct fit *across,
                              struct fit *down)
{
    int height = grow_rows(map, scales[1], *down);
    int lines = MAX(height / STEPS_PER_LINE, 1);
    across->cell_size = grow_cells(&map->x, scales[0], *across, 1, lines * MOST_COLUMNS_PER_LINE);
    down->cell_size = MIN(height, across->cell_size * MOST_LINES_PER_COLUMN * STEPS_PER_LINE);
}

/* Rules between rows are dear, so they never keep a map from fitting. */
static void add_rules_between_rows(const struct map_axis *y, uint64_t scale, struct fit *down)
{
    struct fit ruled = *down;
    ruled.rule_size = STEPS_PER_LINE;
    if (all_fits(y, scale, ruled) || !all_fits(y, scale, *down))
        *down = ruled;
}

struct window heatmap_lay_out(struct heatmap *map, struct rect area)
{
    assert(map->dispatch);
    map->area = area;
    choose_regions(map);
    divide_area(map);

    struct fit across = {.room = MAX(map->cells.width, 1),
                         .cell_size = 1,
                         .rule_size = 1,
                         .least_between_rules = LEAST_WIDTH_BETWEEN_RULES};
    struct fit down = fit_for_rows(map, MAX(map->cells.height, 1));
    uint64_t scales[2] = {1, 1};
    if (map->numbers) {
        across.cell_size = NUMBER_CELL_WIDTH;
    } else {
        uint64_t x_scale = scale_to_fit(&map->x, across);
        uint64_t y_scale = scale_to_fit(&map->y, down);
        int most_zoom = (int)bit_length(MAX(x_scale, y_scale)) - 1;
        map->zoom = MAX(MIN(map->zoom, most_zoom), 0);
        scales[0] = MAX(x_scale >> map->zoom, 1);
        scales[1] = MAX(y_scale >> map->zoom, 1);
        choose_cell_sizes(map, scales, &across, &down);
    }
    add_rules_between_rows(&map->y, scales[1], &down);
    lay_out_axis(&map->x, scales[0], across);
    lay_out_axis(&map->y, scales[1], down);

    if (map->legend.height)
        map->legend.y = MIN(map->legend.y, map->cells.y + heatmap_lines(map));
    return heatmap_window(map);
}
