#include "tui/heatmap.h"

#include "trace/model/scan.h"

enum { NUMBER_WIDTH = 9, MAX_CELL_WIDTH = 4, LEAST_CELLS_BETWEEN_RULES = 4, LEAST_FOLD = 8 };

void heatmap_focus(struct heatmap *map, const struct trace *trace, const struct dispatch *dispatch,
                   uint64_t thread)
{
    const struct geometry *g = &dispatch->geometry;
    uint64_t threads = MAX(dispatch_thread_count(trace, dispatch), 1);
    map->dispatch = dispatch;
    if (heatmap_is_folded(map)) {
        bool by_group = g->group_size[0] >= LEAST_FOLD && (g->group_size[0] < threads || threads <= 64);
        map->width =
            by_group ? g->group_size[0] : MIN(threads, MAX(UINT64_C(1) << (bit_length(threads) + 1) / 2, 32));
        map->height = divide_up(threads, map->width);
        map->x.group = map->y.group = 0;
    } else {
        map->width = g->size[0];
        map->height = g->size[1];
        map->x.group = g->group_size[0];
        map->y.group = g->group_size[1];
    }
    thread = MIN(thread, threads - 1);
    map->x.cursor = thread % map->width;
    map->y.cursor = thread / map->width % map->height;
    map->plane = thread / map->width / map->height;
}

static bool has_rules(const struct axis *axis, uint64_t scale, uint64_t least_cells)
{
    return axis->group && axis->group % scale == 0 && axis->group / scale >= least_cells &&
           axis->high - axis->low > axis->group;
}

static uint64_t room_needed(const struct axis *axis, uint64_t scale, uint64_t size, uint64_t least_cells)
{
    uint64_t length = axis->high - axis->low;
    return divide_up(length, scale) * size +
           (has_rules(axis, scale, least_cells) ? (length - 1) / axis->group : 0);
}

static uint64_t scale_to_fit(const struct axis *axis, int room, uint64_t least_cells)
{
    uint64_t scale = 1;
    while (room_needed(axis, scale, 1, least_cells) > (uint64_t)MIN(MAX(room, 1), MAX_MAP_CELLS))
        scale *= 2;
    return scale;
}

static void choose_region(struct axis *axis, uint64_t extent, uint64_t span)
{
    axis->low = span ? axis->cursor - axis->cursor % span : 0;
    axis->high = span ? MIN(axis->low + span, extent) : extent;
}

static void place_cells(struct axis *axis, int room, int size)
{
    int at = 0;
    axis->cells = 0;
    for (uint64_t thread = axis->first; thread < axis->high && axis->cells < MAX_MAP_CELLS;
         thread += axis->scale) {
        at += axis->ruled && thread > axis->first && thread % axis->group == 0;
        if (at + size > room && axis->cells > 0)
            break;
        axis->offsets[axis->cells++] = at;
        at += size;
    }
    axis->offsets[axis->cells] = at;
}

/* Scrolls by half a screen at a time, since each new window means another pass over the trace. */
static void lay_out_axis(struct axis *axis, uint64_t scale, int room, int size, uint64_t least_cells)
{
    axis->ruled = has_rules(axis, scale, least_cells);
    bool all_fits = room_needed(axis, scale, (uint64_t)size, least_cells) <= (uint64_t)MAX(room, 0);
    bool keep = !all_fits && scale == axis->scale && axis->first >= axis->low && axis->first <= axis->cursor;
    axis->scale = scale;
    axis->first = keep ? axis->first : axis->low;
    place_cells(axis, room, size);
    uint64_t cell = (axis->cursor - axis->low) / scale;
    if (axis->cursor >= axis->first + (uint64_t)axis->cells * scale) {
        axis->first = axis->low + (cell - MIN(cell, (uint64_t)axis->cells / 2)) * scale;
        place_cells(axis, room, size);
    }
}

struct window heatmap_window(const struct heatmap *map)
{
    const struct axis *x = &map->x, *y = &map->y;
    uint64_t top = map->plane * map->height;
    return (struct window){map->dispatch,
                           map->width,
                           x->first,
                           top + y->first,
                           MIN(x->first + (uint64_t)x->cells * x->scale, x->high),
                           top + MIN(y->first + (uint64_t)y->cells * y->scale, y->high),
                           x->scale,
                           y->scale};
}

struct window heatmap_lay_out(struct heatmap *map, struct rect area)
{
    struct axis *x = &map->x, *y = &map->y;
    int margin = (int)strlen(brief_unsigned(y->origin +
                                            (heatmap_is_folded(map) ? map->width * map->height : map->height))
                                 .text) +
                 2;
    map->area = area;
    map->cells =
        (struct rect){area.x + margin, area.y + 1, MAX(area.width - margin - 1, 1), MAX(area.height - 2, 1)};
    bool row_is_group = heatmap_is_folded(map) && map->width == map->dispatch->geometry.group_size[0];
    choose_region(x, map->width, map->one_group ? x->group : 0);
    choose_region(y, map->height, map->one_group ? (row_is_group ? 1 : y->group) : 0);

    uint64_t x_fit = scale_to_fit(x, map->cells.width, LEAST_CELLS_BETWEEN_RULES);
    uint64_t y_fit = scale_to_fit(y, map->cells.height, 2 * (uint64_t)LEAST_CELLS_BETWEEN_RULES);
    map->zoom = MAX(MIN(map->zoom, (int)bit_length(MAX(x_fit, y_fit)) - 1), 0);
    uint64_t x_scale = map->numbers ? 1 : MAX(x_fit >> map->zoom, 1),
             y_scale = map->numbers ? 1 : MAX(y_fit >> map->zoom, 1);

