/* The tensor view: a slice of the tag in focus, arranged by index, as a heat map or as numbers. A heat map
 * draws threads, so the slice poses as a dispatch whose nth thread is its nth element. */
#include "trace/query/iterations.h"
#include "tui/app/saving.h"
#include "tui/jobs/tensor_jobs.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/heatmap_draw.h"

enum { ROOM_FOR_LABELS = 8, ROOMY_CELL = 12 };

struct tensor_view {
    struct view view;
    struct tensor_choice choice;

    struct axes axes; /* of the tensor that the slice was fitted to; all zeros to have it fitted again */
    struct slice slice;
    char slice_text[MAX_SLICE_TEXT];
    unsigned swept; /* the item of the slice that < and > step along, if that is a fixed one */

    struct dispatch slice_as_grid;
    struct heatmap map;
    bool has_moved; /* the user has moved the cursor, and the focus has yet to follow it */
};

/* The tensor of the tag in focus, whether or not the slice fits it; NULL if there is none. */
static const struct tensor *arranged_tensor(const struct tensor_view *self)
{
    const struct arranged_tensor *arranged = session_result_for_tag(self->view.session, &tensor_job);
    return arranged && arranged->tensor.cells ? &arranged->tensor : NULL;
}

/* NULL until the tensor is ready, and the slice has been fitted to it. */
static const struct tensor *shown_tensor(const struct tensor_view *self)
{
    const struct tensor *tensor = arranged_tensor(self);
    bool fits = tensor && memcmp(&tensor->shape.axes, &self->axes, sizeof self->axes) == 0;
    return fits ? tensor : NULL;
}

static struct slice_layout current_placement(const struct tensor_view *self)
{
    return lay_out_slice(&self->slice, &self->axes);
}

/* The last row of a folded map may reach past the slice. The cursor then counts as on its last element. */
static struct tensor_index cursor_index(const struct tensor_view *self)
{
    struct slice_layout slice_layout = current_placement(self);
    uint64_t element = MIN(heatmap_cursor_thread(&self->map), slice_layout.count - 1);
    return unflatten_index(&self->axes, nth_cell(&slice_layout, element));
}

static struct window lay_out(struct tensor_view *self)
{
    struct rect area = self->view.app->body;
    take_top(&area, 1);
    take_bottom(&area, 1);
    self->map.can_move_legend = true;
    return heatmap_lay_out(&self->map, area);
}

/* ---- Choosing the slice ---- */

/* The number, within the slice, of its element that is nearest to an index. */
static uint64_t nearest_element(const struct slice_layout *slice_layout, const struct tensor_index *index)
{
    uint64_t element = 0;
    for (unsigned i = 0; i < slice_layout->rank; i++) {
        const struct slice_item *item = slice_layout->items[i];
        uint32_t at = MIN(MAX((uint32_t)index->at[item->axis], item->start), item->end - 1);
        element = element * slice_layout->lengths[i] + (at - item->start);
    }
    return element;
}

/* Shows self->slice, which has changed, with the cursor as near as it can be to an index. */
static void take_up_slice(struct tensor_view *self, const struct tensor_index *near)
{
    struct slice_layout slice_layout = current_placement(self);
    assert(slice_layout.rank <= SLICE_FREE_AXES);
    self->slice_as_grid = (struct dispatch){.geometry = {.size = {1, 1, 1}, .by_thread = true}};
    for (unsigned i = 0; i < slice_layout.rank; i++)
        self->slice_as_grid.geometry.size[slice_layout.rank - 1 - i] = slice_layout.lengths[i];
    geometry_complete(&self->slice_as_grid.geometry);

    struct heatmap *map = &self->map;
    heatmap_focus(map, session_trace(self->view.session), &self->slice_as_grid,
                  nearest_element(&slice_layout, near));
    uint32_t first_column = slice_layout.rank ? slice_layout.items[slice_layout.rank - 1]->start : 0;
    if (heatmap_is_folded(map)) {
        map->x.origin = 0;
        map->y.origin = first_column;
    } else {
        map->x.origin = first_column;
        map->y.origin = slice_layout.items[0]->start;
    }

    struct text text = {0};
    slice_text(&self->slice, &self->axes, &text);
    snprintf(self->slice_text, sizeof self->slice_text, "%s", text_string(&text));
    text_free(&text);
}

