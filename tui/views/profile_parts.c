/* Draws the columns of an instruction, and the panel that explains the one in focus. */
#include "tui/views/profile_parts.h"

#include "trace/report/describe_profile.h"
#include "trace/report/instruction_report.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/page.h"
#include "tui/widgets/stall_bar.h"

enum {
    PANEL_LINES = 8,
    SHARE_WIDTH = 6,
    TEXT_WIDTH = 52, /* that most instructions fit in */
    LEAST_SOURCE_WIDTH = 16,
    WIDTH_FOR_REASONS = 72,
    WIDTH_FOR_LONG_BARS = 110,
    SHORT_BAR = 6,
    REASON_WIDTH = 13,
    NEGLIGIBLE = 2000 /* one sample in so many shows as 0.0% */
};

/* ---- The frame ---- */

/* It is said of the kernel as a whole, so it stays put as the focus moves. */
static void draw_note_on_gaps(struct pen *rule, const struct profile_session *session)
{
    const struct profiled_kernel *kernel = session->kernel;
    if (!measures_gaps(kernel) || session->gaps_measured == kernel->instructions.count)
        return;
    struct brief note =
        brief(" issue gaps need %d selected samples: %s of %s have them ", LEAST_SELECTED,
              brief_count(session->gaps_measured).text, brief_count(kernel->instructions.count).text);
    if (display_width(note.text) > pen_room(rule))
        return;
    pen_at_end(rule, ROLE_FAINT, note.text);
}

static void draw_panel(const struct view *view, struct canvas *canvas, struct rect area)
{
    const struct profile_session *session = view->profiles;
    struct pen rule = take_line(canvas, &area);
    pen_repeat(&rule, ROLE_FAINT, glyph(canvas, "─", "-"), 2);
    if (peak_weight(session) && focus_is_on_hot_spot(session))
        pen_format(&rule, ROLE_STRONG, " hot spot %zu ", session->hot_spot + 1);
    draw_note_on_gaps(&rule, session);
    draw_rule(&rule);

    struct page page = {0};
    struct printer printer = page_printer(view->app->task, &page);
    explain_instruction(&printer, session->profile, session->kernel, &session->insights, session->focus);
    if (printer_finish(&printer))
        page_draw(&page, canvas, area);
    page_free(&page);
}

struct rect draw_profile_frame(const struct view *view, struct canvas *canvas)
{
    const struct profile_session *session = view->profiles;
    struct rect area = view->app->body;
    if (has_reasons(session->kernel) && peak_weight(session))
        draw_reason_key(take_line(canvas, &area), session->profile, session->kernel);

    /* Without stall reasons there is less to say. */
    int panel_lines = has_reasons(session->kernel) ? PANEL_LINES : PANEL_LINES / 2;
    draw_panel(view, canvas, take_bottom(&area, MIN(panel_lines, (area.height + 2) / 3)));
    return area;
}

/* ---- An instruction ---- */

void draw_samples(struct pen *pen, const struct profile_session *session, size_t at, int bar_width)
{
    if (!peak_weight(session))
        return;
    const uint64_t *figures = session->kernel->instructions.items[at].figures;
    uint64_t total = weight_of(session->kernel->totals);
    enum role role = weight_of(figures) < total / NEGLIGIBLE ? ROLE_FAINT : ROLE_PLAIN;
    pen_right(pen, role, share_text(weight_of(figures), total).text, SHARE_WIDTH);
    pen_text(pen, ROLE_PLAIN, " ");
    if (bar_width) {
        draw_stall_bar(pen, figures, peak_weight(session), bar_width);
        pen_text(pen, ROLE_PLAIN, " ");
    }
}

void draw_searched(struct pen *pen, const struct profile_session *session, enum role role, const char *text)
{
    const struct profile_search *search = &session->search;
    int length = (int)strlen(search->text);
    uint8_t flags = pen->flags;
    for (const char *match = find_match(search, text); match; match = find_match(search, text)) {
        pen_format(pen, role, "%.*s", (int)(match - text), text);
        pen->flags = 0; /* a match keeps its own look on the selected line */
        pen_format(pen, ROLE_MATCH, "%.*s", length, match);
        pen->flags = flags;
        text = match + length;
    }
    pen_format(pen, role, "%s", text);
}

