/* Draws the list of findings, and where in the grid one of them lies. */
#include "tui/views/finding_panes.h"

#include "trace/report/describe.h"
#include "tui/jobs/source_jobs.h"
#include "tui/widgets/layout.h"

enum { COLUMN_KIND, COLUMN_LINE, COLUMN_COUNT, COLUMN_TAG, COLUMN_WHERE, FINDING_COLUMNS };

static const struct column columns[FINDING_COLUMNS] = {
    [COLUMN_KIND] = {"finding", .least_width = 12},
    [COLUMN_LINE] = {"line", .to_right = true},
    [COLUMN_COUNT] = {"count", .to_right = true},
    [COLUMN_TAG] = {"tag", .least_width = 8, .drop_order = 2},
    [COLUMN_WHERE] = {"where", .least_width = 16, .drop_order = 1},
};

static void fill_line(const void *session, uint64_t line, struct table_text cells[MAX_COLUMNS])
{
    struct listed_finding listed = listed_finding(session, line);
    cells[COLUMN_KIND] = (struct table_text){listed.name, listed.role};
    if (listed.source.line)
        cells[COLUMN_LINE] = (struct table_text){brief(":%" PRIu32, listed.source.line), ROLE_FAINT};
    cells[COLUMN_COUNT] = (struct table_text){brief_count(listed.count), ROLE_PLAIN};
    cells[COLUMN_TAG] = (struct table_text){listed.tag, ROLE_ACCENT};

    struct text pattern = {0};
    if (listed.finding && !listed.finding->lost)
        describe_pattern(&listed.finding->explanation, &pattern);
    cells[COLUMN_WHERE] = (struct table_text){brief("%s", text_string(&pattern)), ROLE_PLAIN};
    text_free(&pattern);
}

void draw_finding_list(const struct trace_session *session, struct canvas *canvas, struct rect area,
                       struct scroll *scroll)
{
    struct column_table table = {columns, FINDING_COLUMNS, fill_line, .context = session};
    scroll->line = session->finding;
    draw_column_table(&table, canvas, area, scroll, finding_count(session));
}

/* ---- The affected threads ---- */

/* Those of its first dispatch, which its pattern is about too. Hits that were kept need not show the whole.
 */
static struct strips_choice choose_threads(const struct trace_session *session)
{
    const struct finding *finding = session_finding(session);
    bool has_threads = finding && !finding->lost && finding->affected.count > 0;
    return (struct strips_choice){has_threads ? &finding->affected.items[0] : NULL};
}

void ask_for_affected(struct trace_session *session)
{
    struct strips_choice choice = choose_threads(session);
    if (choice.affected)
        worker_ask(&session->worker, &strips_job,
                   &(struct job_key){.side = session->side, .settings = &choice});
}

int affected_pane_height(const struct trace_session *session)
{
    const struct affected *affected = choose_threads(session).affected;
    if (!affected)
        return 0;
    const struct geometry *geometry = &affected->dispatch->geometry;
    return 1 + (geometry->known == KNOWS_ALL ? geometry_rank(geometry) : 1);
}

void draw_affected_pane(const struct trace_session *session, struct canvas *canvas, struct rect area)
{
    struct strips_choice choice = choose_threads(session);
    if (!choice.affected || area.height == 0)
        return;
    struct text title = {0};
    text_add(&title, "Affected: ");
    size_t lead = title.length;
    describe_pattern(&session_finding(session)->explanation, &title);
    if (title.length == lead)
        text_add(&title, "no short pattern");
    struct brief note = brief_plural(choice.affected->threads.count, "thread", "threads");
    if (session_filter(session))
        append_to(note.text, sizeof note.text, ", unfiltered");
    area = draw_pane(canvas, area, text_string(&title), note.text);
    text_free(&title);

    const struct thread_strips *strips = session_result_for(session, &strips_job, &choice);
    struct entry focus;
    bool has_own = session_focused_entry(session, &focus) && focus.dispatch == choice.affected->dispatch;
    if (strips)
        draw_thread_strips(canvas, area, strips, has_own ? focus.thread : NO_THREAD);
}
