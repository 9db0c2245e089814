/* The request that the entry in focus belongs to, as lanes against sectors or banks. */
#include "trace/report/access_report.h"
#include "tui/app.h"

enum { LABEL_WIDTH = 11, WORDS_PER_SECTOR = SECTOR_BYTES / BANK_BYTES, MOST_ROWS_SEARCHED = 1 << 22 };

static const struct index *index_of(const struct app *app)
{
    return &app_indexed(app)->index;
}

static unsigned warp_width(const struct app *app)
{
    return choose_warp_size(app_trace(app), app->access.warp).width;
}

/* Moves the focus to the first access from `row` on, in either direction, within `rows`. */
static bool focus_on_access(struct app *app, struct row_range rows, uint32_t row, int step)
{
    for (int searched = 0; row >= rows.first && row < rows.end && searched < MOST_ROWS_SEARCHED;
         searched++, row += (uint32_t)step) {
        struct entry entry = entry_in_row(index_of(app), row);
        if (is_access(entry.kind)) {
            app->focus = entry.position;
            return true;
        }
    }
    return false;
}

void show_access(struct app *app)
{
    struct row_range all = {0, index_of(app)->count};
    uint32_t row = app->focus == NO_POSITION ? 0 : index_row_of(index_of(app), app->focus);
    if (app->view == &access_view)
        app_show(app, &table_view);
    else if (focus_on_access(app, all, row, 1) || focus_on_access(app, all, row, -1))
        app_show(app, &access_view);
    else
        app_notice(app, "no addresses are logged here: use dbg_global, dbg_shared or --watch-access");
}

/* ---- Drawing ---- */

static int cell_width(struct rect area)
{
    return area.width >= LABEL_WIDTH + 3 * BANKS + 4 ? 3 : 2;
}

static void draw_ruler(struct pen pen, bool is_shared, int width)
{
    pen_field(&pen, ROLE_FAINT, is_shared ? "wavefront " : "address ", LABEL_WIDTH);
    for (int word = 0; word < BANKS; word += WORDS_PER_SECTOR)
        pen_field(&pen, ROLE_FAINT,
                  is_shared ? brief(" bank %d", word).text : brief(" +%d", word * BANK_BYTES).text,
                  -(width * WORDS_PER_SECTOR + 1));
}

/* A dot is a word that is moved but not used. */
static void draw_row(struct pen pen, const struct request_picture *picture, unsigned row, bool is_shared,
                     unsigned own_lane, int width)
{
    const uint8_t *lanes = picture->lanes[row];
    bool is_moved = true;
    pen_field(&pen, ROLE_FAINT,
              is_shared ? brief("%u ", row + 1).text
                        : brief("%" PRIx32 " ", (uint32_t)picture->addresses[row]).text,
              LABEL_WIDTH);
    for (int word = 0; word < BANKS; word++) {
        if (word % WORDS_PER_SECTOR == 0) {
            pen_text(&pen, ROLE_FAINT, glyph(pen.canvas, "│", "|"));
            is_moved = is_shared;
            for (int i = 0; i < WORDS_PER_SECTOR; i++)
                is_moved |= lanes[word + i] != NO_LANE;
        }
        enum role role = lanes[word] % 2 ? ROLE_ACCENT : ROLE_STRONG;
        pen.flags = lanes[word] == own_lane ? CELL_SELECTED : 0;
        if (lanes[word] == NO_LANE)
            pen_field(&pen, is_shared ? ROLE_FAINT : ROLE_BAD, is_moved ? glyph(pen.canvas, "·", ".") : "",
                      width);
        else if (word > 0 && lanes[word] == lanes[word - 1])
            pen_repeat(&pen, role, glyph(pen.canvas, "─", "-"), width);
        else
            pen_field(&pen, role, brief("%d", width == 2 ? lanes[word] % 100 : lanes[word]).text, width);
        pen.flags = 0;
    }
    pen_text(&pen, ROLE_FAINT, glyph(pen.canvas, "│", "|"));
}

static void draw_picture(struct canvas *canvas, struct rect area, struct request_view request,
                         unsigned own_lane)
{
    struct request_picture picture;
    draw_request(request, &picture);
    draw_ruler(pen_at(canvas, take_top(&area, 1), 0), request.is_shared, cell_width(area));
    int shown = (int)picture.rows > area.height ? MAX(area.height - 1, 0) : (int)picture.rows;
    for (int row = 0; row < shown; row++)
        draw_row(pen_at(canvas, area, row), &picture, (unsigned)row, request.is_shared, own_lane,
                 cell_width(area));
    struct pen pen = pen_at(canvas, area, shown);
    if (shown < (int)picture.rows)
        pen_format(&pen, ROLE_FAINT, "%*sand %d more%s", LABEL_WIDTH, "", (int)picture.rows - shown,
                   picture.rows == PICTURE_ROWS ? ", at least" : "");
}

