/* Shows a pair of entries as cells, as a sentence and as a row of CSV, and draws the source that it came
 * from. */
#include "tui/views/diff_panes.h"

#include "tui/app/saving.h"
#include "tui/jobs/source_jobs.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/source.h"

const struct column pair_columns[PAIR_COLUMNS] = {
    [PAIR_THREAD] = {"thread", .to_right = true},
    [PAIR_LINE] = {"line", .to_right = true, .drop_order = 2},
    [PAIR_TAG] = {"tag", .least_width = 12},
    [PAIR_ITER] = {"iter", .to_right = true, .drop_order = 1},
    [PAIR_A] = {"A", .to_right = true},
    [PAIR_B] = {"B", .to_right = true},
    [PAIR_ERROR] = {"error", .to_right = true, .drop_order = 3},
};

/* ---- Pairs ---- */

int pair_value_width(int table_width)
{
    enum { OTHER_COLUMNS = 42, LEAST = 8, MOST = 48 };
    return MIN(MAX((table_width - OTHER_COLUMNS) / 2, LEAST), MOST);
}

/* The pair must have both entries. */
static struct error error_of(const struct diff *diff, struct difference at)
{
    struct entry a = difference_entry(diff, at, SIDE_A);
    struct entry b = difference_entry(diff, at, SIDE_B);
    struct error error;
    compare_values(&a.value, &b.value, &diff->tolerance, &error);
    error.incomparable |= a.kind != b.kind && !a.dispatch->is_array && !b.dispatch->is_array;
    return error;
}

static bool is_finite_pair(const struct diff *diff, struct difference at)
{
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        struct entry entry = difference_entry(diff, at, side);
        if (value_has_nan(&entry.value) || value_has_inf(&entry.value))
            return false;
    }
    return true;
}

static struct table_text error_cell(const struct diff *diff, struct history_line line)
{
    if (line.pairing == PAIR_UNSEEN)
        return (struct table_text){{"not listed"}, ROLE_FAINT};
    if (!difference_is_paired(line.at))
        return (struct table_text){brief("only in %c", "AB"[difference_side(line.at)]), ROLE_WARNING};
    struct error error = error_of(diff, line.at);
    if (line.pairing == PAIR_AGREES)
        return (struct table_text){error.absolute > 0 ? short_number(error.absolute) : brief("="),
                                   ROLE_FAINT};
    if (!error.incomparable)
        return (struct table_text){short_number(error.absolute), ROLE_WARNING};
    return (struct table_text){brief("%s", is_finite_pair(diff, line.at) ? "other kind" : "not finite"),
                               ROLE_WARNING};
}

void fill_pair(const struct diff *diff, struct history_line line, int value_width,
               struct table_text cells[MAX_COLUMNS])
{
    bool differs = line.pairing == PAIR_DIFFERS;
    struct entry entry = pair_entry(diff, line.at);
    struct brief spare;
    cells[PAIR_LINE] = (struct table_text){line_number_text(&entry), ROLE_FAINT};
    cells[PAIR_TAG] =
        (struct table_text){brief("%s", entry_label(&entry, &spare)), differs ? ROLE_ACCENT : ROLE_FAINT};
    if (entry.kind != KIND_TENSOR)
        cells[PAIR_ITER] = (struct table_text){brief_unsigned(difference_iter(diff, line.at)), ROLE_FAINT};
    cells[PAIR_ERROR] = error_cell(diff, line);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        cells[PAIR_A + side] = (struct table_text){{"-"}, ROLE_FAINT};
        if (line.at.positions[side] == NO_POSITION)
            continue;
        struct entry own = difference_entry(diff, line.at, side);
        cells[PAIR_A + side] = (struct table_text){fitted_value(&own, value_width),
                                                   value_role(&own, differs ? ROLE_PLAIN : ROLE_FAINT)};
    }
}

void describe_pair(const struct diff *diff, struct difference at, struct text *out)
{
    struct entry entry = pair_entry(diff, at);
    struct brief spare;
    if (!entry.dispatch->is_array)
        text_format(out, "%s: ", thread_name(&entry.dispatch->geometry, entry.thread).text);
    text_add(out, entry_label(&entry, &spare));
    if (entry.kind != KIND_TENSOR && difference_iter(diff, at) > 0)
        text_format(out, " iter %" PRIu32, difference_iter(diff, at));
    if (entry_has_line(&entry))
        text_format(out, " on line %" PRIu32, entry_source(&entry).line);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        struct brief value = {"missing"};
        if (at.positions[side] != NO_POSITION) {
            struct entry own = difference_entry(diff, at, side);
            value = entry_value_text(&own);
        }
        text_format(out, "%s %s in %c", side == SIDE_A ? " is" : ",", value.text, "AB"[side]);
    }
}

struct records begin_pairs_csv(struct printer *printer)
{
    return begin_csv(printer, (const char *[]){"dispatch", "thread", "x", "y", "z", "tag", "index", "iter",
                                               "line", "a", "b", "error", NULL});
}