/* The tensor's cell for the entry in focus, or NO_CELL if that is not one of its entries. */
static uint64_t cell_of_focus(const struct trace_session *session, const struct tensor *tensor)
{
    struct entry focus;
    struct brief spare;
    if (!session_focused_entry(session, &focus) || focus.dispatch != tensor->shape.dispatch)
        return NO_CELL;
    if (strcmp(entry_tag_name(&focus, &spare), tensor->name) != 0)
        return NO_CELL;

    struct tensor_index index = {0};
    if (entry_index(&focus, &index))
        return tensor_cell(&tensor->shape.axes, &index);
    if (tensor->shape.indexed)
        return NO_CELL;

    /* A tag without indices is arranged by iteration, and then by thread. */
    uint64_t iter = index_iter(session_index(session), session_focused_row(session));
    return iter * dispatch_thread_count(session_trace(session), focus.dispatch) + focus.thread;
}

static void fix_item_at(struct slice_item *item, uint32_t at)
{
    item->start = at;
    item->end = at + 1;
}

/* Numbers, if a row of them fits; but the cells of a tiny slice are large enough to show both. */
static void choose_numbers_or_heat(struct tensor_view *self)
{
    struct heatmap *map = &self->map;
    map->numbers = false;
    lay_out(self);
    bool shows_both = map->x.cell_size >= ROOMY_CELL;
    uint64_t width_of_numbers = ROOM_FOR_LABELS + map->width * NUMBER_CELL_WIDTH;
    map->numbers = !shows_both && width_of_numbers <= (uint64_t)self->view.app->body.width;
}

/* The slice that the user had stays, if it makes sense for this tensor. Its fixed axes move to the focus. */
static void fit_slice_to(struct tensor_view *self, const struct tensor *tensor)
{
    struct task quiet = {0};
    self->axes = tensor->shape.axes;
    bool is_kept = slice_parse(&quiet, &self->axes, self->slice_text, SLICE_FREE_AXES, &self->slice, NULL);
    if (!is_kept)
        self->slice = default_slice(&tensor->shape);

    struct tensor_index index = {0};
    uint64_t cell = cell_of_focus(self->view.session, tensor);
    if (cell != NO_CELL) {
        index = unflatten_index(&self->axes, cell);
        for (unsigned i = 0; i < self->slice.count; i++) {
            struct slice_item *item = &self->slice.items[i];
            if (item->fixed)
                fix_item_at(item, (uint32_t)index.at[item->axis]);
        }
    }
    take_up_slice(self, &index);

    if (!is_kept)
        choose_numbers_or_heat(self);
}

static bool can_be_arranged(const struct tag_summary *tag)
{
    bool has_values = tag->types & ~(1u << TYPE_NONE);
    return has_values && tag->entries.count > 0;
}

static void tensor_follow_focus(struct view *view)
{
    struct tensor_view *self = (struct tensor_view *)view;
    struct entry focus;
    self->axes = (struct axes){0};
    self->has_moved = false;
    self->choice.preferred = session_focused_entry(view->session, &focus) ? focus.dispatch : NULL;
}

/* Any tag can be arranged, but one of dbg_tensor is what the user is most likely after. */
static bool tensor_open(struct view *view)
{
    struct trace_session *session = view->session;
    const struct summary *summary = &session_indexed(session)->summary;
    const struct tag_summary *tag = session_tag(session);
    tensor_follow_focus(view);
    if (summary->tensors.count && !(tag && tag_is_tensor(tag)))
        session_set_tag(session, summary->tensors.items[0].name);
    else
        session_suit_tag(session, view->type);
    return true;
}

static void tensor_ask(struct view *view)
{
    struct tensor_view *self = (struct tensor_view *)view;
    struct job_key key = session_key(view->session);
    key.tag = view->session->tag;
    key.settings = &self->choice;
    if (!key.tag || !worker_ask(&view->session->worker, &tensor_job, &key) || !arranged_tensor(self))
        return;
    if (!shown_tensor(self))
        fit_slice_to(self, arranged_tensor(self));

    struct slice_choice choice = {.tensor = self->choice, .window = lay_out(self)};
    memcpy(choice.slice, self->slice_text, strlen(self->slice_text));
    key.settings = &choice;
    worker_ask(&view->session->worker, &slice_job, &key);
}

