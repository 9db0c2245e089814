/* A slice of a tag's tensor. The heat map draws threads, so the slice poses as a dispatch. */
#include "tui/app.h"

enum { NUMBER_WIDTH = 9, LABEL_ROOM = 8 };

static const struct product *current_product(const struct app *app)
{
    const struct product *product = app_product(app, STAGE_TENSOR);
    return product && app->tag && strcmp(product->request.tag, app->tag) == 0 && product->tensor.cells
               ? product
               : NULL;
}

/* NULL until the tensor is ready, and a slice has been fitted to it. */
static const struct tensor *current_tensor(const struct app *app)
{
    const struct product *product = current_product(app);
    return product && memcmp(&product->tensor.shape.axes, &app->tensor.axes, sizeof app->tensor.axes) == 0
               ? &product->tensor
               : NULL;
}

static struct placement current_placement(const struct app *app)
{
    return slice_placement(&app->tensor.slice, &app->tensor.axes);
}

static uint64_t cursor_element(const struct app *app)
{
    return heatmap_thread(&app->tensor.map, app->tensor.map.x.cursor, app->tensor.map.y.cursor);
}

/* Takes up a new slice, with the cursor as near as it can be to an index. */
static void show_slice(struct app *app, const struct tensor_index *near)
{
    struct placement placement = current_placement(app);
    struct heatmap *map = &app->tensor.map;
    struct dispatch *sheet = &app->tensor.sheet;
    uint64_t element = 0;
    *sheet = (struct dispatch){.geometry = {.size = {1, 1, 1}, .by_thread = true}};
    for (unsigned i = 0; i < placement.rank; i++) {
        const struct slice_item *item = placement.items[i];
        element = element * placement.lengths[i] +
                  MIN(MAX((uint32_t)near->at[item->axis], item->start), item->end - 1) - item->start;
        sheet->geometry.size[placement.rank - 1 - i] = placement.lengths[i];
    }
    geometry_complete(&sheet->geometry);
    heatmap_focus(map, app_trace(app), sheet, element);
    uint32_t first_column = placement.rank ? placement.items[placement.rank - 1]->start : 0;
    map->x.origin = heatmap_is_folded(map) ? 0 : first_column;
    map->y.origin = heatmap_is_folded(map) ? first_column : placement.items[0]->start;
    struct text text = {0};
    slice_text(&app->tensor.slice, &app->tensor.axes, &text);
    snprintf(app->tensor.view, sizeof app->tensor.view, "%s", text_string(&text));
    text_free(&text);
}

static struct tensor_index cursor_index(const struct app *app)
{
    struct placement placement = current_placement(app);
    return unflatten_index(&app->tensor.axes,
                           nth_cell(&placement, MIN(cursor_element(app), placement.count - 1)));
}

/* Where the entry in focus lies, if it is one of the tensor's. */
static bool find_focus(const struct app *app, const struct tensor *tensor, struct tensor_index *index)
{
    struct brief spare;
    struct entry focus = app->focus == NO_POSITION ? (struct entry){0} : entry_at(app_trace(app), app->focus);
    if (!focus.dispatch || focus.dispatch != tensor->shape.dispatch ||
        strcmp(entry_tag_name(&focus, &spare), tensor->name) != 0)
        return false;
    const struct index *rows = &app_indexed(app)->index;
    uint64_t cell = entry_index(&focus, index) ? tensor_cell(&tensor->shape.axes, index)
                    : tensor->shape.indexed    ? NO_CELL
                                               : index_iter(rows, index_row_of(rows, app->focus)) *
                                                      dispatch_thread_count(app_trace(app), focus.dispatch) +
                                                  focus.thread;
    *index = unflatten_index(&tensor->shape.axes, cell == NO_CELL ? 0 : cell);
    return cell != NO_CELL;
}

/* The view that the user had stays, if it still makes sense. */
static void adopt_tensor(struct app *app, const struct tensor *tensor)
{
    struct slice *slice = &app->tensor.slice;
    struct tensor_index index = {0};
    bool kept = slice_parse(&(struct task){0}, &tensor->shape.axes, app->tensor.view, 2, slice, NULL);
    bool focused = find_focus(app, tensor, &index);
    app->tensor.axes = tensor->shape.axes;
    *slice = kept ? *slice : default_slice(&tensor->shape);
    for (struct slice_item *item = slice->items; focused && item < slice->items + slice->count; item++)
        if (item->fixed)
            item->end = (item->start = (uint32_t)index.at[item->axis]) + 1;
    show_slice(app, &index);
    if (!kept)
        app->tensor.map.numbers =
            app->tensor.map.width * NUMBER_WIDTH + LABEL_ROOM <= (uint64_t)app->body.width;
}

