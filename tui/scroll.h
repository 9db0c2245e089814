/* Lists with a cursor. */
#pragma once

#include "tui/keys.h"

enum { WHEEL_LINES = 3 };

struct scroll {
    uint64_t line, top; /* the cursor's line, and the first on screen */
};

bool scroll_act(struct scroll *scroll, enum action action, uint64_t count, int page);
void scroll_reveal(struct scroll *scroll, uint64_t count, int page);
void scroll_centre(struct scroll *scroll, uint64_t line, int page);

/* Starts a line of a list, with the mark and the highlight of the selected one. */
struct pen list_pen(struct canvas *canvas, struct rect lines, int line, bool selected);
