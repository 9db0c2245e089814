/* Draws numbered lines of source, without the indentation that they all share. Where a kernel has no lines,
 * its instructions take their place. */
#include "tui/widgets/source.h"

static struct span text_of_line(struct source_line focus, uint32_t line)
{
    return source_text((struct source_line){.file = focus.file, .line = line});
}

static size_t indent_of(struct span line)
{
    return strspn(line.start, " \t");
}

/* The least indent among `count` lines from `first` on. Blank lines have no say. */
static size_t common_indent(struct source_line focus, uint32_t first, int count)
{
    size_t least = SIZE_MAX;
    for (int i = 0; i < count; i++) {
        struct span line = text_of_line(focus, first + (uint32_t)i);
        if (line.start && indent_of(line) < line.length)
            least = MIN(least, indent_of(line));
    }
    return least;
}

/* ---- One line ---- */

void draw_gutter(struct pen *pen, const struct code_line *line, bool own_is_newer, const char *mark,
                 enum role role)
{
    bool is_added = (line->change == LINE_OWN) == own_is_newer;
    struct brief number = line->number ? brief_unsigned(line->number) : (struct brief){""};
    pen_right(pen, mark ? role : ROLE_FAINT, number.text, 5);
    if (line->change == LINE_SAME)
        pen_text(pen, ROLE_PLAIN, " ");
    else if (is_added)
        pen_text(pen, ROLE_GOOD, "+");
    else
        pen_text(pen, ROLE_BAD, "-");
    if (mark)
        pen_text(pen, role, mark);
    else
        pen_text(pen, ROLE_PLAIN, " ");
    pen_text(pen, ROLE_PLAIN, " ");
}

/* A line that is only the other run's is no part of this text, so it neither starts nor ends a comment. */
void draw_code_line(struct pen *pen, const struct code_line *line, struct code_style *style)
{
    struct code_style gone = {
        .indent = style->indent, .search = style->search, .is_plain = true, .role = ROLE_FAINT};
    draw_code(pen, line->text, line->change == LINE_OTHER ? &gone : style);
}

/* ---- Excerpts ---- */

/* From line `first` on, with the focus and line `also` marked. */
static void draw_excerpt(struct canvas *canvas, struct rect area, struct source_line focus, uint32_t first,
                         uint32_t also)
{
    struct code_style style = {.indent = common_indent(focus, first, area.height)};
    start_code_at(&style, focus.file, text_of_line(focus, first).start);
    for (int i = 0; i < area.height; i++) {
        uint32_t number = first + (uint32_t)i;
        struct code_line line = {.text = text_of_line(focus, number), .number = number};
        if (!line.text.start)
            return;
        bool is_marked = number == focus.line || number == also;
        struct pen pen = pen_at(canvas, area, i);
        style.role = is_marked ? ROLE_STRONG : ROLE_PLAIN;
        draw_gutter(&pen, &line, true, is_marked ? glyph(canvas, "▶", ">") : NULL, ROLE_ACCENT);
        draw_code_line(&pen, &line, &style);
    }
}

/* What leads up to a line explains it, so two thirds of the room go to that. */
static uint32_t lines_before_focus(int height)
{
    if (height == 2)
        return 1;
    return (uint32_t)MAX(height - 1, 0) * 2 / 3;
}

void draw_source(struct canvas *canvas, struct rect area, struct source_line focus)
{
    if (focus.listing)
        focus = instruction_line(focus);
    if (!source_text(focus).start) {
        struct pen pen = pen_at(canvas, area, 0);
        if (focus.line)
            pen_format(&pen, ROLE_FAINT, " %s (the trace has no source text)", source_line_text(focus).text);
        else
            pen_format(&pen, ROLE_FAINT, " the file records no lines");
        return;
    }
    uint32_t first = focus.line - MIN(lines_before_focus(area.height), focus.line - 1);
    while (first > 1 && !text_of_line(focus, first + (uint32_t)MAX(area.height, 1) - 1).start)
        first--; /* the file ends before the room does */
    draw_excerpt(canvas, area, focus, first, 0);
}

void draw_two_sources(struct canvas *canvas, struct rect area, struct source_line focus,
                      struct source_line other)
{
    struct source_line own_line = focus.listing ? instruction_line(focus) : focus;
    struct source_line other_line = other.listing ? instruction_line(other) : other;
    uint32_t low = MIN(own_line.line, other_line.line);
    uint32_t span = MAX(own_line.line, other_line.line) - low + 1;
    bool have_text = source_text(own_line).start && source_text(other_line).start;
    if (have_text && own_line.file == other_line.file && span <= (uint32_t)area.height) {
        uint32_t before = lines_before_focus(area.height - (int)span + 1);
        draw_excerpt(canvas, area, own_line, low - MIN(before, low - 1), other_line.line);
        return;
    }

    /* The earlier line comes first, so neither excerpt can reach into the other. */
    bool own_is_first = own_line.line <= other_line.line;
    struct rect lower = take_bottom(&area, area.height / 2);
    if (area.height > 3)
        take_bottom(&area, 1);
    draw_source(canvas, area, own_is_first ? focus : other);
    draw_source(canvas, lower, own_is_first ? other : focus);
}

/* ---- Changes ---- */

void draw_source_changes(struct canvas *canvas, struct rect area, const struct code *code)
{
    size_t indent = SIZE_MAX;
    for (size_t i = 0; i < code->lines.count; i++) {
        struct span text = code->lines.items[i].text;
        if (code->lines.items[i].change != LINE_SAME && indent_of(text) < text.length)
            indent = MIN(indent, indent_of(text));
    }
    for (size_t i = 0; i < code->lines.count && area.height > 0; i++) {
        const struct code_line *line = &code->lines.items[i];
        if (line->change == LINE_SAME)
            continue;
        struct pen pen = take_line(canvas, &area);
        draw_gutter(&pen, line, true, NULL, ROLE_PLAIN);
        draw_code_line(&pen, line, &(struct code_style){.indent = indent});
    }
}

struct brief source_changes_text(const struct code *code)
{
    if (!code || !code->is_compared)
        return (struct brief){""};
    if (changed_lines(code) == 0)
        return brief("A has the same source");
    return brief("%s added, %zu removed", brief_plural(code->changes[LINE_OWN], "line", "lines").text,
                 code->changes[LINE_OTHER]);
}