static void tensor_enter(struct app *app)
{
    app->tensor.axes = (struct axes){0};
    app->tensor.map.blank = "unwritten";
    app->tensor.preferred = app->focus == NO_POSITION ? NULL : dispatch_at(app_trace(app), app->focus);
}

static struct window lay_out(struct app *app)
{
    struct rect area = app->body;
    take_top(&area, 2);
    take_bottom(&area, 1);
    return heatmap_lay_out(&app->tensor.map, area);
}

static void tensor_ask(struct app *app)
{
    struct request request = app_request(app, STAGE_TENSOR);
    request.tag = app->tag;
    request.preferred = app->tensor.preferred;
    if (!app->tag || !workshop_ask(&app->workshop, &request) || !current_product(app))
        return;
    if (!current_tensor(app))
        adopt_tensor(app, &current_product(app)->tensor);
    request.stage = STAGE_SLICE;
    request.view = app->tensor.view;
    request.window = lay_out(app);
    workshop_ask(&app->workshop, &request);
}

/* ---- Drawing ---- */

static const struct raster *current_raster(const struct app *app)
{
    const struct product *product = app_product(app, STAGE_SLICE);
    return product && strcmp(product->request.tag, app->tag) == 0 ? &product->raster : NULL;
}

/* The fixed axis that the keys sweep, or NULL. */
static struct slice_item *swept_item(struct app *app)
{
    struct slice *slice = &app->tensor.slice;
    for (unsigned tried = 0; tried < slice->count; tried++, app->tensor.swept++) {
        struct slice_item *item = &slice->items[app->tensor.swept %= slice->count];
        if (item->fixed && app->tensor.axes.of[item->axis].size > 1)
            return item;
    }
    return NULL;
}

static void draw_heading(const struct app *app, const struct tensor *tensor, struct pen pen)
{
    struct text text = {0};
    uint64_t unwritten = axes_volume(&tensor->shape.axes) - tensor->shape.written;
    text_add(&text, " ");
    describe_shape(tensor->name, &tensor->shape, &text);
    pen_built(&pen, ROLE_STRONG, &text);
    for (unsigned axis = 0; axis < tensor->shape.axes.rank; axis++)
        if (axis_overflowed(&tensor->shape, axis))
            pen_format(&pen, ROLE_WARNING, "  %s overflowed, to %" PRIu32, tensor->shape.axes.of[axis].name,
                       tensor->shape.reached[axis] - 1);
    if (unwritten)
        pen_format(&pen, ROLE_FAINT, "  %s unwritten", brief_count(unwritten).text);
    if (app->tensor.map.x.scale > 1 || app->tensor.map.y.scale > 1)
        pen_format(&pen, ROLE_FAINT, "  a cell is the largest of %" PRIu64 "x%" PRIu64,
                   app->tensor.map.y.scale, app->tensor.map.x.scale);
}

static void draw_view(struct app *app, struct pen pen)
{
    const struct slice *slice = &app->tensor.slice;
    const struct slice_item *swept = swept_item(app);
    struct placement placement = current_placement(app);
    const struct dimension *axes = app->tensor.axes.of;
    pen_text(&pen, ROLE_FAINT, " view: ");
    for (unsigned i = 0; i < slice->count; i++) {
        struct text text = {0};
        slice_text(&(struct slice){1, {slice->items[i]}}, &app->tensor.axes, &text);
        pen_text(&pen, ROLE_PLAIN, i ? ", " : "");
        pen.flags = &slice->items[i] == swept ? CELL_UNDERLINED : 0;
        pen_built(&pen, pen.flags ? ROLE_ACCENT : ROLE_PLAIN, &text);
        pen.flags = 0;
    }
    if (placement.rank == 2)
        pen_format(&pen, ROLE_FAINT, "    %s down, %s across", axes[placement.items[0]->axis].name,
                   axes[placement.items[1]->axis].name);
}

/* The alarm if there is one, since that is what the cell shows. */
static uint32_t position_under_cursor(const struct app *app)
{
    const struct heatmap *map = &app->tensor.map;
    const struct cell *cell = heatmap_cursor_cell(map, current_raster(app));
    struct placement placement = current_placement(app);
    if (map->x.scale == 1 && map->y.scale == 1)
        return cursor_element(app) < placement.count
                   ? current_tensor(app)->cells[nth_cell(&placement, cursor_element(app))] - 1
                   : NO_POSITION;
    return !cell ? NO_POSITION : cell_alarm(cell) ? (uint32_t)cell->alarm - 1 : cell_position(cell);
}

