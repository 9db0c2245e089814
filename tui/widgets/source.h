/* An excerpt of a kernel's source. */
#pragma once

#include "trace/diff/source_diff.h"
#include "tui/widgets/syntax.h"

/* Fills `area` with the lines around `focus`, which is marked. If the trace lacks the text, it says so. */
void draw_source(struct canvas *canvas, struct rect area, struct source_line focus);

/* The same for two lines, as of a race. Those that are near each other share one excerpt. */
void draw_two_sources(struct canvas *canvas, struct rect area, struct source_line focus,
                      struct source_line other);

/* Draws a line's number, and then `mark` or else the sign of its change. The second draws its text. */
void draw_gutter(struct pen *pen, const struct code_line *line, bool own_is_newer, const char *mark,
                 enum role role);
void draw_code_line(struct pen *pen, const struct code_line *line, struct code_style *style);

/* The lines that differ between two runs, and no others. `code` must be of B. */
void draw_source_changes(struct canvas *canvas, struct rect area, const struct code *code);

/* "2 lines added, 1 removed", or why there is no such thing to say. */
struct brief source_changes_text(const struct code *code);

static inline int changed_lines(const struct code *code)
{
    return code ? (int)MIN(code->changes[LINE_OWN] + code->changes[LINE_OTHER], INT16_MAX) : 0;
}