void record_pair(struct records *csv, const struct diff *diff, struct difference at)
{
    struct entry entry = pair_entry(diff, at);
    struct brief spare;
    record_begin(csv);
    record_thread(csv, entry.dispatch, entry.thread);
    record_string(csv, NULL, entry_tag_name(&entry, &spare));
    record_index(csv, &entry);
    record_number(csv, NULL, true, difference_iter(diff, at));
    record_number(csv, NULL, entry_has_line(&entry), entry_source(&entry).line);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        struct entry own = {.value.type = TYPE_NONE};
        if (at.positions[side] != NO_POSITION)
            own = difference_entry(diff, at, side);
        record_value(csv, NULL, &own.value);
    }
    if (difference_is_paired(at) && !error_of(diff, at).incomparable)
        record_double(csv, error_of(diff, at).absolute);
    else
        record_skip(csv);
    record_end(csv);
}

/* ---- A history ---- */

struct history_table {
    const struct diff *diff;
    const thread_history *history;
    int value_width;
};

static void fill_history_line(const void *context, uint64_t line, struct table_text cells[MAX_COLUMNS])
{
    const struct history_table *table = context;
    fill_pair(table->diff, table->history->items[line], table->value_width, cells);
}

void draw_history(const struct diff *diff, const thread_history *history, struct canvas *canvas,
                  struct rect area, struct scroll *scroll)
{
    struct history_table lines = {diff, history, pair_value_width(area.width)};
    struct column_table table = {pair_columns, PAIR_COLUMNS, fill_history_line, .context = &lines};
    draw_column_table(&table, canvas, area, scroll, history->count);
}

size_t history_line_of(const thread_history *history, struct difference at)
{
    for (size_t i = 0; i < history->count; i++)
        if (memcmp(&history->items[i].at, &at, sizeof at) == 0)
            return i;
    return 0;
}

/* ---- The source ---- */

/* The side that has a line for the pair, and B if both have. */
static enum side side_with_source(const struct diff *diff, struct difference at)
{
    if (!difference_is_paired(at))
        return difference_side(at);
    return difference_entry(diff, at, SIDE_B).location ? SIDE_B : difference_subject(diff, at);
}

struct source_line pair_source(const struct diff *diff, struct difference at)
{
    struct entry entry = difference_entry(diff, at, side_with_source(diff, at));
    return entry_source(&entry);
}

void ask_for_changes(struct trace_session *session, struct difference at)
{
    const struct diff *diff = session_diff(session);
    enum side side = difference_side(at);
    const struct dispatch *dispatch = difference_entry(diff, at, side).dispatch;
    if (side == SIDE_A)
        dispatch = partner_dispatch(diff, side, dispatch);
    if (dispatch)
        ask_for_code(session, SIDE_B, dispatch);
    else if (worker_latest(&session->worker, &code_job))
        worker_forget(&session->worker, &code_job);
}

const struct code *changes_of(const struct trace_session *session)
{
    const struct background_job *job = worker_latest(&session->worker, &code_job);
    return job && job->key.side == SIDE_B ? job->result : NULL;
}

int source_and_changes_height(const struct trace_session *session, int most)
{
    enum { TITLE_AND_TWO_LINES = 3 };
    int changes = changed_lines(changes_of(session));
    return MIN(TITLE_AND_TWO_LINES + (changes ? 1 + changes : 0), most);
}

void draw_source_and_changes(const struct trace_session *session, struct canvas *canvas, struct rect area,
                             struct difference at)
{
    const struct diff *diff = session_diff(session);
    const struct code *code = changes_of(session);
    int changes = changed_lines(code);
    struct brief note = source_changes_text(code);
    struct rect pane = take_bottom(&area, changes ? MIN(1 + changes, area.height * 3 / 5) : 0);
    if (pane.height > 1) {
        struct brief cut = brief("%s%s", note.text, changes >= pane.height ? "; S shows all" : "");
        draw_source_changes(canvas, draw_pane(canvas, pane, "Changed from A to B", cut.text), code);
        *note.text = '\0';
    }
    struct source_line source = pair_source(diff, at);
    struct brief title =
        brief("%.100s in %c", source.file ? source.file->name : "Source", "AB"[side_with_source(diff, at)]);
    draw_source(canvas, draw_pane(canvas, area, title.text, note.text), source);
}

/* ---- For views ---- */

void copy_selected_difference(struct view *view, struct text *out)
{
    const struct difference *selected = selected_difference(view->session);
    if (selected)
        describe_pair(session_diff(view->session), *selected, out);
}

bool line_of_selected_difference(struct view *view, struct source_line *line)
{
    const struct difference *selected = selected_difference(view->session);
    if (!selected)
        return session_focused_line(view->session, line);
    *line = pair_source(session_diff(view->session), *selected);
    return true;
}

void write_differences(const struct view *view, struct printer *printer)
{
    const struct diff *diff = session_diff(view->session);
    if (!diff || diff->differences.count < total_differences(diff)) {
        task_fail(printer->task, GPUTRACE_E_LIMIT,
                  "not all the differences are listed: narrow them with a filter");
        return;
    }
    struct records csv = begin_pairs_csv(printer);
    for (size_t i = 0; i < diff->differences.count && printer_ok(printer); i++)
        record_pair(&csv, diff, diff->differences.items[i]);
    records_finish(&csv);
}
