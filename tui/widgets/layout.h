/* The pieces that most views are laid out with: a panel, a wrapped paragraph and a message in an empty view.
 */
#pragma once

#include "tui/core/canvas.h"

/* An area divided between a view's main part and a panel, with a rule between them. */
struct split {
    struct rect main, rule, panel;
    bool side_by_side;
};

/* Puts a panel `width` wide to the right in a wide area, and otherwise one `height` high at the bottom. If
 * that would leave too little, the panel is empty. */
struct split split_area(struct rect area, int width, int height);
void draw_split_rule(struct canvas *canvas, const struct split *split);

/* A horizontal line to the end of the pen's room. */
void draw_rule(struct pen *pen);

/* Draws text with a margin, breaking lines at spaces, and takes those lines off `area`. */
void draw_wrapped(struct canvas *canvas, struct rect *area, enum role role, const char *text);

/* How many lines that takes in an area so wide. */
int wrapped_height(const char *text, int width);

/* Says why an area has nothing to show. */
void draw_message(struct canvas *canvas, struct rect area, const char *message);

/* Draws a rule with a title, and a fainter note at its end, on the top line of `area`. Returns the rest. The
 * note may be NULL. */
struct rect draw_pane(struct canvas *canvas, struct rect area, const char *title, const char *note);

/* Cuts a column off the left of `area`, and draws a rule between the two. */
struct rect take_column(struct canvas *canvas, struct rect *area, int width);

/* Once the panes on both sides of an upright rule are drawn: joins their rules to it. */
void join_rules(struct canvas *canvas, struct rect rule);

/* The rule that take_column() drew beside a column. */
static inline struct rect rule_beside(struct rect column)
{
    return (struct rect){.x = column.x + column.width, .y = column.y, .width = 1, .height = column.height};
}
