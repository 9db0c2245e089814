/* Lays a heat map out, one axis at a time, and moves its cursor. Scales are powers of two, so that the cells
 * of a zoomed-out map still line up with the usual sizes of groups. */
#include "tui/widgets/heatmap.h"

#include "trace/model/scan.h"

enum {
    MAX_CELL_WIDTH = 4,

    /* Groups narrower or lower than this, in cells, get no rules between them. */
    LEAST_COLUMNS_BETWEEN_RULES = 4,
    LEAST_ROWS_BETWEEN_RULES = 8,

    /* For folding a 1-D dispatch. */
    LEAST_GROUP_FOR_A_ROW = 8,
    MOST_THREADS_IN_A_LONE_ROW = 64,
    LEAST_ROW_WIDTH = 32
};

/* How many threads of a 1-D dispatch go in a row: a group if that makes a picture, and else about a square's.
 */
static uint64_t folded_width(const struct geometry *geometry, uint64_t threads)
{
    uint64_t group = geometry->group_size[0];
    bool has_several_groups = group < threads;
    if (group >= LEAST_GROUP_FOR_A_ROW && (has_several_groups || threads <= MOST_THREADS_IN_A_LONE_ROW))
        return group;
    uint64_t square_side = UINT64_C(1) << ((bit_length(threads) + 1) / 2);
    return MIN(threads, MAX(square_side, LEAST_ROW_WIDTH));
}

void heatmap_focus(struct heatmap *map, const struct trace *trace, const struct dispatch *dispatch,
                   uint64_t thread)
{
    const struct geometry *geometry = &dispatch->geometry;
    uint64_t threads = MAX(dispatch_thread_count(trace, dispatch), 1);
    map->dispatch = dispatch;
    if (heatmap_is_folded(map)) {
        map->width = folded_width(geometry, threads);
        map->height = divide_up(threads, map->width);
        map->x.group = 0;
        map->y.group = 0;
    } else {
        map->width = geometry->size[0];
        map->height = geometry->size[1];
        map->x.group = geometry->group_size[0];
        map->y.group = geometry->group_size[1];
    }

    thread = MIN(thread, threads - 1);
    map->x.cursor = thread % map->width;
    map->y.cursor = thread / map->width % map->height;
    map->plane = thread / map->width / map->height;
}

/* ---- Layout ---- */

/* What an axis is to be fitted into. */
struct fit {
    int room;                     /* in characters */
    int cell_size;                /* likewise */
    uint64_t least_between_rules; /* in cells */
};

static bool has_rules(const struct map_axis *axis, uint64_t scale, struct fit fit)
{
    bool has_several_groups = axis->group && axis->high - axis->low > axis->group;
    return has_several_groups && axis->group % scale == 0 && axis->group / scale >= fit.least_between_rules;
}

/* The characters that all of the axis's region takes at a scale. */
static uint64_t room_needed(const struct map_axis *axis, uint64_t scale, struct fit fit)
{
    uint64_t length = axis->high - axis->low;
    uint64_t rules = has_rules(axis, scale, fit) ? (length - 1) / axis->group : 0;
    return divide_up(length, scale) * (uint64_t)fit.cell_size + rules;
}

/* The finest scale at which all of the region fits. */
static uint64_t scale_to_fit(const struct map_axis *axis, struct fit fit)
{
    assert(fit.room >= 1 && fit.cell_size == 1);
    uint64_t scale = 1;
    while (room_needed(axis, scale, fit) > (uint64_t)MIN(fit.room, MAX_MAP_CELLS))
        scale *= 2;
    return scale;
}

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

/* Gives an offset to as many cells as fit, from axis->first on. There is always at least one. */
static void place_cells(struct map_axis *axis, struct fit fit)
{
    int offset = 0;
    axis->cells = 0;
    for (uint64_t thread = axis->first; thread < axis->high && axis->cells < MAX_MAP_CELLS;
         thread += axis->scale) {
        bool follows_rule = axis->ruled && thread > axis->first && thread % axis->group == 0;
        if (follows_rule)
            offset++;
        if (offset + fit.cell_size > fit.room && axis->cells > 0)
            break;
        axis->offsets[axis->cells++] = offset;
        offset += fit.cell_size;
    }
    axis->offsets[axis->cells] = offset;
}

static uint64_t end_on_screen(const struct map_axis *axis)
{
    return axis->first + (uint64_t)axis->cells * axis->scale;
}

