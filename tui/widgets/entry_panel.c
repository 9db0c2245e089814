/* Draws the entry panel in one of two forms: tall, beside the table, or a few lines high, below it. */
#include "tui/widgets/entry_panel.h"

#include "trace/model/hazard.h"
#include "tui/widgets/entry_text.h"
#include "tui/widgets/layout.h"
#include "tui/widgets/scroll.h"
#include "tui/widgets/source.h"

enum { FIGURE_DIGITS = 5, MOST_HISTORY_ON_A_LINE = 16, LABEL_WIDTH = 14, LEAST_TALL_HEIGHT = 9 };

#define HISTORY_CUT "... "

static bool is_tall(struct rect area)
{
    return area.height >= LEAST_TALL_HEIGHT;
}

/* ---- The tag ---- */

static void draw_tag_counts(struct pen *pen, const struct entry_details *details)
{
    const struct tag_summary *tag = details->tag;
    if (details->is_filtered)
        pen_at_end(pen, ROLE_FAINT, " unfiltered ");
    const struct moments *moments = &tag->entries;
    pen_format(pen, ROLE_STRONG, " %s", tag->name);
    pen_format(pen, ROLE_FAINT, "  %s x%s ", tag_type_text(tag).text, brief_count(moments->count).text);
    if (moments->nan)
        pen_format(pen, ROLE_BAD, " NaN %s ", brief_count(moments->nan).text);
    if (moments->inf)
        pen_format(pen, ROLE_BAD, " Inf %s ", brief_count(moments->inf).text);
}

static void draw_figure(struct pen *pen, const char *label, struct scalar figure)
{
    if (figure.type == TYPE_NONE)
        return;
    struct brief number = scalar_rounded_text(figure, FIGURE_DIGITS);
    if ((int)(strlen(label) + strlen(number.text)) + 3 > pen_room(pen))
        return;
    pen_format(pen, ROLE_FAINT, " %s ", label);
    pen_format(pen, ROLE_PLAIN, "%s ", number.text);
}

static void draw_tag_figures(struct pen *pen, const struct tag_summary *tag)
{
    draw_figure(pen, "min", tag->entries.min);
    draw_figure(pen, "max", tag->entries.max);
    draw_figure(pen, "mean", moments_mean(&tag->entries));
}

