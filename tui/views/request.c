/* The request view: the warp's memory request that the access in focus belongs to, drawn as lanes against
 * sectors or banks. Its only state is the focus. */
#include "trace/report/access_report.h"
#include "trace/report/describe.h"
#include "tui/app/trace_session.h"
#include "tui/widgets/layout.h"

enum {
    LABEL_WIDTH = 11,
    WORDS_PER_SECTOR = SECTOR_BYTES / BANK_BYTES,
    NARROW_CELL = 2,
    WIDE_CELL = 3,
    MOST_ROWS_SEARCHED = 1 << 22 /* between a key and its frame */
};

#define NO_ADDRESSES "no addresses are logged here: use dbg_global, dbg_shared or --watch-access"

static unsigned warp_width(const struct trace_session *session)
{
    return choose_warp_size(session_trace(session), session->warp_width).width;
}

/* Moves the focus to the first access from `row` on, in either direction, within `rows`. */
static bool focus_on_access(struct trace_session *session, struct row_range rows, int64_t row, bool forward)
{
    for (int searched = 0; searched < MOST_ROWS_SEARCHED && row >= rows.first && row < rows.end; searched++) {
        struct entry entry = entry_in_row(session_index(session), (uint32_t)row);
        if (is_access(entry.kind)) {
            session->focus = entry.position;
            return true;
        }
        row += forward ? 1 : -1;
    }
    return false;
}

/* It looks forward first, and then back. */
static bool focus_on_access_near(struct trace_session *session, struct row_range rows, uint32_t row)
{
    return focus_on_access(session, rows, row, true) || focus_on_access(session, rows, row, false);
}

/* The keys that all views share may have moved the focus to an entry of another kind. */
static bool keep_focus_on_access(struct trace_session *session)
{
    struct row_range all = {.end = session_index(session)->count};
    return focus_on_access_near(session, all, session_focused_row(session));
}

static bool request_open(struct view *view)
{
    bool has_access = keep_focus_on_access(view->session);
    if (!has_access)
        app_notice(view->app, NO_ADDRESSES);
    return has_access;
}

/* ---- Drawing ---- */

/* A request as rows of 32 words: a row is a wavefront of shared memory, or four sectors of global memory. */
struct diagram {
    struct request_picture picture;
    bool is_shared;
    unsigned own_lane; /* of the access in focus */
    int cell_width;
};

static void draw_ruler(const struct diagram *diagram, struct pen pen)
{
    int sector_width = diagram->cell_width * WORDS_PER_SECTOR + 1;
    pen_right(&pen, ROLE_FAINT, diagram->is_shared ? "wavefront " : "address ", LABEL_WIDTH);
    for (int word = 0; word < BANKS; word += WORDS_PER_SECTOR) {
        struct brief label = diagram->is_shared ? brief(" bank %d", word) : brief(" +%d", word * BANK_BYTES);
        pen_left(&pen, ROLE_FAINT, label.text, sector_width);
    }
}

static bool sector_is_touched(const uint8_t *lanes, int word)
{
    int first = word - word % WORDS_PER_SECTOR;
    for (int i = first; i < first + WORDS_PER_SECTOR; i++)
        if (lanes[i] != NO_LANE)
            return true;
    return false;
}

/* A word shows the lane that uses it, or a line if that is the lane of the word before. One that no lane uses
 * is a dot. In global memory only those get one that are moved all the same, as the rest of a sector is. */
static void draw_word(const struct diagram *diagram, struct pen *pen, const uint8_t *lanes, int word)
{
    const char *dot = glyph(pen->canvas, "·", ".");
    int width = diagram->cell_width;
    int lane = lanes[word];
    enum role role = lane % 2 ? ROLE_ACCENT : ROLE_STRONG;
    if (lane == NO_LANE && diagram->is_shared)
        pen_right(pen, ROLE_FAINT, dot, width);
    else if (lane == NO_LANE)
        pen_right(pen, ROLE_FAINT, sector_is_touched(lanes, word) ? dot : "", width);
    else if (word > 0 && lane == lanes[word - 1])
        pen_repeat(pen, role, glyph(pen->canvas, "─", "-"), width);
    else
        pen_right(pen, role, brief("%d", width == NARROW_CELL ? lane % 100 : lane).text, width);
}

static void draw_row(const struct diagram *diagram, struct pen pen, unsigned row)
{
    const uint8_t *lanes = diagram->picture.lanes[row];
    const char *border = glyph(pen.canvas, "│", "|");
    if (diagram->is_shared)
        pen_right(&pen, ROLE_FAINT, brief("%u ", row + 1).text, LABEL_WIDTH);
    else
        pen_right(&pen, ROLE_FAINT, brief("%" PRIx32 " ", (uint32_t)diagram->picture.addresses[row]).text,
                  LABEL_WIDTH);
    for (int word = 0; word < BANKS; word++) {
        if (word % WORDS_PER_SECTOR == 0)
            pen_text(&pen, ROLE_FAINT, border);
        pen.flags = lanes[word] == diagram->own_lane ? CELL_SELECTED : 0;
        draw_word(diagram, &pen, lanes, word);
        pen.flags = 0;
    }
    pen_text(&pen, ROLE_FAINT, border);
}

static void draw_key(const struct diagram *diagram, struct pen pen)
{
    pen_format(&pen, ROLE_FAINT, "%*sa number is a lane; %s is a word that %s", LABEL_WIDTH, "",
               glyph(pen.canvas, "·", "."), diagram->is_shared ? "no lane uses" : "is moved but not used");
}