/* The fixed axis that < and > step along: the first from self->swept on that has more than one index. NULL if
 * there is none. */
static struct slice_item *swept_item(struct tensor_view *self)
{
    for (unsigned tried = 0; tried < self->slice.count; tried++) {
        unsigned at = (self->swept + tried) % self->slice.count;
        struct slice_item *item = &self->slice.items[at];
        if (item->fixed && self->axes.of[item->axis].size > 1) {
            self->swept = at;
            return item;
        }
    }
    return NULL;
}

/* ---- Drawing ---- */

static void draw_title(struct tensor_view *self, const struct tensor *tensor, struct pen pen)
{
    const struct tensor_shape *shape = &tensor->shape;
    struct text text = {0};
    text_add(&text, " ");
    describe_shape(tensor->name, shape, &text);
    pen_take_text(&pen, ROLE_STRONG, &text);

    for (unsigned axis = 0; axis < shape->axes.rank; axis++)
        if (axis_overflowed(shape, axis))
            pen_format(&pen, ROLE_WARNING, "  %s overflowed, to %" PRIu32, shape->axes.of[axis].name,
                       shape->reached[axis] - 1);

    struct text notes = {0};
    bool is_cramped = heatmap_title_is_cramped(&self->map, &pen);
    struct slice_layout slice_layout = current_placement(self);
    if (slice_layout.rank == 2 && !is_cramped)
        text_format(&notes, "  %s down, %s across", self->axes.of[slice_layout.items[0]->axis].name,
                    self->axes.of[slice_layout.items[1]->axis].name);
    uint64_t unwritten = axes_volume(&shape->axes) - shape->written;
    if (unwritten)
        text_format(&notes, "  %s unwritten", brief_count(unwritten).text);
    if (heatmap_is_zoomed_out(&self->map))
        text_format(&notes, "  %slargest of %" PRIu64 "x%" PRIu64, is_cramped ? "" : "a cell is the ",
                    self->map.y.scale, self->map.x.scale);
    heatmap_end_title(&self->map, pen, text_string(&notes));
    text_free(&notes);
}

/* The slice as text, with the swept axis underlined. */
static void draw_slice(struct tensor_view *self, struct pen *pen)
{
    const struct slice_item *swept = swept_item(self);
    pen_text(pen, ROLE_FAINT, " view: ");
    for (unsigned i = 0; i < self->slice.count; i++) {
        const struct slice_item *item = &self->slice.items[i];
        struct slice alone = {.count = 1, .items = {*item}};
        struct text text = {0};
        slice_text(&alone, &self->axes, &text);
        if (i > 0)
            pen_text(pen, ROLE_PLAIN, ", ");
        pen->flags = item == swept ? CELL_UNDERLINED : 0;
        pen_take_text(pen, item == swept ? ROLE_ACCENT : ROLE_PLAIN, &text);
        pen->flags = 0;
    }
    pen_text(pen, ROLE_FAINT, glyph(pen->canvas, " │", " |"));
}

static uint32_t position_of_element(const struct tensor_view *self)
{
    struct slice_layout slice_layout = current_placement(self);
    uint64_t element = heatmap_cursor_thread(&self->map);
    if (element >= slice_layout.count)
        return NO_POSITION;
    uint32_t position_plus_one = shown_tensor(self)->cells[nth_cell(&slice_layout, element)];
    return position_plus_one - 1;
}

/* Where a cell is one element, the tensor itself says, so there is no need to wait for the raster. */
static uint32_t position_under_cursor(const struct tensor_view *self)
{
    if (!heatmap_is_zoomed_out(&self->map))
        return position_of_element(self);
    const struct raster *raster = session_result_for_tag(self->view.session, &slice_job);
    return position_shown(heatmap_cursor_cell(&self->map, raster));
}

/* Puts the entry that wrote the cursor's element in focus. A cell of several is taken for its first until the
 * raster says which it shows, in case the user leaves before that. */
static void follow_cursor(struct tensor_view *self)
{
    if (!self->has_moved)
        return;
    struct trace_session *session = self->view.session;
    const struct raster *raster = session_result_for_tag(session, &slice_job);
    bool is_final = !heatmap_is_zoomed_out(&self->map) || heatmap_cursor_cell(&self->map, raster);
    session_choose_entry(session, is_final ? position_under_cursor(self) : position_of_element(self));
    self->has_moved = !is_final;
}

