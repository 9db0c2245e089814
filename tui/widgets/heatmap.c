/* Points a heat map at a dispatch, moves its cursor, and says what lies under that. heatmap_layout.c fits it
 * into its area. */
#include "tui/widgets/heatmap.h"

#include "trace/model/scan.h"

enum {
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

/* The cell that covers an offset, or else the one before the rule there; axis->cells past the last. */
static int cell_at_offset(const struct map_axis *axis, int offset)
{
    int cell = 0;
    while (cell < axis->cells && axis->offsets[cell + 1] <= offset)
        cell++;
    return cell;
}

static bool is_of_window(const struct raster *raster, const struct heatmap *map)
{
    struct window window = heatmap_window(map);
    return raster && memcmp(&window, &raster->window, sizeof window) == 0;
}

static bool shows_more(const struct cell *cell, const struct cell *other)
{
    if (cell_alarm(cell) != cell_alarm(other))
        return cell_alarm(cell) > cell_alarm(other);
    return cell_position(cell) != NO_POSITION && cell_position(other) == NO_POSITION;
}

enum click heatmap_click_on(struct heatmap *map, const struct raster *raster, int x, int y)
{
    int top = (y - map->cells.y) * STEPS_PER_LINE;
    int column = cell_at_offset(&map->x, x - map->cells.x);
    int upper = cell_at_offset(&map->y, top);
    int lower = MIN(cell_at_offset(&map->y, top + 1), map->y.cells - 1);
    if (!rect_holds(map->cells, x, y) || column == map->x.cells || upper == map->y.cells)
        return CLICK_MISSED;

    int cursor_row = axis_cursor_cell(&map->y);
    if (column == axis_cursor_cell(&map->x) && (cursor_row == upper || cursor_row == lower))
        return CLICK_AGAIN;
    bool takes_lower =
        is_of_window(raster, map) && shows_more(raster_cell(raster, (size_t)column, (size_t)lower),
                                                raster_cell(raster, (size_t)column, (size_t)upper));
    map->x.cursor = map->x.first + (uint64_t)column * map->x.scale;
    map->y.cursor = map->y.first + (uint64_t)(takes_lower ? lower : upper) * map->y.scale;
    return CLICK_SELECTED;
}

enum click heatmap_click(struct heatmap *map, int x, int y)
{
    return heatmap_click_on(map, NULL, x, y);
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
    if (!is_of_window(raster, map))
        return NULL;
    size_t column = (size_t)axis_cursor_cell(&map->x);
    size_t row = (size_t)axis_cursor_cell(&map->y);
    if (column >= raster->columns || row >= raster->rows)
        return NULL;
    return raster_cell(raster, column, row);
}

uint64_t heatmap_error_thread(const struct heatmap *map, const struct raster *raster)
{
    uint64_t thread = NO_THREAD;
    if (heatmap_cursor_cell(map, raster))
        thread =
            cell_error_thread(raster, (size_t)axis_cursor_cell(&map->x), (size_t)axis_cursor_cell(&map->y));
    return thread != NO_THREAD ? thread : heatmap_cursor_thread(map);
}

uint32_t position_shown(const struct cell *cell)
{
    if (!cell)
        return NO_POSITION;
    return cell_alarm(cell) ? cell_alarm_position(cell) : cell_position(cell);
}
