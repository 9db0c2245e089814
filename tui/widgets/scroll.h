/* A list that scrolls, with a cursor on one of its lines. */
#pragma once

#include "tui/core/keys.h"

/* All zeros is a list at its start. */
struct scroll {
    uint64_t line;    /* the cursor's */
    uint64_t top;     /* the first line on screen */
    struct rect area; /* where it was last drawn, which sets the size of a page and where clicks land */
};

/* Moves the cursor in a list of `count` lines. Returns false if the action is not one that moves it. */
bool scroll_act(struct scroll *scroll, enum action action, uint64_t count);

/* Puts the cursor on a line, in the middle of a page so high. */
void scroll_centre(struct scroll *scroll, uint64_t line, int height);

/* Call it before drawing. It scrolls no more than it must to show the cursor in `area`, and returns the line
 * after the last one that shows. */
uint64_t scroll_lay_out(struct scroll *scroll, struct rect area, uint64_t count);

/* Starts drawing a line that shows, with the mark and the highlight if the cursor is on it. */
struct pen scroll_pen(const struct scroll *scroll, struct canvas *canvas, uint64_t line);

/* A pen for the top line of `area`, indented as the lines of a list are. The area loses that line. */
struct pen take_heading_line(struct canvas *canvas, struct rect *area);

enum click {
    CLICK_MISSED,
    CLICK_SELECTED,
    CLICK_AGAIN /* on what was selected already, which views treat as Enter */
};

/* Moves the cursor to the line that was clicked. */
enum click scroll_click(struct scroll *scroll, int x, int y, uint64_t count);

/* The neighbour of `at` among `count` things in a ring. */
static inline size_t step_round(size_t at, size_t count, bool forward)
{
    assert(count > 0);
    return (at + (forward ? 1 : count - 1)) % count;
}
