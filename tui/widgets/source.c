/* Draws numbered lines of source, without the indentation that they all share. Where a kernel has no lines,
 * its instructions take their place. */
#include "tui/widgets/source.h"

enum { MAX_LINE_BYTES = 1000 };

#define TAB_AS_SPACES "    "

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

static void draw_line(struct pen pen, struct source_line focus, uint32_t number, size_t indent)
{
    struct span line = text_of_line(focus, number);
    if (!line.start)
        return;
    struct text text = {0};
    for (size_t i = MIN(indent, indent_of(line)); i < MIN(line.length, MAX_LINE_BYTES); i++) {
        if (line.start[i] == '\t')
            text_add(&text, TAB_AS_SPACES);
        else
            text_append(&text, &line.start[i], 1);
    }
    if (number == focus.line) {
        pen_format(&pen, ROLE_ACCENT, "%5" PRIu32 " %s ", number, glyph(pen.canvas, "▶", ">"));
        pen_take_text(&pen, ROLE_STRONG, &text);
    } else {
        pen_format(&pen, ROLE_FAINT, "%5" PRIu32 "   ", number);
        pen_take_text(&pen, ROLE_PLAIN, &text);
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
    size_t indent = common_indent(focus, first, area.height);
    for (int i = 0; i < area.height; i++)
        draw_line(pen_at(canvas, area, i), focus, first + (uint32_t)i, indent);
}
