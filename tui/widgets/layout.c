/* Splits areas, and draws rules, paragraphs and messages. */
#include "tui/widgets/layout.h"

enum { WIDE_SCREEN = 110, LEAST_LINES_ABOVE_PANEL = 5, MARGINS = 2, MESSAGE_LINE = 2 };

struct split split_area(struct rect area, int width, int height)
{
    struct split split = {.main = area, .side_by_side = area.width >= WIDE_SCREEN};
    if (split.side_by_side) {
        split.panel = take_right(&split.main, width);
        split.rule = take_right(&split.main, 1);
    } else if (area.height >= LEAST_LINES_ABOVE_PANEL + 1 + height) {
        split.panel = take_bottom(&split.main, height);
        split.rule = take_bottom(&split.main, 1);
    }
    return split;
}

void draw_split_rule(struct canvas *canvas, const struct split *split)
{
    for (int line = 0; line < split->rule.height; line++) {
        struct pen pen = pen_at(canvas, split->rule, line);
        if (split->side_by_side)
            pen_text(&pen, ROLE_FAINT, glyph(canvas, "│", "|"));
        else
            draw_rule(&pen);
    }
}

void draw_rule(struct pen *pen)
{
    pen_repeat(pen, ROLE_FAINT, glyph(pen->canvas, "─", "-"), pen_room(pen));
}

/* Where the first line of `text` ends: at the last space that fits, or in a word too long for any line. */
static const char *end_of_line(const char *text, int room)
{
    const char *end = text;
    const char *last_space = NULL;
    int width = 0;
    while (*end && (width < room || end == text)) {
        if (*end == ' ')
            last_space = end;
        width += glyph_next(&end).width;
    }
    bool is_inside_word = *end && *end != ' ';
    return is_inside_word && last_space ? last_space : end;
}

void draw_wrapped(struct canvas *canvas, struct rect *area, enum role role, const char *text)
{
    while (*text && area->height > 0) {
        const char *end = end_of_line(text, area->width - MARGINS);
        struct pen pen = take_line(canvas, area);
        pen_format(&pen, role, " %.*s", (int)(end - text), text);
        text = *end == ' ' ? end + 1 : end;
    }
}

int wrapped_height(const char *text, int width)
{
    int lines = 0;
    for (; *text; lines++) {
        const char *end = end_of_line(text, width - MARGINS);
        text = *end == ' ' ? end + 1 : end;
    }
    return lines;
}

void draw_message(struct canvas *canvas, struct rect area, const char *message)
{
    take_top(&area, MIN(MESSAGE_LINE, MAX(area.height - 1, 0)));
    take_left(&area, 1);
    draw_wrapped(canvas, &area, ROLE_FAINT, message);
}

struct rect draw_pane(struct canvas *canvas, struct rect area, const char *title, const char *note)
{
    enum { RULE_AND_GAPS = 6 };
    struct pen pen = take_line(canvas, &area);
    struct pen rule = pen;
    draw_rule(&rule);
    pen.x++;
    pen.end--;
    if (note && *note) {
        /* A note may say what the pane leaves out, so a long title gives way to it. */
        int room_for_title = pen_room(&pen) - display_width(note) - RULE_AND_GAPS;
        if (room_for_title >= MIN(display_width(title), pen_room(&pen) / 4))
            pen_at_end(&pen, ROLE_FAINT, brief(" %s ", note).text);
    }
    pen_format(&pen, ROLE_STRONG, " %s ", title);
    return area;
}

struct rect take_column(struct canvas *canvas, struct rect *area, int width)
{
    struct rect column = take_left(area, width);
    draw_split_rule(canvas, &(struct split){.rule = take_left(area, 1), .side_by_side = true});
    return column;
}

static bool is_level_rule(const struct canvas *canvas, int x, int y)
{
    enum { LEVEL_RULE = 0x2500 };
    bool is_on_canvas = x >= 0 && x < canvas->width && y < canvas->height;
    return is_on_canvas && canvas->cells[y * canvas->width + x].code_points[0] == LEVEL_RULE;
}

void join_rules(struct canvas *canvas, struct rect rule)
{
    /* By whether a rule comes from the left, and from the right. */
    static const char *const joints[2][2] = {{"│", "├"}, {"┤", "┼"}};
    static const char *const top_joints[2][2] = {{"│", "┌"}, {"┐", "┬"}};
    for (int line = 0; line < rule.height && rule.width == 1 && canvas->unicode; line++) {
        bool left = is_level_rule(canvas, rule.x - 1, rule.y + line);
        bool right = is_level_rule(canvas, rule.x + 1, rule.y + line);
        struct pen pen = pen_at(canvas, rule, line);
        pen_text(&pen, ROLE_FAINT, line == 0 ? top_joints[left][right] : joints[left][right]);
    }
}