/* The code of a source line is shown where that line starts, and not again beside each of its instructions.
 */
static void draw_source(struct pen pen, const struct profile_session *session, size_t at)
{
    const struct instruction *instruction = &session->kernel->instructions.items[at];
    draw_searched(&pen, session, ROLE_FAINT, instruction_source_text(instruction).text);
    if (!instruction->code)
        return;
    bool repeats =
        at > 0 && instruction[-1].line == instruction->line && instruction[-1].file == instruction->file;
    if (!repeats || find_match(&session->search, instruction->code)) {
        pen_text(&pen, ROLE_PLAIN, "  ");
        draw_searched(&pen, session, ROLE_FAINT, instruction->code + strspn(instruction->code, " \t"));
    }
}

void draw_instruction_text(struct pen pen, const struct profile_session *session, size_t at)
{
    const struct instruction *instruction = &session->kernel->instructions.items[at];
    const uint64_t *figures = instruction->figures;
    if (instruction->file && pen_room(&pen) >= TEXT_WIDTH + LEAST_SOURCE_WIDTH) {
        struct pen source = pen;
        pen.end = pen.x + TEXT_WIDTH;
        source.x = pen.end + 1;
        draw_source(source, session, at);
    }
    if (split_with(&session->insights, at))
        pen_at_end(&pen, ROLE_WARNING, " split ");
    if (figures[FIGURE_SECTORS + EXCESS] || figures[FIGURE_WAVEFRONTS + EXCESS])
        pen_at_end(&pen, ROLE_BAD, " excess ");

    bool is_hot = peak_weight(session) && weight_of(figures) > peak_weight(session) / 4;
    draw_searched(&pen, session, is_hot ? ROLE_STRONG : ROLE_PLAIN, instruction->text);

    /* A branch names an address in memory or a label, and neither is what the listing shows. */
    size_t target = session->jumps.rows[at].target;
    if (target != NO_INSTRUCTION && (session->kernel->base || instruction->names_label))
        pen_format(&pen, ROLE_FAINT, "  %s %s", glyph(pen.canvas, "→", "->"),
                   offset_text(&session->kernel->instructions.items[target]).text);
}

/* ---- A hot spot ---- */

const char *hot_spots_name(const struct profile_session *session)
{
    return peak_weight(session) ? "hot spots" : "splits and MMAs";
}

static void draw_commonest_reason(struct pen *pen, const struct profile_session *session, size_t at)
{
    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(session->kernel->instructions.items[at].figures, reasons);
    pen_left(pen, ROLE_PLAIN, count ? session->profile->reasons[reasons[0]] : "", REASON_WIDTH);
    pen_text(pen, ROLE_PLAIN, " ");
}

void draw_hot_spot(struct pen pen, const struct profile_session *session, size_t number)
{
    size_t at = session->hot_spots.items[number].instruction;
    const struct instruction *instruction = &session->kernel->instructions.items[at];
    int width = pen_room(&pen);
    if (width < WIDTH_FOR_REASONS) {
        draw_samples(&pen, session, at, SHORT_BAR);
        pen_format(&pen, ROLE_FAINT, "%s ", offset_text(instruction).text);
        struct span opcode = sass_parse(instruction->text).opcode;
        pen_format(&pen, ROLE_PLAIN, "%.*s", (int)opcode.length, opcode.start);
        return;
    }

    int rank_width = (int)strlen(brief_unsigned(session->hot_spots.count).text);
    pen_format(&pen, ROLE_FAINT, "%*zu ", rank_width + 1, number + 1);
    draw_samples(&pen, session, at, width >= WIDTH_FOR_LONG_BARS ? BAR_CELLS : BAR_CELLS / 2);
    if (has_reasons(session->kernel))
        draw_commonest_reason(&pen, session, at);
    draw_searched(&pen, session, ROLE_FAINT, offset_text(instruction).text);
    pen_text(&pen, ROLE_PLAIN, "  ");
    draw_instruction_text(pen, session, at);
}