static void draw_diagram(struct canvas *canvas, struct rect area, struct request_view request,
                         unsigned own_lane)
{
    struct diagram diagram = {
        .is_shared = request.is_shared, .own_lane = own_lane, .cell_width = NARROW_CELL};
    if (area.width >= LABEL_WIDTH + WIDE_CELL * BANKS + BANKS / WORDS_PER_SECTOR)
        diagram.cell_width = WIDE_CELL;
    draw_request(request, &diagram.picture);
    draw_ruler(&diagram, take_line(canvas, &area));

    int rows = (int)diagram.picture.rows;
    int shown = rows > area.height ? MAX(area.height - 1, 0) : rows;
    for (int row = 0; row < shown; row++)
        draw_row(&diagram, pen_at(canvas, area, row), (unsigned)row);
    if (shown < rows) {
        struct pen pen = pen_at(canvas, area, shown);
        pen_format(&pen, ROLE_FAINT, "%*sand %d more%s", LABEL_WIDTH, "", rows - shown,
                   rows == PICTURE_ROWS ? ", at least" : "");
    } else {
        draw_key(&diagram, pen_at(canvas, area, shown + 1));
    }
}

/* Says which request it is and where in the source, and takes those lines off `area`. */
static void draw_title(struct canvas *canvas, struct rect *area, const struct entry *entry, uint32_t turn)
{
    struct brief spare;
    struct pen pen = take_line(canvas, area);
    pen_format(&pen, ROLE_ACCENT, " %s", entry_tag_name(entry, &spare));
    struct text text = {0};
    text_format(&text, "  %s request %" PRIu32 " in the warp of ", kind_names[entry->kind], turn);
    describe_thread(entry->dispatch, entry->thread, &text);
    pen_take_text(&pen, ROLE_PLAIN, &text);

    struct source_line source = entry_source(entry);
    if (!source.line)
        return;
    struct span code = source_text(source);
    if (!code.start)
        code = span_of("");
    size_t indent = MIN(strspn(code.start, " \t"), code.length);
    pen = take_line(canvas, area);
    pen_format(&pen, ROLE_FAINT, " %s  %.*s", source_line_text(source).text, (int)(code.length - indent),
               code.start + indent);
}

/* Says what the request costs and what would help, and takes those lines off `area`. */
static void draw_verdict(struct canvas *canvas, struct rect *area, struct request_view request)
{
    struct text cost = {0};
    struct text advice = {0};
    describe_request(request, &cost);
    advise_on_request(request, &advice);
    draw_wrapped(canvas, area, advice.length ? ROLE_BAD : ROLE_GOOD, text_string(&cost));
    draw_wrapped(canvas, area, ROLE_PLAIN, text_string(&advice));
    take_top(area, 1);
    text_free(&cost);
    text_free(&advice);
}

static void request_draw(struct view *view, struct canvas *canvas)
{
    const struct trace_session *session = view->session;
    struct rect area = view->app->body;
    if (!keep_focus_on_access(view->session)) {
        draw_message(canvas, area, NO_ADDRESSES);
        return;
    }
    struct task task = {0};
    struct warp warp = {.task = &task, .index = session_index(session), .width = warp_width(session)};
    uint32_t row = session_focused_row(session);
    uint32_t request = warp_read(&warp, row) ? warp_request_of(&warp, row) : NO_REQUEST;
    if (request == NO_REQUEST) {
        draw_message(canvas, area, task.error.message);
    } else {
        struct entry entry = entry_in_row(warp.index, row);
        unsigned lane = lane_in_warp(&entry.dispatch->geometry, entry.thread, warp.width);
        draw_title(canvas, &area, &entry, warp.requests.items[request].turn);
        draw_verdict(canvas, &area, warp_view(&warp, request));
        draw_diagram(canvas, area, warp_view(&warp, request), lane);
    }
    warp_free(&warp);
}

/* ---- Input ---- */

/* Goes to the nearest thread that leads a warp, at the same step of its program. */
static void step_warp(struct trace_session *session, bool forward)
{
    struct warp warp = {.index = session_index(session), .width = warp_width(session)};
    uint32_t row = session_focused_row(session);
    struct row_range thread = index_thread_rows(warp.index, row);
    uint32_t step = row - thread.first;
    while (forward ? thread.end < warp.index->count : thread.first > 0) {
        thread = index_thread_rows(warp.index, forward ? thread.end : thread.first - 1);
        if (leads_warp(&warp, thread.first)) {
            focus_on_access_near(session, thread, MIN(thread.first + step, thread.end - 1));
            return;
        }
    }
}

static bool request_act(struct view *view, enum action action)
{
    struct trace_session *session = view->session;
    if (!keep_focus_on_access(session))
        return false;
    int64_t row = session_focused_row(session);
    struct row_range thread = index_thread_rows(session_index(session), (uint32_t)row);
    switch (action) {
    case ACT_UP: focus_on_access(session, thread, row - 1, false); break;
    case ACT_DOWN: focus_on_access(session, thread, row + 1, true); break;
    case ACT_FIRST: focus_on_access(session, thread, thread.first, true); break;
    case ACT_LAST: focus_on_access(session, thread, thread.end - 1, false); break;
    case ACT_LEFT:
    case ACT_RIGHT: step_warp(session, action == ACT_RIGHT); break;
    default: return false;
    }
    return true;
}

const struct view_type request_view = {
    .size = sizeof(struct view),
    .open = request_open,
    .draw = request_draw,
    .act = request_act,
    .ignores_filter = true,
    .hints = {{ACT_BACK, "back", NULL}, {ACT_DOWN, "access", NULL}, {ACT_RIGHT, "warp", NULL}},
};