/* Scrolls by half a screen at a time, since each new window means another pass over the trace. */
static void lay_out_axis(struct map_axis *axis, uint64_t scale, struct fit fit)
{
    bool all_fits = room_needed(axis, scale, fit) <= (uint64_t)fit.room;
    bool first_still_serves = scale == axis->scale && axis->first >= axis->low && axis->first <= axis->cursor;
    if (all_fits || !first_still_serves)
        axis->first = axis->low;
    axis->scale = scale;
    axis->ruled = has_rules(axis, scale, fit);
    place_cells(axis, fit);

    if (axis->cursor >= end_on_screen(axis)) {
        uint64_t cursor_cell = (axis->cursor - axis->low) / scale;
        uint64_t cells_before = MIN(cursor_cell, (uint64_t)axis->cells / 2);
        axis->first = axis->low + (cursor_cell - cells_before) * scale;
        place_cells(axis, fit);
    }
}

static struct window window_on_screen(const struct heatmap *map)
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

/* The area less the row labels at its left, the column labels above and the legend below. */
static struct rect area_for_cells(const struct heatmap *map, struct rect area)
{
    uint64_t label_limit = heatmap_is_folded(map) ? map->width * map->height : map->height;
    int margin = (int)strlen(brief_unsigned(map->y.origin + label_limit).text) + 2;
    return (struct rect){.x = area.x + margin,
                         .y = area.y + 1,
                         .width = MAX(area.width - margin - 1, 1),
                         .height = MAX(area.height - 2, 1)};
}

struct window heatmap_lay_out(struct heatmap *map, struct rect area)
{
    assert(map->dispatch);
    map->area = area;
    map->cells = area_for_cells(map, area);
    choose_regions(map);

    struct fit across = {
        .room = map->cells.width, .cell_size = 1, .least_between_rules = LEAST_COLUMNS_BETWEEN_RULES};
    struct fit down = {
        .room = map->cells.height, .cell_size = 1, .least_between_rules = LEAST_ROWS_BETWEEN_RULES};
    uint64_t x_scale = scale_to_fit(&map->x, across);
    uint64_t y_scale = scale_to_fit(&map->y, down);
    int most_zoom = (int)bit_length(MAX(x_scale, y_scale)) - 1;
    map->zoom = MAX(MIN(map->zoom, most_zoom), 0);

    if (map->numbers) {
        x_scale = 1;
        y_scale = 1;
        across.cell_size = NUMBER_CELL_WIDTH;
    } else {
        x_scale = MAX(x_scale >> map->zoom, 1);
        y_scale = MAX(y_scale >> map->zoom, 1);
        across.cell_size = MAX_CELL_WIDTH;
        while (across.cell_size > 1 && room_needed(&map->x, x_scale, across) > (uint64_t)across.room)
            across.cell_size--;
    }
    map->cell_width = across.cell_size;
    lay_out_axis(&map->x, x_scale, across);
    lay_out_axis(&map->y, y_scale, down);
    return window_on_screen(map);
}

/* ---- Keys and clicks ---- */

static void move_cursor(struct map_axis *axis, uint64_t extent, bool forward, int cells)
{
    uint64_t distance = MAX(axis->scale, 1) * (uint64_t)MAX(cells, 1);
    if (forward)
        axis->cursor = MIN(axis->cursor + distance, extent - 1);
    else
        axis->cursor -= MIN(axis->cursor, distance);
}

/* Once a cell is one thread, the next step in shows the numbers. heatmap_lay_out() keeps the zoom in range.
 */
static void zoom_in(struct heatmap *map)
{
    map->zoom++;
    map->numbers = !heatmap_is_zoomed_out(map);
}

static void zoom_out(struct heatmap *map)
{
    if (map->numbers)
        map->numbers = false;
    else
        map->zoom--;
}

bool heatmap_act(struct heatmap *map, enum action action)
{
    switch (action) {
    case ACT_LEFT:
    case ACT_RIGHT: move_cursor(&map->x, map->width, action == ACT_RIGHT, 1); break;
    case ACT_UP:
    case ACT_DOWN: move_cursor(&map->y, map->height, action == ACT_DOWN, 1); break;
    case ACT_PAGE_UP:
    case ACT_PAGE_DOWN: move_cursor(&map->y, map->height, action == ACT_PAGE_DOWN, map->y.cells); break;
    case ACT_FIRST:
        map->x.cursor = 0;
        map->y.cursor = 0;
        break;
    case ACT_LAST:
        map->x.cursor = map->width - 1;
        map->y.cursor = map->height - 1;
        break;
    case ACT_ZOOM_IN: zoom_in(map); break;
    case ACT_ZOOM_OUT: zoom_out(map); break;
    case ACT_NUMBERS: map->numbers = !map->numbers; break;
    case ACT_ONE_GROUP: map->one_group = !map->one_group; break;
    case ACT_LOG_VALUES: map->logarithmic = !map->logarithmic; break;
    case ACT_NEXT_PLANE: map->plane = (map->plane + 1) % MAX(map->dispatch->geometry.size[2], 1); break;
    default: return false;
    }
    return true;
}