    map->cell_width = map->numbers ? NUMBER_WIDTH : MAX_CELL_WIDTH;
    while (!map->numbers && map->cell_width > 1 &&
           room_needed(x, x_scale, (uint64_t)map->cell_width, LEAST_CELLS_BETWEEN_RULES) >
               (uint64_t)map->cells.width)
        map->cell_width--;
    lay_out_axis(x, x_scale, map->cells.width, map->cell_width, LEAST_CELLS_BETWEEN_RULES);
    lay_out_axis(y, y_scale, map->cells.height, 1, 2 * (uint64_t)LEAST_CELLS_BETWEEN_RULES);
    return heatmap_window(map);
}

static void move_cursor(struct axis *axis, uint64_t extent, bool forward, int cells)
{
    uint64_t distance = MAX(axis->scale, 1) * (uint64_t)MAX(cells, 1);
    axis->cursor =
        forward ? MIN(axis->cursor + distance, extent - 1) : axis->cursor - MIN(axis->cursor, distance);
}

/* Numbers are the step past a cell for each thread. */
static void zoom(struct heatmap *map, bool in)
{
    map->zoom += in ? 1 : map->numbers ? 0 : -1;
    map->numbers = in && map->x.scale == 1 && map->y.scale == 1;
}

static void step_plane(struct heatmap *map)
{
    map->plane = (map->plane + 1) % MAX(map->dispatch->geometry.size[2], 1);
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
    case ACT_LAST:
        map->x.cursor = action == ACT_LAST ? map->width - 1 : 0;
        map->y.cursor = action == ACT_LAST ? map->height - 1 : 0;
        break;
    case ACT_ZOOM_IN:
    case ACT_ZOOM_OUT: zoom(map, action == ACT_ZOOM_IN); break;
    case ACT_NUMBERS: map->numbers = !map->numbers; break;
    case ACT_ONE_GROUP: map->one_group = !map->one_group; break;
    case ACT_LOG_VALUES: map->logarithmic = !map->logarithmic; break;
    case ACT_NEXT_PLANE: step_plane(map); break;
    default: return false;
    }
    return true;
}

static int cursor_cell(const struct axis *axis)
{
    return (int)((axis->cursor - axis->first) / axis->scale);
}

static int cell_at(const struct axis *axis, int offset)
{
    int cell = 0;
    while (cell < axis->cells && axis->offsets[cell + 1] <= offset)
        cell++;
    return cell;
}

bool heatmap_click(struct heatmap *map, int x, int y)
{
    int column = cell_at(&map->x, x - map->cells.x), row = cell_at(&map->y, y - map->cells.y);
    if (!rect_holds(map->cells, x, y) || column == map->x.cells || row == map->y.cells)
        return false;
    bool again = column == cursor_cell(&map->x) && row == cursor_cell(&map->y);
    map->x.cursor = map->x.first + (uint64_t)column * map->x.scale;
    map->y.cursor = map->y.first + (uint64_t)row * map->y.scale;
    return again;
}

static struct run cursor_run(const struct axis *axis)
{
    uint64_t first = axis->cursor - (axis->cursor - axis->low) % axis->scale;
    return (struct run){first, MIN(first + axis->scale, axis->high)};
}

static void add_range(struct text *out, const char *joint, const char *field, struct run run)
{
    text_format(out, run.end - run.first == 1 ? "%s%s == %" PRIu64 : "%s%s in %" PRIu64 "..%" PRIu64, joint,
                field, run.first, run.end - 1);
}

void heatmap_cell_filter(const struct heatmap *map, struct text *out)
{
    struct run x = cursor_run(&map->x), y = cursor_run(&map->y);
    const struct geometry *geometry = &map->dispatch->geometry;
    if (geometry->threads && !coordinate_known(geometry, COORD_THREAD)) {
        uint64_t last = MIN(heatmap_thread(map, x.end - 1, y.end - 1), geometry->threads - 1);
        text_add(out, box_filter(geometry, MIN(heatmap_thread(map, x.first, y.first), last), last).text);
    } else if (y.end - y.first == 1) {
        add_range(out, "", "thread",
                  (struct run){heatmap_thread(map, x.first, y.first), heatmap_thread(map, x.end, y.first)});
    } else if (heatmap_is_folded(map)) {
        add_range(out, "", brief("thread %% %" PRIu64, map->width).text, x);
        add_range(out, " && ", brief("thread / %" PRIu64, map->width).text, y);
    } else {
        add_range(out, "", "x", x);
        add_range(out, " && ", "y", y);
        if (geometry_rank(&map->dispatch->geometry) == 3)
            add_range(out, " && ", "z", (struct run){map->plane, map->plane + 1});
    }
}

bool heatmap_cursor_holds(const struct heatmap *map, uint64_t thread)
{
    struct run x = cursor_run(&map->x), y = cursor_run(&map->y);
    uint64_t column = thread % map->width, row = thread / map->width - map->plane * map->height;
    return column >= x.first && column < x.end && row >= y.first && row < y.end;
}

const struct cell *heatmap_cursor_cell(const struct heatmap *map, const struct raster *raster)
{
    struct window window = heatmap_window(map);
    size_t column = (size_t)cursor_cell(&map->x), row = (size_t)cursor_cell(&map->y);
    bool current = raster && memcmp(&window, &raster->window, sizeof window) == 0;
    return current && column < raster->columns && row < raster->rows ? raster_cell(raster, column, row)
                                                                     : NULL;
}