static void draw_cursor_line(const struct tensor_view *self, struct pen pen)
{
    const struct trace_session *session = self->view.session;
    struct tensor_index index = cursor_index(self);
    uint32_t position = position_under_cursor(self);
    if (position == NO_POSITION) {
        pen_format(&pen, ROLE_FAINT, " %s%s is unwritten", session->tag,
                   index_text(&index, &self->axes).text);
        return;
    }

    /* A cell may cover many elements, and then only an entry that has an index can say which it is. */
    struct entry entry = entry_at(session_trace(session), position);
    struct tensor_index own_index = {0};
    struct brief where = {""};
    if (entry_index(&entry, &own_index))
        where = index_text(&own_index, &self->axes);
    else if (self->map.numbers)
        where = index_text(&index, &self->axes);
    pen_format(&pen, ROLE_PLAIN, " %s%s = ", session->tag, where.text);
    pen_text(&pen, value_role(&entry, ROLE_STRONG), entry_value_text(&entry).text);

    if (!entry.dispatch->is_array) {
        struct text text = {0};
        text_add(&text, "  by ");
        describe_thread(entry.dispatch, entry.thread, &text);
        pen_take_text(&pen, ROLE_FAINT, &text);
    }
}

static void tensor_draw(struct view *view, struct canvas *canvas)
{
    struct tensor_view *self = (struct tensor_view *)view;
    const struct tensor *tensor = shown_tensor(self);
    struct rect body = view->app->body;
    if (!tensor) {
        session_draw_empty(view->session, canvas, body, "there are no entries to arrange");
        return;
    }
    struct heatmap_contents contents = {.raster = session_result_for_tag(view->session, &slice_job),
                                        .trace = session_trace(view->session),
                                        .empty_means = "unwritten"};
    lay_out(self);
    follow_cursor(self);
    draw_title(self, tensor, pen_at(canvas, body, 0));
    heatmap_draw(&self->map, canvas, contents);

    struct pen last_line = pen_at(canvas, body, body.height - 1);
    draw_slice(self, &last_line);
    draw_cursor_line(self, last_line);
}

/* ---- Input ---- */

static void apply_typed_slice(void *context, struct prompt *prompt, bool finished)
{
    (void)finished;
    struct tensor_view *self = context;
    struct task task = {0};
    struct slice slice;
    if (shown_tensor(self) &&
        slice_parse(&task, &self->axes, prompt->text, SLICE_FREE_AXES, &slice, &prompt->error_offset)) {
        struct tensor_index index = cursor_index(self);
        self->slice = slice;
        take_up_slice(self, &index);
    }
    prompt_set_error(prompt, &task);
}

static void edit_slice(struct tensor_view *self)
{
    static const struct prompt_use use = {
        .label = "view",
        .help = "List the axes as NAME, NAME=INT or NAME=START-END",
        .apply = apply_typed_slice,
    };
    app_open_prompt(self->view.app, &use, self, self->slice_text);
}

static void transpose(struct tensor_view *self)
{
    struct tensor_index index = cursor_index(self);
    if (slice_transpose(&self->slice))
        take_up_slice(self, &index);
    else
        app_notice(self->view.app, "that needs two free axes");
}

/* As swept_item(), with a notice if there is none. */
static struct slice_item *require_swept_item(struct tensor_view *self)
{
    struct slice_item *item = swept_item(self);
    if (!item)
        app_notice(self->view.app, "no axis is fixed; : edits the view");
    return item;
}

static void sweep(struct tensor_view *self, bool forward)
{
    struct slice_item *item = require_swept_item(self);
    if (!item)
        return;
    struct tensor_index index = cursor_index(self);
    fix_item_at(item, (uint32_t)step_round(item->start, self->axes.of[item->axis].size, forward));
    take_up_slice(self, &index);
    self->has_moved = !heatmap_is_zoomed_out(&self->map); /* else the raster is still of the slice before */
}

static void open_writing_thread(struct tensor_view *self)
{
    uint32_t position = position_under_cursor(self);
    if (position == NO_POSITION)
        app_notice(self->view.app, "no thread wrote this element");
    else
        session_open_thread(self->view.session, position);
}