/* Counted from the first cell on screen. */
static int cursor_cell(const struct map_axis *axis)
{
    assert(axis->scale > 0);
    return (int)((axis->cursor - axis->first) / axis->scale);
}

/* axis->cells for an offset past the last. */
static int cell_at_offset(const struct map_axis *axis, int offset)
{
    int cell = 0;
    while (cell < axis->cells && axis->offsets[cell + 1] <= offset)
        cell++;
    return cell;
}

enum click heatmap_click(struct heatmap *map, int x, int y)
{
    int column = cell_at_offset(&map->x, x - map->cells.x);
    int row = cell_at_offset(&map->y, y - map->cells.y);
    if (!rect_holds(map->cells, x, y) || column == map->x.cells || row == map->y.cells)
        return CLICK_MISSED;
    bool again = column == cursor_cell(&map->x) && row == cursor_cell(&map->y);
    map->x.cursor = map->x.first + (uint64_t)column * map->x.scale;
    map->y.cursor = map->y.first + (uint64_t)row * map->y.scale;
    return again ? CLICK_AGAIN : CLICK_SELECTED;
}

/* ---- The cell under the cursor ---- */

/* Threads `first` to `end - 1`, along an axis or by number. */
struct interval {
    uint64_t first, end;
};

static struct interval cursor_interval(const struct map_axis *axis)
{
    uint64_t first = axis->cursor - (axis->cursor - axis->low) % axis->scale;
    return (struct interval){first, MIN(first + axis->scale, axis->high)};
}

/* Appends "FIELD == 3" or "FIELD in 3..5". */
static void add_test(struct text *out, const char *field, struct interval interval)
{
    if (interval.end - interval.first == 1)
        text_format(out, "%s == %" PRIu64, field, interval.first);
    else
        text_format(out, "%s in %" PRIu64 "..%" PRIu64, field, interval.first, interval.end - 1);
}

void heatmap_cell_filter(const struct heatmap *map, struct text *out)
{
    const struct geometry *geometry = &map->dispatch->geometry;
    struct interval x = cursor_interval(&map->x);
    struct interval y = cursor_interval(&map->y);
    uint64_t first = heatmap_thread(map, x.first, y.first);
    uint64_t last = heatmap_thread(map, x.end - 1, y.end - 1);

    if (geometry->threads && !coordinate_known(geometry, COORD_THREAD)) {
        /* A log that gives only some coordinates can be filtered only by those. */
        last = MIN(last, geometry->threads - 1);
        text_add(out, box_filter(geometry, MIN(first, last), last).text);
    } else if (y.end - y.first == 1) {
        add_test(out, "thread", (struct interval){first, last + 1});
    } else if (heatmap_is_folded(map)) {
        add_test(out, brief("thread %% %" PRIu64, map->width).text, x);
        text_add(out, " && ");
        add_test(out, brief("thread / %" PRIu64, map->width).text, y);
    } else {
        add_test(out, "x", x);
        text_add(out, " && ");
        add_test(out, "y", y);
        if (geometry_rank(geometry) == 3)
            text_format(out, " && z == %" PRIu64, map->plane);
    }
}

bool heatmap_cursor_holds(const struct heatmap *map, uint64_t thread)
{
    struct interval x = cursor_interval(&map->x);
    struct interval y = cursor_interval(&map->y);
    uint64_t top = map->plane * map->height;
    uint64_t column = thread % map->width;
    uint64_t row = thread / map->width;
    return column >= x.first && column < x.end && row >= top + y.first && row < top + y.end;
}

const struct cell *heatmap_cursor_cell(const struct heatmap *map, const struct raster *raster)
{
    struct window window = window_on_screen(map);
    if (!raster || memcmp(&window, &raster->window, sizeof window) != 0)
        return NULL;
    size_t column = (size_t)cursor_cell(&map->x);
    size_t row = (size_t)cursor_cell(&map->y);
    if (column >= raster->columns || row >= raster->rows)
        return NULL;
    return raster_cell(raster, column, row);
}

uint32_t position_shown(const struct cell *cell)
{
    if (!cell)
        return NO_POSITION;
    return cell_alarm(cell) ? cell_alarm_position(cell) : cell_position(cell);
}