void draw_spark(struct pen *pen, unsigned height)
{
    static const char *const blocks[SPARKLINE_LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[SPARKLINE_LEVELS + 1] = {" ", ".", ".", ":", ":", "i", "i", "I", "#"};
    assert(height <= SPARKLINE_LEVELS);
    pen_text(pen, ROLE_ACCENT, glyph(pen->canvas, blocks[height], ascii[height]));
}

/* It is drawn whole or not at all. */
static void draw_sparkline(struct pen *pen, const struct sparkline *sparkline)
{
    pen_text(pen, ROLE_PLAIN, " ");
    if (!sparkline || pen_room(pen) < SPARKLINE_BINS)
        return;
    for (size_t i = 0; i < SPARKLINE_BINS; i++)
        draw_spark(pen, sparkline->heights[i]);
}

/* ---- The thread ---- */

static struct text describe_row(const struct index *index, uint32_t row)
{
    struct entry entry = entry_in_row(index, row);
    struct text text = {0};
    describe_entry(&entry, &text);
    return text;
}

/* The earliest row from which the thread's history, up to `row`, fits in `room`. `row` itself always shows.
 */
static uint32_t first_row_that_fits(const struct index *index, uint32_t thread_start, uint32_t row, int room,
                                    const char *joint)
{
    uint32_t first = row + 1;
    while (first > thread_start && row + 1 - first < MOST_HISTORY_ON_A_LINE) {
        struct text text = describe_row(index, first - 1);
        room -= display_width(text_string(&text)) + display_width(joint);
        text_free(&text);
        if (room < 0 && first <= row)
            break;
        first--;
    }
    return first;
}

/* As many of the thread's entries, up to the selected one, as fit on a line. */
static void draw_history_line(struct pen pen, const struct index *index, const struct entry *entry)
{
    uint32_t row = index_row_of(index, entry->position);
    uint32_t thread_start = index_thread_rows(index, row).first;
    pen_format(&pen, ROLE_STRONG, " %s: ", thread_name(&entry->dispatch->geometry, entry->thread).text);

    if (entry_is_origin(entry)) {
        pen_text(&pen, ROLE_FAINT, "a watch saw this, and logged it as the thread ended");
        return;
    }
    const char *joint = history_joint(pen.canvas->unicode);
    uint32_t first =
        first_row_that_fits(index, thread_start, row, pen_room(&pen) - (int)strlen(HISTORY_CUT), joint);
    if (first > thread_start)
        pen_text(&pen, ROLE_FAINT, HISTORY_CUT);
    for (uint32_t at = first; at <= row; at++) {
        struct entry earlier = entry_in_row(index, at);
        struct text text = describe_row(index, at);
        if (at > first)
            pen_text(&pen, ROLE_FAINT, joint);
        pen_take_text(&pen, value_role(&earlier, ROLE_PLAIN), &text);
    }
}

static void draw_history_item(struct pen pen, const struct entry *entry, bool is_selected)
{
    struct brief spare;
    const char *mark = is_selected ? glyph(pen.canvas, "▶", ">") : " ";
    pen_format(&pen, is_selected ? ROLE_ACCENT : ROLE_FAINT, "%5s %s ", line_number_text(entry).text, mark);
    pen_left(&pen, is_selected ? ROLE_STRONG : ROLE_PLAIN, entry_label(entry, &spare), LABEL_WIDTH);
    pen_format(&pen, value_role(entry, ROLE_PLAIN), " %s", fitted_value(entry, pen_room(&pen) - 1).text);
}

/* The thread's name, and then its entries around the selected one, one to a line. Returns the lines used. */
static int draw_history_list(struct canvas *canvas, struct rect area, const struct index *index,
                             const struct entry *entry)
{
    struct pen pen = take_line(canvas, &area);
    struct text name = {0};
    text_add(&name, " ");
    describe_thread(entry->dispatch, entry->thread, &name);
    pen_take_text(&pen, ROLE_STRONG, &name);

    uint32_t row = index_row_of(index, entry->position);
    struct row_range rows = index_thread_rows(index, row);
    struct scroll scroll = {0};
    scroll_centre(&scroll, row - rows.first, area.height);
    uint64_t end = scroll_lay_out(&scroll, area, rows.end - rows.first);
    for (uint64_t line = scroll.top; line < end; line++) {
        struct entry other = entry_in_row(index, rows.first + (uint32_t)line);
        draw_history_item(pen_at(canvas, area, (int)(line - scroll.top)), &other, line == scroll.line);
    }
    return 1 + (int)(end - scroll.top);
}

/* ---- The panel ---- */

/* Draws the entry's printf text, or the operation that made its NaN, and takes that room off `area`. */
static void draw_entry_message(struct canvas *canvas, struct rect *area, const struct entry *entry)
{
    struct text text = {0};
    text_add(&text, " ");
    if (describe_message(entry, &text)) {
        int lines = is_tall(*area) ? 2 : 1;
        struct pen pen = pen_at(canvas, take_top(area, lines), 0);
        pen_take_text(&pen, value_role(entry, ROLE_PLAIN), &text);
    }
    text_free(&text);
}

/* Such an entry's value says little, so the room goes to what happened, and to the lines of both threads. */
static void draw_hazard(struct canvas *canvas, struct rect area, const struct entry *entry,
                        const struct hazard *hazard)
{
    struct text text = {0};
    describe_message(entry, &text);
    draw_wrapped(canvas, &area, ROLE_BAD, text_string(&text));
    text_free(&text);
    if (is_tall(area))
        take_top(&area, 1);

    struct source_line other = hazard->other_source;
    if ((other.line || other.listing) && hazard->has_other_line)
        draw_two_sources(canvas, area, entry_source(entry), other);
    else
        draw_source(canvas, area, entry_source(entry));
}

static void draw_low_panel(struct canvas *canvas, struct rect area, const struct entry_details *details)
{
    if (details->tag) {
        struct pen pen = take_line(canvas, &area);
        draw_tag_counts(&pen, details);
        draw_tag_figures(&pen, details->tag);
        draw_sparkline(&pen, details->sparkline);
        draw_history_line(take_line(canvas, &area), details->index, details->entry);
        draw_entry_message(canvas, &area, details->entry);
    }
    draw_source(canvas, area, entry_source(details->entry));
}

static void draw_tall_panel(struct canvas *canvas, struct rect area, const struct entry_details *details)
{
    if (details->tag) {
        struct pen pen = take_line(canvas, &area);
        draw_tag_counts(&pen, details);
        pen = take_line(canvas, &area);
        draw_tag_figures(&pen, details->tag);
        pen = take_line(canvas, &area);
        draw_sparkline(&pen, details->sparkline);
        take_top(&area, 1);

        draw_entry_message(canvas, &area, details->entry);
        if (details->hint) {
            draw_wrapped(canvas, &area, ROLE_WARNING, details->hint);
            take_top(&area, 1);
        }

        struct rect upper_half = area;
        upper_half.height /= 2;
        int used = draw_history_list(canvas, upper_half, details->index, details->entry);
        take_top(&area, used + 1);
    }

    struct source_line source = entry_source(details->entry);
    if (source.file) {
        struct pen pen = take_line(canvas, &area);
        pen_format(&pen, ROLE_STRONG, " %s", source.file->name);
    }
    draw_source(canvas, area, source);
}

void draw_entry_panel(struct canvas *canvas, struct rect area, const struct entry_details *details)
{
    assert(details->index || !details->tag);
    enum kind kind = details->entry->kind;
    struct hazard hazard;
    if (entry_hazard(details->entry, &hazard))
        draw_hazard(canvas, area, details->entry, &hazard);
    else if (kind == KIND_UNDEFINED || kind == KIND_SUSPECT || kind == KIND_LOOP)
        draw_hazard(canvas, area, details->entry, &(struct hazard){0});
    else if (is_tall(area))
        draw_tall_panel(canvas, area, details);
    else
        draw_low_panel(canvas, area, details);
}