static void draw_cursor_line(const struct app *app, struct pen pen)
{
    struct tensor_index index = cursor_index(app);
    struct text text = {0};
    if (position_under_cursor(app) == NO_POSITION) {
        pen_format(&pen, ROLE_FAINT, " %s%s is unwritten", app->tag,
                   index_text(&index, &app->tensor.axes).text);
        return;
    }
    struct entry entry = entry_at(app_trace(app), position_under_cursor(app));
    bool is_element = entry_index(&entry, &(struct tensor_index){0}) && entry_index(&entry, &index);
    pen_format(&pen, ROLE_PLAIN, " %s%s = ", app->tag,
               is_element || app->tensor.map.numbers ? index_text(&index, &app->tensor.axes).text : "");
    pen_text(&pen, value_role(&entry) == ROLE_BAD ? ROLE_BAD : ROLE_STRONG, entry_value_text(&entry).text);
    if (entry.dispatch->is_array)
        return;
    text_add(&text, "  by ");
    describe_thread(entry.dispatch, entry.thread, &text);
    pen_built(&pen, ROLE_FAINT, &text);
}

static void tensor_draw(struct app *app, struct canvas *canvas)
{
    const struct tensor *tensor = current_tensor(app);
    if (!tensor) {
        draw_message(canvas, app->body, app->workshop.in_hand ? "" : "there are no entries to arrange");
        return;
    }
    lay_out(app);
    draw_heading(app, tensor, pen_at(canvas, app->body, 0));
    draw_view(app, pen_at(canvas, app->body, 1));
    heatmap_draw(&app->tensor.map, canvas, current_raster(app), app_trace(app));
    draw_cursor_line(app, pen_at(canvas, app->body, app->body.height - 1));
}

/* ---- Input ---- */

void tensor_apply_view(struct app *app, struct prompt *prompt)
{
    struct task task = {0};
    struct slice slice;
    if (current_tensor(app) &&
        slice_parse(&task, &app->tensor.axes, prompt->text, 2, &slice, &prompt->error_offset)) {
        struct tensor_index index = cursor_index(app);
        app->tensor.slice = slice;
        show_slice(app, &index);
    }
    snprintf(prompt->error, sizeof prompt->error, "%.250s", task.error.message);
}

static void rearrange(struct app *app, enum action action)
{
    struct tensor_index index = cursor_index(app);
    app->tensor.swept += action == ACT_NEXT_AXIS;
    struct slice_item *item = swept_item(app);
    if (action == ACT_TRANSPOSE ? !slice_transpose(&app->tensor.slice) : !item) {
        app_notice(app, action == ACT_TRANSPOSE ? "that needs two free axes"
                                                : "no axis is fixed; : edits the view");
    } else if (action != ACT_TRANSPOSE && action != ACT_NEXT_AXIS) {
        uint32_t size = app->tensor.axes.of[item->axis].size;
        item->start = (item->start + (action == ACT_SWEEP_BACK ? size - 1 : 1)) % size;
        item->end = item->start + 1;
    }
    show_slice(app, &index);
}

static void drill(struct app *app)
{
    if (position_under_cursor(app) == NO_POSITION) {
        app_notice(app, "no thread wrote this element");
        return;
    }
    app->focus = position_under_cursor(app);
    app_show(app, &thread_view);
}

static bool tensor_act(struct app *app, enum action action)
{
    if (!current_tensor(app))
        return false;
    lay_out(app);
    switch (action) {
    case ACT_DRILL: drill(app); break;
    case ACT_EDIT_VIEW:
        prompt_open(&app->prompt, app->tensor.view);
        app->prompt.for_view = true;
        break;
    case ACT_SWEEP:
    case ACT_SWEEP_BACK:
    case ACT_NEXT_PLANE:
    case ACT_NEXT_AXIS:
    case ACT_TRANSPOSE: rearrange(app, action); break;
    default: return action != ACT_ONE_GROUP && heatmap_act(&app->tensor.map, action);
    }
    return true;
}

static void tensor_click(struct app *app, int x, int y)
{
    if (current_tensor(app) && app->tensor.map.x.scale && heatmap_click(&app->tensor.map, x, y))
        drill(app);
}

const struct view tensor_view = {
    .enter = tensor_enter,
    .ask = tensor_ask,
    .draw = tensor_draw,
    .act = tensor_act,
    .click = tensor_click,
    .hints = {{ACT_EDIT_VIEW, "view"},
              {ACT_SWEEP, "sweep"},
              {ACT_TRANSPOSE, "transpose"},
              {ACT_NUMBERS, "numbers"},
              {ACT_DRILL, "thread"},
              {ACT_NEXT_AXIS, "axis"},
              {ACT_NEXT_TAG, "tag"},
              {ACT_ZOOM_IN, "zoom"},
              {ACT_BACK, "back"}},
};