static bool move_cursor(struct tensor_view *self, enum action action)
{
    uint64_t before = heatmap_cursor_thread(&self->map);
    bool is_taken = heatmap_act(&self->map, action);
    if (heatmap_cursor_thread(&self->map) != before)
        self->has_moved = true;
    return is_taken;
}

static bool tensor_act(struct view *view, enum action action)
{
    struct tensor_view *self = (struct tensor_view *)view;
    if (!shown_tensor(self))
        return false;
    lay_out(self);
    switch (action) {
    case ACT_DRILL: open_writing_thread(self); break;
    case ACT_EDIT_SLICE: edit_slice(self); break;
    case ACT_TRANSPOSE: transpose(self); break;
    case ACT_SWEEP:
    case ACT_NEXT_PLANE: sweep(self, true); break;
    case ACT_SWEEP_BACK: sweep(self, false); break;
    case ACT_NEXT_AXIS:
        self->swept++;
        require_swept_item(self);
        break;
    case ACT_ONE_GROUP: return false; /* elements are in no groups */
    default: return move_cursor(self, action);
    }
    return true;
}

static void tensor_click(struct view *view, int x, int y)
{
    struct tensor_view *self = (struct tensor_view *)view;
    const struct raster *raster = session_result_for_tag(view->session, &slice_job);
    enum click click = shown_tensor(self) ? heatmap_click_on(&self->map, raster, x, y) : CLICK_MISSED;
    if (click == CLICK_SELECTED)
        self->has_moved = true;
    else if (click == CLICK_AGAIN)
        open_writing_thread(self);
}

static const struct dispatch *tensor_dispatch(const struct view *view)
{
    const struct arranged_tensor *arranged = session_result(view->session, &tensor_job);
    return arranged ? arranged->tensor.shape.dispatch : NULL;
}

static const struct tensor *tensor_to_save(const struct view *view, struct slice *slice)
{
    const struct tensor_view *self = (const struct tensor_view *)view;
    *slice = self->slice;
    return shown_tensor(self);
}

/* The slice as a matrix, with an unwritten element left empty. */
static void tensor_write_csv(const struct view *view, struct printer *printer)
{
    const struct tensor_view *self = (const struct tensor_view *)view;
    const struct tensor *tensor = shown_tensor(self);
    if (!tensor) {
        task_fail(printer->task, GPUTRACE_E_INVALID, "there are no entries to arrange");
        return;
    }
    struct slice_layout layout = current_placement(self);
    uint64_t row_length = layout.rank == 2 ? layout.lengths[1] : 1;
    struct records csv = records_begin(printer, DUMP_CSV);
    for (uint64_t first = 0; first < layout.count && printer_ok(printer); first += row_length) {
        record_begin(&csv);
        for (uint64_t element = first; element < first + row_length; element++) {
            struct entry entry = {.value.type = TYPE_NONE};
            tensor_entry(tensor, nth_cell(&layout, element), &entry);
            record_value(&csv, NULL, &entry.value);
        }
        record_end(&csv);
    }
    records_finish(&csv);
}

static bool is_of_recording(const struct view *view)
{
    return view->session->recording != NULL;
}

static bool is_of_trace(const struct view *view)
{
    return !is_of_recording(view);
}

const struct view_type tensor_view = {
    .size = sizeof(struct tensor_view),
    .open = tensor_open,
    .ask = tensor_ask,
    .draw = tensor_draw,
    .act = tensor_act,
    .click = tensor_click,
    .follow_focus = tensor_follow_focus,
    .dispatch = tensor_dispatch,
    .accepts_tag = can_be_arranged,
    .tensor = tensor_to_save,
    .write_csv = tensor_write_csv,
    .hints = {{ACT_NEXT_TAG, "binding", is_of_recording},
              {ACT_WRITER, "writer", is_of_recording},
              {ACT_SET_SHAPE, "shape", is_of_recording},
              {ACT_MOMENT, "before", is_of_recording},
              {ACT_EDIT_SLICE, "view", NULL},
              {ACT_SWEEP, "sweep", NULL},
              {ACT_NUMBERS, "numbers", NULL},
              {ACT_TRANSPOSE, "transpose", NULL},
              {ACT_DRILL, "thread", is_of_trace},
              {ACT_NEXT_AXIS, "axis", NULL},
              {ACT_NEXT_TAG, "tag", is_of_trace},
              {ACT_ZOOM_IN, "zoom", NULL}},
};