static void draw_heading(struct canvas *canvas, struct rect *area, const struct entry *entry, uint32_t turn)
{
    struct source_line source = entry_source(entry);
    struct span code = source_text(source);
    struct text text = {0};
    struct brief spare;
    struct pen pen = pen_at(canvas, take_top(area, 1), 0);
    pen_format(&pen, ROLE_ACCENT, " %s", entry_tag_name(entry, &spare));
    text_format(&text, "  %s request %" PRIu32 " in the warp of ", kind_names[entry->kind], turn);
    describe_thread(entry->dispatch, entry->thread, &text);
    pen_built(&pen, ROLE_PLAIN, &text);
    while (code.length && (*code.start == ' ' || *code.start == '\t'))
        code = (struct span){code.start + 1, code.length - 1};
    pen = pen_at(canvas, take_top(area, source.line != 0), 0);
    pen_format(&pen, ROLE_FAINT, " %s  %.*s", source_line_text(source).text, (int)code.length,
               code.start ? code.start : "");
}

static void draw_verdict(struct canvas *canvas, struct rect *area, struct request_view request)
{
    struct text verdict = {0}, advice = {0};
    describe_request(request, &verdict);
    advise_on_request(request, &advice);
    draw_wrapped(canvas, area, advice.length ? ROLE_BAD : ROLE_GOOD, text_string(&verdict));
    draw_wrapped(canvas, area, ROLE_PLAIN, text_string(&advice));
    take_top(area, 1);
    text_free(&verdict);
    text_free(&advice);
}

static void access_draw(struct app *app, struct canvas *canvas)
{
    struct task task = {0};
    struct rect area = app->body;
    struct entry entry = entry_at(app_trace(app), app->focus);
    struct warp warp = {&task, index_of(app), .width = warp_width(app)};
    uint32_t row = index_row_of(warp.index, app->focus);
    uint32_t request = warp_read(&warp, row) ? warp_request_of(&warp, row) : NO_REQUEST;
    if (request == NO_REQUEST) {
        draw_message(canvas, area, task.error.message);
    } else {
        draw_heading(canvas, &area, &entry, warp.requests.items[request].turn);
        draw_verdict(canvas, &area, warp_view(&warp, request));
        draw_picture(canvas, area, warp_view(&warp, request),
                     lane_in_warp(&entry.dispatch->geometry, entry.thread, warp.width));
    }
    warp_free(&warp);
}

/* ---- Keys ---- */

/* To the same step of the nearest thread that leads a warp. */
static void step_warp(struct app *app, uint32_t row, bool forward)
{
    struct warp warp = {.index = index_of(app), .width = warp_width(app)};
    struct row_range rows = index_thread_rows(warp.index, row);
    uint32_t step = row - rows.first;
    while (forward ? rows.end < warp.index->count : rows.first > 0) {
        rows = index_thread_rows(warp.index, forward ? rows.end : rows.first - 1);
        row = MIN(rows.first + step, rows.end - 1);
        if (leads_warp(&warp, rows.first)) {
            (void)(focus_on_access(app, rows, row, 1) || focus_on_access(app, rows, row, -1));
            return;
        }
    }
}

static bool access_act(struct app *app, enum action action)
{
    uint32_t row = index_row_of(index_of(app), app->focus);
    struct row_range rows = index_thread_rows(index_of(app), row);
    switch (action) {
    case ACT_UP: focus_on_access(app, rows, row - 1, -1); return true;
    case ACT_DOWN: focus_on_access(app, rows, row + 1, 1); return true;
    case ACT_FIRST: focus_on_access(app, rows, rows.first, 1); return true;
    case ACT_LAST: focus_on_access(app, rows, rows.end - 1, -1); return true;
    case ACT_LEFT:
    case ACT_RIGHT: step_warp(app, row, action == ACT_RIGHT); return true;
    default: return false;
    }
}

const struct view access_view = {
    .draw = access_draw,
    .act = access_act,
    .hints = {{ACT_BACK, "back"}, {ACT_DOWN, "next access"}, {ACT_RIGHT, "next warp"}},
};
